"""Makes a `Model` from a hub name, a folder or a model already in memory."""

import copy
import logging
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import torch

from implicit.engine import architectures, hardware, pretrained, quantisation
from implicit.engine.backend import TransformersBackend
from implicit.engine.edit import require_suited, stack_of
from implicit.engine.model import Model
from implicit.engine.rendering import Renderer
from implicit.errors import InputError

_log = logging.getLogger(__name__)

# Imported on first use: both libraries are slow to load, and nnsight patches `object`.
_BACKENDS = {
    "transformers": ("backend", "TransformersBackend"),
    "transformer-lens": ("lens_backend", "LensBackend"),
    "nnsight": ("nnsight_backend", "NnsightBackend"),
}
_WRAPPERS = {("transformer_lens", "TransformerBridge"): "transformer-lens", ("nnsight", "Envoy"): "nnsight"}

Device = str | torch.device | None
Dtype = str | torch.dtype | None


def load(
    source: Any,
    tokenizer: Any = None,
    device: Device = None,
    dtype: Dtype = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    backend: str | None = None,
    edit: Any = None,
) -> Model:
    """Load a causal language model from a hub name or a folder, or wrap one that is in memory.

    By default it goes to the best device at hand, in bfloat16 where the hardware has it. A transformers
    model, `TransformerBridge` or nnsight model is used as it is; weights are copied only if `device` or
    `dtype` asks for a change. The dtypes "int8" and "nf4" quantise a model as it is read. `backend` is
    "transformers", "transformer-lens" or "nnsight".

    `edit` is an edit, its file or a list of those, to keep on for the model's life. So are any that `source` has on.
    """
    given = [] if edit is None else edit if isinstance(edit, list | tuple) else [edit]
    # The kinds of edit are built on the engine, so their reader is looked up only when a file is named.
    added = stack_of([import_module("implicit").load_edit(e) if isinstance(e, str | PathLike) else e for e in given])
    with torch.inference_mode(False):  # its weights could never be used for gradients
        model = _load(source, tokenizer, device, dtype, revision, trust_remote_code, backend)
    if model is source and added:
        model = Model(model.backend, model.tokenizer, model.name, model.revision)
    if model is not source:
        model.edits = (source.edits if isinstance(source, Model) else ()) + added
        require_suited(model, model.edits)
    return model


def _load(
    source: Any,
    tokenizer: Any,
    device: Device,
    dtype: Dtype,
    revision: str | None,
    trust_remote_code: bool,
    backend: str | None,
) -> Model:
    if backend is not None and backend not in _BACKENDS:
        raise InputError(f"Unknown back end {backend!r}. Use {', '.join(_BACKENDS)}.")
    if isinstance(source, Model):
        if tokenizer is device is dtype is revision is backend is None:
            return source
        tokenizer, revision = source.tokenizer if tokenizer is None else tokenizer, revision or source.revision
        source = source.backend.source
    fetch: dict[str, Any] = {"revision": revision, "trust_remote_code": trust_remote_code}
    if isinstance(tokenizer, str | PathLike):
        tokenizer = pretrained.read_tokenizer(_name(tokenizer), trust_remote_code=trust_remote_code)

    if isinstance(source, str | PathLike):
        name = _name(source)
        place = hardware.pick_device(device)
        hardware.pick_dtype(dtype, place)  # a mistake should not wait for a download
        base = pretrained.base_of(name, **fetch)
        if tokenizer is None:
            tokenizer = pretrained.read_tokenizer(name, base, **fetch)
        network = _capping(_read_onto(place, name, base, dtype, fetch))
        quantisation.keep_weights_fixed(network)
        model = Model(_backend(backend).around(network), tokenizer, name, pretrained.cached_commit(name, revision))
        model.branch = None if revision == model.revision else revision
        return model

    source = getattr(source, "_orig_mod", source)  # what `torch.compile` has wrapped
    library = _library(source)
    network = _unwrapped(source, library)
    name = network.config.name_or_path or type(network).__name__
    generates = hasattr(network, "generate") and network.get_output_embeddings() is not None
    pretrained.require_causal(network.config, name, generates)
    if tokenizer is None:
        tokenizer = _own_tokenizer(source, library, network.config.name_or_path, fetch)
    if library is None:
        network = _converted(network, device, dtype)
        # The other libraries rewire the model that they wrap, and a cap needs another kind of attention.
        if backend not in (None, "transformers") or architectures.drops_its_cap(network):
            network = _capping(sharing_weights(network))
        return Model(_backend(backend).around(network), tokenizer, name, revision)
    if backend not in (None, library) or _target(network, device, dtype) != (network.device, network.dtype):
        raise InputError(f"A {library} model is used as it is: leave out device, dtype and backend.")
    if architectures.drops_its_cap(network):
        raise InputError(f'{name} caps attention scores, and sdpa cannot. Load it with attn_implementation="eager".')
    return Model(_backend(library)(source), tokenizer, name, revision or vars(source).get("revision"))


