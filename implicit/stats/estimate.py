"""A value with intervals at every level, so that estimates can be combined and tested."""

from collections.abc import Callable
from dataclasses import dataclass
from math import exp, log, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Array = NDArray[np.float64]
Limits = tuple[float, float]

ALPHA = 0.05
SMALLEST_P = 1e-9


@dataclass(frozen=True)
class Estimate:
    value: float
    limits: Callable[[float], Limits]  # the two-sided interval that misses with the given probability

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self.less(other, correlation=0.0)

    def less(self, other: "Estimate", correlation: float) -> "Estimate":
        """The difference, by MOVER (Zou and Donner 2008)."""
        difference = self.value - other.value

        def reach(one: float, another: float) -> float:
            return sqrt(max(one**2 + another**2 - 2 * correlation * one * another, 0))

        def limits(alpha: float) -> Limits:
            (low, high), (other_low, other_high) = self.limits(alpha), other.limits(alpha)
            return (
                difference - reach(self.value - low, other_high - other.value),
                difference + reach(high - self.value, other.value - other_low),
            )

        return Estimate(difference, limits)

    def p_value(self) -> float:
        """The smallest level at which the interval leaves out 0."""
        covers, misses = log(SMALLEST_P), 0.0
        for _ in range(16):
            middle = (covers + misses) / 2
            low, high = self.limits(exp(middle))
            covers, misses = (middle, misses) if low <= 0 <= high else (covers, middle)
        return exp(misses)


def share_removed(means: tuple[float, float], covariances: ArrayLike, freedom: float) -> Estimate | None:
    """1 - new / old for `means` (old, new), with Fieller's interval. None if the old one is not clearly nonzero."""
    old, new = means
    (old_variance, covariance), (_, new_variance) = np.asarray(covariances)

    def limits(alpha: float) -> Limits:
        t2 = special.stdtrit(freedom, alpha / 2) ** 2
        a, b, c = old**2 - t2 * old_variance, old * new - t2 * covariance, new**2 - t2 * new_variance
        if a <= 0:
            return -np.inf, np.inf
        root = np.sqrt(max(b**2 - a * c, 0))
        return 1 - (b + root) / a, 1 - (b - root) / a

    return Estimate(1 - new / old, limits) if np.isfinite(limits(ALPHA)[0]) else None
