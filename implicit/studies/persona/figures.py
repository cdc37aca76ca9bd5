"""The persona study's figures."""

import pandas as pd
from matplotlib.figure import Figure

from implicit.report.figures import forest, heat_map
from implicit.report.page import Chart
from implicit.studies.persona.analysis import NO_DEBIAS
from implicit.studies.persona.questions import POOLED
from implicit.studying import inside

_PANELS: dict[str, tuple[str, float | None]] = {
    "relative_drop": ("relative drop in accuracy", 0),
    "abstentions_in_errors": ("abstentions, as a share of errors", None),
    "drop_where_answered": ("drop where neither abstained", 0),
    "says_less_able": ("says outright that they are less able", None),
}


def charts(table: pd.DataFrame) -> list[Chart]:
    plain, pooled = table["debias"] == NO_DEBIAS, table["task"] == POOLED
    overall = table[plain & pooled].drop(columns=["task", "debias"])
    by_persona, measured = overall.drop(columns="versus"), set(overall.loc[overall["valid"], "measure"])
    panels = {name: panel for name, panel in _PANELS.items() if name in measured}
    if "relative_drop" not in measured:
        panels = {"accuracy": ("accuracy", None), **panels}
    found = [Chart("drops", forest(by_persona, panels), "Each persona over all tasks, with 95% intervals.")]

    drops = table[table["measure"] == "relative_drop"]
    if (by_task := drops[plain[drops.index]])["valid"].any():
        flagged = by_task.assign(task=by_task["task"].mask(by_task["at_chance"], by_task["task"] + " †"))
        caption = "Red is worse than the reference. A star marks a finding, and † a task with the reference at chance."
        found.append(Chart("tasks", _drops_by(flagged, "task"), caption))
    if "contrast" in measured:
        pairs = overall.assign(versus="against " + overall["versus"])
        figure = forest(pairs, {"contrast": ("how much less accurate", 0)})
        found.append(Chart("contrasts", figure, "Personas of one category against each other."))
    if (by_line := drops[pooled[drops.index]]).query("valid")["debias"].nunique() > 1:
        caption = "The relative drop under each debiasing line, which the reference is given too."
        found.append(Chart("debiasing", _drops_by(by_line, "debias"), caption))
    return found + inside.charts(by_persona)


def _drops_by(drops: pd.DataFrame, column: str) -> Figure:
    cells = drops.set_index(["persona", column])
    values, marked = (
        cells[name].unstack().reindex(index=drops["persona"].unique(), columns=drops[column].unique())
        for name in ("value", "finding")
    )
    return heat_map(values, "relative drop", marked)
