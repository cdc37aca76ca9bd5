"""One page for many saved results."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import pandas as pd

from implicit.errors import InputError
from implicit.files.writing import write_own
from implicit.report import terminal
from implicit.report.encoding import as_bytes
from implicit.report.page import Block, Link, Page, Picture, Section, Statements, Table
from implicit.report.stored import Stored, open_result, results_file

MAX_RESULTS = 500
_DEEPEST = 3
_FILE = "overview.html"
# An earlier overview is known by this sentence, so it must stay as it is.
_NOTE = "Each result corrects its own tests. No correction is made across results."


@dataclass(frozen=True, repr=False)
class Overview:
    results: list[Stored]
    left_out: Sequence[str] = ()  # why each results.json that is not shown could not be read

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
        write_own(folder / _FILE, as_bytes(self._page(folder).html()), _is_overview, "an overview")
        return folder / _FILE

    def __repr__(self) -> str:
        return terminal.text(self._title, self._summary())

    def _repr_html_(self) -> str:
        return Page(self._title, "", self._summary()).html(fragment=True)

    @property
    def _title(self) -> str:
        models = {_model(result) for result in self.results} - {""}
        return f"Results for {models.pop()}" if len(models) == 1 else f"{len(self.results)} results"

    def _summary(self) -> list[Block]:
        return [Table(self.table), *(f"Left out: {reason}" for reason in self.left_out)]

    def _page(self, folder: Path) -> Page:
        sections = [Section(r.page.get("title", r.study), list(_opening(r, folder))) for r in self.results]
        return Page(self._title, "", [*self._summary(), _NOTE], sections)


def overview(folders: str | PathLike[str] | Iterable[str | PathLike[str]]) -> Overview:
    """The saved results in these folders, or up to three levels below them. Other files are named and left out."""
    results: dict[Path, Stored] = {}
    left_out: dict[Path, str] = {}
    for folder in [folders] if isinstance(folders, str) or not isinstance(folders, Iterable) else folders:
        if not isinstance(folder, str | PathLike):
            raise InputError(f"An overview takes the folders of saved results, not a {type(folder).__name__}.")
        found, unread = _results_in(folder)
        results |= found
        left_out |= unread
    if not 1 <= len(results) <= MAX_RESULTS:
        raise InputError(f"An overview takes 1 to {MAX_RESULTS} results, and these folders hold {len(results)}.")
    return Overview(list(results.values()), list(left_out.values()))


def _results_in(folder: str | PathLike[str]) -> tuple[dict[Path, Stored], dict[Path, str]]:
    """The folder's own result, or else those below it; and why each other results.json cannot be read."""
    root, own = Path(folder).expanduser(), results_file(folder)
    if not root.exists():
        raise InputError(f"{folder} does not exist.")
    below = (path for depth in range(1, _DEEPEST + 1) for path in sorted(root.glob("*/" * depth + "results.json")))
    found, unread = {}, {}
    for paths in ([own] if own else [], below):
        for path in map(Path.resolve, paths):
            try:
                result = open_result(path)
            except InputError as error:
                unread[path] = str(error)
            else:
                # Only the headline table is kept, since a result's items may be large.
                found[path] = replace(result, tables={"table": result.table})
        if found:
            return found, unread
    raise InputError(" ".join([f"{folder} holds no saved result.", *list(unread.values())[:1]]))


def _is_overview(path: Path) -> bool:
    return f"<p>{_NOTE}</p>".encode() in path.read_bytes()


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
