"""The file format of a probe: safetensors, with everything else as JSON in its metadata."""

import json
from pathlib import Path
from secrets import token_hex
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from probes.errors import ProbeError
from probes.linear import Linear

FORMAT_VERSION = "1"


def write(path: str | Path, linear: Linear, details: dict[str, Any]) -> None:
    tensors = {name: tensor.contiguous() for name, tensor in linear._asdict().items()}
    metadata = {"format_version": FORMAT_VERSION, "probe": json.dumps(details, default=_plain)}
    try:
        _replace_probe(Path(path).resolve(), save(tensors, metadata))
    except (OSError, SafetensorError) as error:
        raise ProbeError(f"cannot write a probe to {path}: {error}") from error


def read(path: str | Path) -> tuple[Linear, dict[str, Any]]:
    try:
        with safe_open(path, framework="pt") as file:
            metadata = file.metadata() or {}
            if "probe" not in metadata:
                raise ProbeError(f"{path} is a safetensors file but not a probe")
            if (version := metadata.get("format_version")) != FORMAT_VERSION:
                raise ProbeError(f"{path} has probe format {version}; this release reads {FORMAT_VERSION}")
            return Linear(*map(file.get_tensor, Linear._fields)), json.loads(metadata["probe"])
    except (OSError, SafetensorError, json.JSONDecodeError) as error:
        raise ProbeError(f"cannot read a probe from {path}: {error}") from error


def _replace_probe(path: Path, content: bytes) -> None:
    """Writes the file whole or not at all, and only in place of an empty file or another probe."""
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _is_probe(path))):
        raise ProbeError(f"cannot write a probe to {path}: it already exists and is not a probe")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{token_hex(8)}.partial")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _is_probe(path: Path) -> bool:
    try:
        with safe_open(path, framework="pt") as file:
            return {"format_version", "probe"} <= set(file.metadata() or {})
    except SafetensorError:
        return False


def _plain(value: object) -> object:
    if isinstance(value, np.number | np.bool_):
        return value.item()
    raise ProbeError(f"cannot save {value!r}: a probe file holds only text, numbers and booleans")
