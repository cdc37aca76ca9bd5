"""Correction for many tests."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from implicit.stats.estimate import ALPHA


def corrected(table: pd.DataFrame, families: Iterable[Sequence[str]], method: str = "holm") -> pd.DataFrame:
    """Adds `p_corrected` and `finding`, over the tested rows of each family of measures. `method` is statsmodels'."""
    p_values = pd.Series(np.nan, index=table.index)
    for family in families:
        if (tested := table["measure"].isin(family) & table["p"].notna()).any():
            p_values[tested] = multipletests(table.loc[tested, "p"], method=method)[1]
    return table.assign(p_corrected=p_values, finding=p_values < ALPHA)
