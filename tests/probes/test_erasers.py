import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression

import probes


def concept(n=300, d=10, classes=3):
    rng = np.random.default_rng(0)
    y = np.arange(n) % classes
    return (rng.normal(size=(n, d)) + 2 * rng.normal(size=(classes, d))[y]) @ rng.normal(size=(d, d)) + 7, y


def class_means(x, y):
    return np.stack([x[y == label].mean(0) for label in np.unique(y)])


@pytest.mark.parametrize(("method", "shrinkage"), [("mean", None), ("leace", None), ("leace", 0)])
@pytest.mark.parametrize(("n", "d"), [(300, 10), (30, 60)])
def test_class_means_become_equal_and_no_probe_beats_a_constant(method, shrinkage, n, d):
    x, y = concept(n, d)
    x[:, 0] = 3.3
    eraser = probes.fit_eraser(x, y, method, shrinkage=shrinkage)
    erased = eraser(x)
    assert len(eraser.directions) == 2
    assert np.ptp(class_means(erased, y), axis=0).max() < 1e-9
    np.testing.assert_allclose(eraser(erased), erased, atol=1e-9)
    assert LogisticRegression(solver="newton-cg").fit(x, y).score(x, y) > 0.95
    np.testing.assert_allclose(LogisticRegression().fit(erased, y).predict_proba(erased), 1 / 3, atol=1e-6)


def test_exact_leace_equals_concept_erasure():
    reference = pytest.importorskip("concept_erasure")
    x, y = map(torch.tensor, concept())
    options = {"shrinkage": False, "constrain_cov_trace": False, "svd_tol": 1e-8}
    expected = reference.LeaceEraser.fit(x, torch.eye(3).double()[y], **options)(x)
    torch.testing.assert_close(probes.fit_eraser(x, y, shrinkage=0)(x), expected)


def test_mean_projection_is_orthogonal_and_leace_moves_rows_less():
    x, y = concept(classes=2)
    difference = np.diff(class_means(x, y), axis=0)[0]
    expected = x - np.outer((x - x.mean(0)) @ difference, difference) / (difference @ difference)
    np.testing.assert_allclose(probes.fit_eraser(x, y, "mean")(x), expected)
    assert np.linalg.norm(probes.fit_eraser(x, y, shrinkage=0)(x) - x) < np.linalg.norm(expected - x)


@pytest.mark.parametrize("method", probes.ERASERS)
def test_batches_sorted_by_class_give_the_same_eraser(method):
    x, y = concept()
    fitter = probes.EraserFitter(method)
    for rows in np.array_split(np.argsort(-y), 7):
        fitter.update(x[rows], y[rows].astype(str))
    np.testing.assert_allclose(fitter.eraser()(x), probes.fit_eraser(x, y, method)(x))


def test_a_continuous_concept_becomes_uncorrelated_despite_a_huge_feature():
    x, _ = concept()
    z = x[:, 1] ** 2
    x[:, 0] *= 1e15
    erased = probes.fit_eraser(x, z, continuous=True)(x)
    assert np.abs(np.corrcoef(z, x.T)[0, 1:]).max() > 0.5
    assert np.abs(np.corrcoef(z, erased.T)[0, 1:]).max() < 1e-9


def test_nothing_is_erased_when_the_means_are_already_equal():
    x, _ = concept()
    eraser = probes.fit_eraser(np.concatenate([x, x[::-1]]), np.arange(600) // 300)
    np.testing.assert_array_equal(eraser(x), x)


def test_an_eraser_keeps_shape_and_dtype():
    x, y = concept()
    erased = probes.fit_eraser(x, y)(torch.tensor(x).bfloat16().reshape(30, 10, 10))
    assert (erased.shape, erased.dtype) == ((30, 10, 10), torch.bfloat16)


def test_bad_input_is_named():
    x, y = concept()
    for cause, call in {
        "more than one class": lambda: probes.fit_eraser(x, y * 0),
        "unknown eraser": lambda: probes.fit_eraser(x, y, "inlp"),
        "between 0 and 1": lambda: probes.fit_eraser(x, y, shrinkage=2),
        "earlier batches had 10": lambda: probes.EraserFitter().update(x, y).update(x[:, :3], y),
        "the eraser has 10": lambda: probes.fit_eraser(x, y)(x[:, :3]),
    }.items():
        with pytest.raises(probes.ProbeError, match=cause):
            call()
