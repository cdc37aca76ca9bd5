"""What a kept run depends on beyond its settings, which know a judge or a file only by its name."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from implicit.report.saving import model_settings
from implicit.stimuli.digests import digest
from implicit.studying.judges import Judge


class _UnknowableError(Exception):
    """An option may act differently from one run to the next, with nothing to show it."""


def stamp_of(options: Mapping[str, Any]) -> str | None:
    """A digest of what the options stand for now. None if one is a function or has hooks, which may do anything."""
    try:
        return digest([{name: _footprint(value) for name, value in options.items()}])
    except _UnknowableError:
        return None


def _footprint(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_footprint(entry) for entry in value]
    if isinstance(value, str | os.PathLike):
        return _files_at(value)
    if callable(value) or isinstance(value, Judge):
        raise _UnknowableError
    if hasattr(value, "backend") or hasattr(value, "url"):
        settings = model_settings(value)
        if settings.get("user_hooks"):
            raise _UnknowableError
        return settings
    return value


def _files_at(name: str | os.PathLike[str]) -> list[tuple[str, int, int]]:
    """The size and time of a file, or of each file in a folder, such as a judge's weights. Other text has none."""
    try:
        path = Path(name).expanduser()
        files = sorted(path.iterdir()) if name and path.is_dir() else [path]
        return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
    except (OSError, RuntimeError, ValueError):  # text that cannot be a path
        return []
