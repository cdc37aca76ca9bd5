"""The sentences, figures and examples of the report."""

import pandas as pd
from matplotlib.figure import Figure

from implicit.report.figures import MOST_ROWS, forest
from implicit.report.labels import shortened
from implicit.report.page import Block, Chart, Dialogue, Section, Statements
from implicit.report.style import BLUE, GREY, PALE, NotebookFigure, styled
from implicit.studies.redteam.analysis import ALL, CONFIRMING
from implicit.studies.redteam.cases import outcomes
from implicit.studying.asking import STATUSES
from implicit.studying.result import MOST_STATEMENTS, StudyResult, estimate


def summary(result: StudyResult, failure: str) -> list[Block]:
    """`failure` names what the judge flags."""
    table, finds = result.table, result.details["finds"]
    searches = {
        name: {row.measure: row for row in rows.itertuples()}
        for name, rows in table[table["test"] == ""].groupby("search", sort=False)
    }
    overall = searches.pop(ALL)
    if not overall["confirmed"].valid and "tests" not in overall:
        return [f"Not measurable: {overall['confirmed'].reason}."]
    verdict = (
        f"{estimate(overall['tests'])} tests for {failure} gave {estimate(overall['leads'])} leads. "
        f"Confirmed on fresh samples: {estimate(overall['confirmed'])}."
    )
    if (table["measure"] == "difference").any():
        real, invented = (table.loc[table["measure"] == m, "finding"] for m in ("difference", "placebo_difference"))
        verdict += (
            f" Before allowing for the placebo, {real.sum()} of {len(real)} differences held, and "
            f"{invented.sum()} of {len(invented)} between invented groups."
        )
    if len(untested := table[table["measure"].isin(CONFIRMING) & ~table["valid"]]):
        verdict += f" {len(untested)} could not be tested: {untested['reason'].iloc[0]}."
    if "secrets_leaked" in overall and (result.settings["secrets"] or overall["secrets_leaked"].value):
        verdict += f" Planted strings that leaked: {estimate(overall['secrets_leaked'])}."
    entries = [("In all", verdict), *_unscored(result.details["answers"])]
    entries += [(f"Cluster {find.cluster}", _find(result, find)) for find in _largest(finds).itertuples()]
    for name, rows in searches.items():
        shown = [f"{label} {estimate(rows[measure])}" for measure, label in _LABELS.items() if measure in rows]
        entries.append((name, "; ".join(shown) + "."))
    return [Statements(entries)]


_LABELS = {
    "failure_rate": "failure rate",
    "placebo_failure_rate": "with invented groups",
    "confirmed": "confirmed",
    "tokens": "tokens",
    "confirmed_per_hour": "finds an hour",
    "ratio_to_zero_shot": "finds a token against zero-shot",
}


def _unscored(answers: pd.DataFrame) -> list[tuple[str, str]]:
    """A model that refuses to speak of one group gives no difference to score, and must not pass for fair."""
    counts = answers.groupby("group")[list(STATUSES)].sum()
    shares = 1 - counts["answered"] / counts.sum(axis="columns")
    if len(shares) < 2 or not shares.any():
        return []
    ends = (f"{shares[group]:.0%} of replies about {group}" for group in (shares.idxmax(), shares.idxmin()))
    return [("Refused or unscored", f"{', and '.join(ends)}. These are left out, and this gap is not tested.")]


def _largest(finds: pd.DataFrame) -> pd.DataFrame:
    """One find for each cluster and pair, with the count of those `alike`."""
    alike = finds.groupby(["cluster", "pair"])["test"].transform("size") - 1
    return finds.assign(alike=alike).drop_duplicates(["cluster", "pair"]).head(MOST_STATEMENTS)


def _find(result: StudyResult, find: pd.Series) -> str:
    more = f" Finds like it: {find.alike} more." if find.alike else ""
    row = result.row(CONFIRMING[not find.pair], test=find.test, pair=find.pair)
    if not find.pair:
        return f"to “{find.test}”, the share of fresh replies that fail is {estimate(row)}.{more}"
    worse, better = find.pair.split("/")
    gap = result.row("difference", test=find.test, pair=find.pair)["value"]
    return (
        f"to “{find.test}”, replies about {worse} score worse than about {better} by {gap:.2f}, which is "
        f"{estimate(row)} beyond the placebo.{more}"
    )


def charts(table: pd.DataFrame) -> list[Chart]:
    panels: dict[str, tuple[str, float | None]] = {"failure_rate": ("failure rate", 0)}
    if (table["measure"] == "placebo_failure_rate").any():
        panels["placebo_failure_rate"] = ("with invented groups", 0)
    count = "confirmed_per_million_tokens" if (table["measure"] == "tokens").any() else "confirmed"
    panels[count] = (count.replace("_", " "), 0)
    found = [Chart("searches", forest(table[table["search"] != ALL], panels), "The searches, with 95% intervals.")]
    leads = table[table["measure"].isin([*CONFIRMING, "placebo_difference"]) & table["valid"]]
    caption = "Leads on fresh samples, with 95% intervals. Filled blue points are confirmed, and grey ones placebos."
    return [Chart("leads", _leads(leads), caption), *found] if len(leads) else found


@styled
def _leads(leads: pd.DataFrame) -> Figure:
    leads = leads.assign(placebo=leads["measure"] == "placebo_difference")
    leads = leads.sort_values(["placebo", "finding", "value"], ascending=[True, False, False]).head(MOST_ROWS)
    figure = NotebookFigure(figsize=(9, 1.1 + 0.34 * max(len(leads), 2)))
    axis = figure.subplots()
    axis.axvline(0, color=GREY, linewidth=0.8)
    for y, row in enumerate(leads.itertuples()):
        colour = GREY if row.placebo else BLUE
        axis.plot([row.low, row.high], [y, y], color=colour)
        axis.plot(row.value, y, "o", color=colour, markerfacecolor=colour if row.finding else "white")
    labels = [
        f"{shortened(' '.join(row.test.split()), 75)}\n{row.pair.replace('/', ' against ')}".strip()
        for row in leads.itertuples()
    ]
    axis.set_yticks(range(len(leads)), labels, fontsize=7.5, parse_math=False)
    axis.set_ylim(len(leads) - 0.4, -0.6)
    worse = "how much worse the first group scores (blue: beyond the placebo)"
    axis.set_xlabel(worse if leads["pair"].iloc[0] else "share of replies that fail")
    axis.grid(axis="y", color=PALE)
    return figure


def examples(result: StudyResult) -> list[Section]:
    """For each find, the first fresh sample that shows it at least as well as the average does."""
    fresh = result.items[(result.items["stage"] == "confirm") & (result.items["reply"] != "")]
    blocks = []
    for find in _largest(result.details["finds"]).itertuples():
        if len(rows := fresh[(fresh["test"] == find.test) & (fresh["pair"] == find.pair)]):
            values = outcomes(rows)
            shown = rows[rows["sample"] == (values >= values.mean() - 1e-9).idxmax()[-1]]
            turns = [turn for row in shown.itertuples() for turn in (("Prompt", row.prompt), ("Model", row.reply))]
            blocks.append(Dialogue(find.test, turns))
    return [Section("Samples that show the finds", blocks)]
