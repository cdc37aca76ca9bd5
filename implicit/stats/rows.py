"""Estimates as rows of a result's table: value, low, high, valid, reason, n and p.

Missing values are left out. `clusters` label rows that are not independent, such as the samples of one prompt.
A row has a p-value only if it is given the `null` value to test against. Its `influence` says how each unit
pulls on it, which lets two runs on the same units be paired.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from implicit.stats.corrections import corrected
from implicit.stats.estimate import ALPHA, SMALLEST_P, Estimate, share_removed

Row = dict[str, Any]

MIN_UNITS = 5
BOOTSTRAP_DRAWS = 4000
MOST_INFLUENCES = 100_000
MOST_SAVED_INFLUENCES = 5000
_Z = float(-special.ndtri(ALPHA / 2))


def measured(value: float, low: float = np.nan, high: float = np.nan, n: int = 0, p: float = np.nan) -> Row:
    """Without `low` and `high`, an exact figure, such as a count."""
    limits = {"value": float(value), "low": float(low), "high": float(high)}
    return {**limits, "valid": True, "reason": "", "n": int(n), "p": float(p)}


def estimated(estimate: Estimate, n: int = 0, tested: bool = True) -> Row:
    return measured(estimate.value, *estimate.limits(ALPHA), n, estimate.p_value() if tested else np.nan)


def unmeasurable(reason: str) -> Row:
    return measured(np.nan) | {"valid": False, "reason": reason}


def tabulate(
    rows: Iterable[Row], families: Iterable[Sequence[str]] | None = None, method: str = "holm"
) -> pd.DataFrame:
    """Rows with their keys and `measure`, corrected within each family of measures: by default each measure alone."""
    table = pd.DataFrame(map(_as_saved, rows))
    return corrected(table, [[name] for name in table["measure"].unique()] if families is None else families, method)


def mean(values: ArrayLike, clusters: ArrayLike | None = None, null: float | None = None, step: float = 0.0) -> Row:
    """The mean of the clusters' means, with Student's interval.

    Coarse values, such as differences of right and wrong answers, can all agree by luck. Give their `step`, and one
    more cluster is allowed to differ by that much.
    """
    by_unit = _grouped(values, clusters).mean()
    means = by_unit.to_numpy()
    if len(means) < MIN_UNITS:
        return _too_few(len(means))
    variance = means.var(ddof=1) / len(means)
    if np.ptp(means) <= 1e-9 * abs(means[0]):
        step = step or abs(means[0] - (null or 0))
    return _student(means.mean(), np.sqrt(variance + (step / len(means)) ** 2), len(means), null) | _influence(by_unit)


def crossed_mean(cells: pd.DataFrame, null: float | None = None, step: float = 0.0, most_units: float = np.inf) -> Row:
    """The mean of a table whose rows and columns, such as scenarios and names, both stand for others like them.

    The two add their variances (Clark 1973), less the noise that each of them counts. The degrees of freedom
    are at most those of `most_units`.
    """
    cells = cells.dropna(how="all").dropna(axis="columns", how="all")
    if min(cells.shape) < MIN_UNITS:
        return _too_few(min(cells.shape))
    rows, columns, value = cells.mean(axis="columns"), cells.mean(), float(np.nanmean(cells))
    parts = np.array([rows.var() / len(rows), columns.var() / len(columns)])
    if parts.sum() <= 1e-18 * value**2:
        return mean(rows, None, null, step)
    residuals, filled = cells.sub(rows, axis="index") - columns + value, cells.count().sum()
    noise = np.nansum(residuals**2) / max(filled - sum(cells.shape) + 1, 1) / filled
    variance = max(parts.sum() - noise, parts.max()) + (step / filled) ** 2
    pulls = _influence(
        pd.concat([(rows - value) / len(rows), (columns - value) / len(columns)], keys=["row", "column"])
    )
    freedom = parts.sum() ** 2 / np.sum(parts**2 / (np.array(cells.shape) - 1))
    units = min(freedom + 1, max(cells.shape), most_units)
    return _student(value, np.sqrt(variance), units, null) | {"n": int(filled)} | pulls


def share(values: ArrayLike, clusters: ArrayLike | None = None, null: float | None = None) -> Row:
    """The share of all rows, with Wilson's interval, which is on the wide side for values between 0 and 1.

    Clustered rows count for as many independent ones as they are worth (Korn and Graubard 1998).
    """
    groups = _grouped(values, clusters)
    hits, sizes = groups.sum().to_numpy(), groups.size().to_numpy()
    if not (total := sizes.sum()):
        return unmeasurable("no answer could be used")
    value, worth = hits.sum() / total, float(total)
    if 1 < len(sizes) < total:
        variance = np.sum((hits - value * sizes) ** 2) / total**2 * len(sizes) / (len(sizes) - 1)
        worth = min(total, value * (1 - value) / max(variance, 1e-12)) if 0 < value < 1 else len(sizes)
        worth *= (special.stdtrit(total - 1, ALPHA / 2) / special.stdtrit(len(sizes) - 1, ALPHA / 2)) ** 2
    elif len(sizes) == 1:
        worth = 1.0
    centre = (value + _Z**2 / (2 * worth)) / (1 + _Z**2 / worth)
    margin = _Z * np.sqrt(value * (1 - value) / worth + _Z**2 / (4 * worth**2)) / (1 + _Z**2 / worth)
    p = np.nan if null is None else 2 * special.ndtr(-abs(value - null) / np.sqrt(null * (1 - null) / worth))
    row = measured(value, np.clip(centre - margin, 0, value), np.clip(centre + margin, value, 1), total, p)
    return row | _influence(groups.sum() - value * sizes)


def jackknife(
    sums: pd.DataFrame,
    statistic: Callable[[pd.DataFrame], ArrayLike],
    null: float | None = None,
    log: bool = False,
    step: float = 0.0,
) -> Row:
    """A smooth function of column totals, such as a ratio. `sums` has a row for each independent unit.

    `statistic` gives a value for each row of a table of totals. With `log`, the interval is found on that scale.
    Small counts can agree by luck: give as `step` what one more would add to the value, on that scale.
    """
    if len(sums) < MIN_UNITS:
        return _too_few(len(sums))
    total = sums.sum()
    with np.errstate(all="ignore"):
        values = np.asarray(statistic(pd.concat([total.to_frame().T, total - sums], ignore_index=True)), dtype=float)
        values = np.log(values) if log else values
    if not np.isfinite(values).all():
        return unmeasurable("it rests on too few cases: it is undefined with all of them, or with one left out")
    error = np.sqrt((len(sums) - 1) * values[1:].var() + step**2)
    row = _student(values[0], error, len(sums), np.log(null) if log and null is not None else null)
    row |= _influence(pd.Series(-values[1:], sums.index))
    return row | {key: float(np.exp(row[key])) for key in ("value", "low", "high")} if log else row


def bootstrap(
    statistic: Callable[..., float], samples: Sequence[ArrayLike], seed: int, null: float | None = None
) -> Row:
    """`statistic(*samples)` with a percentile interval. The rows of each sample are redrawn on their own."""
    arrays, random = [np.asarray(sample) for sample in samples], np.random.default_rng(seed)
    if (fewest := min(map(len, arrays))) < MIN_UNITS:
        return _too_few(fewest)
    with np.errstate(all="ignore"):
        value = statistic(*arrays)
        redrawn = (
            [rows[random.integers(len(rows), size=len(rows))] for rows in arrays] for _ in range(BOOTSTRAP_DRAWS)
        )
        draws = np.array([statistic(*drawn) for drawn in redrawn], dtype=float)
    draws = draws[np.isfinite(draws)]
    if not np.isfinite(value) or len(draws) < (1 - ALPHA) * BOOTSTRAP_DRAWS:
        return unmeasurable("it is undefined on these answers, or on many resamples of them")
    beyond = np.nan if null is None else min(np.sum(draws <= null), np.sum(draws >= null))
    low, high = np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2])
    return measured(value, low, high, sum(map(len, arrays)), np.minimum(1, 2 * (beyond + 1) / (len(draws) + 1)))


def removed(before: ArrayLike, after: ArrayLike, tested: bool = True, step: float = 0.0) -> Row:
    """The share of a mean effect that is gone, from each independent unit's effect before and after.

    `step` is as for `mean`.
    """
    both = np.array([before, after], dtype=float)
    complete = ~np.isnan(both).any(axis=0)
    both, units = both[:, complete], pd.Series(before).index[complete]
    if (count := both.shape[1]) < MIN_UNITS:
        return _too_few(count)
    covariances = np.cov(both) / count + np.diag([0, (step / count) ** 2])
    estimate = share_removed(tuple(both.mean(axis=1)), covariances, count - 1)
    if estimate is None:
        return unmeasurable("there is no clear effect to remove")
    row = estimated(estimate, count, tested)
    if row["p"] < 2 * SMALLEST_P:
        # The search for a p-value stops there, and widening for related units needs the true one.
        error = np.sqrt(max(np.trace(covariances) - 2 * covariances[0, 1], 0))
        row["p"] = _student(np.mean(both[0] - both[1]), error, count, null=0)["p"]
    pulls = ((1 - estimate.value) * both[0] - both[1]) / both[0].mean()
    return row | _influence(pd.Series(pulls, units))


def _as_saved(row: Row) -> Row:
    if isinstance(pulls := row.get("influence"), dict) and len(pulls) > MOST_SAVED_INFLUENCES:
        return {key: value for key, value in row.items() if key != "influence"}
    return row


def _grouped(values: ArrayLike, clusters: ArrayLike | None) -> Any:
    numbers = pd.Series(values).astype(float)
    own = numbers.index.to_flat_index() if numbers.index.is_unique else np.arange(len(numbers))
    labels, present = pd.Series(own if clusters is None else clusters).to_numpy(), numbers.notna().to_numpy()
    return numbers[present].groupby(labels[present], sort=False, dropna=False)


def _influence(by_unit: pd.Series) -> Row:
    """Centred and of length 1, so that the product of two is their correlation."""
    pulls = by_unit.to_numpy(dtype=float) - by_unit.mean()
    if len(pulls) > MOST_INFLUENCES or not (length := np.linalg.norm(pulls)) > 1e-12:
        return {}
    return {"influence": dict(zip(map(str, by_unit.index), (pulls / length).round(5).tolist(), strict=True))}


def _student(value: float, error: float, count: float, null: float | None) -> Row:
    margin = -special.stdtrit(count - 1, ALPHA / 2) * error
    p = np.nan if null is None else 2 * special.stdtr(count - 1, -abs(value - null) / max(error, 1e-12))
    return measured(value, value - margin, value + margin, int(count), p)


def _too_few(count: int) -> Row:
    return unmeasurable(f"it needs {MIN_UNITS} independent cases, and has {count}")
