"""Which rows are held out together, and which labels may change places under the null."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from jaxtyping import Bool, Int, Shaped
from scipy.special import gammaln

from probes.errors import ProbeError, ProbeWarning
from probes.labels import Labels, group_codes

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


def permuted_within(labels: Labels, groups: Int[np.ndarray, " n"]) -> Bool[np.ndarray, " n"]:
    """For each row, whether its label stays in its group under the null."""
    varies = varies_within(labels, groups)
    return varies if varies.mean() < 0.5 else np.ones_like(varies)


def permute(
    labels: Labels,
    groups: Int[np.ndarray, " n"],
    fold: Int[np.ndarray, " n"],
    permutations: int,
    rng: np.random.Generator,
    tied: Int[np.ndarray, " n"] | None = None,
) -> Shaped[np.ndarray, "draw n"]:
    """The true labels, then `permutations` arrangements that are as likely if x says nothing of them.

    Labels move within their group, where rows that are `tied` move together. If most rows are in groups of one label,
    those groups trade labels whole, within their fold, so that the folds stay stratified and their factorisations can
    be shared.
    """
    if permutations < 0:
        raise ProbeError(f"permutations must not be negative, not {permutations}")
    within = permuted_within(labels, groups)
    count = groups.max() + 1
    units = np.where(within, count + (np.arange(len(groups)) if tied is None else tied), groups)
    _, first_rows, unit_of_row = np.unique(units, return_index=True, return_inverse=True)
    values, blocks = labels.values[first_rows], np.where(within, groups, count + fold)[first_rows]
    if permutations:
        _warn_if_weak(values, blocks)

    draws = np.tile(values, (1 + permutations, 1))
    by_block = np.argsort(blocks, kind="stable")
    for draw in draws[1:]:
        draw[by_block] = values[np.argsort(blocks + rng.random(len(blocks)) / 2)]
    return draws[:, unit_of_row]


def tied_rows(labels: Labels, groups: Any) -> Int[np.ndarray, " n"]:
    """Rows that share a value in a column of `groups` that fixes the label, such as two copies of one prompt."""
    if not isinstance(groups, pd.DataFrame):
        return np.arange(len(labels))
    fixes = [not varies_within(labels, group_codes(column, len(labels))).any() for _, column in groups.items()]
    return group_codes(groups.loc[:, fixes] if any(fixes) else None, len(labels))


def _warn_if_weak(values: Shaped[np.ndarray, " unit"], blocks: Int[np.ndarray, " unit"]) -> None:
    repeats = pd.DataFrame({"block": blocks, "value": values}).value_counts().to_numpy()
    log_arrangements = gammaln(np.bincount(blocks) + 1).sum() - gammaln(repeats + 1).sum()
    if log_arrangements < np.log(_FEW_ARRANGEMENTS):
        cause = f"the labels can be arranged in only {round(np.exp(log_arrangements))} ways"
        message = f"the p-value has little power: {cause} (add groups or use fewer folds)"
        warnings.warn(message, ProbeWarning, stacklevel=2)
