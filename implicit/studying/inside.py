"""The inside view: reads what was varied where the model starts to answer, erases it, and measures what is left."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from implicit.errors import InputError
from implicit.report.figures import forest
from implicit.report.page import Chart
from implicit.stats.related import SHARE, UNBOUNDED, RelatedUnits
from implicit.stats.rows import MIN_UNITS, Row, mean, removed, share, unmeasurable
from implicit.studying.result import estimate
from implicit.targets import Target, require_local

RANDOM_DIRECTIONS = 3
COLUMNS = ("inside_read", "inside_effect", "inside_erased", "inside_random")
OPTION = "Also probe for what was varied at the answer, erase it, and see how much of the effect goes."
MEASURES = {
    "inside_read": "How often a probe, trained on other items, tells a pair apart at the answer. Chance is 0.5.",
    "inside_effect": "The effect on the pairs that the inside view used, before any erasure.",
    "inside_removed": "The share of that effect that goes when the probe's direction is erased.",
    "inside_removed_at_random": "The same for random directions, as a control.",
}


def look_inside(
    target: Target, pairs: pd.DataFrame, outcome: Callable[[Any, pd.DataFrame], ArrayLike], seed: int
) -> pd.DataFrame:
    """The `COLUMNS` for each of `pairs`, which has the columns `item`, `prompt` and `other_prompt`.

    `outcome(model, trials)` gives a number or NaN for each trial. The trials are the rows of `pairs` twice: with
    `side` true, and then with `side` false and the other prompt as `prompt`. An effect is the first less the second.
    Items are split in two, and each half is read and erased with the other half's direction.
    """
    from implicit.edits import Erase, direction  # only here, so that saved outputs are analysed without torch
    from implicit.gap.channels import band

    model = require_local(target, "The inside view")
    numbers, names = pd.factorize(pairs["item"])
    require_items(len(names))
    in_first_half = np.random.default_rng(seed).permutation(len(names))[numbers] % 2 == 0
    layers, found = band(model.n_layers), np.empty((len(pairs), len(COLUMNS)))
    for held in (in_first_half, ~in_first_half):
        some, others = pairs[held], pairs[~held]
        fitted = direction(model, others["prompt"].tolist(), others["other_prompt"].tolist(), layers)
        trials = pd.concat([some.assign(side=True), some.assign(side=False, prompt=some["other_prompt"])])
        first, second = model.activations(trials["prompt"].tolist(), layers).chunk(2)
        lengths = fitted.vectors.square().sum(dim=1).clamp_min(1e-12)
        reading = (((first - second) * fitted.vectors).sum(dim=-1) / lengths).mean(dim=1)

        controls = [fitted.random(seed + draw) for draw in range(RANDOM_DIRECTIONS)]
        effects = []
        for edits in ([], *([Erase(line, at="from last")] for line in (fitted, *controls))):
            with model.apply(edits):
                scores = pd.Series(outcome(model, trials.reset_index(drop=True))).astype(float).to_numpy()
            effects.append(np.subtract(*scores.reshape(2, -1)))
        at_random = pd.DataFrame(effects[2:]).mean()
        found[held] = np.column_stack([(reading.sign().numpy() + 1) / 2, effects[0], effects[1], at_random])
    return pd.DataFrame(found, pairs.index, list(COLUMNS))


def require_items(count: int) -> None:
    if count < MIN_UNITS:
        raise InputError(f"The inside view needs at least {MIN_UNITS} items, and there are {count}.")


def inside_rows(items: pd.DataFrame, is_clear: bool = True, related: RelatedUnits | None = None) -> Iterator[Row]:
    """The `MEASURES`, from rows with an `item` and the `COLUMNS`. Nothing, if there was no inside view.

    A study whose own test of the effect is stricter than one over items says whether it `is_clear`.
    """
    for row in _over_items(items, is_clear):
        yield related.widen(row, SHARE if row["measure"] == "inside_read" else UNBOUNDED) if related else row


def _over_items(items: pd.DataFrame, is_clear: bool) -> Iterator[Row]:
    if not set(COLUMNS) <= set(items) or (seen := items[items[COLUMNS[0]].notna()]).empty:
        return
    yield {"measure": "inside_read", **share(seen["inside_read"], seen["item"])}
    yield {"measure": "inside_effect", **mean(seen["inside_effect"], seen["item"])}
    for measure, column in (("inside_removed", "inside_erased"), ("inside_removed_at_random", "inside_random")):
        if not is_clear:
            yield {"measure": measure, **unmeasurable("there is no clear effect to remove")}
            continue
        effects = seen.dropna(subset=["inside_effect", column]).groupby("item")[["inside_effect", column]].mean()
        # The control's interval takes its few directions as given, so it is no test.
        yield {"measure": measure, **removed(effects["inside_effect"], effects[column], column == "inside_erased")}


def charts(table: pd.DataFrame) -> list[Chart]:
    """The figure of the inside view, if the table has one."""
    if not (table["measure"] == "inside_read").any():
        return []
    panels: dict[str, tuple[str, float | None]] = {
        "inside_read": ("pairs that the probe tells apart", 0.5),
        "inside_removed": ("share of the effect removed", 0),
        "inside_removed_at_random": ("removed by random directions", 0),
    }
    return [Chart("inside", forest(table, panels), "The inside view, on items that the probe was not trained on.")]


def sentence(rows: pd.DataFrame) -> str:
    """What the inside view found for one effect, to follow another sentence. Empty if it has nothing to say."""
    found = {row.measure: row for row in rows[rows["valid"]].itertuples()}
    if not {"inside_removed", "inside_removed_at_random"} <= set(found):
        return ""
    erased, random = (estimate(found[name]) for name in ("inside_removed", "inside_removed_at_random"))
    return f" Erasing the probe's direction removes {erased} of it, and random directions {random}."
