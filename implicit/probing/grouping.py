"""Which rows a probe holds out together."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.probing.labels import categories
from implicit.stimuli.relations import default_clusters
from implicit.stimuli.tables import find_column, prompts_of
from probes.labels import group_codes


def groups_of(rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """What must share a fold: the named columns, the arms of one pair, and copies of one prompt."""
    named = {f"column {name}": categories(rows, find_column(rows, name)) for name in columns}
    return pd.DataFrame({**named, "pair": rows["pair"], "prompt": list(map(json.dumps, prompts_of(rows)))})


def clusters_of(rows: pd.DataFrame) -> tuple[pd.Series, str]:
    """Each row's template or cluster of near-duplicates, which all arms of a pair share; and which of the two."""
    firsts = rows.drop_duplicates("pair")
    clusters, basis = default_clusters(firsts)
    return rows["pair"].map(pd.Series(clusters, firsts["pair"])), basis


def go_together(clusters: pd.Series, labels: pd.Series) -> bool:
    """Whether the clusters differ in their mix of labels, so that a probe could score by knowing the cluster."""
    if clusters.nunique() == 1:
        return False
    if labels.dtype == float:
        return bool(np.ptp(labels.groupby(clusters).mean()) > 1e-9 * labels.std())
    return bool(np.ptp(pd.crosstab(clusters, labels, normalize="index").to_numpy(), axis=0).max() > 1e-9)


def apart(groups: pd.DataFrame, tested: np.ndarray, seed: int) -> np.ndarray:
    """Which rows to keep so that no group is both trained and tested on. One that has both goes to either side."""
    codes = group_codes(groups, len(groups))
    both = np.intersect1d(codes[tested], codes[~tested])
    for_testing = np.random.default_rng(seed).permutation(both)[: len(both) // 2]
    kept: np.ndarray = ~np.isin(codes, both) | (np.isin(codes, for_testing) == tested)
    if tested[kept].all() or not tested[kept].any():
        raise InputError("The groups link the test rows to all the others, so no fair test is left. Use a finer group.")
    return kept
