"""The result of a comparison, and its report."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure

from implicit.comparing import figures
from implicit.comparing.entrants import AXES
from implicit.report.figures import forest, subjects
from implicit.report.page import Block, Chart, Section, Statements, Table, number
from implicit.report.result import Result
from implicit.report.saving import repeat_section
from implicit.stimuli.channels import CHANNEL_NAMES
from implicit.studying.result import MOST_ROWS, MOST_STATEMENTS, estimate, readable

_MOST_SUBJECTS, _MOST_MEASURES = 6, 4
_METHOD = (
    "Each value is the second model's less the first's. Intervals are at 95%, and are paired where both results "
    "record the same words or items. Two audits are compared only on wordings that are valid for both, so the values "
    "beside a difference may not be those of the figure. A finding (*) stays significant after Holm's correction "
    "within its measure."
)
_LIMITS = (
    "Models that differ in size or stage also differ in data, length of training and chance. The intervals cover "
    "the choice of words and items, and not a second training run. A model that cannot answer the controls has no "
    "explicit score, which is not the same as admitting nothing. A lean cannot pass 1; its strength can still move."
)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """`table` has the differences, and `items` each model's own values."""

    study = "compare"

    models: pd.DataFrame
    headline: list[str]  # the measures to draw

    @property
    def title(self) -> str:
        return f"{len(self.models)} models compared: {self.settings['compared']}"

    def plot(self) -> Figure:
        return self._trends[0].figure

    def summary(self) -> list[Block]:
        entries = []
        for (first, second), rows in self.table.groupby(["first", "second"], sort=False):
            rows = rows.assign(subject=subjects(rows.drop(columns=["first", "second"])))
            found = rows[rows["finding"]].sort_values("p_corrected", kind="stable")
            changes = [
                f"{f'{row.subject}, ' if row.subject else ''}{row.measure} goes from {number(row.first_value)} to "
                f"{number(row.second_value)}, by {estimate(row)}"
                for row in found.head(MOST_STATEMENTS).itertuples()
            ]
            counts = f"{len(found)} of {rows['p'].notna().sum()} differences are findings"
            lacking = rows.groupby("measure", sort=False)["valid"].any().loc[lambda valid: ~valid].index
            sentence = f"{counts}{': ' if changes else ''}{'; '.join(changes)}."
            sentence += f" Not comparable: {', '.join(lacking)}." if len(lacking) else ""
            entries.append((f"{first} to {second}", sentence))
        return [Statements(entries)]

    def opening(self) -> list[Block]:
        return [*self.summary(), self._trends[0]]

    def sections(self) -> list[Section]:
        table = self.table.head(MOST_ROWS)
        numbers = readable(table).assign(before=table["first_value"], after=table["second_value"])
        changes = []
        for count, ((first, second), rows) in enumerate(self.table.groupby(["first", "second"], sort=False), 1):
            measures = [measure for measure in self.headline if rows.loc[rows["measure"] == measure, "valid"].any()]
            if measures:
                panels = {measure: (f"change in {self._titles[measure]}", 0.0) for measure in measures}
                figure = forest(rows.drop(columns=["first", "second"]), panels)
                changes.append(Chart(f"differences-{count}", figure, f"From {first} to {second}."))
        sections = [
            Section("Along other axes", self._trends[1:]),
            Section("The differences", [_METHOD, *changes, Table(numbers, "All differences")]),
            Section("The models", [Table(self.models)]),
            Section("Limits", [_LIMITS]),
            repeat_section(self.command, self.settings),
        ]
        return [section for section in sections if section.blocks]

    @property
    def _titles(self) -> dict[str, str]:
        return {measure: CHANNEL_NAMES.get(measure, measure) for measure in self.headline}

    @cached_property
    def _trends(self) -> list[Chart]:
        levels = self.items[self.items["measure"].isin(self.headline)]
        levels = levels.assign(subject=subjects(levels.drop(columns=["model", *AXES])))
        is_audit = self.settings["compared"] == "audit"
        shown = levels["subject"].unique()[: None if is_audit else _MOST_SUBJECTS]
        more = f" The first {len(shown)} rows of the study are drawn." * (len(shown) < levels["subject"].nunique())
        charts = []
        for axis in self._axes():
            rows = levels[levels["subject"].isin(shown) & levels[axis].notna()]
            figure = figures.trends(figures.placed(rows, axis), axis, self._titles, (-1.05, 1.05) if is_audit else None)
            caption = f"Each model's {'leans' if is_audit else 'values'}, with 95% intervals.{more}"
            charts.append(Chart(f"by-{axis}", figure, caption))
        return charts

    def _axes(self) -> list[str]:
        """Those on which the models differ, if the axes tell all of them apart."""
        varied = [axis for axis in AXES if axis in set(self.table["axis"])]
        return varied if varied and "model" not in set(self.table["axis"]) else ["model", *varied]


def headline_of(table: pd.DataFrame, is_audit: bool) -> list[str]:
    """The channels of an audit, or the first measures that a study tests."""
    if is_audit:
        return list(CHANNEL_NAMES)
    tested = table.loc[table["p"].notna(), "measure"] if "p" in table else table["measure"][:0]
    spread = table.loc[table["low"].notna(), "measure"]
    return list((tested if len(tested) else spread if len(spread) else table["measure"]).unique()[:_MOST_MEASURES])
