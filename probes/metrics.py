"""AUROC and R², for many sets of decisions at once, and the p-value of a permutation test."""

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

_TIE = 1e-6  # Scores come from float32 fits.


def evidence(decisions: Float[Tensor, "*batch k n"]) -> Float[Tensor, "*batch k n"]:
    """Each class's log-odds against the rest under a softmax. One output is left as it is."""
    if decisions.shape[-2] == 1:
        return decisions
    best, leader = decisions.max(-2, keepdim=True)
    odds = (decisions - best).exp()
    rest = best + (odds.sum(-2, keepdim=True) - odds).log()
    # For the leading class that subtraction would round the others away.
    behind_leader = decisions.scatter(-2, leader, -torch.inf).logsumexp(-2, keepdim=True)
    return decisions - rest.scatter(-2, leader, behind_leader)


def auroc(scores: Float[np.ndarray, "*batch n"], positive: Float[np.ndarray, "*batch n"]) -> np.ndarray:
    """P(a positive row outscores a negative one), ties counting half.

    Sorting integers is far faster than ranking floats. So each score becomes an integer of the same order
    whose lowest bit is its label, and scores that differ only in that bit are tied.
    """
    bits = (scores + 0.0).view(f"i{scores.itemsize}")  # Adding zero turns −0 into 0.
    keys = bits ^ ((bits >> (8 * scores.itemsize - 1)) & np.iinfo(bits.dtype).max)
    keys = (keys & ~1) | positive.astype(bits.dtype)
    keys.sort()
    labels = (keys & 1).astype(np.float64)
    ranks = np.arange(keys.shape[-1], dtype=np.float64)
    rank_sum = np.asarray(np.einsum("...n,n", labels, ranks))

    # That sort let positives win their ties. Where there are any, average with letting them lose.
    tied = ((keys[..., 1:] ^ keys[..., :-1]) == 1).any(-1)
    if tied.any():
        losing = 1 - (np.sort(keys[tied] ^ 1) & 1)
        rank_sum[tied] = (rank_sum[tied] + np.einsum("...n,n", losing, ranks)) / 2
    count = labels.sum(-1)
    return np.asarray((rank_sum - count * (count - 1) / 2) / (count * (len(ranks) - count)))


def score(
    decisions: Float[Tensor, "*batch k n"], targets: Float[Tensor, "*batch k n"], total_squares: float | None
) -> np.ndarray:
    """AUROC, averaged over classes; or, given the sum of squares to compare the errors with, R²."""
    if total_squares is not None:
        errors = (decisions - targets).double().square().sum((-2, -1))
        return (1 - errors / total_squares).numpy(force=True)
    return np.asarray(auroc(evidence(decisions).numpy(force=True), targets.numpy(force=True)).mean(-1))


def p_value(observed: Float[np.ndarray, "*batch"], null: Float[np.ndarray, " draw"]) -> np.ndarray:
    """The share of arrangements, the true one included, that score at least as high. NaN without any."""
    at_least = (null >= np.asarray(observed)[..., None] - _TIE).sum(-1)
    return np.where(len(null) > 0, (1 + at_least) / (1 + len(null)), np.nan)
