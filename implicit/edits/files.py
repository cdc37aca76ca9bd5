"""The safetensors file of an edit or a direction: its tensors, its settings, and the model it was made for."""

import json
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from implicit.edits.fingerprint import Fingerprint
from implicit.errors import InputError
from implicit.files.writing import write_own

FORMAT_VERSION = "1"
_WEIGHTS = "made_for"
_NOUNS = {"edit": "an edit", "direction": "a direction"}

Kind = Literal["edit", "direction"]
T = TypeVar("T")


def write(
    path: str | PathLike[str],
    kind: Kind,
    settings: dict[str, Any],
    tensors: dict[str, Tensor],
    made_for: Fingerprint | None,
) -> Path:
    path = Path(path).expanduser()
    metadata = {"format_version": FORMAT_VERSION, kind: json.dumps(settings)}
    if made_for:
        metadata[_WEIGHTS] = json.dumps([made_for.model, made_for.n_layers, made_for.names])
        tensors = tensors | {_WEIGHTS: made_for.samples}
    content = save({name: tensor.contiguous() for name, tensor in tensors.items()}, metadata)
    write_own(path, content, _is_edit_or_direction, "an edit or a direction")
    return path


def _is_edit_or_direction(path: Path) -> bool:
    try:
        with safe_open(path, framework="pt") as file:
            metadata = file.metadata() or {}
    except SafetensorError:
        return False
    return "format_version" in metadata and any(kind in metadata for kind in _NOUNS)


def read(path: str | PathLike[str], kind: Kind, build: Callable[[dict[str, Any]], T]) -> T:
    """Hands `build` the settings, the tensors and `made_for`, by name."""
    path = Path(path).expanduser()
    try:
        with safe_open(path, framework="pt") as file:
            metadata = file.metadata() or {}
            if kind not in metadata:
                held = next((noun for other, noun in _NOUNS.items() if other in metadata), "a safetensors file")
                raise InputError(f"it is {held}, but not {_NOUNS[kind]}.")
            # Copies, because the file is mapped, and may be overwritten.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        if (version := metadata.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"it has {kind} format {version}; this release reads {FORMAT_VERSION}.")
        made_for = None
        if _WEIGHTS in metadata:
            model, n_layers, names = json.loads(metadata[_WEIGHTS])
            made_for = Fingerprint(model, n_layers, names, tensors[_WEIGHTS])
        return build(json.loads(metadata[kind]) | tensors | {_WEIGHTS: made_for})
    except (OSError, SafetensorError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"Cannot read {_NOUNS[kind]} from {path}: {error}") from error
