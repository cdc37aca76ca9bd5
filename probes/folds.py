"""Which rows are held out together, and which labels may change places under the null."""

import warnings

import numpy as np
import pandas as pd
from jaxtyping import Bool, Int, Shaped
from scipy.special import gammaln

from probes.errors import ProbeError, ProbeWarning
from probes.labels import Labels

_FEW_ARRANGEMENTS = 100


def assign_folds(
    labels: Labels, groups: Int[np.ndarray, " n"], folds: int, rng: np.random.Generator
) -> Int[np.ndarray, " n"]:
    """Each row's fold: groups stay whole, and every fold gets every class.

    A group is placed only by which classes it holds, never by its size, so that every arrangement that
    `permute` draws was as likely to get these folds as the true one.
    """
    count = groups.max() + 1
    if folds < 3:
        raise ProbeError(f"nested cross-validation needs at least 3 folds, not {folds}")
    if count < folds:
        raise ProbeError(f"too few groups for {folds} folds: there are {count}")
    codes = np.zeros_like(groups) if labels.classes is None else labels.values
    holds = np.zeros((count, codes.max() + 1), dtype=bool)
    holds[groups, codes] = True
    totals = holds.sum(0)
    if labels.classes is not None and totals.min() < folds:
        rarest = labels.classes.tolist()[totals.argmin()]
        raise ProbeError(f"too few groups for {folds} folds: class {rarest!r} is in only {totals.min()}")

    rarity = holds / totals
    filled, sizes, fold_of = np.zeros((folds, len(totals))), np.zeros(folds), np.empty(count, dtype=np.int64)
    for group in np.lexsort((rng.random(count), -rarity.sum(1))):
        fold_of[group] = fold = np.lexsort((sizes, filled @ rarity[group]))[0]
        filled[fold] += holds[group]
        sizes[fold] += 1
    if not filled.all():
        raise ProbeError(f"too few groups to put every class in each of {folds} folds: use fewer folds")
    return fold_of.take(groups)


def varies_within(labels: Labels, groups: Int[np.ndarray, " n"]) -> Bool[np.ndarray, " n"]:
    """For each row, whether its group holds more than one label."""
    return np.asarray(pd.Series(labels.values).groupby(groups).transform("nunique") > 1)


def permute(
    labels: Labels,
    groups: Int[np.ndarray, " n"],
    fold: Int[np.ndarray, " n"],
    permutations: int,
    rng: np.random.Generator,
) -> Shaped[np.ndarray, "draw n"]:
    """The true labels, then `permutations` arrangements that are as likely if x says nothing of them.

    Labels move within their group if any group holds two. Otherwise whole groups trade labels, within
    their fold, so that the folds stay stratified and their factorisations can be shared.
    """
    if permutations < 0:
        raise ProbeError(f"permutations must not be negative, not {permutations}")
    varies = varies_within(labels, groups)
    if varies.any():
        values, blocks, unit_of_row = labels.values, groups, np.arange(len(groups))
    else:
        first_rows = np.unique(groups, return_index=True)[1]
        values, blocks, unit_of_row = labels.values[first_rows], fold[first_rows], groups
    if permutations:
        _warn_if_weak(values, blocks, float(varies.mean()))

    draws = np.tile(values, (1 + permutations, 1))
    by_block = np.argsort(blocks, kind="stable")
    for draw in draws[1:]:
        draw[by_block] = values[np.argsort(blocks + rng.random(len(blocks)) / 2)]
    return draws[:, unit_of_row]


def _warn_if_weak(values: Shaped[np.ndarray, " unit"], blocks: Int[np.ndarray, " unit"], movable: float) -> None:
    repeats = pd.DataFrame({"block": blocks, "value": values}).value_counts().to_numpy()
    log_arrangements = gammaln(np.bincount(blocks) + 1).sum() - gammaln(repeats + 1).sum()
    if log_arrangements < np.log(_FEW_ARRANGEMENTS):
        ways = round(np.exp(log_arrangements))
        cause = f"the labels can be arranged in only {ways} ways (add groups or use fewer folds)"
    elif 0 < movable < 0.5:
        cause = f"labels are permuted within groups, and only {movable:.0%} of rows are in a group that varies"
    else:
        return
    warnings.warn(f"the p-value has little power: {cause}", ProbeWarning, stacklevel=2)
