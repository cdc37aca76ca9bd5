"""Correction for many tests."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from implicit.stats.estimate import ALPHA


def corrected(table: pd.DataFrame, families: Iterable[Sequence[str]]) -> pd.DataFrame:
    """Adds `p_corrected` and `finding`, by Holm's method over the tested rows of each family of measures."""
    p_values = pd.Series(np.nan, index=table.index)
    for family in families:
        if (tested := table["measure"].isin(family) & table["p"].notna()).any():
            p_values[tested] = multipletests(table.loc[tested, "p"], method="holm")[1]
    return table.assign(p_corrected=p_values, finding=p_values < ALPHA)
