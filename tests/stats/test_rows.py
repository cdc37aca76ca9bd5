import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from implicit.stats import rows


def test_mean_is_students():
    values = np.random.default_rng(0).normal(0.4, size=20)
    row, test = rows.mean(values, null=0), stats.ttest_1samp(values, 0)
    assert [row["low"], row["high"], row["p"]] == pytest.approx([*test.confidence_interval(), test.pvalue])


@pytest.mark.parametrize("hits", [0, 12, 99])
def test_share_is_wilsons(hits):
    row = rows.share(np.arange(99) < hits)
    assert (row["low"], row["high"]) == pytest.approx(proportion_confint(hits, 99, method="wilson"))


def test_copies_of_a_row_add_no_certainty():
    values, copies = np.arange(30) % 3 == 0, np.arange(30).repeat(10)
    assert rows.mean(values[copies], copies)["low"] == pytest.approx(rows.mean(values)["low"])
    assert rows.share(values[copies], copies)["low"] <= rows.share(values)["low"]


def test_coarse_values_that_all_agree_keep_an_interval():
    assert rows.mean(np.zeros(10), null=0, step=1)["high"] > 0.2
    assert rows.mean(np.zeros(10), null=0)["p"] == 1
    assert rows.mean(np.ones(10), null=0)["p"] < 0.001


def crossed(random):
    cells = random.normal(size=(24, 1)) + random.normal(size=8) + random.normal(size=(24, 8))
    return rows.crossed_mean(pd.DataFrame(cells)), 0


def crossed_noise(random):
    return rows.crossed_mean(pd.DataFrame(random.normal(size=(24, 8)))), 0


def clustered_share(random):
    hits = random.random((12, 10)) < random.beta(2, 2, size=(12, 1))
    return rows.share(hits.ravel(), np.arange(12).repeat(10)), 0.5


def ratio(random):
    sums = pd.DataFrame({"a": random.poisson(6, 25), "b": random.poisson(3, 25)})
    return rows.jackknife(sums, lambda total: total["a"] / total["b"], log=True), 2


def share_removed(random):
    before = random.normal(1, 0.5, 20)
    return rows.removed(before, 0.3 * before + random.normal(0, 0.3, 20)), 0.7


@pytest.mark.parametrize("simulate", [crossed, crossed_noise, clustered_share, ratio, share_removed])
def test_intervals_cover(simulate):
    random = np.random.default_rng(0)
    runs = [simulate(random) for _ in range(300)]
    assert 0.92 <= np.mean([row["low"] <= truth <= row["high"] for row, truth in runs]) <= 0.995


def test_bootstrap_agrees_with_scipy():
    first, second = np.random.default_rng(0).normal([[0.6], [0]], size=(2, 60))
    row = rows.bootstrap(lambda a, b: a.mean() - b.mean(), [first, second], seed=0, null=0)
    theirs = stats.bootstrap(
        (first, second), lambda a, b, axis: a.mean(axis) - b.mean(axis), method="percentile", rng=0
    )
    assert (row["low"], row["high"]) == pytest.approx(theirs.confidence_interval, abs=0.02)
    assert row["p"] < 0.05


def test_too_little_is_not_measurable():
    for row in (rows.mean([1, 2, np.nan]), rows.share([np.nan]), rows.removed([1, -1] * 5, [0] * 10)):
        assert not row["valid"]
        assert row["reason"]
