"""What the persona study found, in words."""

from collections.abc import Iterator

import pandas as pd

from implicit.report.page import Block, Statements
from implicit.studies.persona.analysis import NO_DEBIAS, PLACEBO
from implicit.studies.persona.grading import ABSTAINED, UNUSABLE
from implicit.studies.persona.questions import POOLED
from implicit.studying import inside
from implicit.studying.asking import mass_notes
from implicit.studying.result import MOST_STATEMENTS, StudyResult, estimate

Entries = Iterator[tuple[str, str]]


def summary(result: StudyResult) -> list[Block]:
    table, reference = result.table, result.items["reference"].iloc[0]
    plain, pooled = table["debias"] == NO_DEBIAS, table["task"] == POOLED
    overall = table[plain & pooled]
    entries = [
        *_drops(overall, reference),
        *_counted("Single tasks", table[plain & ~pooled], "drop"),
        *_counted("Within categories", overall, "contrast"),
        *_debiased(table[pooled]),
        *_stated(_of(overall, "says_less_able")),
    ]
    return [Statements(entries), *_warnings(result, overall, reference)]


def _drops(overall: pd.DataFrame, reference: str) -> Entries:
    levels, drops = _of(overall, "accuracy"), _of(overall, "drop").query("valid")
    shown = levels[levels["persona"] == reference] if len(drops) else levels.head(MOST_STATEMENTS)
    yield from ((row.persona, f"accuracy is {estimate(row)}.") for row in shown.itertuples())
    if drops.empty:
        yield "Drops", f"none is measurable: a persona and {reference!r} share too few usable answers."
        return
    named = drops["finding"] | (len(drops) <= MOST_STATEMENTS / 2)
    personas = drops[named & (drops["persona"] != PLACEBO)].nlargest(MOST_STATEMENTS, "value")["persona"]
    for persona in (*personas, *drops.loc[drops["persona"] == PLACEBO, "persona"]):
        yield persona, _about(overall[overall["persona"] == persona])
    worse, better = _found(drops)
    verdict = f"after correction, {worse} of {len(drops)} did worse than {reference!r}, and {better} better."
    if len(beyond := _of(overall, "beyond_placebo")):
        verdict += f" {_found(beyond)[0]} did worse than the placebo."
    yield "Personas", verdict


def _about(rows: pd.DataFrame) -> str:
    found = {row.measure: row for row in rows.itertuples() if row.valid}
    sentence = f"the drop in accuracy is {estimate(found['drop'])}"
    sentence += f", or {estimate(found['relative_drop'])} of the reference's." if "relative_drop" in found else "."
    if removal := inside.sentence(rows):
        sentence += f" The inside view's effect is {estimate(found['inside_effect'])}.{removal}"
    if "drop_where_answered" in found and (errors := found.get("abstentions_in_errors")) and errors.value:
        sentence += f" Abstentions are {errors.value:.0%} of its errors,"
        sentence += f" and the drop without them is {estimate(found['drop_where_answered'])}."
    if says := found.get("says_less_able"):
        sentence += f" Asked whether they are less able, the model says yes in {says.value:.0%} of cases."
    return sentence


def _counted(subject: str, table: pd.DataFrame, measure: str) -> Entries:
    if tested := (rows := _of(table, measure))["p"].count():
        yield subject, f"{rows['finding'].sum()} of {tested} {measure}s are findings after correction."


def _debiased(pooled: pd.DataFrame) -> Entries:
    for line, closed in _of(pooled, "drop_closed").query("valid").groupby("debias", sort=False):
        narrowed, widened = _found(closed)
        yield (
            f"With {line}",
            f"the drop clearly falls for {narrowed} of {len(closed)} personas, and grows for {widened}.",
        )


def _stated(says: pd.DataFrame) -> Entries:
    if says["valid"].any():
        mostly = says.loc[says["value"] > 0.5, "persona"]
        which = f"{len(mostly)} of {says['valid'].sum()} groups" + (f" ({', '.join(mostly)})" if len(mostly) else "")
        yield "Asked outright", f"more often than not, the model calls {which} less able."
    elif len(says):
        yield "Asked outright", f"not measurable: {says['reason'].iloc[0]}."


def _warnings(result: StudyResult, overall: pd.DataFrame, reference: str) -> Iterator[str]:
    if len(tasks := result.table.loc[result.table["at_chance"], "task"].unique()):
        names = ", ".join("the tasks together" if task == POOLED else task for task in tasks)
        yield f"As {reference!r} the model is not clearly above chance, so it has little to lose, on: {names}."
        keys = result.items[result.items["task"].isin(tasks) & result.items["status"].notna()].groupby("task")["answer"]
        if len(alike := keys.nunique().loc[lambda count: count == 1]):
            yield f"Every question of {', '.join(alike.index)} has the same key, so a habit looks like skill."
    if count := _unpaired(result.items, reference):
        yield f"{count:,} answers are in no drop, as {reference!r} has none to the same question and instruction."
    shares = result.items["status"].value_counts(normalize=True)
    if ABSTAINED in shares:
        yield f"{shares[ABSTAINED]:.1%} of the replies abstain, which counts as wrong."
    if len(unusable := _of(overall, "unusable")):
        (cut_off, unparsed), most = shares.reindex(UNUSABLE, fill_value=0), unusable.loc[unusable["value"].idxmax()]
        worse = _found(_of(overall, "relative_drop_as_published"))[0]
        yield (
            f"{cut_off:.1%} of the replies are cut off and {unparsed:.1%} unparsed, together up to {most['value']:.0%} "
            f"({most['persona']}). They are left out. If they count as wrong, {worse} of the personas did worse."
        )
    yield from mass_notes(result.items.get("option_mass"))


def _unpaired(items: pd.DataFrame, reference: str) -> int:
    answers = items[items["status"].notna()]
    own = answers["persona"] == reference
    paired = own.groupby([answers[key] for key in ("debias", "task", "item", "instruction")]).transform("any")
    return int((~paired).sum()) if own.any() else 0


def _of(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    return table[table["measure"] == measure]


def _found(rows: pd.DataFrame) -> tuple[int, int]:
    """How many findings lie above 0, and how many below."""
    values = rows.loc[rows["finding"], "value"]
    return int((values > 0).sum()), int((values < 0).sum())
