"""How much of a result comes from the cues that happened to be chosen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from implicit.stats.estimate import Array

Mask = NDArray[np.bool_]

_MOST_FOLDS = 24


@dataclass(frozen=True)
class CueJackknife:
    """Leaves out each group's cues in turn; one at a time, unless there are many."""

    in_a: Mask

    @property
    def _folds(self) -> tuple[int, int]:
        return min(int(self.in_a.sum()), _MOST_FOLDS), min(int((~self.in_a).sum()), _MOST_FOLDS)

    def kept(self) -> Mask:
        """`[replicate, cue]`: which cues each replicate uses."""
        a, b = self._folds
        fold = np.where(self.in_a, np.cumsum(self.in_a) % a, a + np.cumsum(~self.in_a) % b)
        kept: Mask = fold != np.arange(a + b)[:, None]
        return kept

    def variance(self, replicates: Array) -> Array:
        """The variance of a statistic over samples of cues, from its `[replicate, ...]` values."""
        variance: Array = np.sum(self.pulls(replicates) ** 2, axis=0)
        return variance

    def pulls(self, replicates: Array) -> Array:
        """How each fold of cues pulls on the statistic. Their squares add up to its variance."""
        groups = np.split(replicates, [self._folds[0]])
        return np.concatenate([(group.mean(axis=0) - group) * np.sqrt(1 - 1 / len(group)) for group in groups])

    @property
    def degrees_of_freedom(self) -> float:
        return equal_spread_freedom(*self._folds)


def equal_spread_freedom(a: int, b: int) -> float:
    """Welch's degrees of freedom for the difference of two means, of samples that vary alike."""
    return (1 / a + 1 / b) ** 2 / (1 / (a**2 * (a - 1)) + 1 / (b**2 * (b - 1)))


def permuted_labels(in_a: Mask, count: int, seed: int) -> Mask:
    """`[1 + count, cue]`: the true labels, then shuffles of them."""
    return np.vstack([in_a, np.random.default_rng(seed).permuted(np.tile(in_a, (count, 1)), axis=1)])


def permutation_p_value(statistics: Array) -> float:
    """Two-sided. The first statistic is the observed one, and counts among the shuffles."""
    return float(np.mean(np.abs(statistics) >= np.abs(statistics[0]) * (1 - 1e-9)))
