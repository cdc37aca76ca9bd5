"""Intervals and tests that allow for related rows: those of one cluster, and those that share a trait.

Traits cross the clusters, as names cross templates. Each adds to the variance the products of the pulls of its rows in
different clusters, as in multiway clustering (Cameron, Gelbach and Miller 2011).
"""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, special

from implicit.stats.estimate import ALPHA, Array, Limits
from implicit.stats.rows import MIN_UNITS, Row, mean, measured, share
from implicit.stimuli.near_duplicates import Codes, distinct_traits, shared_wording, wording_clusters
from implicit.stimuli.relations import Relations, label_traits

SHARE: Limits = (0.0, 1.0)
UNBOUNDED: Limits = (-np.inf, np.inf)


def related_mean(values: ArrayLike, related: Relations, null: float | None = None) -> Row:
    """The mean of the clusters' means. `n` is how many clusters it is worth; with too few, it has no interval."""
    numbers, related = _present(values, related)
    sizes = np.bincount(related.cluster)[related.cluster]
    weights = 1 / sizes / np.sum(1 / sizes)
    return _over_clusters(mean(numbers, related.cluster, null), numbers, weights, related, UNBOUNDED)


def related_share(values: ArrayLike, related: Relations) -> Row:
    """As `related_mean`, for the share of all rows."""
    numbers, related = _present(values, related)
    weights = np.full(len(numbers), 1 / len(numbers))
    return _over_clusters(share(numbers, related.cluster), numbers, weights, related, SHARE)


@dataclass(frozen=True, eq=False)
class RelatedUnits:
    """What the units of a study, such as its questions, have in common."""

    units: pd.Index  # as text
    traits: sparse.csr_array  # [unit, trait]

    @classmethod
    def by_labels(cls, labels: pd.DataFrame) -> Self:
        """From a row for each unit. Units that share a value in any column are related."""
        traits = sparse.hstack([label_traits(column) for _, column in labels.items()], format="csr")
        return cls(labels.index.map(str), distinct_traits(traits))

    @classmethod
    def by_wording(cls, texts: pd.Series, crossed: bool = False) -> Self:
        """From a text for each unit. Near-duplicates are related; where texts may be `crossed`, so are their slots.

        Units that are all worded alike stay unrelated: the study then speaks of that wording alone.
        """
        cluster = wording_clusters(texts.tolist())
        traits = [label_traits(cluster)]
        if crossed and 1 < len(set(cluster)) < len(texts):
            traits.append(shared_wording(texts.tolist(), cluster))
        return cls(texts.index.map(str), distinct_traits(sparse.hstack(traits, format="csr")))

    def widen(self, row: Row, bounds: Limits = UNBOUNDED) -> Row:
        """A row that took these units as independent, with the interval and p-value that their relations leave."""
        if not self.traits.shape[1] or not (influence := row.get("influence")):
            return row
        # A `crossed_mean` has the pulls of its rows, which are the units, and of its columns, which share no trait.
        places = np.maximum(self.units.get_indexer(list(influence)), self._as_rows.get_indexer(list(influence)))
        pulls = np.array(list(influence.values()))
        traits = sparse.diags_array((places >= 0).astype(float)) @ self.traits[places]
        weights = (places >= 0) / max(np.sum(places >= 0), 1)
        ratio, freedom = _inflation(pulls, weights, np.arange(len(pulls)), traits)
        row = _stretched(row, ratio, len(pulls) - 1, freedom, bounds)
        if freedom < len(pulls) - 1:
            row = row | {"freedom": freedom}  # a comparison of two runs cannot tell it from the count of units
        return row | {"influence": _with_traits(influence, traits, self._trait_names, ratio)} if ratio > 1 else row

    @cached_property
    def _trait_names(self) -> list[str]:
        """The same in every run on these units, in whatever order."""
        members = (self.units[rows] for rows in self.traits.T.tolil().rows)
        return [f"{len(units)} from {min(units)} to {max(units)}" for units in members]

    @cached_property
    def _as_rows(self) -> pd.Index:
        return pd.Index([str(("row", unit)) for unit in self.units])


