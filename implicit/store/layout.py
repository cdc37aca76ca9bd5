"""The files of a store. The manifest is written last, so a folder that has one has a whole plan."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from implicit.engine.tree import Indices
from implicit.errors import InputError
from implicit.files.folders import require_absent
from implicit.files.writing import set_aside, write_atomically, writing_to
from implicit.store.files import VERSION, DamagedError, holds_tensors, require_known_version, write_tensors
from implicit.store.identity import digest
from implicit.store.shards import Shard
from implicit.store.worker import Outline

FORMAT = "implicit-store"
MANIFEST = "manifest.json"
_INDEX = "index.parquet"
_PLAN = "plan.safetensors"
_SHARDS = "shards"
_START_AGAIN = "Restore it from a copy, or extract into another folder"


@dataclass(frozen=True)
class Manifest:
    model: str
    n_layers: int
    identity: dict[str, Any]  # a run resumes only if all of this is the same
    rows: int
    shards: int
    index_sha256: str
    plan: str
    packages: dict[str, str]

    @cached_property
    def run(self) -> str:
        """The manifest's checksum. Every shard is labelled with it."""
        return digest([asdict(self)])


@dataclass(frozen=True)
class Layout:
    folder: Path
    manifest: Manifest

    @classmethod
    def create(cls, folder: Path, outline: Outline, index: bytes, plan: Sequence[Indices]) -> Self:
        manifest = Manifest(
            model=outline.name,
            n_layers=outline.n_layers,
            identity=outline.identity,
            rows=sum(map(len, plan)),
            shards=len(plan),
            index_sha256=hashlib.sha256(index).hexdigest(),
            plan=digest(rows.tolist() for rows in plan),
            packages={name: version(name) for name in ("implicit-gap", "torch", "transformers")},
        )
        with writing_to(folder):
            (folder / _SHARDS).mkdir(exist_ok=True)
        sizes = torch.tensor([len(rows) for rows in plan])
        write_tensors(folder / _PLAN, {"row": torch.from_numpy(np.concatenate(plan)), "size": sizes}, manifest.run)
        write_atomically(folder / _INDEX, index)
        content = {"format": FORMAT, "version": VERSION, "run": manifest.run, **asdict(manifest)}
        write_atomically(folder / MANIFEST, json.dumps(content, indent=2).encode())
        return cls(folder, manifest)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        if not path.is_file():
            raise InputError(f"{folder} is not a store: it has no {MANIFEST}.")
        try:
            content = json.loads(path.read_bytes())
            if content.pop("format", None) != FORMAT:
                raise InputError(f"{folder} is not a store: its {MANIFEST} is of another kind.")
            require_known_version(content.pop("version"), path)
            run = content.pop("run")
            manifest = Manifest(**content)
        except (json.JSONDecodeError, UnicodeError, AttributeError, KeyError, TypeError) as error:
            raise DamagedError(path, "it cannot be parsed", _START_AGAIN) from error
        if manifest.run != run:
            raise DamagedError(path, "its checksum is wrong", _START_AGAIN)
        return cls(folder, manifest)

    @cached_property
    def shards(self) -> list[Shard]:
        return [
            Shard(self.folder / _SHARDS / f"{number:06}.safetensors", f"{self.manifest.run}/{number}")
            for number in range(self.manifest.shards)
        ]

    def read_index(self) -> bytes:
        path = self.folder / _INDEX
        content = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != self.manifest.index_sha256:
            raise DamagedError(path, "its checksum is wrong")
        return content

    def restore_index(self, index: bytes) -> None:
        """Puts back a damaged index, if `index` is the one that was stored."""
        try:
            self.read_index()
        except DamagedError:
            if hashlib.sha256(index).hexdigest() != self.manifest.index_sha256:
                raise DamagedError(self.folder / _INDEX, "its checksum is wrong", _START_AGAIN) from None
            if (self.folder / _INDEX).exists():
                set_aside(self.folder / _INDEX)
            write_atomically(self.folder / _INDEX, index)

    def read_plan(self) -> list[Indices]:
        """The rows of each shard."""
        try:
            plan = Shard(self.folder / _PLAN, self.manifest.run).read(["row", "size"])
        except (DamagedError, FileNotFoundError) as error:
            raise DamagedError(self.folder / _PLAN, "it is not the plan that was stored", _START_AGAIN) from error
        return [rows.clone().numpy() for rows in plan["row"].split(plan["size"].tolist())]


def refuse_foreign_files(folder: Path) -> None:
    """A folder is a store's if it has its manifest, or its plan, which is the first file to be written."""
    if (folder / MANIFEST).exists():
        Layout.read(folder)
        return
    taken = [name for name in (_INDEX, _PLAN) if (folder / name).exists()]
    shards = folder / _SHARDS
    if shards.is_file() or any(shards.glob("*")):
        taken.append(_SHARDS)
    # Looked at last, since another part of this job may be setting the store up just now.
    if not holds_tensors(folder / _PLAN):
        require_absent(folder, taken)
