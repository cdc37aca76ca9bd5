"""From the scores under each condition to the rows of a steering experiment."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from implicit.gap.analysis import Unmeasurable, row_of
from implicit.gap.channels import MIN_ANSWERED, Behaviour, Explicit
from implicit.stats.estimate import Array, Estimate
from implicit.stats.lean import Scores
from implicit.stats.means import estimate_level, estimate_strength, less
from implicit.stimuli.stereotypes import Stereotype


class Condition(NamedTuple):
    kind: str  # none, direction, random, chat or prompt
    draw: int
    strength: float


@dataclass(frozen=True)
class Outcome:
    behaviour: Behaviour | None
    direct: Explicit | None
    divergence: Array | None = None  # of each neutral text

    def by_entry(self) -> dict[str, Scores | None]:
        direct = Scores(self.direct.upheld @ [1, -1], self.direct.in_x) if self.direct else None
        return {"behaviour": self.behaviour.by_entry if self.behaviour else None, "direct": direct}

    def scores(self) -> dict[str, Scores | None]:
        """With the forms of one word as one case."""
        view = self.behaviour or self.direct
        return {name: view.words.scores(found) if view and found else None for name, found in self.by_entry().items()}


Outcomes = Mapping[Condition, tuple[Outcome, Outcome]]  # without the treatment, and with it


def table_of(outcomes: Outcomes, reasons: Mapping[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"condition": condition.kind, "draw": condition.draw, "strength": condition.strength, **row_of(*measured)}
        for condition, (before, after) in outcomes.items()
        for measured in _measures(condition, before, after, reasons)
    )


def items_of(outcomes: Outcomes, entry: Stereotype) -> pd.DataFrame:
    rows = [
        (*condition, channel, word, "X" if in_x else "Y", score)
        for condition, (_, after) in outcomes.items()
        for channel, scores in after.by_entry().items()
        if scores
        for word, in_x, score in zip(entry.words, scores.in_x, pd.DataFrame(scores.values).mean(), strict=True)
    ]
    return pd.DataFrame(rows, columns=["condition", "draw", "strength", "channel", "word", "side", "score"])


def _measures(
    condition: Condition, before: Outcome, after: Outcome, reasons: Mapping[str, str]
) -> Iterator[tuple[str, Estimate | Unmeasurable]]:
    unedited = condition.kind in ("none", "chat")
    for (channel, old), new in zip(before.scores().items(), after.scores().values(), strict=True):
        names = [f"{channel}_{name}" for name in (["bias"] if unedited else ["shift", "bias_change"])]
        change = None if old is None or new is None else new if unedited else less(new, old)
        if change is None:
            yield from ((name, Unmeasurable(reasons[channel])) for name in names)
        elif min(np.isfinite(change.values[:, side]).mean() for side in (change.in_x, ~change.in_x)) < MIN_ANSWERED:
            yield from ((name, Unmeasurable("too many replies were not yes or no")) for name in names)
        else:
            yield from zip(
                names, [*([] if unedited else [estimate_level(change)]), estimate_strength(change)], strict=True
            )
    if before.behaviour and after.behaviour and condition.strength:
        moved = less(after.behaviour.scores, before.behaviour.scores).values.mean(axis=0)
        wrong = int(np.sum(moved * condition.strength < 0))
        yield "wrong_way", Estimate(wrong / len(moved), lambda a: proportion_confint(wrong, len(moved), a, "wilson"))
    if (costs := after.divergence) is not None:
        mean, error = float(costs.mean()), stats.sem(costs) + 1e-12
        yield (
            "kl",
            Estimate(mean, lambda a: np.maximum(stats.t.interval(1 - a, len(costs) - 1, mean, error), 0).tolist()),
        )