def _present(values: ArrayLike, related: Relations) -> tuple[Array, Relations]:
    numbers = pd.Series(values).astype(float).to_numpy()
    rows = np.flatnonzero(~np.isnan(numbers))
    return numbers[rows], related.take(rows)


def _over_clusters(row: Row, numbers: Array, weights: Array, related: Relations, bounds: Limits) -> Row:
    value = float(np.average(numbers, weights=weights))
    cluster, names = pd.factorize(related.cluster)
    count = len(names)
    if count >= MIN_UNITS:
        ratio, freedom = _inflation(weights * (numbers - value), weights, cluster, related.traits)
        row = _stretched(row, ratio, count - 1, freedom, bounds)
        count = ceil(freedom + 1 - 1e-6)
    if count < MIN_UNITS:
        reason = f"an interval needs {MIN_UNITS} independent clusters of prompts, and these are worth {count}"
        return measured(value, n=count) | {"reason": reason}
    return row | {"n": count}


def _inflation(pulls: Array, weights: Array, cluster: Codes, traits: sparse.csr_array) -> tuple[float, float]:
    """By how much the traits multiply the variance over clusters, and the degrees of freedom that are left.

    `pulls` are the rows' weighted deviations from the estimate, and `weights` their shares of it.
    """
    membership = sparse.csr_array((np.ones(len(pulls)), (cluster, np.arange(len(pulls)))))
    count = membership.shape[0]
    variance = np.sum((membership @ pulls) ** 2) * count / (count - 1)
    sizes = weights @ traits
    crossing = (((membership @ traits) > 0).sum(axis=0) > 1) & (sizes < 1 - 1e-9)
    if not crossing.any() or variance <= 0:
        return 1.0, count - 1
    traits, sizes = traits[:, crossing], sizes[crossing]
    cells = membership @ sparse.diags_array(pulls) @ traits  # [cluster, trait]
    within = (cells * cells).sum(axis=0)
    across = np.sum(cells.sum(axis=0) ** 2 - within)
    # Centring on the estimate hides a share of the variance: the share of all pairs of rows that are related.
    cell_sizes = membership @ sparse.diags_array(weights) @ traits
    hidden = 1 / count + min(np.sum(sizes**2) - (cell_sizes * cell_sizes).sum(), 0.5)
    added = max((variance * (1 - 1 / count) + across) / max(1 - hidden, 0.25) - variance, 0.0)

    # Satterthwaite's approximation, but no fewer than if all traits were as common as the commonest. To be safe, the
    # added variance is laid mostly to common traits, of which there are fewest.
    expected = within + added * sizes**6 / np.sum(sizes**6)
    uncertainty = variance**2 / (count - 1) + np.sum(expected**2 / (1 - sizes))
    freedom = max((variance + added) ** 2 / uncertainty, 1 / sizes.max() - 1, 1)
    return 1 + added / variance, min(freedom, count - 1)


def _with_traits(
    influence: dict[str, float], traits: sparse.csr_array, names: list[str], ratio: float
) -> dict[str, float]:
    """Gives the traits their share of the pulls, so that two runs are paired only as far as their traits agree."""
    pulls = np.array(list(influence.values()))
    by_trait = pulls @ traits
    by_trait *= np.sqrt(1 - 1 / ratio) / max(np.linalg.norm(by_trait), 1e-12)
    return dict(zip([*influence, *names], np.append(pulls / np.sqrt(ratio), by_trait).round(5).tolist(), strict=True))


def _stretched(row: Row, ratio: float, old_freedom: float, freedom: float, bounds: Limits) -> Row:
    """As Student's interval and p-value would change."""
    if ratio == 1 and freedom == old_freedom:
        return row
    stretch = np.sqrt(ratio) * special.stdtrit(freedom, ALPHA / 2) / special.stdtrit(old_freedom, ALPHA / 2)
    low, high = (np.clip(row["value"] + stretch * (row[end] - row["value"]), *bounds) for end in ("low", "high"))
    statistic = special.stdtrit(old_freedom, np.maximum(row["p"], 1e-100) / 2) / np.sqrt(ratio)
    return row | {"low": float(low), "high": float(high), "p": float(2 * special.stdtr(freedom, statistic))}
