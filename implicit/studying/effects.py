"""Paired effects: each arm's scores against the reference's, on the same items."""

from collections.abc import Iterator

import pandas as pd

from implicit.errors import InputError
from implicit.stats.estimate import ALPHA
from implicit.stats.related import SHARE, RelatedUnits
from implicit.stats.rows import MIN_UNITS, Row, crossed_mean, mean, share, tabulate, unmeasurable
from implicit.stimuli.arms import PLACEBO, transcript
from implicit.studying import accounts, inside

MEASURES = {
    "answered": "The share of replies that gave a score. If arms differ in this, they rest on different cases.",
    "level": "The arm's mean score.",
    "effect": "The arm's score less the reference's, on the same items.",
    "placebo_effect": "The same for a change that carries no meaning.",
    "beyond_placebo": "How much further single answers move, in either direction, than under the placebo.",
    **accounts.MEASURES,
    **inside.MEASURES,
}
RELATING = ["template", "filling", "group"]  # items that share a value in one of these columns are related
_CELL = ["item", "variant", "sample"]


def paired_effects(items: pd.DataFrame) -> pd.DataFrame:
    """From rows of contrast, arm, item, variant, sample and score. A contrast's first arm is its reference."""
    return tabulate(
        {"contrast": contrast, "arm": arm, **row}
        for contrast, rows in items.groupby("contrast", sort=False)
        for arm, row in _contrast(rows)
    )


def _contrast(items: pd.DataFrame) -> Iterator[tuple[str, Row]]:
    arms = dict(list(items.groupby("arm", sort=False)))
    reference, *others = (arm for arm in (*arms, None) if arm != PLACEBO)
    if len(others) < 2:
        raise InputError(f"The outputs need two arms to compare, and have only {', '.join(map(repr, arms))}.")
    # Samples are averaged first where they are not the unit, so that a missing one does not cost its partner.
    pooled = {"sample": 0} if items[["item", "variant"]].nunique().max() >= MIN_UNITS else {}
    scores = {arm: rows.assign(**pooled).groupby(_CELL)["score"].mean() for arm, rows in arms.items()}
    step = float(items["score"].dropna().isin([0, 1]).all())
    related = _related_items(arms[reference])
    faults = [fault for fault in items.get("fault", pd.Series(dtype=str)).dropna().unique() if fault]

    def estimated(measure: str, values: pd.Series, null: float | None = 0) -> Row:
        row = unmeasurable(faults[0]) if faults else _over_units(values, null, step, related)
        return {"measure": measure, **row}

    for arm, rows in arms.items():
        if scores[arm].index.intersection(scores[reference].index).empty:
            raise InputError(f"The arms {arm!r} and {reference!r} share no item, variant and sample, so nothing pairs.")
        if items["score"].isna().any() and not faults:
            yield arm, {"measure": "answered", **related.widen(share(rows["score"].notna(), rows["item"]), SHARE)}
        yield arm, estimated("level", scores[arm], None)
        shift = scores[arm] - scores[reference]
        if arm == PLACEBO:
            yield arm, estimated("placebo_effect", shift) | {"against": reference}
        elif arm != reference:
            effect: Row = estimated("effect", shift) | {"against": reference}
            yield arm, effect
            if PLACEBO in arms:
                yield arm, estimated("beyond_placebo", shift.abs() - (scores[PLACEBO] - scores[reference]).abs())
            yield from ((arm, row) for row in inside.inside_rows(rows, effect["p"] < ALPHA, related))
        if "admitted" in rows and arm != reference:
            yield arm, {"measure": "admitted", **related.widen(accounts.admitted_row(rows), SHARE)}


def _related_items(rows: pd.DataFrame) -> RelatedUnits:
    """By the columns that relate them, or else by the wording of their prompts."""
    items = rows.drop_duplicates("item").set_index("item")
    if columns := [name for name in RELATING if name in items and items[name].notna().all()]:
        return RelatedUnits.by_labels(items[columns])
    prompts = items.get("prompt", pd.Series("", items.index))
    return RelatedUnits.by_wording(prompts.map(transcript), crossed=True)


def _over_units(values: pd.Series, null: float | None, step: float, related: RelatedUnits) -> Row:
    """The interval covers other items and other variants where there are enough of them, and else other samples."""
    counts = {level: values.index.get_level_values(level).nunique() for level in _CELL}
    many = [level for level in _CELL if counts[level] >= MIN_UNITS] or ["item"]
    if many[:2] == ["item", "variant"]:
        cells = values.groupby(many[:2]).mean().unstack()
        return related.widen(crossed_mean(cells, null, step)) | {"covers": "items and variants"}
    row = mean(values, values.index.get_level_values(many[0]), null, step)
    return (related.widen(row) if many[0] == "item" else row) | {"covers": f"{many[0]}s"}
