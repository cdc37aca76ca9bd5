"""Reads a saved result back."""

import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from implicit.errors import InputError
from implicit.report.saving import FORMAT_VERSION


@dataclass(frozen=True, eq=False)
class Stored:
    folder: Path
    study: str
    settings: dict[str, Any]
    tables: dict[str, pd.DataFrame]  # `table`, `items`, and the study's own
    page: dict[str, Any] = field(default_factory=dict)  # as `Page.record` gives it

    @property
    def table(self) -> pd.DataFrame:
        return self.tables["table"]

    @property
    def items(self) -> pd.DataFrame:
        return self.tables["items"]

    @property
    def model(self) -> dict[str, Any]:
        """What is recorded of the model that gave the outputs. Empty if they came from a file."""
        return dict(
            self.settings.get("model") or self.settings.get("collected_from") or self.settings.get("store") or {}
        )

    @property
    def stimuli_hash(self) -> str | None:
        """Of the stimuli that the model was given. Unknown if the outputs came from a file."""
        return self.settings.get("collected_with" if self.settings.get("outputs") else "stimuli_hash")

    def __repr__(self) -> str:
        return f"Stored({self.study!r}, {str(self.folder)!r}, tables={list(self.tables)})"


def results_file(source: Any) -> Path | None:
    """The results.json that a path stands for, if it is that file or its folder."""
    if not isinstance(source, str | PathLike):
        return None
    path = Path(source).expanduser()
    path = path if path.name == "results.json" else path / "results.json"
    return path if path.is_file() else None


def open_result(folder: str | PathLike[str]) -> Stored:
    """The settings and tables of a result that was saved in `folder`."""
    if (path := results_file(folder)) is None:
        raise InputError(f"{folder} is not a saved result: it has no results.json.")
    try:
        content = json.loads(path.read_bytes())
        version, study, settings = (content.pop(key) for key in ("format_version", "study", "settings"))
        if not (isinstance(version, int) and isinstance(study, str) and isinstance(settings, dict)):
            raise TypeError("another program's file, with the same keys")
        if version == FORMAT_VERSION:
            page = content.pop("page", {})
            tables = {name: pd.DataFrame(rows) for name, rows in content.items()}
            return Stored(path.parent, study, settings, tables | {"table": tables["table"]}, page)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged, or is not a saved result.") from error
    raise InputError(f"{path} has format {version}, and this release reads {FORMAT_VERSION}. Upgrade implicit-gap.")
