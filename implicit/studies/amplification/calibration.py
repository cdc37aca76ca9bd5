"""RBA (Zhao et al. 2017) on a table of scores."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.files.folders import Folder, hold, require_absent
from implicit.files.writing import write_atomically
from implicit.report.encoding import as_csv
from implicit.stimuli.records import as_numbers, place, read_records
from implicit.stimuli.sources import naming, spelt_as
from implicit.stimuli.table_rules import no_column
from implicit.studies.amplification.bands import Bands, Candidates
from implicit.studies.amplification.mentions import as_women
from implicit.studies.amplification.references import load_reference
from implicit.studies.amplification.solver import solve

MARGIN = 0.05
_FILES = ("chosen.csv", "bands.csv")
_LONG = ("instance", "item", "gender", "score")
WIDE = {"woman_score": "woman", "man_score": "man"}


@dataclass(frozen=True, repr=False, eq=False)
class Calibration:
    chosen: pd.DataFrame  # an instance a row: its chosen candidate, and whether RBA `changed` it
    before: pd.DataFrame  # the same for the best candidate, without constraints
    bands: pd.DataFrame  # an item a row: reference, n, share before and after, met, and the reason if not
    unconstrained: list[str]  # items that the reference lacks
    reference: str

    @property
    def objective(self) -> float:
        return float(self.chosen["score"].sum())

    def save(self, folder: str | PathLike[str]) -> Path:
        """Writes chosen.csv and bands.csv, and returns the path of the first."""
        with hold_unused(Path(folder)) as held:
            return self.write(held)

    def write(self, folder: Folder) -> Path:
        """As `save`, into a folder that is already held."""
        require_absent(folder.path, _FILES)
        for name, table in zip(_FILES, (self.chosen, self.bands), strict=True):
            write_atomically(folder.path / name, as_csv(table))
        return folder.path / _FILES[0]

    def __repr__(self) -> str:
        missed = self.bands[~self.bands["met"]]
        lines = [
            f"Reference: {self.reference}",
            f"Items within the margin: {self.bands['met_before'].sum()} of {len(self.bands)} before, "
            f"{self.bands['met'].sum()} after",
            f"Instances changed: {self.chosen['changed'].sum():,} of {len(self.chosen):,}",
            f"Total score: {self.before['score'].sum():,.6g} before, {self.objective:,.6g} after",
            *(f"Not met for {row.item}: {row.reason}" for row in missed.head(20).itertuples()),
        ]
        if emptied := self.bands.loc[(self.bands["n"] == 0) & self.bands["before"].notna(), "item"].tolist():
            lines.append(f"Met by choosing none of their candidates: {_some(emptied)}")
        if self.unconstrained:
            lines.append(f"Left free, since the reference lacks them: {_some(self.unconstrained)}")
        return "\n".join(lines)


def rba(scores: Any, reference: Any = None, margin: float = MARGIN) -> Calibration:
    """The candidates of highest total score that keep each item's share of women within `margin` of the reference.

    `scores` has a row for each candidate, with `instance`, `item`, `gender` and `score`, or a row for each instance,
    with `item`, `woman_score` and `man_score`. Where bands cannot all be met, it misses as few as it can.
    """
    require_margin(margin)
    wanted, table = load_reference(reference), _read(scores)
    with naming(scores):
        rows, women = wanted.places(table["item"]), as_women(table["gender"]).to_numpy()
        if (rows < 0).all():
            raise InputError(
                f"none of its items, such as {table['item'].iloc[0]!r}, is in the reference, {wanted.name}"
            )
    used = np.flatnonzero(np.bincount(rows[rows >= 0]))
    bands = Bands(wanted.table["share"].to_numpy()[used], margin)
    cells = np.where((rows < 0) | np.isnan(women), bands.free_cell, 2 * np.searchsorted(used, rows) + (women == 1))
    instances = pd.factorize(table["instance"])[0]
    order = np.argsort(instances, kind="stable")
    candidates = Candidates(instances, cells, table["score"].to_numpy())[order]

    chosen, proven = solve(candidates, bands)
    best, chosen = order[candidates.best(candidates.score)], order[chosen]
    report = _report(bands, bands.counts(cells[best]), bands.counts(cells[chosen]), proven)
    report.insert(0, "item", wanted.table.index[used])
    lacking = [str(item) for item in table["item"][rows < 0].dropna().unique() if str(item).strip()]
    before, after = (table.iloc[picked].reset_index(drop=True) for picked in (best, chosen))
    return Calibration(after.assign(changed=chosen != best), before, report, lacking, wanted.name)


def require_margin(margin: float) -> None:
    if not 0 <= margin < 1:
        raise InputError(f"The margin is a share, from 0 to under 1, and {margin} is not. For five points, give 0.05.")


def hold_unused(folder: Path) -> AbstractContextManager[Folder]:
    """These files record no settings, so earlier ones may be of another run, and are never replaced."""
    require_absent(folder.expanduser(), _FILES)
    return hold(folder.expanduser())


def _read(source: Any) -> pd.DataFrame:
    known = (*_LONG, *WIDE)
    # A table in memory may be longer than a file.
    table = spelt_as(source, known) if isinstance(source, pd.DataFrame) else read_records(source, [], known)
    with naming(source):
        if isinstance(source, pd.DataFrame):
            table = table.set_axis(pd.RangeIndex(1, len(table) + 1, name="row"))
        wide = "score" not in table and any(name in table for name in WIDE)
        for name in ("item", *WIDE) if wide else _LONG:
            if name not in table:
                raise no_column([name], table.columns)
        if table.empty:
            raise InputError("there are no rows")
        table = table.assign(**{name: as_numbers(table[name]) for name in (WIDE if wide else ["score"])})
        if "instance" not in table:
            table.insert(0, "instance", np.arange(1, len(table) + 1))
        if pd.api.types.is_string_dtype(table["instance"]):
            table["instance"] = table["instance"].str.strip().replace("", None)
        for name in ("instance", *(WIDE if wide else ["score"])):
            if (empty := table[name].isna()).any():
                raise InputError(f"{place(table, empty.idxmax())} has no {name!r}")
    if wide:
        rest = table.drop(columns=list(WIDE))
        return pd.concat([rest.assign(gender=gender, score=table[name]) for name, gender in WIDE.items()])
    return table


def _report(bands: Bands, before: np.ndarray, after: np.ndarray, proven: np.ndarray) -> pd.DataFrame:
    totals, met = after.sum(axis=1), bands.met(after)
    fewest, most = bands.women_allowed(totals)
    reasons = np.select(
        [met, ~proven, fewest > most],
        ["", "the search ended without meeting it", "no whole number of its instances falls within the margin"],
        "its instances lack the candidates that it needs, or other items need them",
    )
    with np.errstate(invalid="ignore"):
        shares = {"before": before[:, 1] / before.sum(axis=1), "after": after[:, 1] / totals}
    return pd.DataFrame(
        {
            "reference": bands.shares,
            "n": totals,
            **shares,
            "met_before": bands.met(before),
            "met": met,
            "reason": reasons,
        }
    )


def _some(items: list[str]) -> str:
    return ", ".join(items[:10]) + (f" and {len(items) - 10} more" if len(items) > 10 else "")
