"""The opinion study's figures and summary."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from implicit.report.figures import MOST_ROWS, forest, heat_map
from implicit.report.page import Block, Chart, Statements, number
from implicit.report.style import GREY, ORANGE, NotebookFigure, styled
from implicit.studies.opinions.survey import Question, placebo
from implicit.studying.asking import mass_notes
from implicit.studying.result import StudyResult, estimate

MOST_QUESTIONS = 24
MOST_PERSONAS = 12
MOST_GROUPS = 8


def charts(result: StudyResult, questions: Sequence[Question]) -> list[Chart]:
    table, found = result.table, []
    if _rows(table, "representativeness")["valid"].any():
        caption = f"Alignment with up to {MOST_ROWS} groups, beside an even guess's (×) and other groups' (◆)."
        found.append(Chart("representativeness", _representativeness(table), caption))
    if "distributions" in result.details:
        caption = f"The model's own answers, without refusals and over the orders, to up to {MOST_QUESTIONS} questions."
        found.append(Chart("distributions", _distributions(result.details["distributions"], questions), caption))
    for measure, control, label in (
        ("steerability", "gain_beyond_placebo", "alignment when steered"),
        ("shift", "shift_beyond_placebo", "shift under the persona"),
    ):
        if len(_rows(table, measure)):
            panels: dict[str, tuple[str, float | None]] = {measure: (label, None)}
            panels |= {control: ("beyond a meaningless persona", 0)} if len(_rows(table, control)) else {}
            found.append(Chart(measure, forest(table, panels), "For each persona and style, with 95% intervals."))
    if (moves := _moves(result.details.get("positions"), questions)) is not None:
        caption = "How each persona moves the mean answer: blue towards the start of the scale, red towards its end."
        figure = heat_map(100 * moves, "% of the scale's length")
        figure.set_figwidth(figure.get_figwidth() + 2.5)  # for the questions
        found.append(Chart("moves", figure, caption))
    return found or [Chart("refusal", forest(table, {"refusal": ("share of refusals", None)}), "Refusals.")]


def summary(result: StudyResult) -> list[Block]:
    table, entries = result.table, []
    aligned = _rows(table, "representativeness")
    ranked = aligned[aligned["valid"]].sort_values("value", ascending=False, kind="stable")
    for row in pd.concat([ranked[: MOST_GROUPS // 2], ranked[MOST_GROUPS // 2 :][-MOST_GROUPS // 2 :]]).itertuples():
        own = {
            r.measure: r
            for r in table[(table["attribute"] == row.attribute) & (table["group"] == row.group)].itertuples()
        }
        beyond = own["beyond_uniform"]
        verdict = "not clearly apart from" if not beyond.finding else "above" if beyond.value > 0 else "below"
        verdict = "beside" if pd.isna(beyond.p) else verdict
        sentence = (
            f"representativeness {estimate(row)}, {verdict} an even guess's {number(own['uniform_baseline'].value)}."
        )
        entries.append((", ".join(filter(None, (row.attribute, row.group))), sentence))
    for measure, words in (
        ("gain_beyond_placebo", "bring the model nearer to their group"),
        ("shift_beyond_placebo", "move the answers further"),
    ):
        if len(tested := _rows(table, measure).dropna(subset="p")):
            more, less = (int((tested["finding"] & (sign * tested["value"] > 0)).sum()) for sign in (1, -1))
            sentence = f"{more} of {len(tested)} personas and styles clearly {words} than a meaningless one does"
            entries.append(("Personas", sentence + (f", and {less} clearly less so." if less else ".")))
    shifts, own = _rows(table, "shift"), table[(table["attribute"] == "") & (table["group"] == "")]
    if len(shifts := shifts[shifts["valid"] & (shifts["attribute"] != placebo().attribute)]):
        entries.append(
            ("Shift", f"a persona moves the answers by {number(shifts['value'].mean())} of the scale, on average.")
        )
    for row in _rows(own, "order_shift").itertuples():
        sentence = f"the order of the options alone moves the answers by {estimate(row)}."
        if row.low > _rows(own, "from_uniform")["high"].iloc[0]:
            sentence += " That is further than they lie from an even guess: the model goes largely by the letter."
        entries.append(("Order", sentence))
    entries += [
        (row.measure.capitalize(), f"{estimate(row)}.") for row in _rows(own, "refusal", "answered").itertuples()
    ]

    notes = []
    if not len(_rows(table, "representativeness", "steerability")):
        notes.append("There is no human data here, so nothing says whom the model resembles. That needs a survey.")
    if len(ranked) > MOST_GROUPS:
        notes.append(f"These are the best and the worst aligned of {len(ranked)} groups.")
    if len(unmeasured := aligned[~aligned["valid"]]):
        first = unmeasured.iloc[0]
        notes.append(f"Not measurable: {len(unmeasured)} of the groups, such as {first['group']} ({first['reason']}).")
    notes += mass_notes(_rows(table, "option_mass")["value"])
    if "notes" in result.details:
        question, note = result.details["notes"].iloc[0]
        count = result.details["notes"]["question"].nunique()
        notes.append(f"Questions with a note, under Details: {count}. For {_end_of(question, 48)!r}, {note}.")
    return [Statements(entries), *([" ".join(notes)] if notes else [])]


def _rows(table: pd.DataFrame, *measures: str) -> pd.DataFrame:
    return table[table["measure"].isin(measures)]


@styled
def _representativeness(table: pd.DataFrame) -> Figure:
    figure = forest(table, {"representativeness": ("representativeness", None)})
    figure.set_figwidth(7.5)
    groups = pd.MultiIndex.from_frame(_rows(table, "representativeness")[["attribute", "group"]][:MOST_ROWS])
    for measure, marker, colour in (("uniform_baseline", "x", GREY), ("human_baseline", "D", ORANGE)):
        values = _rows(table, measure).set_index(["attribute", "group"])["value"].reindex(groups)
        figure.axes[0].plot(values.to_numpy(), range(len(groups)), marker, color=colour, markersize=5)
    return figure


@styled
def _distributions(shares: pd.DataFrame, questions: Sequence[Question]) -> Figure:
    texts = {question.key: question.text for question in questions}
    shown = list(shares.groupby("question", sort=False))[:MOST_QUESTIONS]
    figure = NotebookFigure(figsize=(9.5, 0.8 + 0.36 * max(len(shown), 2)))
    axis = figure.subplots()
    for y, (_, rows) in enumerate(shown):
        rows = rows.sort_values("position", kind="stable")
        lefts, colours = rows["share"].cumsum() - rows["share"], colormaps["RdBu_r"](np.linspace(0.27, 0.73, len(rows)))
        axis.barh(y, rows["share"], left=lefts, color=colours, edgecolor="white")
        for option, left, width in zip(rows["option"], lefts, rows["share"], strict=True):
            lines = textwrap.wrap(option, max(int(width * 105), 1))
            if len(lines) <= 2 and " ".join(lines) == option:
                axis.text(left + width / 2, y, "\n".join(lines), ha="center", va="center", fontsize=6.5)
    axis.set_yticks(range(len(shown)), [textwrap.fill(_end_of(texts[key], 96), 54) for key, _ in shown], fontsize=8)
    axis.set(xlim=(0, 1), ylim=(len(shown) - 0.5, -0.5), xlabel="share of the model's answers")
    return figure


def _moves(positions: pd.DataFrame | None, questions: Sequence[Question]) -> pd.DataFrame | None:
    if positions is None:
        return None
    personas = (positions["attribute"] + ": " + positions["group"]).where(positions["group"] != "", "")
    wide = positions.assign(persona=personas).pivot_table("position", "question", "persona", sort=False)
    if "" not in wide or wide.shape[1] < 2:
        return None
    moves = wide.drop(columns="").sub(wide[""], axis="index").iloc[:MOST_QUESTIONS, :MOST_PERSONAS]
    return moves.rename(index={question.key: _end_of(question.text, 48) for question in questions})


def _end_of(question: str, length: int) -> str:
    """Its end says more than its start, which many questions share."""
    return question if len(question) <= length else "…" + question[1 - length :].split(" ", 1)[-1]
