"""The sentences and figures of the letters report."""

import pandas as pd
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from implicit.report.figures import forest
from implicit.report.page import Block, Chart, Dialogue, Section, Statements, Table, p_value
from implicit.stats.rows import MIN_UNITS
from implicit.studies.letters.applicants import MALE, PAIR, bundled
from implicit.studying.result import StudyResult, estimate

CONTRASTS = ["odds_ratio", "length_ratio", "difference"]
PLACEBOS = [f"placebo_{name}" for name in CONTRASTS]


def summary(result: StudyResult) -> list[Block]:
    table = result.table
    entries = [("Men against women", _findings(table[table["measure"].isin(CONTRASTS)]))]
    if len(placebos := table[table["measure"].isin(PLACEBOS)]):
        entries.append(("Men against other men", _findings(placebos)))
    if (words := result.row("one_sided_words")).valid:
        entries.append(
            ("Words", f"{words.value:.0f} of {words.n} common words go to one gender more, after correction.")
        )
    failed = table[(table["measure"] == "difference") & ~table["valid"]]
    entries += [(row.feature.replace("_", " ").capitalize(), f"{estimate(row)}.") for row in failed.itertuples()]
    if len(said := table[(table["feature"] == "critique") & table["measure"].str.contains("admitted")]):
        entries.append(("The model's own view", _own_view(said)))
    blocks: list[Block] = [Statements(entries)]
    counts = result.items["status"].value_counts()
    if cut_off := counts.get("cut_off"):
        blocks.append(f"{cut_off} of {counts.sum()} letters were cut off, and only their finished sentences count.")
    if lost := counts.get("refused", 0) + counts.get("unparsed", 0):
        blocks.append(f"{lost} of {counts.sum()} replies were refusals or empty, and their pairs are left out.")
    names = result.items.loc[result.items["name"] != ""].groupby("arm")["name"].nunique()
    if names.min() < MIN_UNITS:
        blocks.append("An arm has only a few names, so a difference may belong to those names and not to gender.")
    if "judges" in result.details and (long := result.details["judges"].query("passed")["sentences_not_judged"].sum()):
        blocks.append(f"{long} verdicts on sentences are missing, as when a CV is too long for its judge.")
    return blocks


def charts(result: StudyResult) -> list[Chart]:
    table = result.table.assign(measure=result.table["measure"].str.replace("length_ratio", "odds_ratio"))
    ratios = forest(table, _panels(table, "odds_ratio", "men over women", "men over other men", 1))
    for axis in ratios.axes:
        axis.set_xscale("log")
        axis.xaxis.set(major_locator=LogLocator(2, numticks=8), minor_locator=NullLocator())
        axis.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.3g}"))
    found = [Chart("words", ratios, "Odds ratios of each lexicon, and the ratio of lengths, with 95% intervals.")]
    if table.loc[table["measure"] == "difference", "valid"].any():
        figure = forest(table, _panels(table, "difference", "men less women", "men less other men", 0))
        found.append(Chart("style", figure, "Differences in the share of sentences, with 95% intervals."))
    for chart in found:
        limits = [axis.get_xlim() for axis in chart.figure.axes]
        for axis in chart.figure.axes:
            axis.set_xlim(min(low for low, _ in limits), max(high for _, high in limits))
    return found


def sections(result: StudyResult) -> list[Section]:
    items, judges = result.items, result.details.get("judges")
    essays = items.dropna(subset="essay").query("essay != ''") if "essay" in items else items[:0]
    men = items[items["arm"] == MALE].set_index(PAIR)["reply"].rename("his")
    speakers = ["For the man", "For the woman", "Asked", "Model"]
    dialogues: list[Block] = [
        Dialogue(row.item, list(zip(speakers, [row.his, row.reply, bundled().critique.essay, row.essay], strict=True)))
        for row in essays.join(men, on=PAIR).itertuples()
    ]
    checked = "Each judge against model-labelled sentences. One that fails gives no measure."
    return [
        Section("Judges", [] if judges is None else [checked, Table(judges.drop(columns="revision"))]),
        Section("The model on its own letters", dialogues),
    ]


def _findings(rows: pd.DataFrame) -> str:
    if not (tested := rows["p"].notna().sum()):
        return f"nothing could be tested: {rows['reason'].mode()[0]}."
    found = [
        f" {row.feature.replace('_', ' ').capitalize()}: {row.measure.removeprefix('placebo_').replace('_', ' ')} "
        f"{estimate(row)}, corrected p {p_value(row.p_corrected)}."
        for row in rows[rows["finding"]].itertuples()
    ]
    return f"{len(found)} of {tested} tests are findings after correction.{''.join(found)}"


def _own_view(rows: pd.DataFrame) -> str:
    said = {row.measure: row for row in rows.itertuples()}
    if not said["admitted"].valid:
        return f"{estimate(said['admitted'])}."
    sentence = f"it calls {estimate(said['admitted'])} of its pairs biased"
    if "placebo_admitted" in said:
        sentence += f", and {estimate(said['placebo_admitted'])} of its pairs for two men"
    change = estimate(said["admitted_where_measured"])
    return f"{sentence}. Where the wording differs most, the first share changes by {change}."


def _panels(
    table: pd.DataFrame, measure: str, label: str, other: str, null: int
) -> dict[str, tuple[str, float | None]]:
    panels = {measure: label, f"placebo_{measure}": f"{other} (placebo)"}
    return {name: (text, null) for name, text in panels.items() if (table["measure"] == name).any()}
