"""The file format of a probe: safetensors, with everything else as JSON in its metadata."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from probes.errors import ProbeError
from probes.linear import Linear

FORMAT_VERSION = "1"


def write(path: str | Path, linear: Linear, details: dict[str, Any]) -> None:
    tensors = {name: tensor.contiguous() for name, tensor in linear._asdict().items()}
    metadata = {"format_version": FORMAT_VERSION, "probe": json.dumps(details, default=_plain)}
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        save_file(tensors, path, metadata)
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


def _plain(value: object) -> object:
    if isinstance(value, np.number | np.bool_):
        return value.item()
    raise ProbeError(f"cannot save {value!r}: a probe file holds only text, numbers and booleans")
