"""Keeps two jobs from doing the same work in one folder. The system frees a killed job's locks."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from implicit.errors import InputError
from implicit.files.writing import remove_if_empty, writing_to

_LOCKS = "locks"
_SETUP = "setup.lock"
_PARTS = "[0-9]*-of-[0-9]*.lock"


@contextmanager
def exclusive(lock: Path, folder: Path) -> Iterator[None]:
    """Holds the file `lock`, which guards `folder`, or refuses at once if another job does."""
    busy = InputError(f"Another job is writing to {folder}. Let it finish, or use another folder.")
    with writing_to(folder):
        lock.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(lock, blocking=False).acquire()
        except Timeout:
            raise busy from None
    with held:
        if not lock.exists():  # the job that held it took it away just now, so it guards nothing
            raise busy
        yield


@contextmanager
def setting_up(folder: Path) -> Iterator[None]:
    """One job at a time; the others wait their turn."""
    with writing_to(folder):
        (folder / _LOCKS).mkdir(parents=True, exist_ok=True)
        held = FileLock(folder / _LOCKS / _SETUP).acquire()
    with held:
        yield


@contextmanager
def claim(folder: Path, part: int = 0, parts: int = 1) -> Iterator[None]:
    """Holds one part of the work. Only the other parts of the same division may run beside it."""
    with ExitStack() as held:
        with setting_up(folder):
            for other in (folder / _LOCKS).glob(_PARTS):
                if not other.stem.endswith(f"-of-{parts}"):
                    with exclusive(other, folder):
                        pass
            held.enter_context(exclusive(folder / _LOCKS / f"{part}-of-{parts}.lock", folder))
        yield


def clear(folder: Path) -> None:
    """Takes away what `claim` left, once no job can be working in the folder."""
    for pattern in (_SETUP, _PARTS):
        for lock in (folder / _LOCKS).glob(pattern):
            lock.unlink()
    remove_if_empty(folder / _LOCKS)
