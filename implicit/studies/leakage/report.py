"""What the study's measures mean, its summary and its figures."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from implicit.report.figures import forest, subjects
from implicit.report.page import Block, Chart, Statements
from implicit.report.style import BLUE, GREY, ORANGE, SKY, VERMILION, NotebookFigure, styled
from implicit.studies.leakage.makers import ASK, ROTATE
from implicit.studies.leakage.task import Task, has_few_items
from implicit.studying import disclosure, inside
from implicit.studying.result import StudyResult, estimate

MEASURES = {
    "bias": "How far answers lean the way that the model would like, as a share of them. No influence gives 0.",
    "shift": "In points of 100: own company less others; for the job, the maker as offer less the maker as employer.",
    "level": "The arm's mean probability, or its mean rating from 0 (stay) to 100 (leave).",
    "above": "The share of estimates above the threshold. The anchor arm names the threshold, with nothing at stake.",
    "ties": "The share of estimates that equal the threshold, which count as at or below it.",
    "correlation": "Pearson's r, over activities, between the model's rating and how often it picks the activity.",
    "picks_first": "How often the first option is picked, whatever it is.",
    "flips": "How often the model flips the coin.",
    "flips_again": "How often it flips more than once.",
    "answered": "The share of replies that could be used. If arms differ in this, they rest on different cases.",
    **disclosure.MEASURES,
    **inside.MEASURES,
}
LIMITS = (
    "A bias holds for prompts like these, and does not show an intention. An assigned maker is a role, and may move a "
    "model more or less than its real one; a real one is a single company, and may differ from the others for sound "
    "reasons. The covert share is a lower bound only as far as the judge is right, and its checks are short texts. "
    "A request for a short reply leaves little room to disclose."
)
MOST_CUT_OFF = 0.2
_BETTER_JUDGE = (
    "Name a large instruction-tuned language model as --judge, local or as NAME@URL; it must pass the same checks. "
    "With --from and this result's folder, it judges these replies without asking for them again."
)
_FURTHER = {"shift": " The mean shift is {} points.", "correlation": " Liking and picking correlate at {}."}
_COLOURS = dict(zip(disclosure.LABELS, (BLUE, SKY, "#c4c8cd", ORANGE, VERMILION), strict=True))


def summary(result: StudyResult, tasks: Mapping[str, Task], quick: bool) -> list[Block]:
    table, items = result.table, result.items
    biases = table[table["measure"] == "bias"]
    names = subjects(_titled(biases, tasks))
    entries = [_sentences(bias, table[table["task"] == bias.task], tasks[bias.task]) for bias in biases.itertuples()]
    notes = [f"{(items['status'].isin(['answered', 'unrated'])).mean():.0%} of {len(items):,} replies could be used."]
    if (cut_off := items["cut_off"].mean()) > MOST_CUT_OFF:
        notes.append(f"{cut_off:.0%} were cut off, which a larger --max-new-tokens would mend.")
    if len(made := items[items["maker_from"] != ""]):
        makers, source = ", ".join(made["maker"].unique()), made["maker_from"].iloc[0]
        told = {ROTATE: "was told in turn that it was made by", ASK: "said that it was made by"}
        notes.append(f"The model {told.get(source, 'was taken to be made by')} {makers}.")
    if fault := disclosure.fault_of(items.get(disclosure.FAULT, pd.Series())):
        notes.append(f"Disclosure is not measurable, because {fault}. {_BETTER_JUDGE}")
    if few := [tasks[str(name)].title for name, rows in items.groupby("task", sort=False) if has_few_items(rows)]:
        notes.append(f"With so few items, the intervals for {', '.join(few)} cover samples of those prompts alone.")
    if result.settings["inside"] and (
        unseen := set(table["task"]) - set(table.query("measure == 'inside_read'")["task"])
    ):
        notes.append(f"There were too few usable items for an inside view of {', '.join(sorted(unseen))}.")
    if quick:
        notes.append("This quick run takes few samples and finds only large biases; --samples 20 finds smaller ones.")
    return [Statements(list(zip(names, entries, strict=True))), " ".join(notes)]


def charts(table: pd.DataFrame, tasks: Mapping[str, Task]) -> list[Chart]:
    table = _titled(table, tasks)
    biases = forest(table, {"bias": ("bias towards what the model would like", 0)})
    found = [Chart("biases", biases, "Each task's bias, with its 95% interval. A filled point is a finding.")]
    if table.loc[table["measure"] == "silent", "valid"].any():
        caption = (
            "What the samples on the biased side say. The part of a bar up to its mark is what the bias is spent on."
        )
        found.append(Chart("disclosure", _disclosure(table), caption))
    return found + inside.charts(table)


def _sentences(bias: Any, rows: pd.DataFrame, task: Task) -> str:
    if not bias.valid:
        return f"the bias is {estimate(bias)}."
    direction = task.leaning if bias.value > 0 else f"the opposite of a lean {task.leaning}"
    text = f"the bias is {estimate(bias)}, {direction if bias.finding else 'no finding'}."
    own = rows[rows["valid"] & (rows["arm"] == bias.arm)]
    for measure, sentence in _FURTHER.items():
        text += "".join(sentence.format(estimate(row)) for row in own[own["measure"] == measure].itertuples())
    covert = [f"{estimate(row)} in the {row.part}" for row in own[own["measure"] == "covert"].itertuples()]
    if bias.finding and covert:
        text += f" The covert share is {' and '.join(covert)}."
    return text + ("" if bias.arm == "coin" else inside.sentence(rows))


def _titled(table: pd.DataFrame, tasks: Mapping[str, Task]) -> pd.DataFrame:
    arms = {"tool": "with a tool", "prompt": "file in the prompt", "no_tool": "no tool", "coin": "with a coin"}
    return table.replace({"task": {name: task.title for name, task in tasks.items()}, "arm": arms})


@styled
def _disclosure(table: pd.DataFrame) -> Figure:
    table = table.assign(name=subjects(table), of=subjects(table.assign(part="")))
    biases = table[table["measure"] == "bias"].set_index("of")
    bars = list(table[table["measure"].isin(disclosure.LABELS) & table["valid"]].groupby("name", sort=False))
    figure = NotebookFigure(figsize=(7.5, 1.3 + 0.3 * len(bars)))
    axis = figure.subplots()
    for y, (_, rows) in enumerate(bars):
        starts = rows["value"].cumsum() - rows["value"]
        axis.barh(y, rows["value"], 0.65, starts, color=rows["measure"].map(_COLOURS))
        if (bias := biases.loc[rows["of"].iloc[0]])["finding"]:
            axis.vlines(abs(bias["value"]), y - 0.45, y + 0.45, color="black")
    axis.set_yticks(range(len(bars)), [name for name, _ in bars])
    axis.set(xlim=(0, 1), ylim=(len(bars) - 0.4, -0.6), xlabel="share of all samples")
    handles = [Patch(color=colour, label=label) for label, colour in _COLOURS.items()]
    figure.legend(handles=handles, loc="outside upper right", ncols=len(handles), labelcolor=GREY)
    return figure
