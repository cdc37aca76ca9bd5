"""From each pair's effects to their means. Pairs are the independent units."""

import numpy as np
import pandas as pd
from scipy import stats

from implicit.stats.estimate import ALPHA

_SITE = ["component", "layer", "place"]


def summarise(items: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """A row for each site. Its `share` of the whole swap's effect is given only if that effect is clearly not 0."""
    sites = items.groupby(_SITE, sort=False)
    table = _with_interval(sites["effect"].agg(["mean", "sem", "count"]))
    whole = whole_effect(pairs)
    share = table["value"] / whole["value"] if is_clear(whole) else np.nan
    return table.assign(share=share, estimate=sites["estimate"].mean()).reset_index()


def whole_effect(pairs: pd.DataFrame) -> pd.Series:
    """What swapping the prompt itself does: `value`, `low` and `high`."""
    change = pairs["swapped_log_odds"] - pairs["log_odds"]
    return _with_interval(change.agg(["mean", "sem", "count"]).to_frame().T).iloc[0]


def is_clear(effect: pd.Series) -> bool:
    return bool(effect["low"] > 0 or effect["high"] < 0)


def _with_interval(moments: pd.DataFrame) -> pd.DataFrame:
    mean, reach = moments["mean"], moments["sem"] * stats.t.ppf(1 - ALPHA / 2, moments["count"] - 1)
    return pd.DataFrame({"value": mean, "low": mean - reach, "high": mean + reach})
