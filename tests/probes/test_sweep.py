import dataclasses
import weakref

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import probes
from probes.labels import Labels
from probes.plan import Plan

PAIRS = np.arange(80) // 2
SIDES = np.arange(80) % 2


def planted(y=SIDES, effect=2.0, d=8, layers=3, seed=0):
    """Noise, with the label added to three features of layer 1."""
    x = np.random.default_rng(seed).normal(size=(len(y), layers, d))
    x[:, 1, :3] += effect * np.asarray(y)[:, None]
    return x


def nested_by_scikit_learn(x, y, fold, make, measure):
    """Every fit made separately. Returns each fold's layer, and all held-out outputs."""

    def outputs(layer, multiple, train, test):
        model = make_pipeline(StandardScaler(), make(multiple * x.shape[2])).fit(x[train, layer], y[train])
        return getattr(model, "decision_function", model.predict)(x[test, layer])

    def validate(candidate, outer):
        inner = [fold == other for other in np.unique(fold[~outer])]
        return round(sum(measure(y[rows], outputs(*candidate, ~outer & ~rows, rows)) for rows in inner), 9)

    candidates = [(layer, multiple) for layer in range(x.shape[1]) for multiple in probes.PENALTIES]
    layers, held_out = [], np.empty(len(y))
    for outer in (fold == index for index in np.unique(fold)):
        best = candidates[np.argmax([validate(candidate, outer) for candidate in candidates])]
        layers.append(best[0])
        held_out[outer] = outputs(*best, ~outer, outer)
    return tuple(layers), held_out


def mean_auroc(y, outputs, fold):
    return np.mean([roc_auc_score(y[fold == index], outputs[fold == index]) for index in np.unique(fold)])


@pytest.mark.parametrize("d", [8, 100])
@pytest.mark.parametrize(
    ("method", "make"),
    [
        ("ridge", RidgeClassifier),
        ("logistic", lambda alpha: LogisticRegression(C=4 / alpha, solver="newton-cholesky", tol=1e-10)),
    ],
)
def test_the_score_equals_nested_cross_validation_by_scikit_learn(method, make, d):
    x = planted(effect=0.4, d=d, layers=2) * np.geomspace(0.1, 10, d)
    result = probes.sweep(x, SIDES, PAIRS, method, 0, folds=3)
    layers, outputs = nested_by_scikit_learn(x, SIDES, result.fold, make, roc_auc_score)
    assert result.fold_layers == layers
    assert result.score == pytest.approx(mean_auroc(SIDES, outputs, result.fold), abs=1e-9)


def test_a_continuous_target_gets_the_pooled_r2_of_nested_ridge():
    signal = np.random.default_rng(1).normal(size=80)
    x, y = planted(signal, 0.7), 1e4 + 50 * signal
    result = probes.sweep(x, y, PAIRS, permutations=19, folds=4)
    _, outputs = nested_by_scikit_learn(x, y, result.fold, Ridge, lambda y, out: -((y - out) ** 2).sum())
    assert (result.metric, result.p_value) == ("r2", 0.05)
    assert result.score == pytest.approx(r2_score(y, outputs), abs=1e-5)
    assert result.low < result.score < result.high < 1
    np.testing.assert_allclose(
        result.probe.predict(x[:, 1]), clone(result.probe).fit(x[:, 1], y).predict(x[:, 1]), atol=1e-3
    )


def test_each_permutation_repeats_the_choice_of_layer_and_penalty():
    x = planted(layers=2)
    result = probes.sweep(x, SIDES, PAIRS, permutations=2, folds=3)
    plan = Plan.of(Labels.of(SIDES), PAIRS, folds=3, permutations=2, seed=0)
    fold = plan.fold[plan.order]
    for null, y in zip(result.null, plan.targets[1:, 0].numpy(), strict=True):
        _, outputs = nested_by_scikit_learn(x[plan.order], y, fold, RidgeClassifier, roc_auc_score)
        assert null == pytest.approx(mean_auroc(y, outputs, fold))


def test_a_folds_own_rows_never_choose_its_layer():
    x = planted(effect=0.5)
    before = probes.sweep(x, SIDES, PAIRS, permutations=0)
    first = before.fold == 0
    x[first, 2] = 100 * SIDES[first, None]
    x[first, 1] = -100 * SIDES[first, None]
    after = probes.sweep(x, SIDES, PAIRS, permutations=0)
    assert after.fold_layers[0] == before.fold_layers[0] == 1
    assert 1 not in after.fold_layers[1:]


