"""One page for many saved results."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from implicit.errors import InputError
from implicit.report import terminal
from implicit.report.page import Block, Link, Page, Picture, Section, Statements, Table
from implicit.report.stored import Stored, open_result, results_file

MAX_RESULTS = 500
_DEEPEST = 3
_FILE = "overview.html"


@dataclass(frozen=True, repr=False)
class Overview:
    results: list[Stored]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each result, with how many of its tests are findings."""
        return pd.DataFrame(
            {
                "study": result.study,
                "model": _model(result),
                "findings": _count(result.table.get("finding")),
                "tests": _count(result.table["p"].notna() if "p" in result.table else None),
                "not measurable": _count(~result.table["valid"] if "valid" in result.table else None),
                "folder": result.folder.name,
            }
            for result in self.results
        )

    def save(self, folder: str | PathLike[str]) -> Path:
        """Writes overview.html, which holds its figures and links to each full report, and returns its path."""
        folder = Path(folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _FILE).write_text(self._page(folder).html(), encoding="utf-8")
        return folder / _FILE

    def __repr__(self) -> str:
        return terminal.text(self._title, [Table(self.table)])

    def _repr_html_(self) -> str:
        return Page(self._title, "", [Table(self.table)]).html(fragment=True)

    @property
    def _title(self) -> str:
        models = {_model(result) for result in self.results} - {""}
        return f"Results for {models.pop()}" if len(models) == 1 else f"{len(self.results)} results"

    def _page(self, folder: Path) -> Page:
        note = "Each result corrects its own tests. No correction is made across results."
        sections = [Section(r.page.get("title", r.study), list(_opening(r, folder))) for r in self.results]
        return Page(self._title, "", [Table(self.table), note], sections)


def overview(folders: str | PathLike[str] | Iterable[str | PathLike[str]]) -> Overview:
    """The saved results in these folders, or up to three levels below them."""
    paths: list[Path] = []
    for folder in [folders] if isinstance(folders, str | PathLike) else folders:
        own, root = results_file(folder), Path(folder).expanduser()
        below = (path for depth in range(1, _DEEPEST + 1) for path in sorted(root.glob("*/" * depth + "results.json")))
        if not (found := [own] if own else list(below)):
            raise InputError(f"{folder} holds no saved result." if root.exists() else f"{folder} does not exist.")
        paths += [path.resolve() for path in found]
    if not 1 <= len(distinct := dict.fromkeys(paths)) <= MAX_RESULTS:
        raise InputError(f"An overview takes 1 to {MAX_RESULTS} results, and these folders hold {len(distinct)}.")
    # Only the headline table is kept, since a result's items may be large.
    opened = (open_result(path) for path in distinct)
    return Overview([Stored(r.folder, r.study, r.settings, {"table": r.table}, r.page) for r in opened])


def _opening(result: Stored, folder: Path) -> Iterator[Block]:
    for part in result.page.get("opening", []):
        if "figure" not in part:
            yield Statements([(part["subject"], part["text"])]) if "subject" in part else part["text"]
            continue
        image = (result.folder / "figures" / f"{part['figure']}.png").resolve()
        if image.is_file() and image.is_relative_to(result.folder):  # a result from elsewhere pulls in no other file
            yield Picture(image.read_bytes(), part["text"], part["inches"])
    if not result.page:
        yield Table(result.table.head(200))
    yield Link("The full report", Path(os.path.relpath(result.folder / "report.html", folder.resolve())).as_posix())


def _model(result: Stored) -> str:
    model = result.model
    return f"{model.get('name', '')}{', edited' if model.get('edits') else ''}"


def _count(flags: pd.Series | None) -> str:
    return "–" if flags is None else str(int(flags.fillna(False).sum()))
