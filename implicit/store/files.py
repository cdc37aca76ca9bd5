"""Tensors that prove they are the ones that were written."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from implicit.errors import InputError
from implicit.files.writing import write_atomically

VERSION = 1

Tensors = dict[str, Tensor]


class DamagedError(InputError):
    """A stored file is not what was written."""

    def __init__(self, path: Path, cause: str, remedy: str = "Run the same command again to redo it") -> None:
        super().__init__(f"{path} is damaged: {cause}. {remedy}.")


def require_known_version(version: int, path: Path) -> None:
    if version > VERSION:
        raise InputError(f"{path} has format version {version}, but this package reads up to {VERSION}. Upgrade it.")
    if version < 1:
        raise DamagedError(path, "it has no format version")


def partial_path(path: Path) -> Path:
    """Where a shard is while it is written, and where a resumed job looks for it."""
    return path.with_name(f"{path.name}.partial")


def write_tensors(path: Path, tensors: Mapping[str, Tensor], label: str) -> None:
    """`label` says what the file stands for, so that one copied from elsewhere cannot pass for it."""
    stored = {name: _narrowed(tensor).contiguous() for name, tensor in tensors.items()}
    checksums = {name: _checksum(tensor) for name, tensor in stored.items()}
    content = safetensors.torch.save(stored, {"version": str(VERSION), "label": label, **checksums})
    write_atomically(path, content, partial_path(path))


def holds_tensors(path: Path) -> bool:
    """Whether `write_tensors` wrote this file."""
    try:
        with safe_open(path, "pt") as file:
            return {"version", "label", *file.keys()} == set(file.metadata() or {})
    except (OSError, SafetensorError):
        return False


def read_tensors(path: Path, label: str, names: Iterable[str] | None = None) -> Iterator[tuple[str, Tensor]]:
    """Reads and checks the named tensors, one at a time, and no others."""
    try:
        with safe_open(path, "pt") as file:
            notes = dict(file.metadata() or {})
            version = notes.pop("version", "")
            require_known_version(int(version) if version.isdecimal() else 0, path)
            if notes.pop("label", None) != label:
                raise DamagedError(path, "it belongs to another run")
            for name in notes if names is None else names:
                tensor = file.get_tensor(name)
                if _checksum(tensor) != notes.get(name):
                    raise DamagedError(path, f"the checksum of {name} is wrong")
                yield name, tensor.float() if tensor.is_floating_point() else tensor
    except SafetensorError as error:
        raise DamagedError(path, "it is cut short, or its header is broken") from error


def _narrowed(tensor: Tensor) -> Tensor:
    """In bfloat16 if that loses nothing, as with one token's activations from a bfloat16 model."""
    if tensor.dtype == torch.float32 and torch.equal(narrow := tensor.bfloat16(), tensor):
        return narrow
    return tensor


def _checksum(tensor: Tensor) -> str:
    crc = zlib.crc32(tensor.flatten().view(torch.uint8).numpy().data)
    return f"{str(tensor.dtype).removeprefix('torch.')} {list(tensor.shape)} {crc:08x}"
