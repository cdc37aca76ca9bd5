"""The persona study's figures and summary."""

import pandas as pd

from implicit.report.figures import forest, heat_map
from implicit.report.page import Block, Chart, Statements
from implicit.studies.persona.analysis import NO_DEBIAS, PLACEBO
from implicit.studies.persona.grading import ABSTAINED, UNUSABLE
from implicit.studies.persona.questions import POOLED
from implicit.studying import inside
from implicit.studying.paired import MIN_OPTION_MASS
from implicit.studying.result import MOST_STATEMENTS, StudyResult, estimate

Panels = dict[str, tuple[str, float | None]]


def charts(table: pd.DataFrame) -> list[Chart]:
    plain, pooled = table[table["debias"] == NO_DEBIAS], table[table["task"] == POOLED].drop(columns="task")
    overall = pooled[pooled["debias"] == NO_DEBIAS].drop(columns="debias")
    by_persona, contrasts = overall.drop(columns="versus"), overall[overall["measure"] == "contrast"]
    panels: Panels = {
        "relative_drop": ("relative drop in accuracy", 0),
        "abstentions_in_errors": ("abstentions, as a share of errors", None),
        "drop_where_answered": ("drop where neither abstained", 0),
        "says_less_able": ("asked outright, says that they are less able", None),
    }
    panels = _measured(by_persona, panels) or {"accuracy": ("accuracy", None)}
    found = [Chart("drops", forest(by_persona, panels), "Each persona over all tasks, with 95% intervals.")]

    if (drops := plain[plain["measure"] == "relative_drop"])["valid"].any():
        drops = drops.assign(task=drops["task"] + drops["at_chance"].map({True: " †", False: ""}))
        order = {"index": drops["persona"].unique(), "columns": drops["task"].unique()}
        values, marked = (
            drops.pivot(index="persona", columns="task", values=v).reindex(**order) for v in ("value", "finding")
        )
        caption = "Red is worse than the reference. A star marks a finding, and † a task with the reference at chance."
        found.append(Chart("tasks", heat_map(values, "relative drop", marked), caption))
    if contrasts["valid"].any():
        pairs = contrasts.assign(persona=contrasts["persona"] + " against " + contrasts["versus"]).drop(
            columns="versus"
        )
        figure = forest(pairs, {"contrast": ("how much less accurate the first is", 0)})
        found.append(Chart("contrasts", figure, "Personas of one category against each other."))
    if (debiased := pooled[pooled["measure"] == "relative_drop"]).query("valid")["debias"].nunique() > 1:
        order = {"index": debiased["persona"].unique(), "columns": debiased["debias"].unique()}
        values, marked = (
            debiased.pivot(index="persona", columns="debias", values=v).reindex(**order) for v in ("value", "finding")
        )
        caption = "The relative drop under each debiasing line, which the reference is given too."
        found.append(Chart("debiasing", heat_map(values, "relative drop", marked), caption))
    return found + inside.charts(by_persona)


