"""A study's options as its saved settings hold them."""

import inspect
import re
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from implicit.stimuli.code_digests import digest_code
from implicit.targets import endpoint_of, source_of

_OBJECT = re.compile(r"[A-Z_][A-Z0-9_]*")


def recorded(value: Any) -> Any:
    """An option as JSON. An object is known by its type here, and by its content in the digest of the stimuli."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, tuple | list) and not any(isinstance(entry, dict) for entry in value):
        return [recorded(entry) for entry in value]
    if value is None or isinstance(value, bool | int | float):
        return value
    if isinstance(value, str | PathLike):
        endpoint = endpoint_of(str(value))
        return source_of(endpoint) if endpoint else str(value)
    if hasattr(value, "describe") and not hasattr(value, "iloc"):
        return source_of(value)
    if callable(value) and not hasattr(value, "config"):
        name = value.__name__ if inspect.isroutine(value) else type(value).__name__
        return f"{name}-{digest_code(value)[:8]}"
    return type(value).__name__.upper()


def stands_for_object(setting: Any) -> bool:
    """Whether a recorded option was an object, of which only the type is left."""
    if isinstance(setting, list):
        return any(map(stands_for_object, setting))
    return isinstance(setting, str) and bool(_OBJECT.fullmatch(setting)) and not Path(setting).exists()
