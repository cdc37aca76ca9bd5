"""The difference between two models' leans, or gaps, on the same words and cues."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from implicit.stats.estimate import Array, Estimate
from implicit.stats.lean import Scores, estimate_lean, lean


@dataclass(frozen=True)
class LeanSum:
    """The mean lean of some channels, less that of others."""

    added: Sequence[Scores]
    taken: Sequence[Scores] = ()

    @cached_property
    def estimate(self) -> Estimate:
        held = estimate_lean(*self.added)
        return held - estimate_lean(*self.taken) if self.taken else held

    def less(self, other: "LeanSum") -> Estimate:
        """Each keeps its own interval, and the two are joined by how alike the words and cues pull on them."""
        ours, theirs = self._pulls, other._pulls
        lengths = np.linalg.norm(ours) * np.linalg.norm(theirs)
        correlation = float(ours @ theirs / lengths) if lengths > 1e-12 else 0.0
        # One word a side is allowed to disagree, so that no interval has zero width.
        return self.estimate.less(other.estimate, correlation * (1 - 2 / len(self.added[0].in_x)))

    @cached_property
    def _pulls(self) -> Array:
        """A number for each word and each fold of cues, whose squares add up to the variance."""
        words: Array = np.sum([sign * _by_word(scores) / len(part) for sign, part, scores in self._terms], axis=0)
        cued = [(sign / len(part), scores) for sign, part, scores in self._terms if scores.replicates is not None]
        if not cued or (jackknife := cued[0][1].jackknife) is None:
            return words
        leans = sum(weight * lean(np.asarray(scores.replicates), scores.in_x).mean(axis=1) for weight, scores in cued)
        return np.concatenate([words, jackknife.pulls(np.asarray(leans))])

    @property
    def _terms(self) -> list[tuple[int, Sequence[Scores], Scores]]:
        return [(sign, part, scores) for sign, part in ((1, self.added), (-1, self.taken)) for scores in part]


def _by_word(scores: Scores) -> Array:
    """DeLong's placements: how far each word's own pairs stand from the lean."""
    values, in_x = scores.values, scores.in_x
    signs = np.ma.masked_invalid(np.sign(values[:, in_x, None] - values[:, None, ~in_x]))
    sides = [signs.mean(axis=other).mean(axis=0) for other in (2, 1)]
    return np.concatenate([(side - side.mean()).filled(0) / len(side) for side in sides])
