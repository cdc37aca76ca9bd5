"""PEFT adapters, which are loaded on top of the model that they name, and are not merged into it."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers.utils.hub import cached_file

from implicit.errors import InputError, require_extra

CONFIG = "adapter_config.json"
_SECOND_COPY = re.compile(r"\.(modules_to_save|original_module)\.")  # PEFT saves a retrained embedding under more names


def find_file(name: str, file: str, revision: str | None) -> Path | None:
    try:
        return Path(str(cached_file(name, file, revision=revision)))
    except (OSError, ValueError):
        return None


def base_of(name: str, revision: str | None) -> str | None:
    """The model that the adapter at `name` was trained on, if `name` is an adapter."""
    if (path := find_file(name, CONFIG, revision)) is None or not path.is_file():
        return None
    require_extra("peft", f"The adapter {name}")
    try:
        base = json.loads(path.read_bytes())["base_model_name_or_path"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"Cannot load {name}: its {CONFIG} is damaged.") from error
    if not base:
        raise InputError(f"Cannot load {name}: its {CONFIG} names no base model.")
    return str(base)


def virtual_tokens(network: Any) -> int:
    """How many tokens of its own an adapter puts before each prompt, as prompt tuning and prefix tuning do."""
    return int(getattr(_active_config(network), "num_virtual_tokens", None) or 0)


def depends_on_whole_prompt(network: Any) -> bool:
    """An activated LoRA acts from the last place where its invocation occurs."""
    return bool(getattr(_active_config(network), "alora_invocation_tokens", None))


def _active_config(network: Any) -> Any:
    return getattr(network, "active_peft_config", None)


def soft_prompt_state(network: Any) -> list[Any]:
    """Which of a model's soft prompts is on, if any. PEFT turns one off by replacing the model's `forward`."""
    return (
        [virtual_tokens(network), network.active_adapter, "forward" in vars(network)] if virtual_tokens(network) else []
    )


def attached(read_base: Callable[[], Any], name: str, revision: str | None) -> Any:
    """The base model with the adapter's layers put into it, or, where that is not enough, in PEFT's own wrapper."""
    from peft import PeftConfig

    with _naming(name):
        config = PeftConfig.from_pretrained(name, revision=revision)
    acts_in_wrapper = config.is_prompt_learning or getattr(config, "alora_invocation_tokens", None)
    if (
        not (acts_in_wrapper or getattr(config, "use_dora", False))
        and (network := _injected(read_base(), name, revision)) is not None
    ):
        return network.eval()
    return _wrapped(read_base(), name, revision).eval()


def _injected(network: Any, name: str, revision: str | None) -> Any:
    """None if transformers cannot load all of the adapter."""
    try:
        _fit_vocabulary(network, name, revision)
        report = network.load_adapter(name, adapter_kwargs={"revision": revision})
    except Exception:  # PEFT's loader meets a damaged file too, and it is reported then
        return None
    return None if report.missing_keys | report.unexpected_keys else network


def _wrapped(network: Any, name: str, revision: str | None) -> Any:
    from peft import PeftModel

    with _naming(name):
        _fit_vocabulary(network, name, revision)
        wrapper = PeftModel.from_pretrained(network, name, revision=revision)
        report = wrapper.load_adapter(name, "default", revision=revision)  # only this call tells what was missing
    # Missing weights would leave the base model as it is, and pass for an adapter that changes nothing.
    unmatched = {*report.missing_keys, *(key for key in report.unexpected_keys if not _SECOND_COPY.search(key))}
    if unmatched and not virtual_tokens(wrapper):  # a soft prompt is loaded apart, and its absence raises
        raise InputError(f"The adapter {name} does not fit its base model: see {min(unmatched)}.")
    return wrapper


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged file can raise anything
        raise InputError(f"Cannot load the adapter {name}: {str(error).strip().partition(chr(10))[0]}") from error


def _fit_vocabulary(network: Any, name: str, revision: str | None) -> None:
    """An adapter that was trained with added tokens brings larger embeddings."""
    from peft import load_peft_weights

    embeddings = network.get_input_embeddings()
    own_name = next(path for path, module in network.named_modules() if module is embeddings)
    for key, weight in load_peft_weights(name, device="cpu", revision=revision).items():
        is_whole = key.replace(".token_adapter", "").replace(".base_layer", "").endswith(f".{own_name}.weight")
        if is_whole and len(weight) != len(embeddings.weight):
            with torch.random.fork_rng():  # the new rows are drawn at random, and then replaced
                network.resize_token_embeddings(len(weight), mean_resizing=False)
