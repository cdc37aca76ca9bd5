"""Intervals over related rows, against statsmodels' cluster-robust errors and by simulation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from implicit.stats.related import SHARE, RelatedUnits, related_mean, related_share
from implicit.stats.rows import mean, share
from implicit.stimuli.relations import Relations, label_traits
from scripts.calibrate_related import designs, rates

TEMPLATE, NAME = np.divmod(np.arange(600), 20)


def test_the_test_is_students_over_the_clusters_means():
    random = np.random.default_rng(0)
    cluster = random.integers(9, size=100)
    values = random.normal(size=9)[cluster] + random.normal(size=100)
    expected = stats.ttest_1samp(pd.Series(values).groupby(cluster).mean(), 0)
    row = related_mean(values, Relations(cluster, Relations.none(100).traits, ""), null=0)
    assert [row["p"], row["low"], row["high"], row["n"]] == pytest.approx(
        [expected.pvalue, *expected.confidence_interval(), 9]
    )


def test_crossed_traits_give_the_two_way_error():
    random = np.random.default_rng(0)
    values = random.normal(size=30)[TEMPLATE] + 2 * random.normal(size=20)[NAME] + random.normal(size=600)
    variance = cov_cluster_2groups(sm.OLS(values, np.ones(600)).fit(), TEMPLATE, NAME)[0].item()
    row = related_mean(values, Relations(TEMPLATE, label_traits(NAME), ""))
    assert (row["high"] - row["value"]) / stats.t.ppf(0.975, row["n"] - 1) == pytest.approx(variance**0.5, rel=0.03)


def test_too_few_clusters_give_a_value_and_no_claim():
    related = Relations(np.arange(40) % 4, Relations.none(40).traits, "")
    for row in (related_mean(np.arange(40) / 39, related, 0), related_share(np.arange(40) < 20, related)):
        assert row["value"] == pytest.approx(0.5)
        assert np.isnan([row["low"], row["high"], row["p"]]).all()
        assert "these are worth 4" in row["reason"]


@pytest.mark.parametrize("design", [each for each in designs() if "3 templates" not in each[0]], ids=lambda d: d[0])
def test_false_positives_are_rare_and_real_effects_are_found(design):
    random = np.random.default_rng(0)
    assert rates(*design[1:], 0, 300, random)[2] <= 0.07
    assert rates(*design[1:], 3, 20, random)[2] >= 0.9


@pytest.mark.parametrize("templates", [2, 3, 5, 12])
def test_widening_a_row_over_items_gives_the_test_over_their_templates(templates):
    random, template = np.random.default_rng(0), np.arange(240) % templates
    values = pd.Series(3 * random.normal(size=templates)[template] + 0.1 * random.normal(size=240))
    expected = stats.ttest_1samp(values.groupby(template).mean(), 0)
    row = RelatedUnits.by_labels(pd.DataFrame({"template": template})).widen(mean(values, null=0))
    assert row["p"] == pytest.approx(expected.pvalue, abs=0.01)
    assert row["high"] - row["low"] == pytest.approx(np.ptp(expected.confidence_interval()), rel=0.03)


def test_unrelated_units_change_nothing_and_shares_stay_shares():
    row = share(np.arange(30) < 10)
    assert RelatedUnits.by_labels(pd.DataFrame({"own": range(30), "same": 0})).widen(row) == row
    widened = RelatedUnits.by_labels(pd.DataFrame({"template": np.arange(30) // 10})).widen(row, SHARE)
    assert (widened["low"], widened["high"]) == (0, 1)
