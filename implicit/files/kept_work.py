"""Tells the files in which a model's answers are kept from any others in their folder."""

import re
from pathlib import Path

from implicit.errors import InputError
from implicit.files import locks
from implicit.files.writing import remove_if_empty, writing_to

_REPLIES = "replies.jsonl"
_REPLY_START = b'\n{"version": '
_REPLY = re.compile(rb'\{"version": \d+(, "label": |\}$)')
_SHARD = re.compile(r"[0-9a-f]{32}\.safetensors(\.partial)?")


def require_own_replies(folder: Path) -> None:
    """An endpoint appends to its file of replies, so that file must not be somebody else's."""
    path = folder / _REPLIES
    if path.exists() and not _holds_replies(path):
        raise InputError(f"{path} is not a file of kept replies, so it is left as it is. Choose another folder.")


def clear(folder: Path) -> None:
    """Takes away the kept answers, and the folder too if it holds nothing else."""
    if not folder.is_dir():
        return
    with writing_to(folder):
        for path in folder.iterdir():
            if _SHARD.fullmatch(path.name) or (path.name == _REPLIES and _holds_replies(path)):
                path.unlink()
        locks.clear(folder)
    remove_if_empty(folder)


def _holds_replies(path: Path) -> bool:
    """A job may have been killed before its first reply, or in the middle of it."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(len(_REPLY_START))
        file.seek(0)
        return _REPLY_START.startswith(start) or any(map(_REPLY.match, file))