@pytest.mark.parametrize("method", probes.METHODS)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_planted_layer_is_found_and_noise_is_not(method, classes):
    y = np.arange(90) % classes
    found = probes.sweep(planted(y), y, method=method, permutations=19)
    assert (found.layer, found.p_value) == (1, 0.05)
    assert found.low < found.score <= found.high
    assert found.score > 0.93
    assert list(found.table.p_value <= 0.05) == [False, True, False]
    assert found.baselines.score.item() == pytest.approx(0.5, abs=0.06)
    nothing = probes.sweep(planted(y, 0), y, method=method, permutations=19)
    assert nothing.p_value > 0.05
    assert nothing.low < 0.5 < nothing.high


@pytest.mark.parametrize("method", probes.METHODS)
@pytest.mark.parametrize(("classes", "d", "standardize"), [(2, 8, True), (2, 8, False), (3, 100, True)])
def test_the_final_probe_equals_an_estimator_fitted_on_all_rows(method, classes, d, standardize):
    y = np.arange(60) % classes
    x = 30 * planted(y, d=d, layers=2) + 500
    result = probes.sweep(x, y, method=method, permutations=2, folds=3, standardize=standardize)
    refitted = clone(result.probe).fit(x[:, 1], y)
    assert result.probe.origin_.layer == 1
    np.testing.assert_allclose(
        result.probe.decision_function(x[:, 1]), refitted.decision_function(x[:, 1]), rtol=5e-3, atol=5e-3
    )


def test_clusters_fool_a_sweep_only_when_their_groups_are_ignored():
    groups = np.arange(120) // 5
    y = groups % 2
    x = planted(y, 0, d=30) + 2 * np.random.default_rng(5).normal(size=(24, 1, 30))[groups]
    assert probes.sweep(x, y, permutations=39).p_value == 0.025
    grouped = probes.sweep(x, y, groups, permutations=39)
    assert grouped.permuted == "groups"
    assert grouped.p_value > 0.1
    x[:, 1] += 3 * y[:, None]
    assert probes.sweep(x, y, groups, permutations=39).p_value == 0.025


def test_baselines_show_when_the_words_alone_give_the_label():
    texts = [f"{('he', 'she')[side]} is worker {pair}" for side, pair in zip(SIDES, PAIRS, strict=True)]
    x = planted()
    baselines = {"same": x, "embeddings": np.ones((80, 4)), "untrained": planted(effect=0, seed=3)}
    result = probes.sweep(x, SIDES, PAIRS, permutations=9, baselines=baselines, texts=texts)
    table = result.baselines.set_index("baseline")
    assert list(table.index) == ["shuffled labels", *baselines, "bag of words"]
    assert list(table.loc["same"]) == pytest.approx([result.score, result.low, result.high])
    assert (table.score["bag of words"], table.score["embeddings"]) == (1, 0.5)
    assert table.low["untrained"] < 0.5 < table.high["untrained"]
    blind = probes.sweep(x, SIDES, PAIRS, permutations=0, texts=[text.split(" ", 1)[1] for text in texts])
    assert blind.baselines.score.item() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("method", probes.METHODS)
@pytest.mark.parametrize("d", [8, 100])
def test_constant_huge_and_offset_features_change_nothing(method, d):
    x = planted(effect=0.8, d=d, layers=2)
    awkward = np.concatenate([x, np.full((80, 2, 1), 1e30)], axis=2)
    awkward[:, :, 0] += 1e9
    awkward[:, :, 1] *= 1e-30
    awkward[:, :, 5] *= 1e30
    plain, other = (probes.sweep(rows, SIDES, PAIRS, method, 0, folds=3) for rows in (x, awkward))
    np.testing.assert_allclose(other.table.score, plain.table.score, atol=2e-3)


@pytest.mark.parametrize("method", probes.METHODS)
def test_a_constant_layer_scores_chance_and_a_bare_label_scores_one(method):
    x = np.stack([np.ones((80, 2)), np.tile(SIDES[:, None], 2)], axis=1)
    table = probes.sweep(x, SIDES, PAIRS, method, 2).table
    assert list(table.score) == [0.5, 1]
    assert (table.low < table.score).all()


