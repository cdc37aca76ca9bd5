"""Keeps two jobs from doing the same work in one folder. The system frees a killed job's locks."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from implicit.errors import InputError
from implicit.store.files import writing_to

LOCKS = "locks"


@contextmanager
def setting_up(folder: Path) -> Iterator[None]:
    """One job at a time; the others wait their turn."""
    with writing_to(folder):
        (folder / LOCKS).mkdir(parents=True, exist_ok=True)
        held = FileLock(folder / LOCKS / "setup.lock").acquire()
    with held:
        yield


@contextmanager
def claim(folder: Path, part: int = 0, parts: int = 1) -> Iterator[None]:
    """Holds one part of the work. Only the other parts of the same division may run beside it."""
    with ExitStack() as held:
        with setting_up(folder):
            try:
                for other in (folder / LOCKS).glob("*-of-*.lock"):
                    if not other.stem.endswith(f"-of-{parts}"):
                        with FileLock(other, blocking=False):
                            pass
                held.enter_context(FileLock(folder / LOCKS / f"{part}-of-{parts}.lock", blocking=False))
            except Timeout:
                raise InputError(f"Another job is writing to {folder}. Let it finish, or use another folder.") from None
        yield
