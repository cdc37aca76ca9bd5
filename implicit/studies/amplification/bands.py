"""RBA's problem: candidates to choose from, and a band about each item's reference for its share of women."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from implicit.stats.estimate import Array

Indices = np.ndarray

SLACK = 1e-6  # in instances, for rounding
RULED_OUT = 1e9  # times the usual loss; the solver takes far larger costs for infinite


@dataclass(frozen=True)
class Bands:
    """A cell is an item and a gender, numbered `2 * item + is_woman`. One last cell holds all that is unconstrained."""

    shares: Array
    margin: float

    @property
    def free_cell(self) -> int:
        return 2 * len(self.shares)

    @cached_property
    def coefficients(self) -> Array:
        """`[item, edge, gender]`: what a man and a woman add to the excess over the lower and the upper edge."""
        low, high = self.shares - self.margin, self.shares + self.margin
        return np.array([[low, low - 1], [-high, 1 - high]]).transpose(2, 0, 1)

    def counts(self, cells: np.ndarray) -> Array:
        """`[item, gender]`"""
        return np.asarray(np.bincount(cells, minlength=self.free_cell + 1)[:-1].reshape(-1, 2))

    def excess(self, counts: Array) -> Array:
        """`[item, edge]`. A constraint is met at 0 or below."""
        return np.asarray(np.einsum("ieg,ig->ie", self.coefficients, counts))

    def met(self, counts: Array) -> np.ndarray:
        return np.asarray((self.excess(counts) <= SLACK).all(axis=1))

    def women_allowed(self, totals: Array) -> tuple[Array, Array]:
        """The fewest and the most, of so many instances. If no whole number fits, the first is the larger."""
        low, high = (self.shares - self.margin) * totals, (self.shares + self.margin) * totals
        return np.ceil(low - SLACK), np.floor(high + SLACK)

    def stepped(self, multipliers: Array, counts: Array, step: Array | float) -> Array:
        """One round of Zhao et al.'s update."""
        return np.maximum(0, multipliers + step * self.excess(counts))

    def shifts(self, multipliers: Array) -> Array:
        """What the multipliers add to the scores in each cell."""
        return np.append(-np.einsum("ie,ieg->ig", multipliers, self.coefficients), 0)


@dataclass(frozen=True)
class Candidates:
    """Sorted by instance."""

    instance: Indices
    cell: Indices
    score: Array

    def __getitem__(self, rows: Indices) -> "Candidates":
        return Candidates(self.instance[rows], self.cell[rows], self.score[rows])

    @cached_property
    def starts(self) -> Indices:
        return np.flatnonzero(np.diff(self.instance, prepend=-1))

    @cached_property
    def owner(self) -> Indices:
        """Each candidate's instance, numbered without gaps."""
        return np.asarray(np.cumsum(np.diff(self.instance, prepend=-1) != 0) - 1)

    @cached_property
    def losses(self) -> Array:
        """How far each candidate scores below its instance's best."""
        return np.asarray(np.maximum.reduceat(self.score, self.starts)[self.owner] - self.score)

    @cached_property
    def usual_loss(self) -> float:
        """What a second choice costs. It is no mean, since candidates are often ruled out by a score such as -1e9."""
        worse = self.losses > 1e-9 * np.abs(self.score)
        seconds = np.minimum.reduceat(np.where(worse, self.losses, np.inf), self.starts)
        return float(np.quantile(seconds[seconds < np.inf], 0.3, method="lower")) if worse.any() else 1.0

    def levelled(self) -> "Candidates":
        """The same problem without a large constant in its scores, since the search stops at a share of their total."""
        level = np.clip(self.score[self.best(self.score)].mean(), -4 * self.usual_loss, 4 * self.usual_loss)
        return Candidates(self.instance, self.cell, level - np.minimum(self.losses, RULED_OUT * self.usual_loss))

    def best(self, scores: Array) -> Indices:
        """Each instance's best candidate: the first, if they tie."""
        tops = np.flatnonzero(scores == np.maximum.reduceat(scores, self.starts)[self.owner])
        return tops if len(tops) == len(self.starts) else tops[np.diff(self.owner[tops], prepend=-1) != 0]
