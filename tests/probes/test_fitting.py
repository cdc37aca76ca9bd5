import numpy as np
import pytest
import torch
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier

import probes


def rows(n, d, seed=0):
    rng = np.random.default_rng(seed)
    y = (np.arange(n) % 3 == 0).astype(int)
    x = rng.normal(size=(n, d)) * rng.uniform(0.3, 3, d) + y[:, None] * rng.normal(size=d) + 5
    return torch.tensor(x), torch.tensor(y)


@pytest.mark.parametrize("shape", [(60, 8), (24, 24), (20, 70)])
@pytest.mark.parametrize(
    ("method", "penalty", "peer"),
    [
        ("ridge", 3.0, RidgeClassifier(alpha=3.0)),
        ("lda", 0.3, LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3)),
        ("logistic", 2.0, LogisticRegression(C=0.5, solver="newton-cholesky", tol=1e-12)),
        ("logistic", 1e-3, LogisticRegression(C=1e3, solver="newton-cholesky", tol=1e-12)),
    ],
)
def test_a_fit_with_rows_left_out_equals_scikit_learn_on_the_rest(shape, method, penalty, peer):
    x, y = rows(*shape)
    kept = torch.arange(len(y)) % 7 != 0
    coef, intercept = probes.fit_binary(x, y, method, kept, penalty)
    peer.fit(x[kept].numpy(), y[kept].numpy())
    np.testing.assert_allclose(coef, peer.coef_.ravel(), atol=1e-4)
    np.testing.assert_allclose(intercept, peer.intercept_[0], atol=1e-3)


def test_the_mean_probe_is_the_raw_difference_split_at_the_midpoint():
    x, y = rows(30, 5)
    coef, intercept = probes.fit_binary(x, y)
    one, zero = x[y == 1].mean(0), x[y == 0].mean(0)
    torch.testing.assert_close(coef, one - zero)
    torch.testing.assert_close(intercept, -coef @ (one + zero) / 2)


@pytest.mark.parametrize("method", probes.METHODS)
@pytest.mark.parametrize("d", [6, 30])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_broadcast_batch_equals_one_fit_at_a_time(method, d, weighted):
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(1, 2, 3, 16, d, generator=generator, dtype=torch.float64)
    y = torch.rand(4, 1, 1, 16, generator=generator).argsort() % 2
    weight = torch.rand(4, 1, 1, 16, generator=generator).argsort() % 4 if weighted else None
    coef, intercept = probes.fit_binary(x, y, method, weight)
    assert coef.shape == (4, 2, 3, d)
    for draw, wording, layer in [(0, 0, 0), (3, 1, 2), (2, 0, 1)]:
        repeats = weight[draw, 0, 0] if weighted else 1
        alone = probes.fit_binary(
            x[0, wording, layer].repeat_interleave(repeats, 0),
            y[draw, 0, 0].repeat_interleave(repeats),
            method,
        )
        torch.testing.assert_close((coef[draw, wording, layer], intercept[draw, wording, layer]), alone)


@pytest.mark.parametrize("method", ["lda", "ridge", "logistic"])
@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_the_default_penalty_follows_the_scale(method, factor):
    x, y = rows(24, 24)
    coef, intercept = probes.fit_binary(x, y, method)
    scaled_coef, scaled_intercept = probes.fit_binary(x * factor, y, method)
    torch.testing.assert_close((scaled_coef * factor, scaled_intercept), (coef, intercept))


@pytest.mark.parametrize("method", probes.METHODS)
def test_identical_rows_give_a_zero_direction(method):
    coef, intercept = probes.fit_binary(torch.full((8, 3), 0.1), torch.arange(8) % 2, method)
    assert coef.abs().max() == 0
    assert intercept == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": torch.zeros(6)}, "one class"),
        ({"weight": torch.arange(6) % 2}, "one class"),
        ({"y": torch.arange(6)}, "only 0 and 1"),
        ({"y": torch.arange(5) % 2}, "6 rows, y has 5"),
        ({"x": torch.full((6, 2), torch.nan)}, "NaN"),
        ({"weight": -torch.ones(6)}, "not negative"),
        ({"method": "svm"}, "unknown method"),
        ({"method": "ridge", "penalty": 0}, "positive"),
        ({"method": "lda", "penalty": 2}, "shrinkage"),
        ({"penalty": 1}, "no penalty"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(probes.ProbeError, match=message):
        probes.fit_binary(**{"x": torch.eye(6), "y": torch.arange(6) % 2, **change})
