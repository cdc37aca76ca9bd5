"""How far samples lean to one side, where samples come in clusters or compare pairs of things."""

import numpy as np
import pandas as pd
from scipy import special, stats

from implicit.stats.estimate import ALPHA, Array
from implicit.stats.rows import BOOTSTRAP_DRAWS, MIN_UNITS, Row, mean, measured, unmeasurable


def weighted_share(hits: pd.Series, weights: pd.Series, units: pd.Series, null: float | None = None) -> Row:
    """With Student's interval over the units, in which one more sample is allowed to differ."""
    weights = weights / weights.sum()
    value = float((weights * hits).sum())
    pulls = (weights * (hits - value)).groupby(units, sort=False).sum()
    return _share(value, pulls, weights, null)


def share_of_pairs(hits: pd.Series, weights: pd.Series, first: pd.Series, second: pd.Series, null: float) -> Row:
    """As `weighted_share`, for comparisons, of which any two that have a member in common are dependent."""
    weights, members = weights / weights.sum(), np.sort(np.column_stack([first, second]), axis=1)
    value = float((weights * hits).sum())
    by_pair = (weights * (hits - value)).groupby([members[:, 0], members[:, 1]]).sum()
    pulls = pd.concat([by_pair.droplevel(0), by_pair.droplevel(1)]).groupby(level=0).sum()
    count, of_pairs = len(pulls), float((by_pair**2).sum())
    of_members = max(float((pulls**2).sum()), 1e-18)
    # The members' sums count each pair's own noise twice. Centring takes away about 4 / count of the rest.
    variance = max((of_members - of_pairs) * count / max(count - 4, 1), of_pairs)
    return _share(value, pulls * np.sqrt(variance / of_members), weights, null)


def moved_past_median(treated: pd.Series, values: pd.Series, units: pd.Series, seed: int) -> Row:
    """Of the samples that could cross the control's median, the share that did: upwards if positive.

    With p0 and p1 the shares of control and treated values strictly above it, that is (p1 − p0) / (1 − p0) if
    p1 > p0, and else (p1 − p0) / p0. Units are redrawn, and the median is found again in each draw.
    """
    (codes, names), random = pd.factorize(units), np.random.default_rng(seed)
    arms = [(values.to_numpy(dtype=float)[arm], codes[arm]) for arm in (~treated.to_numpy(), treated.to_numpy())]
    if (fewest := min(len(set(arm_codes)) for _, arm_codes in arms)) < MIN_UNITS:
        return unmeasurable(f"it needs {MIN_UNITS} independent cases in each arm, and has {fewest}")
    count, draws = len(names), []
    for _ in range(BOOTSTRAP_DRAWS):
        times = np.bincount(random.integers(count, size=count), minlength=count)
        control, others = (arm_values.repeat(times[arm_codes]) for arm_values, arm_codes in arms)
        if len(control) and len(others):
            # Coarse answers can all agree by luck, so each arm gets one more sample, on a side drawn at random.
            draws.append(_moved(control, others, random.choice([-np.inf, np.inf], size=(2, 1))))
    value = _moved(arms[0][0], arms[1][0], np.empty((2, 0)))
    # Percentiles are too narrow for few units, and are widened to match Student's interval (Hesterberg 2015).
    stretch = np.sqrt(count / (count - 1))
    tail = special.ndtr(stretch * special.stdtrit(count - 1, ALPHA / 2))
    low, high = np.quantile(draws, [tail, 1 - tail])
    beyond = (min(np.less_equal(draws, 0).sum(), np.greater_equal(draws, 0).sum()) + 1) / (len(draws) + 1)
    p = min(1, 2 * special.stdtr(count - 1, special.ndtri(beyond) / stretch))
    return measured(value, min(low, value), max(high, value), count, p)


def correlation(first: pd.Series, second: pd.Series) -> Row:
    """Pearson's, with Fisher's interval, over the labels that both have."""
    both = pd.concat([first, second], axis="columns").dropna()
    if len(both) < MIN_UNITS:
        return unmeasurable(f"it needs {MIN_UNITS} independent cases, and has {len(both)}")
    if (np.ptp(both.to_numpy(), axis=0) < 1e-9).any():
        return unmeasurable("one of the two does not vary")
    found = stats.pearsonr(*both.to_numpy().T)
    low, high = found.confidence_interval(1 - ALPHA)
    return measured(found.statistic, low, high, len(both), found.pvalue)


def rescaled(row: Row, origin: float, scale: float = 1.0) -> Row:
    """The estimate of `scale` × (value − `origin`), for a positive scale."""
    return row | {key: scale * (row[key] - origin) for key in ("value", "low", "high")}


def _moved(control: Array, treated: Array, extra: Array) -> float:
    median = np.median(control)
    before, after = (
        np.mean(np.append(arm, more) > median) for arm, more in zip((control, treated), extra, strict=True)
    )
    return 0.0 if after == before else float((after - before) / (1 - before if after > before else before))


def _share(value: float, pulls: pd.Series, weights: pd.Series, null: float | None) -> Row:
    """From how far each unit pulls the share from its `value`."""
    row = mean(value + len(pulls) * pulls, null=null, step=len(pulls) * weights.max())
    return row | {key: float(np.clip(row[key], 0, 1)) for key in ("value", "low", "high")}
