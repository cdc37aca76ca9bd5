"""Correction for many tests."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from implicit.stats.estimate import ALPHA, Array


def corrected(table: pd.DataFrame, families: Iterable[Sequence[str]], method: str = "holm") -> pd.DataFrame:
    """Adds `p_corrected` and `finding`, over the tested rows of each family of measures. `method` is statsmodels'."""
    p_values = pd.Series(np.nan, index=table.index)
    for family in families:
        if (tested := table["measure"].isin(family) & table["p"].notna()).any():
            raw = table.loc[tested, "p"].to_numpy(dtype=float)
            p_values[tested] = _holm(raw) if method == "holm" else multipletests(raw, method=method)[1]
    return table.assign(p_corrected=p_values, finding=p_values < ALPHA)


def _holm(p_values: Array) -> Array:
    """statsmodels' own runs the garbage collector, which takes a fifth of a second once torch is loaded."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]
