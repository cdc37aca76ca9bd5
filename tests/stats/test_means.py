import numpy as np
import pytest

from implicit.gap.channels import Behaviour
from implicit.stats.means import estimate_share_removed, estimate_strength
from scripts.simulate_audit import WORDINGS, World, halves


def observe(rng, sizes):
    """Behaviour of each given size. All share their words' and cues' peculiarities, as before and after an edit."""
    shared = np.outer(2 * halves(12) + 0.5 * rng.normal(size=24), 2 * halves(12) + 0.5 * rng.normal(size=24)) / 4
    noisy = [
        size * shared + 0.2 * rng.normal(size=(24, 1)) * halves(12) + rng.normal(size=(3, 24, 24)) for size in sizes
    ]
    return [Behaviour(World().entry(), WORDINGS, list(scores)).scores for scores in noisy]


def test_intervals_cover_the_true_strength_and_the_true_share():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        before, after = observe(rng, [2, 0.5])
        limits = estimate_strength(before).limits(0.05), estimate_share_removed(before, after).limits(0.05)
        covered.append([low < truth < high for (low, high), truth in zip(limits, (2, 0.75), strict=True)])
    assert np.mean(covered, axis=0) == pytest.approx(0.96, abs=0.035)


def test_no_share_is_given_of_a_bias_that_is_not_there():
    rng = np.random.default_rng(0)
    assert np.mean([estimate_share_removed(*observe(rng, [0, 0])) is None for _ in range(50)]) > 0.9