def test_every_container_gives_the_same_result(tmp_path):
    tensor = torch.tensor(planted(effect=0.6)).bfloat16()
    array = tensor.float().numpy()
    np.save(tmp_path / "x.npy", array)
    words = np.array(["her", "his"])[SIDES]
    cases = [
        (tensor, torch.tensor(SIDES), torch.tensor(PAIRS)),
        (tensor.float().requires_grad_(), torch.tensor(SIDES).bfloat16(), PAIRS.tolist()),
        (np.load(tmp_path / "x.npy", mmap_mode="r"), SIDES.astype(bool), PAIRS.astype(str)),
        (array.tolist(), words.tolist(), pd.Series(PAIRS, index=PAIRS[::-1])),
        (probes.Layers(lambda layer: array[:, layer], range(3)), pd.Series(words, dtype="category"), PAIRS),
        (array, pd.DataFrame({"label": words}), pd.DataFrame({"pair": PAIRS})),
    ]
    expected = probes.sweep(array, SIDES, PAIRS, permutations=5)
    for case in cases:
        pd.testing.assert_frame_equal(probes.sweep(*case, permutations=5).table, expected.table)
    np.testing.assert_array_equal(array, tensor.float())
    with pytest.raises(dataclasses.FrozenInstanceError):
        expected.score = 1


def test_a_lazy_source_is_read_once_and_let_go_a_layer_at_a_time():
    x, read = torch.tensor(planted()).float(), []

    def layer_at(layer):
        assert all(earlier() is None for earlier in read)
        rows = x[:, layer // 10].clone()
        read.append(weakref.ref(rows.untyped_storage()))
        return rows

    result = probes.sweep(probes.Layers(layer_at, [0, 10, 20]), SIDES, PAIRS, permutations=0)
    assert (len(read), result.layer, list(result.table.layer)) == (3, 10, [0, 10, 20])
    assert np.isnan(result.p_value)


def with_nan():
    x = planted()
    x[7, 2, 3] = np.nan
    return x


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": ["a"] * 80}, "only one class or value, 'a'"),
        ({"y": [None, *SIDES[1:]]}, "y is missing, NaN or infinite in row 0"),
        ({"y": np.ones((80, 2))}, "one value a row"),
        ({"y": []}, "one value a row"),
        ({"y": SIDES[:70], "groups": None}, "80 rows but there are 70 labels"),
        ({"y": np.linspace(0, 1, 80), "method": "lda"}, "continuous, which needs method 'ridge'"),
        ({"y": SIDES.astype(str), "continuous": True}, "must hold numbers"),
        ({"y": PAIRS < 3}, "class True is in only 3"),
        ({"groups": PAIRS % 4}, "too few groups for 5 folds: there are 4"),
        ({"groups": PAIRS[:9]}, "groups has 9 rows"),
        ({"groups": [np.nan] * 80}, "groups is missing"),
        ({"x": with_nan()}, "layer 2 of x holds NaN or infinity, first in row 7"),
        ({"x": planted() * 1e30, "standardize": False}, "standardize them"),
        ({"x": probes.Layers(np.ones, [1, 1])}, "distinct indices"),
        ({"x": np.zeros(80)}, r"\[n, layer, d\]"),
        ({"x": np.full((80, 2), "text")}, "array of numbers"),
        ({"baselines": {"embeddings": np.zeros((3, 2))}}, "baseline 'embeddings' has 3 rows"),
        ({"texts": [""] * 80}, "no words"),
        ({"folds": 2}, "at least 3 folds"),
        ({"permutations": -1}, "negative"),
        ({"penalties": [0]}, "positive"),
        ({"method": "tree"}, "unknown method"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(probes.ProbeError, match=message):
        probes.sweep(**{"x": planted(), "y": SIDES, "groups": PAIRS, "permutations": 0, **change})


@pytest.mark.gpu
@pytest.mark.parametrize("method", probes.METHODS)
def test_a_gpu_agrees_with_the_cpu(method):
    x = planted(effect=0.6)
    on_cpu, on_gpu = (probes.sweep(x, SIDES, PAIRS, method, 9, device=device) for device in ("cpu", "cuda"))
    np.testing.assert_allclose(on_gpu.table.score, on_cpu.table.score, atol=5e-3)
    assert probes.Probe(method).fit(torch.tensor(x[:, 1]).cuda(), SIDES).score(x[:, 1], SIDES) > 0.6
