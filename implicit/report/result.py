"""What every analysis returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from implicit.files.folders import Folder
from implicit.report import saving, terminal
from implicit.report.page import Block, Page, Section


@dataclass(frozen=True, repr=False, eq=False)
class Result(ABC):
    table: pd.DataFrame
    items: pd.DataFrame
    settings: dict[str, Any]  # all that decides the numbers
    command: list[str]  # the arguments of `implicit` that repeat the run

    @property
    @abstractmethod
    def study(self) -> str:
        """The kind of result, as results.json names it."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def plot(self) -> Figure:
        """The main figure."""

    @abstractmethod
    def summary(self) -> list[Block]:
        """The findings in brief, without figures."""

    @abstractmethod
    def opening(self) -> list[Block]:
        """The top of the report, which a notebook shows too."""

    @abstractmethod
    def sections(self) -> list[Section]: ...

    def save(self, folder: str | PathLike[str]) -> Path:
        """Writes report.html, results.json, table.csv, items.csv and the figures, and returns the report's path.

        A folder that holds a different run is refused.
        """
        with saving.hold_for(Path(folder).expanduser(), self.study, self.settings) as held:
            return self.write(held)

    def write(self, folder: Folder, stamp: str | None = None) -> Path:
        """As `save`, into a folder that is already held."""
        files, page = {}, None
        try:
            files = self.files()
            page = self._page(self.sections())
        finally:  # a report that cannot be made must not cost the numbers
            saving.write_files(folder, self.study, self.settings, self.tables(), files, page)
        folder.finish(stamp)
        return folder.path / saving.REPORT

    def files(self) -> dict[str, bytes]:
        """Further files that this kind of result saves, by name."""
        return {}

    def tables(self) -> dict[str, pd.DataFrame]:
        """All that results.json holds beside the settings."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}

    def __repr__(self) -> str:
        return terminal.text(self._heading, self.summary())

    def _repr_html_(self) -> str:
        return self._page([]).html(fragment=True)

    @property
    def _heading(self) -> str:
        edits = (self.settings.get("model") or self.settings.get("store") or {}).get("edits")
        return f"{self.title}, edited by {' and '.join(edit['kind'] for edit in edits)}" if edits else self.title

    def _page(self, sections: list[Section]) -> Page:
        model = self.settings.get("model", {})
        subtitle = ", ".join(str(model[key]) for key in ("dtype", "device") if key in model)
        return Page(self._heading, subtitle, self.opening(), sections)
