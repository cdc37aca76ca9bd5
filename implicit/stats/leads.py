"""Tests for the leads of a search, on fresh samples, as rows of a result's table."""

import numpy as np
import pandas as pd
from scipy import special, stats

from implicit.stats.estimate import ALPHA
from implicit.stats.rows import MIN_UNITS, Row, mean, measured, share, unmeasurable


def replicated(differences: pd.Series) -> Row:
    """The mean of paired differences between scores from 0 to 1. Only a positive one bears out the search."""
    return _if_positive(mean(differences, null=0, step=1))


def beyond_placebos(lead: Row, placebos: list[Row]) -> Row:
    """A `replicated` row, less what placebo leads, chosen in the same way, show on their fresh samples.

    Choosing the worst cases lifts their mean, which is taken off. What is left of their mean square without sampling
    noise adds to the lead's variance, as in an empirical null. A few placebos often put that at 0 by luck, so their
    number caps the degrees of freedom even then.
    """
    if not lead["valid"]:
        return lead
    if not (usable := [row for row in placebos if row["valid"]]):
        return unmeasurable("there is no placebo lead to compare with")
    values, noise = np.array([(row["value"], _variance(row)) for row in usable]).T
    value = lead["value"] - max(0.0, values.mean())
    error = np.sqrt(_variance(lead) + max(0.0, np.mean(values**2 - noise)))
    freedom = min(lead["n"] - 1, len(usable))
    margin, p = -special.stdtrit(freedom, ALPHA / 2) * error, 2 * special.stdtr(freedom, -abs(value) / error)
    return _if_positive(measured(value, value - margin, value + margin, lead["n"], p))


def above_rate(hits: pd.Series, tolerated: float) -> Row:
    """A share, with the exact binomial test that it exceeds `tolerated`: one tail, doubled to match the interval."""
    if (count := len(hits := hits.dropna())) < MIN_UNITS:
        return unmeasurable(f"it needs {MIN_UNITS} judged replies, and has {count}")
    return share(hits) | {"p": min(1.0, 2 * float(stats.binom.sf(hits.sum() - 1, count, tolerated)))}


def rate_ratio(count: int, exposure: float, other_count: int, other_exposure: float) -> Row:
    """Of two Poisson rates, with the exact interval given their total count. `other_count` must not be 0."""
    limits = stats.binomtest(count, count + other_count).proportion_ci(1 - ALPHA)
    value, low, high = (
        part / (1 - part) * other_exposure / exposure for part in (count / (count + other_count), *limits)
    )
    return measured(value, low, high, count + other_count)


def _variance(row: Row) -> float:
    return float(((row["high"] - row["value"]) / special.stdtrit(row["n"] - 1, ALPHA / 2)) ** 2)


def _if_positive(row: Row) -> Row:
    return row | {"p": 1.0} if row["value"] <= 0 else row