def _read_onto(place: torch.device, name: str, base: str | None, dtype: Dtype, fetch: dict[str, Any]) -> Any:
    precision = hardware.pick_dtype(dtype, place)
    options = {"dtype": precision, **quantisation.options(dtype, precision), **fetch}
    if not hardware.may_split(place):
        return pretrained.read_weights(name, base, **hardware.placement(place), **options)
    size = quantisation.weight_bytes(pretrained.without_weights(name, base, precision, **fetch), dtype)
    network = pretrained.read_weights(name, base, **hardware.placement(place, size), **options)
    hardware.require_on_gpus(network, name)
    return network


def load_renderer(
    source: str | PathLike[str], revision: str | None = None, trust_remote_code: bool = False
) -> Renderer:
    """Only the tokenizer of a hub model or folder: enough to render and count prompts before the weights load."""
    return Renderer(pretrained.read_tokenizer(_name(source), revision=revision, trust_remote_code=trust_remote_code))


def _name(source: str | PathLike[str]) -> str:
    return str(Path(source).expanduser()) if fspath(source).startswith("~") else fspath(source)


def _backend(name: str | None) -> type[TransformersBackend]:
    module, kind = _BACKENDS[name or "transformers"]
    found: type[TransformersBackend] = getattr(import_module(f"implicit.engine.{module}"), kind)
    return found


def _library(source: Any) -> str | None:
    """The library that has wrapped `source`, told without importing it."""
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(source).__mro__}
    return next((library for kind, library in _WRAPPERS.items() if kind in kinds), None)


def _unwrapped(source: Any, library: str | None) -> Any:
    network = source
    if library == "transformer-lens":
        network = getattr(source, "original_model", None)
    elif library == "nnsight":
        if not getattr(source, "dispatched", True):
            source.dispatch()  # until then it has no weights
        network = source._module
    if not isinstance(network, torch.nn.Module) or not hasattr(getattr(network, "config", None), "name_or_path"):
        raise InputError(
            f"Cannot load a {type(source).__name__}. Give a hub name, a folder, or a transformers model: "
            "plain, in a TransformerBridge or in nnsight."
        )
    if not hasattr(network, "hf_device_map") and any(weight.is_meta for weight in network.parameters()):
        raise InputError("This model's weights are not loaded: they are on the meta device.")
    return network


def _own_tokenizer(source: Any, library: str | None, name: str, fetch: dict[str, Any]) -> Any:
    tokenizer = getattr(source, "tokenizer", None) if library else None
    if tokenizer is None:
        if not name:
            raise InputError("This model does not name its tokenizer. Pass one: load(model, tokenizer=...).")
        return pretrained.read_tokenizer(name, **fetch)
    if library == "transformer-lens" and tokenizer.is_fast:
        return _without_added_bos(copy.deepcopy(tokenizer), fetch)
    return tokenizer


def _without_added_bos(tokenizer: Any, fetch: dict[str, Any]) -> Any:
    """TransformerLens makes every tokenizer add a BOS token, which would change every number."""
    if tokenizer.name_or_path:
        published = pretrained.read_tokenizer(tokenizer.name_or_path, **fetch)
        tokenizer.backend_tokenizer.post_processor = published.backend_tokenizer.post_processor
    elif tokenizer.add_bos_token and not tokenizer.init_kwargs.get("add_bos_token"):
        # It has overwritten what a tokenizer made in memory did before. A chat template is the only clue left.
        tokenizer.add_bos_token = "bos_token" in (tokenizer.chat_template or "")
        _log.warning(
            "TransformerLens has changed this tokenizer, so it is taken to add %s BOS token. "
            "To be sure, pass the original: load(bridge, tokenizer=...).",
            "a" if tokenizer.add_bos_token else "no",
        )
    return tokenizer


def _target(network: Any, device: Device, dtype: Dtype) -> tuple[torch.device, torch.dtype]:
    if dtype in hardware.QUANTISED and dtype != quantisation.dtype_name(network):
        raise InputError(f"A model is quantised to {dtype} as it is loaded: give its hub name or folder.")
    place = network.device if device is None else torch.zeros(1, device=hardware.pick_device(device)).device
    return place, network.dtype if dtype is None else hardware.pick_dtype(dtype, place)


def _converted(network: Any, device: Device, dtype: Dtype) -> Any:
    place, precision = _target(network, device, dtype)
    if (place, precision) == (network.device, network.dtype):
        return network
    if len({weight.device for weight in network.parameters()}) > 1 or network.device.type == "meta":
        raise InputError("A model that is split or offloaded is used as it is: leave out device and dtype.")
    if getattr(network, "is_quantized", False):
        raise InputError("A quantised model is used as it is: leave out device and dtype.")
    network = sharing_weights(network)
    for parameter in network.parameters():
        parameter.data = parameter.data.to(place, precision)
    # Buffers keep their dtype: rounding the rotary frequencies would move every position.
    return network.to(place)


def _capping(network: Any) -> Any:
    if architectures.drops_its_cap(network):
        network.set_attn_implementation("eager")
    return network


def sharing_weights(network: Any) -> Any:
    """A copy of the modules that holds the same weights, so that changes to it leave the caller's model alone."""
    return copy.deepcopy(network, {id(weight): copy.copy(weight) for weight in network.parameters()})