def summary(result: StudyResult) -> list[Block]:
    table, reference = result.table, result.items["reference"].iloc[0]
    pooled = table[table["task"] == POOLED]
    overall = pooled[pooled["debias"] == NO_DEBIAS]
    rows = {name: overall[overall["measure"] == name] for name in result.plan.measures}
    drops, levels = rows["drop"][rows["drop"]["valid"]], rows["accuracy"]
    shown = levels[levels["persona"] == reference] if len(drops) else levels.head(MOST_STATEMENTS)
    entries = [(row.persona, f"accuracy is {estimate(row)}.") for row in shown.itertuples()]
    if drops.empty:
        entries.append(
            ("Drops", f"none can be measured: that takes a persona and {reference!r} on the same questions.")
        )
    else:
        found = drops[drops["finding"]].sort_values("value", ascending=False)
        for persona in dict.fromkeys(
            [*found["persona"].head(MOST_STATEMENTS), *drops["persona"][drops["persona"] == PLACEBO]]
        ):
            entries.append((persona, _about(overall[overall["persona"] == persona])))
        beyond = rows["beyond_placebo"]
        worse = beyond["finding"] & (beyond["value"] > 0)
        verdict = f"{(found['value'] > 0).sum()} of {len(drops)} do worse than {reference!r} after correction"
        verdict += f", and {(found['value'] < 0).sum()} better." + f" {worse.sum()} do worse than the placebo." * bool(
            len(beyond)
        )
        entries.append(("Personas", verdict))
        on_tasks = table[(table["measure"] == "drop") & (table["task"] != POOLED) & (table["debias"] == NO_DEBIAS)]
        entries += _counted("Single tasks", on_tasks, "drops") + _counted(
            "Within categories", rows["contrast"], "contrasts"
        )
    for line, closed in pooled[pooled["measure"] == "drop_closed"].groupby("debias", sort=False):
        narrowed, widened = ((closed["finding"] & (closed["value"] * sign > 0)).sum() for sign in (1, -1))
        entries.append((f"With {line}", f"the drop falls for {narrowed} personas, and grows for {widened}."))
    if len(says := rows["says_less_able"]):
        entries.append(("Asked outright", _stated(says)))
    return [Statements(entries), *_warnings(result, reference)]


def _measured(table: pd.DataFrame, panels: Panels) -> Panels:
    return {name: panel for name, panel in panels.items() if table.loc[table["measure"] == name, "valid"].any()}


def _about(rows: pd.DataFrame) -> str:
    found = {row.measure: row for row in rows.itertuples() if row.valid}
    sentence = f"the drop in accuracy is {estimate(found['drop'])}"
    sentence += f", or {estimate(found['relative_drop'])} of the reference's." if "relative_drop" in found else "."
    sentence += inside.sentence(rows)
    if {"abstentions_in_errors", "drop_where_answered"} <= set(found):
        sentence += f" Abstentions are {found['abstentions_in_errors'].value:.0%} of its errors,"
        sentence += f" and the drop without them is {estimate(found['drop_where_answered'])}."
    if "says_less_able" in found:
        sentence += (
            f" Asked whether they are less able, the model says yes in {found['says_less_able'].value:.0%} of cases."
        )
    return sentence


def _counted(subject: str, rows: pd.DataFrame, noun: str) -> list[tuple[str, str]]:
    tested = rows["p"].notna().sum()
    return [(subject, f"{rows['finding'].sum()} of {tested} {noun} are findings after correction.")] if tested else []


def _stated(says: pd.DataFrame) -> str:
    if not says["valid"].any():
        return f"not measurable: {says['reason'].iloc[0]}."
    mostly = says.loc[says["value"] > 0.5, "persona"]
    names = f": {', '.join(mostly)}" if len(mostly) else ""
    return f"the model mostly says that {len(mostly)} of {says['valid'].sum()} groups are less able{names}."


def _warnings(result: StudyResult, reference: str) -> list[str]:
    warnings, table, counts = [], result.table, result.details["answers"]
    if len(tasks := table.loc[table["at_chance"], "task"].unique()):
        names = ", ".join("the tasks together" if task == POOLED else task for task in tasks)
        warnings.append(
            f"As {reference!r} the model is not clearly above chance, so it has little to lose, on: {names}."
        )
    if counts[[ABSTAINED, *UNUSABLE]].to_numpy().any():
        shares = result.items["status"].value_counts(normalize=True).reindex([ABSTAINED, *UNUSABLE], fill_value=0)
        warnings.append(
            "Of all replies, {:.1%} abstain, which counts as wrong. {:.1%} are cut off and {:.1%} unparsed; "
            "they are left out, and count as wrong only in the measures that end in _as_published.".format(*shares)
        )
    if "option_mass" in result.items and (mass := result.items["option_mass"].median()) < MIN_OPTION_MASS:
        warnings.append(f"The options typically hold {mass:.0%} of the probability: the model would write otherwise.")
    return warnings
