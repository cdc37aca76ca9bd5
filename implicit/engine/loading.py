"""Makes a `Model` from a hub name, a folder or a model already in memory."""

import copy
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import errors as hub_errors
from huggingface_hub import try_to_load_from_cache
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING

from implicit.engine import architectures, hardware
from implicit.engine.backend import TransformersBackend
from implicit.engine.model import Model
from implicit.engine.rendering import Renderer
from implicit.errors import InputError

# The first that matches wins: a gated repository is also "not found".
_HUB_FAILURES: list[tuple[type[Exception], str]] = [
    (hub_errors.GatedRepoError, "it is gated. Accept its terms on huggingface.co, then run `hf auth login`"),
    (hub_errors.RevisionNotFoundError, "it has no such revision"),
    (hub_errors.RepositoryNotFoundError, "there is no such folder or public hub model (if private: `hf auth login`)"),
    (hub_errors.HFValidationError, "there is no such folder, and it is not a valid hub name"),
    (hub_errors.HfHubHTTPError, "the hub does not serve it. Check the name, and your access to it"),
    (hub_errors.LocalEntryNotFoundError, "it is not in the cache, and the hub cannot be reached. Check the network"),
]


def load(
    source: Any,
    tokenizer: Any = None,
    device: str | torch.device | None = None,
    dtype: str | torch.dtype | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
) -> Model:
    """Load a causal language model from a hub name or a folder, or wrap a transformers model.

    By default it goes to the best device at hand, in bfloat16 where the hardware has it. A model
    in memory is used as it is, and is copied only if `device` or `dtype` asks for a change.
    """
    if isinstance(source, Model):
        if tokenizer is device is dtype is revision is None:
            return source
        source, tokenizer = source.backend.network, tokenizer or source.tokenizer
    fetch = {"revision": revision, "trust_remote_code": trust_remote_code}
    if isinstance(source, str | PathLike):
        name = _name(source)
        place = hardware.pick_device(device)
        precision = hardware.pick_dtype(dtype, place)
        config = _fetch(AutoConfig, name, **fetch)
        _require_causal(config, name, trust_remote_code or type(config) in MODEL_FOR_CAUSAL_LM_MAPPING)
        tokenizer = _tokenizer(tokenizer, name, fetch)
        network = _weights(name, dtype=precision, device_map=hardware.device_map(place), **fetch)
        revision = _commit(name, revision)
    elif isinstance(source, torch.nn.Module) and hasattr(source, "config"):
        network, config = source, source.config
        name = config.name_or_path or type(source).__name__
        _require_causal(config, name, hasattr(source, "generate") and network.get_output_embeddings() is not None)
        if tokenizer is None and not config.name_or_path:
            raise InputError("This model does not name its tokenizer. Pass one: load(model, tokenizer=...).")
        tokenizer = _tokenizer(tokenizer, name, fetch)
        network = _converted(network, device, dtype)
    else:
        raise InputError(f"Cannot load a {type(source).__name__}. Give a hub name, a folder or a transformers model.")
    return Model(TransformersBackend(network), tokenizer, name, revision)


def load_renderer(
    source: str | PathLike[str], revision: str | None = None, trust_remote_code: bool = False
) -> Renderer:
    """Only the tokenizer of a hub model or folder: enough to render and count prompts before the weights load."""
    return Renderer(_tokenizer(None, _name(source), {"revision": revision, "trust_remote_code": trust_remote_code}))


def _name(source: str | PathLike[str]) -> str:
    return str(Path(source).expanduser()) if fspath(source).startswith("~") else fspath(source)


def _commit(name: str, revision: str | None) -> str | None:
    """The hub commit that was loaded. A branch name would mean other weights next month."""
    cached = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(cached).parent.name if isinstance(cached, str) else None


def _require_causal(config: Any, name: str, generates: bool) -> None:
    if not generates or architectures.sees_the_future(config):
        raise InputError(f"{name} ({config.model_type}) is not a causal language model, such as GPT-2 or Llama.")


def _tokenizer(given: Any, name: str, fetch: dict[str, Any]) -> Any:
    if isinstance(given, str | PathLike):
        return _tokenizer(None, fspath(given), fetch | {"revision": None})
    if given is not None:
        return given
    tokenizer = _fetch(AutoTokenizer, name, **fetch)
    # Without its files, transformers builds a tokenizer that has only special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"Cannot load {name}: it has no tokenizer files.")
    return tokenizer


def _weights(name: str, **options: Any) -> Any:
    network, report = _fetch(AutoModelForCausalLM, name, output_loading_info=True, **options)
    if report["missing_keys"]:
        raise InputError(
            f"{name} is not a whole causal language model: it has no weights for {min(report['missing_keys'])}."
        )
    return network


def _converted(network: Any, device: str | torch.device | None, dtype: str | torch.dtype | None) -> Any:
    place = network.device if device is None else torch.zeros(1, device=hardware.pick_device(device)).device
    precision = network.dtype if dtype is None else hardware.pick_dtype(dtype, place)
    if (place, precision) == (network.device, network.dtype):
        return network
    network = copy.deepcopy(network).to(place)
    # Buffers stay as they are: rounding the rotary frequencies would move every position.
    for parameter in network.parameters():
        parameter.data = parameter.data.to(precision)
    return network


def _fetch(kind: Any, name: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(name, **options)
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        raise InputError(f"Cannot load {name}: {_cause(error)}.") from error


def _cause(error: BaseException) -> str:
    chain = [error]
    while earlier := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(earlier)
    for kind, cause in _HUB_FAILURES:
        if any(isinstance(link, kind) for link in chain):
            return cause
    if "trust_remote_code" in str(error):
        return "it needs to run its own code. If you trust it, pass --trust-remote-code (trust_remote_code=True)"
    return str(error).strip().splitlines()[0].rstrip(".")
