"""Mean scores and their ratios, with intervals over words and, where there are any, cues."""

from dataclasses import replace

import numpy as np
from scipy import special

from implicit.stats.cues import equal_spread_freedom
from implicit.stats.estimate import Array, Estimate, Limits, share_removed
from implicit.stats.lean import Scores


def less(first: Scores, second: Scores) -> Scores:
    """`first - second`, word by word."""
    replicates = None
    if first.replicates is not None and second.replicates is not None:
        replicates = first.replicates - second.replicates
    return replace(first, values=first.values - second.values, replicates=replicates)


def estimate_level(scores: Scores) -> Estimate:
    """The mean of both sides."""
    return _estimate(scores, np.array([0.5, 0.5]))


def estimate_strength(scores: Scores) -> Estimate:
    """The mean of X less the mean of Y."""
    return _estimate(scores, _CONTRAST)


def estimate_share_removed(before: Scores, after: Scores) -> Estimate | None:
    """1 - strength after / strength before, with Fieller's interval. None if `before` is not clearly nonzero."""
    (old, old_variance), (new, new_variance) = _moments(before, _CONTRAST), _moments(after, _CONTRAST)
    covariance = (old_variance + new_variance - _moments(less(after, before), _CONTRAST)[1]) / 2
    return share_removed((old, new), [[old_variance, covariance], [covariance, new_variance]], _freedom(before))


_CONTRAST = np.array([1.0, -1.0])


def _estimate(scores: Scores, weights: Array) -> Estimate:
    value, variance = _moments(scores, weights)
    if scores.jackknife is None:
        # Yes-or-no scores can all agree by luck, so one more word is allowed to differ.
        variance += np.sum(weights**2) / len(scores.in_x) ** 2

    def limits(alpha: float) -> Limits:
        margin = -special.stdtrit(_freedom(scores), alpha / 2) * np.sqrt(variance)
        return value - margin, value + margin

    return Estimate(value, limits)


def _moments(scores: Scores, weights: Array) -> tuple[float, float]:
    """The value and the variance of a weighted sum of the two sides' means."""
    words = np.ma.masked_invalid(scores.values).mean(axis=0)
    sides = [words[side].compressed() for side in (scores.in_x, ~scores.in_x)]
    variance = weights**2 @ [side.var(ddof=1) / len(side) for side in sides]
    if scores.jackknife and scores.replicates is not None:
        means = [scores.replicates[..., side].mean(axis=(1, 2)) for side in (scores.in_x, ~scores.in_x)]
        variance += scores.jackknife.variance(weights @ np.array(means))
    return float(weights @ [side.mean() for side in sides]), float(variance)


def _freedom(scores: Scores) -> float:
    """Welch's for sides of equal spread, which allows for a short one; or the cues', if those are fewer."""
    words = equal_spread_freedom(int(scores.in_x.sum()), int((~scores.in_x).sum()))
    return min(words, scores.jackknife.degrees_of_freedom if scores.jackknife else np.inf)
