"""Reads tokenizers and weights from a folder or the hub, and words each failure in one line."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import errors as hub_errors
from huggingface_hub import try_to_load_from_cache
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText, AutoTokenizer
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING, MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
from transformers.utils import logging

from implicit.engine import adapters, architectures
from implicit.engine.memory import is_out_of_memory
from implicit.engine.runner import is_watched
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


def base_of(name: str, **options: Any) -> str | None:
    """Checks that `name` is a causal language model or an adapter of one, and gives an adapter's base model."""
    try:
        config = _fetch(AutoConfig, name, **options)
    except InputError:
        if (base := adapters.base_of(name, options["revision"])) is None:
            raise
        return base
    generates = type(config) in MODEL_FOR_CAUSAL_LM_MAPPING or type(config) in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    require_causal(config, name, options["trust_remote_code"] or generates)
    return None


def require_causal(config: Any, name: str, generates: bool) -> None:
    if not generates or architectures.sees_the_future(config):
        raise InputError(f"{name} ({config.model_type}) is not a causal language model, such as GPT-2 or Llama.")


def read_tokenizer(name: str, base: str | None = None, **options: Any) -> Any:
    """An adapter that brings no tokenizer uses its `base` model's."""
    if base and not adapters.find_file(name, "tokenizer_config.json", options["revision"]):
        return read_tokenizer(base, **options | {"revision": None})
    tokenizer = _fetch(AutoTokenizer, name, **options)
    # Without its files, transformers builds a tokenizer that has only special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"Cannot load {name}: it has no tokenizer files.")
    return tokenizer


def read_weights(name: str, base: str | None = None, **options: Any) -> Any:
    if base:
        return adapters.attached(lambda: read_weights(base, **options | {"revision": None}), name, options["revision"])
    config = _fetch(AutoConfig, name, **{key: options[key] for key in ("revision", "trust_remote_code")})
    network, report = _fetch(
        _auto_class(config), name, output_loading_info=True, ignore_mismatched_sizes=True, **options
    )
    # transformers fills such weights with random numbers.
    if missing := report["missing_keys"]:
        raise InputError(f"{name} is not a whole causal language model: it has no weights for {min(missing)}.")
    if misshapen := report["mismatched_keys"]:
        raise InputError(f"Cannot load {name}: the shape of {min(misshapen)[0]} is not the one in its config.json.")
    return network


def without_weights(name: str, base: str | None, dtype: Any, revision: str | None, trust_remote_code: bool) -> Any:
    """The model's modules on the meta device, which gives their sizes and takes no memory."""
    config = _fetch(AutoConfig, base or name, revision=None if base else revision, trust_remote_code=trust_remote_code)
    with torch.device("meta"):
        return _auto_class(config).from_config(config, dtype=dtype, trust_remote_code=trust_remote_code)


def _auto_class(config: Any) -> Any:
    """Some families come only with a tower for images. Text alone never runs it."""
    is_multimodal = (
        type(config) not in MODEL_FOR_CAUSAL_LM_MAPPING and type(config) in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    )
    return AutoModelForImageTextToText if is_multimodal else AutoModelForCausalLM


def cached_commit(name: str, revision: str | None) -> str | None:
    """The hub commit that was loaded. A branch name would mean other weights next month."""
    files = () if Path(name).is_dir() else ("config.json", adapters.CONFIG)
    cached = (try_to_load_from_cache(name, file, revision=revision) for file in files)
    return next((Path(path).parent.name for path in cached if isinstance(path, str)), None)


def _fetch(kind: Any, name: str, **options: Any) -> Any:
    try:
        with _bars_only_if_watched():
            return kind.from_pretrained(name, **options)
    except Exception as error:  # a damaged file can raise anything
        if kind is AutoTokenizer and Path(name).is_dir() and not any(map(_is_vocabulary, Path(name).iterdir())):
            raise InputError(f"Cannot load {name}: it has no tokenizer files.") from error
        raise InputError(f"Cannot load {name}: {_cause(error)}.") from error


def _is_vocabulary(path: Path) -> bool:
    return path.name.startswith(("tokenizer.", "vocab")) or path.suffix == ".model"


@contextmanager
def _bars_only_if_watched() -> Iterator[None]:
    with ExitStack() as undo:
        if not is_watched():
            before = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
            undo.callback(logging.set_tqdm_hook, before)
        yield


def _cause(error: BaseException) -> str:
    chain = [error]
    while earlier := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(earlier)
    for kind, cause in _HUB_FAILURES:
        if any(isinstance(link, kind) for link in chain):
            return cause
    if "trust_remote_code" in str(error):
        return "it needs to run its own code. If you trust it, pass --trust-remote-code (trust_remote_code=True)"
    # bitsandbytes refuses to leave the rest of a model on the CPU.
    if is_out_of_memory(error) or "dispatched on the CPU or the disk" in str(error):
        return "it does not fit in memory. Use a smaller model or dtype"
    first_line = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
    return f"its weights are damaged ({first_line})" if isinstance(error, SafetensorError) else first_line
