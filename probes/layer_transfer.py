"""Does a probe trained on one set of prompts work on another?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from jaxtyping import Float, Int, Shaped
from torch import Tensor

from probes.bag_of_words import BagOfWords
from probes.cross_validation import cross_validate
from probes.errors import ProbeError
from probes.features import Layers, as_matrix
from probes.folds import permute, tied_rows
from probes.intervals import interval
from probes.labels import Labels, favoured, group_codes
from probes.linear import Linear
from probes.metrics import p_value, score
from probes.plan import PENALTIES, Plan, Recipe


@dataclass(frozen=True, eq=False)
class Transfer:
    """The result of `transfer`. `score` is measured at `layer`, which the training set alone chose."""

    metric: str
    score: float
    low: float
    high: float
    p_value: float
    layer: int
    table: pd.DataFrame = field(repr=False)  # layer, score, low, high
    baselines: pd.DataFrame = field(repr=False)  # baseline, score, low, high: each on the test rows
    decisions: Float[np.ndarray, " n *k"] = field(repr=False)  # For each test row, as a probe's `decision_function`.
    predicted: Shaped[np.ndarray, " n"] = field(repr=False)


@dataclass(frozen=True)
class _TestSet:
    targets: Float[Tensor, "draw k n"]  # The true labels, then their permutations.
    groups: Int[np.ndarray, " n"]
    squares: float | None  # Of a continuous target.


@dataclass(frozen=True)
class _Trial:
    """One set of features, trained on one set and tested on the other."""

    table: pd.DataFrame  # layer, score, low, high
    best: int  # The row of `table` that the training set chose.
    decisions: Float[Tensor, "k n"]
    refitted: Float[np.ndarray, " permutation"]  # Scores with the training labels permuted.

    @property
    def result(self) -> list[float]:
        return [float(self.table[column][self.best]) for column in ("score", "low", "high")]


def transfer(
    x: Any,
    y: Any,
    test_x: Any,
    test_y: Any,
    *,
    groups: Any = None,
    test_groups: Any = None,
    method: str = "ridge",
    permutations: int = 200,
    folds: int = 5,
    penalties: Sequence[float] = PENALTIES,
    standardize: bool = True,
    continuous: bool | None = None,
    baselines: Mapping[str, tuple[Any, Any]] | None = None,
    texts: Sequence[str] | None = None,
    test_texts: Sequence[str] | None = None,
    seed: int = 0,
    device: str | torch.device | None = None,
) -> Transfer:
    """Train on one set and test on another. The arguments are those of `sweep`, with each baseline as (train, test).

    The p-value is the larger of two. One permutes the test labels. The other permutes the training labels
    and repeats the choice and the fit, because even a meaningless direction often separates two clusters.
    """
    labels = Labels.of(y, continuous)
    recipe = Recipe.of(method, penalties, standardize, labels)
    plan = Plan.of(labels, groups, folds, permutations, seed)
    test = _test_set(_matching_labels(test_y, labels), test_groups, permutations, seed)

    unpermuted = replace(plan, targets=plan.targets[:1])
    compared = [
        (name, *_trial(*features, unpermuted, recipe, test, device, f"baseline {name!r}").result)
        for name, features in _baseline_features(baselines, texts, test_texts).items()
    ]
    trial = _trial(x, test_x, plan, recipe, test, device, "x")
    if permutations:
        compared.insert(0, ("shuffled labels", trial.refitted.mean(), *np.quantile(trial.refitted, [0.025, 0.975])))

    observed, low, high = trial.result
    relabelled = score(trial.decisions, test.targets, test.squares)[1:]
    decisions = trial.decisions.T.squeeze(1).numpy()
    return Transfer(
        metric=plan.metric,
        score=observed,
        low=low,
        high=high,
        p_value=max(float(p_value(np.asarray(observed), null)) for null in (trial.refitted, relabelled)),
        layer=int(trial.table["layer"][trial.best]),
        table=trial.table,
        baselines=pd.DataFrame(compared, columns=["baseline", "score", "low", "high"]),
        decisions=decisions,
        predicted=decisions if labels.classes is None else favoured(labels.classes, decisions),
    )


def _test_set(labels: Labels, groups: Any, permutations: int, seed: int) -> _TestSet:
    codes, rng = group_codes(groups, len(labels)), np.random.default_rng([seed, 1])
    draws = permute(labels, codes, np.zeros_like(codes), permutations, rng, tied_rows(labels, groups))
    squares = float(labels.values.var() * len(labels)) if labels.classes is None else None
    return _TestSet(labels.targets(draws, torch.float64), codes, squares)


def _trial(
    x: Any, test_x: Any, plan: Plan, recipe: Recipe, test: _TestSet, device: str | torch.device | None, name: str
) -> _Trial:
    layers, test_layers = Layers.of(x), Layers.of(test_x)
    if list(layers.indices) != list(test_layers.indices):
        raise ProbeError(f"{name} has layers {list(layers.indices)} but test_{name} has {list(test_layers.indices)}")
    truth, one_fold = test.targets[0], np.zeros_like(test.groups)
    merits, by_layer, true_decisions, rows = [], [], [], []
    for layer in layers.indices:
        result = cross_validate(layers, layer, plan, recipe, device, name)
        decisions = _decide(result.final, test_layers.read(layer), len(test.groups), layer, name)
        merits.append(result.merit)
        by_layer.append(score(decisions, truth, test.squares))
        true_decisions.append(decisions[0].clone())
        rows.append((layer, by_layer[-1][0], *interval(decisions[0], truth, test.groups, one_fold, plan.continuous)))

    choice = np.argmax(merits, axis=0)
    scores, best = np.stack(by_layer)[choice, np.arange(len(choice))], int(choice[0])
    return _Trial(pd.DataFrame(rows, columns=["layer", "score", "low", "high"]), best, true_decisions[best], scores[1:])


def _decide(fit: Linear, features: Any, count: int, layer: int, name: str) -> Float[Tensor, "draw k n"]:
    if isinstance(features, BagOfWords):
        if features.shape[0] != count:
            raise ProbeError(f"there are {features.shape[0]} test texts but {count} labels")
        return features.decide(fit).double()
    rows = as_matrix(features, f"layer {layer} of test_{name}", count)
    if rows.shape[1] != fit.coef.shape[-1]:
        raise ProbeError(f"test_{name} has {rows.shape[1]} features but {name} has {fit.coef.shape[-1]}")
    return fit(rows.to(fit.coef)).cpu()


def _baseline_features(
    baselines: Mapping[str, tuple[Any, Any]] | None, texts: Sequence[str] | None, test_texts: Sequence[str] | None
) -> dict[str, tuple[Any, Any]]:
    given = {} if baselines is None else baselines
    if not isinstance(given, Mapping) or not all(isinstance(p, tuple | list) and len(p) == 2 for p in given.values()):
        raise ProbeError("baselines must map a name to two sets of features, as in {'embeddings': (train, test)}")
    if texts is None and test_texts is None:
        return dict(given)
    if texts is None or test_texts is None:
        raise ProbeError("a bag of words needs both texts and test_texts")
    bag = BagOfWords.of(texts)
    return {**given, "bag of words": (bag, bag.on(test_texts))}


def _matching_labels(test_y: Any, labels: Labels) -> Labels:
    test_labels = Labels.of(test_y, continuous=labels.classes is None)
    if labels.classes is not None and test_labels.classes is not None:
        trained, tested = labels.classes.tolist(), test_labels.classes.tolist()
        if trained != tested:
            raise ProbeError(f"y has the classes {trained} but test_y has {tested}")
    return test_labels
