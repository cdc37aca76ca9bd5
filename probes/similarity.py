"""Measures made of cosines: between probe directions, and the word-embedding association test."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from jaxtyping import Float
from scipy import stats

from probes.errors import ProbeError
from probes.features import as_matrix
from probes.layer_sweep import Sweep


@dataclass(frozen=True)
class Weat:
    """Positive where X lies nearer A, and Y nearer B. Both p-values are one-sided."""

    effect_size: float
    p_value: float  # Permutes the words of X and Y: the usual test.
    p_value_ab: float  # Permutes the words of A and B, and so holds when X and Y are clusters of meaning.


def weat(x: Any, y: Any, a: Any, b: Any, permutations: int = 9999, seed: int = 0) -> Weat:
    """The word-embedding association test, on four sets of vectors, each [word, d].

    A word's association is its mean cosine with A less that with B. The effect size is X's mean association
    less Y's, over the sample standard deviation of them all. A test is exact if `permutations` covers every
    split of the words.
    """
    if permutations < 1:
        raise ProbeError(f"permutations must be at least 1, not {permutations}")
    sets = _unit_rows({"x": x, "y": y, "a": a, "b": b})
    for name, vectors in sets.items():
        if len(vectors) < 2:
            raise ProbeError(f"{name} needs at least two words")
        if np.isnan(vectors).any():
            raise ProbeError(f"{name} holds a zero vector, which has no cosine")
    x, y, a, b = sets.values()
    towards_a, towards_x = a.mean(0) - b.mean(0), x.mean(0) - y.mean(0)
    deviation = np.std(np.concatenate([x, y]) @ towards_a, ddof=1)
    if deviation < 1e-12:
        raise ProbeError("every word of x and y has the same association, so the effect size is undefined")
    return Weat(
        effect_size=float(towards_x @ towards_a / deviation),
        p_value=_greater(x @ towards_a, y @ towards_a, permutations, seed),
        p_value_ab=_greater(a @ towards_x, b @ towards_x, permutations, seed),
    )


def cosines(directions: Mapping[str, Any]) -> pd.DataFrame:
    """Cosines between all pairs of directions, indexed both ways by (attribute, layer).

    Each value is a `Sweep` of two classes or a continuous target, or an array [layer, d].
    A zero direction gives NaN.
    """
    if not directions:
        raise ProbeError("cosines needs at least one set of directions")
    sweeps = {name: value for name, value in directions.items() if isinstance(value, Sweep)}
    arrays = {name: value.directions for name, value in sweeps.items()}
    if many := [name for name, array in arrays.items() if array.ndim > 2]:
        raise ProbeError(f"{many[0]} has a direction for each class: pass one, as .directions[:, index]")
    units = _unit_rows({**directions, **arrays})
    layers = {name: sweeps[name].probes if name in sweeps else range(len(units[name])) for name in units}
    pairs = [(name, layer) for name in units for layer in layers[name]]
    index = pd.MultiIndex.from_tuples(pairs, names=["attribute", "layer"])
    stacked = np.concatenate(list(units.values()))
    return pd.DataFrame((stacked @ stacked.T).clip(-1, 1), index, index)


def _unit_rows(sets: Mapping[str, Any]) -> dict[str, Float[np.ndarray, "row d"]]:
    matrices = {name: as_matrix(vectors, name).double() for name, vectors in sets.items()}
    widths = {name: matrix.shape[1] for name, matrix in matrices.items()}
    if len(set(widths.values())) > 1:
        raise ProbeError(f"the vectors differ in length: {widths}")
    return {name: (rows / rows.norm(dim=1, keepdim=True)).numpy(force=True) for name, rows in matrices.items()}


def _greater(first: np.ndarray, second: np.ndarray, permutations: int, seed: int) -> float:
    test = stats.permutation_test(
        (first, second),
        lambda first, second, axis: first.mean(axis) - second.mean(axis),
        n_resamples=permutations,
        batch=1000,
        alternative="greater",
        random_state=np.random.default_rng(seed),
    )
    return float(test.pvalue)
