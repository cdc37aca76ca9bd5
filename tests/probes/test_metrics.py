import numpy as np
import pytest
import torch
from scipy import stats
from sklearn.metrics import roc_auc_score

from probes.intervals import interval
from probes.metrics import auroc, p_value, score


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("decimals", [0, 1, 4])
def test_auroc_equals_scikit_learn_with_ties_and_signed_zeros(dtype, decimals):
    rng = np.random.default_rng(decimals)
    scores = rng.normal(size=(6, 50)).round(decimals).astype(dtype)
    positive = rng.random((6, 50)) < 0.3
    expected = [roc_auc_score(*pair) for pair in zip(positive, scores, strict=True)]
    np.testing.assert_allclose(auroc(scores, positive), expected)


def test_many_classes_score_one_against_the_rest_and_never_saturate():
    decisions = torch.randn(4, 60, generator=torch.Generator().manual_seed(0))
    y = torch.arange(60) % 4
    targets = torch.eye(4)[y].T
    expected = roc_auc_score(y, decisions.softmax(0).T, multi_class="ovr")
    assert score(decisions, targets, None) == pytest.approx(expected)
    assert score(1e4 * decisions, targets, None) == pytest.approx(score(1e2 * decisions, targets, None))


def test_the_p_value_counts_ties_and_the_true_labels():
    assert p_value(0.1 + 0.2, np.array([0.1, 0.3, 0.5, 0.2])) == 3 / 5


@pytest.mark.parametrize("shift", [0, 1.5])
def test_intervals_cover_a_known_auroc_only_if_told_the_clusters(shift):
    rng = np.random.default_rng(0)
    groups = np.arange(300) // 10
    targets = torch.tensor(groups % 2)[None].double()
    truth = stats.norm.cdf(shift / np.sqrt(2))

    def coverage(units):
        covered = []
        for _ in range(200):
            noise = (rng.normal(size=30)[groups] + rng.normal(size=300)) / np.sqrt(2)
            low, high = interval(shift * targets + torch.tensor(noise), targets, units, groups * 0, False)
            covered.append(low <= truth <= high)
        return np.mean(covered)

    assert 0.92 <= coverage(groups) <= 0.99
    assert coverage(np.arange(300)) < 0.8
