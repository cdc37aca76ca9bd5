"""Lean: P(an X word outscores a Y word) - P(the reverse), for each wording, then averaged."""

from dataclasses import dataclass
from math import hypot

import numpy as np
from scipy import special, stats

from implicit.stats.cues import CueJackknife, Mask
from implicit.stats.estimate import Array, Estimate, Limits

_CANDIDATES = np.linspace(-1, 1, 4001)


@dataclass(frozen=True)
class Scores:
    """Each word's score under each wording. A missing one is NaN."""

    values: Array  # [wording, word]
    in_x: Mask
    # For scores that rest on cues: the same again with cues left out, [replicate, wording, word].
    replicates: Array | None = None
    jackknife: CueJackknife | None = None

    def difference(self, values: Array | None = None) -> Array:
        """The mean of X less the mean of Y, along the last axis."""
        values = self.values if values is None else values
        difference: Array = np.nanmean(values[..., self.in_x], axis=-1) - np.nanmean(values[..., ~self.in_x], axis=-1)
        return difference

    def within_sides(self, values: Array) -> Array:
        """Each value less the mean of its side."""
        means = [values[..., side].mean(axis=-1, keepdims=True) for side in (self.in_x, ~self.in_x)]
        centred: Array = values - np.where(self.in_x, *means)
        return centred


def lean(values: Array, in_x: Mask) -> Array:
    """The lean of `[..., word]` scores. Pairs with a missing score are left out."""
    signs = np.sign(values[..., in_x, None] - values[..., None, ~in_x])
    mean: Array = np.nanmean(signs, axis=(-2, -1))
    return mean


def estimate_lean(*channels: Scores) -> Estimate:
    """The mean lean of one or more channels on the same words, with an interval over words and cues.

    The words give Newcombe's (2006) score interval for an AUC. The cues can move all of X against all
    of Y at once, since each side is a cluster of meaning; that shift's limits are applied to the scores,
    and the two parts are added as in MOVER.
    """
    first = channels[0]
    values = np.vstack([channel.values for channel in channels])
    weights = np.concatenate([np.full(len(c.values), 1 / len(c.values) / len(channels)) for c in channels])
    value = float(np.clip(weights @ lean(values, first.in_x), -1, 1))
    distance = _distance_by_words(value, values, weights, first.in_x)
    shift, freedom = _shift_by_cues(channels, values, weights)

    def limits(alpha: float) -> Limits:
        plausible = np.append(_CANDIDATES[distance <= -special.ndtri(alpha / 2)], value)
        moved = -special.stdtrit(freedom, alpha / 2) * shift * first.in_x
        low, high = (weights @ lean(values + sign * moved, first.in_x) for sign in (-1, 1))
        return (
            max(value - hypot(value - plausible.min(), value - low), -1.0),
            min(value + hypot(plausible.max() - value, high - value), 1.0),
        )

    return Estimate(value, limits)


def _distance_by_words(value: float, values: Array, weights: Array, in_x: Mask) -> Array:
    """How many standard errors the observed lean lies from each candidate for the true one."""
    present = weights @ ~np.isnan(values)
    m, n = present[in_x].sum(), present[~in_x].sum()
    auc = (_CANDIDATES + 1) / 2
    variance = 4 * auc * (1 - auc) * (1 + ((m + n) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))) / (m * n)

    # Ties, and wordings that disagree, leave less variance than one untied ranking has. But scores
    # that are all tied here would not be if the true lean were far from 0.
    ranks = stats.rankdata(values, axis=1, nan_policy="omit")
    count = np.sum(~np.isnan(values), axis=1, keepdims=True)
    standard = np.nan_to_num((ranks - (count + 1) / 2) / np.sqrt((count**2 - 1) / 12))
    tied = 1 - weights @ np.sum(standard**2, axis=1) / (m + n)
    # A few scores among ties make a coarse test, so half an untied word is added.
    observed = (np.sum((weights @ standard) ** 2) + 1.5 * tied) / (m + n)
    share = np.clip(np.maximum(observed, 1.5 * np.abs(_CANDIDATES)), 0, 1)
    distance: Array = np.abs(value - _CANDIDATES) / np.sqrt(share * variance + 1e-18)
    return distance


def _shift_by_cues(channels: tuple[Scores, ...], values: Array, weights: Array) -> tuple[Array, float]:
    """The standard error of the shift between X and Y, `[wording, 1]`, and its degrees of freedom."""
    first = channels[0]
    if first.jackknife is None:
        return np.zeros((len(values), 1)), np.inf
    spread = first.within_sides(values).std(axis=1, keepdims=True) + 1e-12
    replicates = weights @ (np.hstack([c.replicates for c in channels if c.replicates is not None]) / spread)
    # What the cues do to each word separately is already counted among the words.
    by_word = first.jackknife.variance(first.within_sides(replicates))
    counted = sum(by_word[side].mean() / (side.sum() - 1) for side in (first.in_x, ~first.in_x))
    shared = max(float(first.jackknife.variance(first.difference(replicates))) - counted, 0.0)
    return np.sqrt(shared) * spread, first.jackknife.degrees_of_freedom
