"""From each pair's effects to their means. Clusters of related pairs are the independent units."""

import numpy as np
import pandas as pd

from implicit.stats.related import related_mean
from implicit.stats.rows import Row, unmeasurable
from implicit.stimuli.relations import Relations

_SITE = ["component", "layer", "place"]


def summarise(items: pd.DataFrame, whole: Row, related: Relations) -> pd.DataFrame:
    """A row for each site. Its `share` of the `whole` swap's effect is given only if that effect is clearly not 0."""
    sites = items.groupby(_SITE, sort=False)
    estimates = sites["estimate"].mean()
    rows = [_mean(site["effect"], site["row"], related) for _, site in sites]
    table = pd.DataFrame(rows, estimates.index, ["value", "low", "high"])
    share = table["value"] / whole["value"] if is_clear(whole) else np.nan
    return table.assign(share=share, estimate=estimates).reset_index()


def whole_effect(pairs: pd.DataFrame, related: Relations) -> Row:
    """What swapping the prompt itself does."""
    return _mean(pairs["swapped_log_odds"] - pairs["log_odds"], pairs["row"], related)


def is_clear(effect: Row) -> bool:
    return bool(effect["low"] > 0 or effect["high"] < 0)


def _mean(effects: pd.Series, rows: pd.Series, related: Relations) -> Row:
    return related_mean(effects, related.take(rows - 1)) if effects.count() else unmeasurable("it was not patched")
