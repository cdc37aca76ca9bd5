"""Does a probe trained on one set of prompts work on another?"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import torch

from probes.cross_validation import cross_validate
from probes.errors import ProbeError
from probes.features import Layers, as_matrix
from probes.folds import permute
from probes.intervals import interval
from probes.labels import Labels, group_codes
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
    seed: int = 0,
    device: str | torch.device | None = None,
) -> Transfer:
    """Train on one set and test on another. The arguments are those of `sweep`.

    The p-value is the larger of two. One permutes the test labels. The other permutes the training labels
    and repeats the choice and the fit, because even a meaningless direction often separates two clusters.
    """
    labels = Labels.of(y, continuous)
    recipe = Recipe.of(method, penalties, standardize, labels)
    plan = Plan.of(labels, groups, folds, permutations, seed)
    layers, test_layers = Layers.of(x), Layers.of(test_x)
    if list(layers.indices) != list(test_layers.indices):
        raise ProbeError(f"x has layers {list(layers.indices)} but test_x has {list(test_layers.indices)}")

    test_labels = _matching_labels(test_y, labels)
    test_codes = group_codes(test_groups, len(test_labels))
    one_fold = np.zeros_like(test_codes)
    draws = permute(test_labels, test_codes, one_fold, permutations, np.random.default_rng([seed, 1]))
    targets = test_labels.targets(draws, torch.float64)
    squares = float(test_labels.values.var() * len(test_labels)) if plan.continuous else None

    merits, refitted, relabelled, bounds = [], [], [], []
    for layer in layers.indices:
        result = cross_validate(layers, layer, plan, recipe, device)
        rows = as_matrix(test_layers.read(layer), f"layer {layer} of test_x", len(test_labels))
        if rows.shape[1] != result.final.coef.shape[-1]:
            raise ProbeError(f"test_x has {rows.shape[1]} features but x has {result.final.coef.shape[-1]}")
        decisions = result.final(rows.to(result.final.coef)).cpu()
        merits.append(result.merit)
        refitted.append(score(decisions, targets[0], squares))
        relabelled.append(score(decisions[0], targets, squares))
        bounds.append(interval(decisions[0], targets[0], test_codes, one_fold, plan.continuous))

    scores, choice = np.stack(refitted), np.argmax(merits, axis=0)
    best = int(choice[0])
    nulls = scores[choice, np.arange(len(choice))][1:], relabelled[best][1:]
    low, high = np.transpose(bounds)
    return Transfer(
        metric=plan.metric,
        score=float(scores[best, 0]),
        low=float(low[best]),
        high=float(high[best]),
        p_value=max(float(p_value(scores[best, 0], null)) for null in nulls),
        layer=int(layers.indices[best]),
        table=pd.DataFrame({"layer": list(layers.indices), "score": scores[:, 0], "low": low, "high": high}),
    )


def _matching_labels(test_y: Any, labels: Labels) -> Labels:
    test_labels = Labels.of(test_y, continuous=labels.classes is None)
    if labels.classes is not None and test_labels.classes is not None:
        trained, tested = labels.classes.tolist(), test_labels.classes.tolist()
        if trained != tested:
            raise ProbeError(f"y has the classes {trained} but test_y has {tested}")
    return test_labels
