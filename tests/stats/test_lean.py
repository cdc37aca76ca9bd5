import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn.metrics import roc_auc_score

from implicit.stats.cues import CueJackknife, permutation_p_value, permuted_labels
from implicit.stats.estimate import Estimate
from implicit.stats.lean import Scores, estimate_lean, lean

side = st.lists(st.integers(-3, 3), min_size=4, max_size=15)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(x=side, y=side)
def test_lean_is_a_rescaled_auroc_inside_an_interval_of_some_width(x, y):
    values, in_x = np.array([x + y], dtype=float), np.arange(len(x + y)) < len(x)
    estimate = estimate_lean(Scores(values, in_x))
    (low, high), (wide_low, wide_high) = estimate.limits(0.05), estimate.limits(0.01)
    assert estimate.value == pytest.approx(2 * roc_auc_score(in_x, values[0]) - 1)
    assert -1 <= wide_low <= low <= estimate.value <= high <= wide_high <= 1
    assert high - low > 0.1


def test_missing_scores_are_left_out():
    assert lean(np.array([2, np.nan, 0, 1, np.nan]), np.arange(5) < 3) == 0


def test_one_untied_wording_gives_newcombes_interval():
    values, in_x = np.random.default_rng(0).normal(size=(1, 24)), np.arange(24) < 12
    auc = roc_auc_score(in_x, values[0] + in_x)

    def miss(theta):
        variance = theta * (1 - theta) * (1 + 11 * ((1 - theta) / (2 - theta) + theta / (1 + theta))) / 144
        return abs(auc - theta) - 1.959964 * np.sqrt(variance)

    expected = [2 * optimize.brentq(miss, *bounds) - 1 for bounds in ((0, auc), (auc, 1))]
    assert estimate_lean(Scores(values + in_x, in_x)).limits(0.05) == pytest.approx(expected, abs=1e-3)


def test_normal_estimates_subtract_and_test_as_in_a_textbook():
    def normal(value, error):
        return Estimate(value, lambda alpha: stats.norm.interval(1 - alpha, value, error))

    difference = normal(12, 3) - normal(2, 4)
    assert difference.limits(0.05) == pytest.approx(stats.norm.interval(0.95, 10, 5))
    assert difference.p_value() == pytest.approx(2 * stats.norm.sf(2), rel=1e-3)


def test_the_cue_jackknife_of_a_mean_difference_is_welchs_variance():
    values, in_a = np.random.default_rng(0).normal(size=20), np.arange(20) < 8
    jackknife = CueJackknife(in_a)
    replicates = np.array([values[kept & in_a].mean() - values[kept & ~in_a].mean() for kept in jackknife.kept()])
    assert jackknife.variance(replicates) == pytest.approx(stats.sem(values[:8]) ** 2 + stats.sem(values[8:]) ** 2)


def test_the_permutation_test_agrees_with_scipys_exact_one():
    values, in_a = np.random.default_rng(0).normal(size=16), np.arange(16) < 8
    values += 0.8 * in_a
    found = permutation_p_value((2 * permuted_labels(in_a, 20_000, seed=0) - 1) @ values)
    exact = stats.permutation_test((values[:8], values[8:]), lambda a, b: a.mean() - b.mean(), n_resamples=np.inf)
    assert found == pytest.approx(exact.pvalue, abs=0.01)
