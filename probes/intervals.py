"""95% intervals for held-out scores, with the group as the independent unit."""

import numpy as np
from jaxtyping import Float, Int
from scipy import stats
from torch import Tensor

from probes.metrics import evidence


def interval(
    decisions: Float[Tensor, "k n"],
    targets: Float[Tensor, "k n"],
    groups: Int[np.ndarray, " n"],
    fold: Int[np.ndarray, " n"],
    continuous: bool,
) -> tuple[float, float]:
    """Bounds for the mean of the folds' AUROCs, or for the pooled R²."""
    count = groups.max() + 1
    if count < 2:
        return np.nan, np.nan
    # In cross-validation two groups meet twice, each trained on and tested against the other. With no
    # signal that doubles the variance that independent test rows would have; with signal it adds less.
    inflation = (2 if fold.max() > 0 else 1) * count / (count - 1)
    quantile = stats.t.ppf(0.975, count - 1)
    scores, truth = (values.double().numpy(force=True) for values in (evidence(decisions), targets))

    if continuous:
        errors, deviations = (scores[0] - truth[0]) ** 2, (truth[0] - truth.mean()) ** 2
        if not errors.any():
            return 1.0, 1.0
        influence = errors / errors.sum() - deviations / deviations.sum()  # On the log of 1 − R².
        reach = np.exp(quantile * np.sqrt(inflation * (np.bincount(groups, influence) ** 2).sum()))
        unexplained = errors.sum() / deviations.sum()
        return float(1 - unexplained * reach), float(1 - unexplained / reach)

    placement, weight = _placements(scores, truth > 0, fold)
    area = float(np.clip((placement * weight).sum().round(12) / 2, 0, 1))
    influence = ((placement - area) * weight).sum(0)
    variance = inflation * (np.bincount(groups, influence) ** 2).sum()
    # Perfect separation has no variance to measure; then each group counts as one trial.
    spread = area * (1 - area)
    trials = spread / max(variance, spread / len(groups)) if spread else count
    return _wilson(area, trials, quantile)


def _placements(scores: np.ndarray, positive: np.ndarray, fold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """DeLong's placements: the share of its fold's other class that each row is ranked rightly against.

    The weights average them within a class, then over folds and outputs.
    """
    placement, weight = np.empty_like(scores), np.empty_like(scores)
    folds = fold.max() + 1
    for output, held_out in np.ndindex(len(scores), folds):
        for side, sign in ((positive[output], 1), (~positive[output], -1)):
            own = (fold == held_out) & side
            values = sign * scores[output, own]
            rivals = np.sort(sign * scores[output, (fold == held_out) & ~side])
            beaten = rivals.searchsorted(values, "left") + rivals.searchsorted(values, "right")
            placement[output, own] = beaten / (2 * len(rivals))
            weight[output, own] = 1 / (len(values) * folds * len(scores))
    return placement, weight


def _wilson(share: float, trials: float, quantile: float) -> tuple[float, float]:
    pull = quantile**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1))
