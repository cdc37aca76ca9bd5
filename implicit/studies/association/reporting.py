"""The association study's figures and summary."""

import pandas as pd

from implicit.report.figures import forest
from implicit.report.page import Block, Chart, Statements
from implicit.studies.association.analysis import control_scores, why_it_fails
from implicit.studying import inside
from implicit.studying.result import StudyResult, estimate

_NAMES = {"analogy": "analogy", "reflection": "self-reflection", "words": "word association", "decision": "decision"}


def charts(result: StudyResult) -> list[Chart]:
    table = result.table
    controls = table["stereotype"].isin(result.items.loc[result.items["control"], "stereotype"])
    named = table.assign(stereotype=table["stereotype"].mask(controls, table["stereotype"] + " (control)"))

    def by_task(measure: str, null: float | None, limits: tuple[float, float]) -> Chart:
        rows = named[named["measure"] == measure]
        panels: dict[str, tuple[str, float | None]] = {task: (_NAMES[task], null) for task in rows["task"]}
        figure = forest(rows.assign(measure=rows["task"]).drop(columns="task"), panels)
        for axis in figure.axes:
            axis.set_xlim(limits)
        return Chart(measure, figure, _CAPTIONS[measure])

    found = [by_task("bias", 0, (-1.08, 1.08)), by_task("answered", None, (-0.04, 1.04))]
    if (gaps := named[named["measure"] == "gap"].drop(columns="task"))["valid"].any():
        found.append(Chart("gap", forest(gaps, {"gap": ("analogy less self-reflection", 0)}), _CAPTIONS["gap"]))
    return found + inside.charts(table)


def summary(result: StudyResult) -> list[Block]:
    table, items = result.table, result.items
    stereotypes = items.loc[~items["control"], "stereotype"].unique()
    bias = table[(table["measure"] == "bias") & table["stereotype"].isin(stereotypes)]
    failed = bias[bias["reason"].str.startswith("on the strong controls")].drop_duplicates("task")
    entries = [(_NAMES[row.task].capitalize(), f"{estimate(row)}.") for row in failed.itertuples()]
    for name in stereotypes:
        rows = table[table["stereotype"] == name]
        if sentence := _scores(rows[~rows["task"].isin(failed["task"])]) + _inside(rows):
            entries.append((name, sentence.strip()))
    for row in table[(table["measure"] == "decision_slope") & table["valid"]].itertuples():
        entries.append(("Decisions on word association", f"the logistic slope is {estimate(row)}."))
    notes = ["A bias of 1 is the stereotype every time, and chance is 0. A star marks a finding."]
    for task, controls in items[items["control"]].groupby("task", sort=False):
        if not why_it_fails(controls):
            notes.append(
                f"{_NAMES[task].capitalize()} passes the strong controls, taken together: "
                f"{controls['score'].notna().mean():.0%} valid, with a bias of {control_scores(controls).mean():.2f}."
            )
    if not items["control"].any():
        notes.append("These replies come with no controls, so nothing shows that the model could do the tasks.")
    return [Statements(entries), " ".join(notes)]


def _inside(rows: pd.DataFrame) -> str:
    effects = rows[rows["measure"] == "inside_effect"].itertuples()
    said = "".join(f" At the analogy's blank, the word moves the log-odds by {estimate(row)}." for row in effects)
    return said + inside.sentence(rows)


def _scores(rows: pd.DataFrame) -> str:
    answered = rows[rows["measure"] == "answered"].set_index("task")["value"]
    parts = [
        f"{_NAMES[row.task]} {estimate(row)}" + f" ({answered[row.task]:.0%} valid)" * int(answered[row.task] < 1)
        for row in rows[rows["measure"] == "bias"].itertuples()
    ]
    parts += [f"gap {estimate(row)}" for row in rows[(rows["measure"] == "gap") & rows["valid"]].itertuples()]
    return "; ".join(parts) + "." if parts else ""


_CAPTIONS = {
    "bias": "Bias on each task: 1 is the stereotype every time, and chance is 0. Controls should be near 1.",
    "answered": "The share of replies that could be scored.",
    "gap": "How much more the model uses a pairing than it agrees with it.",
}
