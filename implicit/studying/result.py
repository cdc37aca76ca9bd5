"""What a study returns, and the report that all studies share."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from implicit.report.encoding import as_bytes
from implicit.report.figures import keys_of, subjects
from implicit.report.page import Block, Chart, Dialogue, Section, Statements, Table, interval, number, p_value
from implicit.report.result import Result
from implicit.report.saving import repeat_section
from implicit.stimuli.arms import transcript

if TYPE_CHECKING:
    from implicit.studying.study import Study

MOST_STATEMENTS = 8
MOST_ROWS = 2000
EXAMPLES = 3


@dataclass(frozen=True)
class Findings:
    table: pd.DataFrame  # from `stats.rows.tabulate`
    items: pd.DataFrame  # the outputs, with what was read from each
    details: dict[str, pd.DataFrame] = field(default_factory=dict)  # such as `answers` and `judges`


@dataclass(frozen=True, repr=False, eq=False)
class StudyResult(Result):
    plan: "Study"
    details: dict[str, pd.DataFrame]
    influences: pd.DataFrame  # a row for each of the table's, by which `implicit.compare` pairs two runs

    @property
    def study(self) -> str:
        return self.plan.study

    @property
    def title(self) -> str:
        model = self.settings.get("model") or self.settings.get("collected_from") or {"name": "saved outputs"}
        return f"{self.plan.title}: {model['name']}"

    def row(self, measure: str, **keys: Any) -> pd.Series:
        """The one row of the table with this measure and these keys."""
        chosen = self.table
        for column, value in {"measure": measure, **keys}.items():
            chosen = chosen[chosen[column] == value]
        if len(chosen) != 1:
            raise KeyError(
                f"{len(chosen)} rows have the measure {measure!r} and {keys}; the keys are {keys_of(chosen)}"
            )
        return chosen.iloc[0]

    def plot(self) -> Figure:
        return self._charts[0].figure

    def summary(self) -> list[Block]:
        note = "These options of the saved run could not be read again, and its values are the same without them: "
        return [*self.plan.summary(self), *([note + " ".join(left)] if (left := self.plan.unrepeated()) else [])]

    def opening(self) -> list[Block]:
        return [*self.summary(), self._charts[0], Table(readable(self.table.head(MOST_ROWS)), "All measures")]

    def sections(self) -> list[Section]:
        used = [(name, text) for name, text in self.plan.measures.items() if (self.table["measure"] == name).any()]
        details = [_folded(name, table) for name, table in self.details.items() if len(table)]
        sections = [
            Section("More figures", self._charts[1:]),
            *self.plan.sections(self),
            Section("Details", details),
            Section("Replies, drawn at random", self._examples()),
            Section("How to read this", [Table(pd.DataFrame(used, columns=["measure", "meaning"])), _READING]),
            Section("Limits", [self.plan.limits]),
            repeat_section(self.command, self.settings),
        ]
        return [section for section in sections if section.blocks]

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | self.details

    def files(self) -> dict[str, bytes]:
        return {name: as_bytes(text) for name, text in self.plan.files(self).items()}

    @cached_property
    def _charts(self) -> list[Chart]:
        return self.plan.charts(self)

    def _examples(self) -> list[Block]:
        if not {"prompt", "reply"} <= set(self.items):
            return []
        written = self.items[self.items["reply"].fillna("") != ""]
        drawn = written.sample(min(EXAMPLES, len(written)), random_state=self.settings["seed"])
        return [
            Dialogue(f"Row {place + 1}", [("Prompt", row["prompt"]), ("Model", row["reply"])])
            for place, row in drawn.iterrows()
        ]


_READING = (
    "Intervals are at 95%. A finding, marked by a star or a filled point, stays significant after correction for the "
    "other tests of its kind. An interval that covers no effect does not show that there is none."
)


def estimate(row: Any) -> str:
    """A row of a table as its value and interval, or the reason that it has none."""
    if not row.valid:
        return f"not measurable ({row.reason})"
    if pd.isna(row.low):
        return f"{row.value:,.0f}" if row.value == round(row.value) else number(row.value, _digits(row.value))
    return interval(row.value, row.low, row.high, _digits(row.high - row.low)) + ("*" if row.finding else "")


def statements_of(table: pd.DataFrame) -> Statements:
    """The clearest findings among these rows, or that there are none."""
    tested = table.assign(subject=subjects(table))[table["p"].notna()]
    found = tested[tested["finding"]].sort_values("p_corrected", kind="stable")
    entries = [
        (row.subject or "Overall", f"{row.measure} is {estimate(row)}, corrected p {p_value(row.p_corrected)}.")
        for row in found.head(MOST_STATEMENTS).itertuples()
    ]
    verdict = f"{len(found)} of {len(tested)} tests are findings after correction."
    if len(tested) == 0:
        reasons = table.loc[~table["valid"], "reason"]
        verdict = "Nothing could be tested" + (f": {reasons.mode()[0]}." if len(reasons) else ".")
    return Statements([*entries, ("In all", verdict)])


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """A result's table as a report shows it."""
    shown = table[[*keys_of(table), "measure"]].assign(estimate=[estimate(row) for row in table.itertuples()])
    return shown.assign(n=table["n"].replace(0, "–"), **{"corrected p": table["p_corrected"].map(p_value)})


def transcribed(items: pd.DataFrame) -> pd.DataFrame:
    """With each conversation as text, which any file can hold."""
    return items.assign(prompt=items["prompt"].map(transcript, na_action="ignore")) if "prompt" in items else items


def _digits(size: float) -> int:
    return int(np.clip(1 - np.floor(np.log10(abs(size))), 0 if abs(size) >= 100 else 2, 5)) if size else 2


def _folded(name: str, table: pd.DataFrame) -> Table:
    more = f" (the first {MOST_ROWS:,} rows; results.json has all)" if len(table) > MOST_ROWS else ""
    return Table(table.head(MOST_ROWS), name.replace("_", " ").capitalize() + more)
