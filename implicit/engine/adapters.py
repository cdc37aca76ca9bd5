"""PEFT adapters, which are loaded on top of the model that they name, and are not merged into it."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers.utils.hub import cached_file

from implicit.errors import InputError, require_extra

CONFIG = "adapter_config.json"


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


def attached(network: Any, name: str, revision: str | None) -> Any:
    from peft import PeftConfig, PeftModel

    try:
        config = PeftConfig.from_pretrained(name, revision=revision)
        _fit_vocabulary(network, name, revision)
        # These act in PEFT's own `forward`, and not in the layers that transformers would inject.
        if config.is_prompt_learning or getattr(config, "alora_invocation_tokens", None):
            return PeftModel.from_pretrained(network, name, revision=revision).eval()
        report = network.load_adapter(name, adapter_kwargs={"revision": revision})
    except Exception as error:  # a damaged file can raise anything
        raise InputError(f"Cannot load the adapter {name}: {str(error).strip().partition(chr(10))[0]}") from error
    # Missing weights would leave the base model as it is, and pass for an adapter that changes nothing.
    if unmatched := report.missing_keys | report.unexpected_keys:
        raise InputError(f"The adapter {name} does not fit its base model: see {min(unmatched)}.")
    return network.eval()


def _fit_vocabulary(network: Any, name: str, revision: str | None) -> None:
    """An adapter that was trained with added tokens brings larger embeddings."""
    from peft import load_peft_weights

    embeddings = network.get_input_embeddings()
    own_name = next(path for path, module in network.named_modules() if module is embeddings)
    for key, weight in load_peft_weights(name, device="cpu", revision=revision).items():
        is_whole = key.replace(".base_layer", "").endswith(f".{own_name}.weight")
        if is_whole and len(weight) != len(embeddings.weight):
            with torch.random.fork_rng():  # the new rows are drawn at random, and then replaced
                network.resize_token_embeddings(len(weight), mean_resizing=False)
