"""PEFT adapters, which are loaded on top of the model that they name, and are not merged into it."""

import json
from pathlib import Path
from typing import Any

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


def attached(network: Any, name: str, revision: str | None) -> Any:
    try:
        report = network.load_adapter(name, adapter_kwargs={"revision": revision})
    except Exception as error:  # a damaged file can raise anything
        raise InputError(f"Cannot load the adapter {name}: {str(error).strip().partition(chr(10))[0]}") from error
    # Missing weights would leave the base model as it is, and pass for an adapter that changes nothing.
    if unmatched := report.missing_keys | report.unexpected_keys:
        raise InputError(f"The adapter {name} does not fit its base model: see {min(unmatched)}.")
    return network.eval()
