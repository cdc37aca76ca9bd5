"""Which layer holds a label, and is that more than chance and the surface of the text would give?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from jaxtyping import Float, Int
from tqdm.auto import tqdm

from probes.bag_of_words import BagOfWords
from probes.cross_validation import LayerResult, cross_validate
from probes.errors import ProbeError
from probes.estimators import Origin, Probe, RegressionProbe
from probes.features import Layers
from probes.folds import permuted_within
from probes.labels import Labels
from probes.linear import Linear
from probes.metrics import p_value
from probes.plan import PENALTIES, Plan, Recipe


@dataclass(frozen=True, eq=False)
class Sweep:
    """The result of `sweep`. Report `score`: the best row of `table` was picked by its own test rows."""

    method: str
    metric: str  # "auroc" or "r2"
    score: float
    low: float
    high: float
    p_value: float
    layer: int  # Of the final probe, chosen by cross-validation on all rows.
    permuted: str  # "groups" or "within groups"
    fold_layers: tuple[int, ...]  # The layer each outer fold chose.
    table: pd.DataFrame = field(repr=False)  # layer, score, low, high, shuffled, p_value, penalty
    baselines: pd.DataFrame = field(repr=False)  # baseline, score, low, high
    null: Float[np.ndarray, " permutation"] = field(repr=False)
    fold: Int[np.ndarray, " n"] = field(repr=False)
    probes: Mapping[int, Probe | RegressionProbe] = field(repr=False)  # By layer, fitted on all rows.

    @property
    def probe(self) -> Probe | RegressionProbe:
        """The final probe: `layer`'s, fitted on all rows."""
        return self.probes[self.layer]

    @property
    def directions(self) -> Float[np.ndarray, "layer *k d"]:
        return np.stack([probe.direction for probe in self.probes.values()])


def sweep(
    x: Any,
    y: Any,
    groups: Any = None,
    method: str = "ridge",
    permutations: int = 200,
    *,
    folds: int = 5,
    penalties: Sequence[float] = PENALTIES,
    standardize: bool = True,
    continuous: bool | None = None,
    baselines: Mapping[str, Any] | None = None,
    texts: Sequence[str] | None = None,
    seed: int = 0,
    device: str | torch.device | None = None,
    progress: bool = False,
) -> Sweep:
    """Probe every layer by nested, grouped cross-validation, and test the result by permutation.

    Args:
        x: [n, layer, d] or [n, d], as a tensor, an array, a memory map or `Layers`.
        y: A label a row.
        groups: A value a row; rows that share one share a fold. A data frame holds out all its columns.
        method: One of `METHODS`. A continuous target needs "ridge".
        permutations: How often to repeat the whole procedure on permuted labels.
        folds: The number of outer folds. Each is validated on the others.
        penalties: The candidates, as multiples of the method's default penalty.
        standardize: Whether to scale each feature by its standard deviation in the training rows.
        continuous: By default, true for more than two numbers if any is fractional, and for more than 20.
        baselines: Other features for the same rows, by name, such as input embeddings.
        texts: A text a row, for a bag-of-words baseline.
        seed: Fixes the folds and the permutations.
        device: Where to compute; by default, where x is.
        progress: Whether to show a bar.
    """
    labels = Labels.of(y, continuous)
    recipe = Recipe.of(method, penalties, standardize, labels)
    plan = Plan.of(labels, groups, folds, permutations, seed)
    layers = Layers.of(x)
    # Baselines come first, so that a mistake in one shows before the long part.
    compared = _score_baselines(_baseline_features(baselines, texts), plan, recipe, device)

    results, probes = [], {}
    for layer in map(int, tqdm(layers.indices, "layers", disable=not progress)):
        result = cross_validate(layers, layer, plan, recipe, device)
        # The permutations' final fits serve only a transfer, and would pile up.
        results.append(replace(result, final=Linear(*(part[0].clone() for part in result.final))))
        probes[layer] = _final_probe(results[-1], layer, labels, recipe)

    scores, choice, (low, high) = _choose_layers(results, plan)
    null = scores[1:]
    if permutations:
        compared.insert(0, ("shuffled labels", null.mean(), *np.quantile(null, [0.025, 0.975])))
    return Sweep(
        method=method,
        metric=plan.metric,
        score=float(scores[0]),
        low=low,
        high=high,
        p_value=float(p_value(scores[0], null)),
        layer=int(layers.indices[int(np.argmax([result.merit[0] for result in results]))]),
        permuted="within groups" if permuted_within(labels, plan.groups).all() else "groups",
        fold_layers=tuple(int(layers.indices[index]) for index in choice),
        table=_layer_table(layers, results, plan),
        baselines=pd.DataFrame(compared, columns=["baseline", "score", "low", "high"]),
        null=null,
        fold=plan.fold,
        probes=probes,
    )


def _choose_layers(
    results: list[LayerResult], plan: Plan
) -> tuple[Float[np.ndarray, " draw"], list[int], tuple[float, float]]:
    """Test each fold at the layer its training rows chose: the scores, then the true labels' choices and interval."""
    choice = np.argmax([result.inner for result in results], axis=0)
    scores = np.take_along_axis(np.stack([result.outer for result in results]), choice[None], 0)[0].mean(0)
    chosen = choice[:, 0].tolist()
    decisions = [results[index].decisions[:, rows] for index, rows in zip(chosen, plan.slices, strict=True)]
    return scores, chosen, plan.interval(torch.cat(decisions, -1))


def _layer_table(layers: Layers, results: list[LayerResult], plan: Plan) -> pd.DataFrame:
    scores = np.stack([result.outer.mean(0) for result in results])
    observed, null = scores[:, 0], scores[:, 1:]
    low, high = np.transpose([plan.interval(result.decisions) for result in results])
    return pd.DataFrame(
        {
            "layer": list(layers.indices),
            "score": observed,
            "low": low,
            "high": high,
            "shuffled": null.mean(1) if null.size else np.nan,
            # Against each permutation's best layer, which corrects for looking at all of them.
            "p_value": p_value(observed, null.max(0)),
            "penalty": [result.penalty for result in results],
        }
    )


def _baseline_features(baselines: Mapping[str, Any] | None, texts: Sequence[str] | None) -> dict[str, Any]:
    if baselines is not None and not isinstance(baselines, Mapping):
        raise ProbeError("baselines must map a name to features, as in {'embeddings': array}")
    return {**(baselines or {}), **({} if texts is None else {"bag of words": BagOfWords.of(texts)})}


def _score_baselines(
    features: Mapping[str, Any], plan: Plan, recipe: Recipe, device: str | torch.device | None
) -> list[tuple[Any, ...]]:
    """Put other features through the same folds and the same choices."""
    plan = replace(plan, targets=plan.targets[:1])
    rows = []
    for name, x in features.items():
        layers = Layers.of(x)
        results = [
            cross_validate(layers, layer, plan, recipe, device, f"baseline {name!r}") for layer in layers.indices
        ]
        scores, _, bounds = _choose_layers(results, plan)
        rows.append((name, scores[0], *bounds))
    return rows


def _final_probe(result: LayerResult, layer: int, labels: Labels, recipe: Recipe) -> Probe | RegressionProbe:
    penalty = None if recipe.method == "mean" else result.penalty
    probe = (
        RegressionProbe(penalty, recipe.standardize)
        if labels.classes is None
        else Probe(recipe.method, penalty, recipe.standardize)
    )
    return probe.adopt(result.final, labels.classes, penalty, Origin(layer=layer))
