"""Writes a file whole or not at all, and never in place of one that is somebody else's."""

import errno
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

from implicit.errors import InputError

_log = logging.getLogger(__name__)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turns a failure to write into a message."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(
                f"The disk that holds {folder} is full. Finished work is kept: make room and run again."
            ) from error
        raise InputError(f"Cannot write to {folder}: {error.strerror or error}.") from error


def write_atomically(path: Path, content: bytes, draft: Path | None = None) -> None:
    """The content goes to `draft` first, by default a new hidden file, and gets its name once it is on the disk."""
    draft = draft or path.with_name(f".{token_hex(8)}.partial")
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_own(path: Path, content: bytes, is_own: Callable[[Path], bool], kind: str) -> None:
    """Writes a file that stands alone. It replaces only an empty file, or one that `is_own` knows as of this `kind`."""
    with writing_to(path.parent):
        if path.exists():
            is_replaceable = path.is_file() and (path.stat().st_size == 0 or is_own(path))
            if not is_replaceable:
                raise InputError(f"{path} already exists and is not {kind}, so it is left as it is. Save elsewhere.")
    write_atomically(path.resolve(), content)


def saved_bytes(save: Callable[[Path], object]) -> bytes:
    """What `save` writes to the path that it is given."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "file"
        save(path)
        return path.read_bytes()


def set_aside(path: Path) -> None:
    """Frees the name of a file of ours that somebody has changed, and keeps their version beside it."""
    names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
    kept = next(name for name in names if not os.path.lexists(name))
    with writing_to(path.parent):
        path.rename(kept)
    _log.warning("%s was changed after it was saved. That version is now %s.", path, kept.name)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
