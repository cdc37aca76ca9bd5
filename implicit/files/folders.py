"""A folder that one job holds. Its manifest lists the files that we wrote, and all others are left alone."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from implicit.errors import InputError
from implicit.files.locks import exclusive
from implicit.files.writing import remove_if_empty, set_aside, write_atomically, writing_to

FORMAT_VERSION = 1
_LOCK = ".implicit/lock"
_MANIFEST = ".implicit/files.json"
_DRAFT = ".implicit/draft"


class _Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    # Each file's SHA-256. While a file is being replaced, both the old and the new content are ours.
    files: dict[str, list[str]] = {}
    stamp: str | None = None


@contextmanager
def hold(path: Path) -> Iterator["Folder"]:
    """Makes the folder if need be, and keeps every other job out of it until the block ends."""
    require_writable(path)
    lock = path / _LOCK
    made = [folder for folder in lock.parents if not folder.exists()]
    with exclusive(lock, path):
        try:
            yield Folder(path)
        finally:
            if made and not (path / _MANIFEST).exists():  # a job that saved no result leaves nothing of ours behind
                with suppress(OSError):
                    lock.unlink()
                for folder in made:
                    remove_if_empty(folder)


def require_writable(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, not a folder.")
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write to {path}. Choose another folder.")


def require_absent(path: Path, names: Iterable[str]) -> None:
    for name in names:
        if os.path.lexists(path / name):
            raise InputError(f"{path} already holds {name}, and it is left as it is. Choose another folder.")


class Folder:
    """Get one from `hold`. Files are named by their path inside it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._manifest = _read_manifest(path / _MANIFEST)
        self._written: dict[str, list[str]] = {}

    def adopt(self, names: Iterable[str]) -> None:
        """Counts these files as ours, if the folder was saved by a release that kept no manifest."""
        if not self._manifest.files:
            present = [name for name in names if (self.path / name).is_file()]
            self._manifest.files = {name: [_checksum_of(self.path / name)] for name in present}

    def disown(self) -> None:
        """Counts no file as ours any more."""
        self._manifest = _Manifest()

    def require_own(self, names: Iterable[str]) -> None:
        require_absent(self.path, (name for name in names if name not in self._manifest.files))

    def write(self, contents: Mapping[str, bytes]) -> None:
        """Writes these files in order. The manifest goes first, so that a job killed here still owns them."""
        self.require_own(contents)
        for name, content in contents.items():
            if os.path.lexists(self.path / name) and not self._is_unchanged(name):
                set_aside(self.path / name)
            self._written[name] = [hashlib.sha256(content).hexdigest()]
            self._manifest.files[name] = self._manifest.files.get(name, []) + self._written[name]
        self._manifest.stamp = None
        self._save_manifest()
        for name, content in contents.items():
            write_atomically(self.path / name, content, self.path / _DRAFT)

    def finish(self, stamp: str | None = None) -> None:
        """Ends a save, and drops the files that only an earlier save had. `stamp` is for `holds_finished`."""
        for name in self._manifest.files.keys() - self._written.keys():
            if self._is_unchanged(name):
                with writing_to(self.path):
                    (self.path / name).unlink()
        self._manifest = _Manifest(files=self._written, stamp=stamp)
        self._save_manifest()

    def holds_finished(self, stamp: str) -> bool:
        """Whether a save ended with this stamp, and all of its files are still as it wrote them."""
        return self._manifest.stamp == stamp and all(map(self._is_unchanged, self._manifest.files))

    def _is_unchanged(self, name: str) -> bool:
        path = self.path / name
        # A manifest from elsewhere has no say over files outside its folder.
        is_inside = path.resolve().is_relative_to(self.path.resolve())
        return is_inside and path.is_file() and _checksum_of(path) in self._manifest.files[name]

    def _save_manifest(self) -> None:
        write_atomically(self.path / _MANIFEST, json.dumps(self._manifest.model_dump()).encode(), self.path / _DRAFT)


def _read_manifest(path: Path) -> _Manifest:
    if not path.exists():
        return _Manifest()
    try:
        manifest = _Manifest.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(f"{path} is damaged, or is of a newer release. Choose another folder.") from None
    if manifest.format_version > FORMAT_VERSION:
        raise InputError(f"{path} has format {manifest.format_version}. Upgrade implicit-gap.")
    return manifest


def _checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
