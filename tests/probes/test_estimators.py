import json

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import probes


def blobs(classes=2, n=70, d=6, seed=0):
    rng = np.random.default_rng(seed)
    codes = rng.choice(classes, n, p=np.arange(2, classes + 2) / np.arange(2, classes + 2).sum())
    x = (rng.normal(size=(n, d)) + rng.normal(size=(classes, d))[codes]) * rng.uniform(0.5, 4, d) + 3
    return x, np.array(["ant", "bee", "cat", "dog"])[codes]


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("d", [6, 90])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(
    ("method", "penalty", "peer"),
    [
        ("ridge", 5.0, RidgeClassifier(alpha=5.0)),
        ("lda", 0.2, LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.2)),
        ("logistic", 0.5, LogisticRegression(C=2.0, solver="newton-cg", tol=1e-10)),
    ],
)
def test_classifiers_agree_with_scikit_learn(method, penalty, peer, standardize, d, classes):
    x, y = blobs(classes, d=d)
    fresh, _ = blobs(classes, d=d, seed=1)
    probe = probes.Probe(method, penalty, standardize).fit(torch.tensor(x), y)
    peer = make_pipeline(StandardScaler(with_std=standardize), peer).fit(x, y)
    np.testing.assert_allclose(probe.decision_function(fresh), peer.decision_function(fresh), atol=1e-4)
    np.testing.assert_array_equal(probe.predict(fresh), peer.predict(fresh))
    assert hasattr(probe, "predict_proba") == hasattr(peer, "predict_proba")
    if method != "ridge":
        np.testing.assert_allclose(probe.predict_proba(fresh), peer.predict_proba(fresh), atol=1e-4)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_mean_probe_picks_the_nearest_centroid(classes):
    x, y = blobs(classes)
    fresh, _ = blobs(classes, seed=1)
    expected = NearestCentroid().fit(x, y).predict(fresh)
    np.testing.assert_array_equal(probes.Probe("mean").fit(x, y).predict(fresh), expected)


@pytest.mark.parametrize("d", [1, 6])
def test_the_direction_is_a_unit_vector_towards_the_second_class(d):
    x, y = blobs(d=d)
    difference = x[y == "bee"].mean(0) - x[y == "ant"].mean(0)
    np.testing.assert_allclose(probes.Probe("mean").fit(x, y).direction, difference / np.linalg.norm(difference))


@pytest.mark.parametrize("d", [6, 90])
def test_regression_agrees_with_scikit_learn(d):
    x, _ = blobs(d=d)
    y = x[:, 0] - x[:, 1] ** 2
    probe, peer = probes.RegressionProbe(2.0).fit(x, y), Ridge(2.0).fit(x, y)
    np.testing.assert_allclose(probe.coef_, peer.coef_)
    assert probe.score(x, y) == pytest.approx(peer.score(x, y))


def test_many_rows_are_summed_in_chunks_without_loss():
    x, y = blobs(n=20_000, d=3)
    expected = RidgeClassifier(1.0).fit(x, y).coef_.ravel()
    np.testing.assert_allclose(probes.Probe("ridge", 1.0).fit(x + 1e6, y).coef_[0], expected, rtol=1e-7)


@pytest.mark.parametrize("method", ["lda", "ridge", "logistic"])
def test_by_default_a_huge_or_constant_feature_changes_nothing(method):
    x, y = blobs()
    awkward = np.column_stack([x * [1e20, 1, 1, 1, 1, 1], np.full(len(x), 1e20 / 3)])
    expected = probes.Probe(method).fit(x, y).predict(x)
    np.testing.assert_array_equal(probes.Probe(method).fit(awkward, y).predict(awkward), expected)


def test_probes_work_in_pipelines_and_searches():
    x, y = blobs()
    ours, theirs = (make_pipeline(StandardScaler(), last) for last in (probes.Probe(penalty=1), RidgeClassifier()))
    scores = [cross_val_score(model, x, y, scoring="roc_auc") for model in (ours, theirs)]
    np.testing.assert_allclose(*scores)
    assert GridSearchCV(ours, {"probe__penalty": [1e6, 1.0]}).fit(x, y).best_params_ == {"probe__penalty": 1.0}


@pytest.mark.parametrize(
    ("probe", "y"),
    [
        (probes.Probe("lda"), blobs(3)[1]),
        (probes.Probe("mean"), np.arange(70) % 2 == 0),
        (probes.Probe("ridge", np.float32(2)), np.arange(70) % 3),
        (probes.RegressionProbe(), np.linspace(0, 1, 70)),
    ],
)
def test_a_saved_probe_comes_back_the_same(probe, y, tmp_path):
    x, _ = blobs(3)
    probe.fit(x, y).save(tmp_path / "probe.safetensors", model="tiny", site="resid_post", layer=np.int64(0))
    loaded = probes.load(tmp_path / "probe.safetensors")
    assert loaded.origin_ == probes.Origin("tiny", "resid_post", 0)
    assert (loaded.get_params(), loaded.penalty_) == (probe.get_params(), probe.penalty_)
    assert loaded.predict(x).tolist() == probe.predict(x).tolist()


def test_a_file_keeps_its_token_and_one_without_it_still_opens(tmp_path):
    path = tmp_path / "probe.safetensors"
    probes.Probe().fit(*blobs()).save(path, model="tiny", layer=1, at=np.int64(0))
    assert probes.load(path).origin_ == probes.Origin("tiny", None, 1, 0)
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
    earlier = {key: value for key, value in json.loads(metadata["probe"]).items() if key != "at"}
    save_file(load_file(path), tmp_path / "earlier", {**metadata, "probe": json.dumps(earlier)})
    assert probes.load(tmp_path / "earlier").origin_ == probes.Origin("tiny", None, 1, None)


def test_other_files_and_formats_are_refused(tmp_path):
    path = tmp_path / "probe.safetensors"
    probes.Probe().fit(*blobs()).save(path)
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
    save_file(load_file(path), tmp_path / "newer", {**metadata, "format_version": "2"})
    save_file(load_file(path), tmp_path / "weights")
    (tmp_path / "text").write_text("not tensors")
    causes = {"newer": "format 2", "weights": "not a probe", "text": "cannot read", "absent": "cannot read"}
    for name, cause in causes.items():
        with pytest.raises(probes.ProbeError, match=cause):
            probes.load(tmp_path / name)


def test_misuse_is_named():
    x, y = blobs()
    with pytest.raises(NotFittedError):
        probes.Probe().predict(x)
    with pytest.raises(probes.ProbeError, match="2 features but the probe has 6"):
        probes.Probe().fit(x, y).predict(x[:, :2])
    with pytest.raises(probes.ProbeError, match="overflow"):
        probes.Probe().fit(x * 1e200, y)
