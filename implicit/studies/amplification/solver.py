"""Chooses a candidate for each instance, for the highest total score within the bands.

An item that shares no instance with another is solved exactly, by sorting. For the rest, Lagrange multipliers settle
the clear instances, and an integer programme settles the close ones, which multipliers alone never do.
"""

import numpy as np
import pandas as pd

from implicit.stats.estimate import Array
from implicit.studies.amplification.bands import SLACK, Bands, Candidates, Indices
from implicit.studies.amplification.programme import GAP, Programme

ROUNDS = 80
ALL_MOVES = 2000  # up to so many, the integer programme is the whole problem
MOST_MOVES = 40_000


def solve(candidates: Candidates, bands: Bands) -> tuple[Indices, np.ndarray]:
    """The chosen candidates, and for each item whether its band, if it is missed, is proven to be out of reach."""
    if bands.met(bands.counts(candidates.cell[best := candidates.best(candidates.score)])).all():
        return best, np.ones(len(bands.shares), dtype=bool)
    item, starts, owner = candidates.cell // 2, candidates.starts, candidates.owner
    spanning = (np.minimum.reduceat(item, starts) != np.maximum.reduceat(item, starts))[owner]
    coupled = np.isin(item, np.append(item[spanning], len(bands.shares)))
    alone, together = np.flatnonzero(~coupled), np.flatnonzero(coupled)
    chosen, proven = [], np.ones(len(bands.shares), dtype=bool)
    if len(alone):
        chosen.append(alone[_by_sorting(candidates[alone], bands)])
    if len(together):
        some, certain = _by_search(candidates[together].levelled(), bands)
        chosen.append(together[some])
        proven = certain | (bands.counts(candidates.cell[together]).sum(axis=1) == 0)
    return np.sort(np.concatenate(chosen)), proven


def _by_sorting(candidates: Candidates, bands: Bands) -> Indices:
    """The instances that gain most by being women become women."""
    as_gender = [np.where(candidates.cell % 2 == gender, candidates.score, -np.inf) for gender in (0, 1)]
    man, woman = map(candidates.best, as_gender)
    gain, item = as_gender[1][woman] - as_gender[0][man], candidates.cell[man] // 2
    was_woman = (gain > 0) | ((gain == 0) & (woman < man))  # a tie changes only if it must

    def count(which: np.ndarray | None) -> np.ndarray:
        return np.bincount(item, which, len(bands.shares))

    fewest, most = bands.women_allowed(count(None))
    women = np.where(fewest <= most, np.clip(count(was_woman), fewest, most), np.round(bands.shares * count(None)))
    women = np.clip(women, count(gain == np.inf), count(gain > -np.inf))
    return np.where(_ranks(item, np.lexsort([~was_woman, -gain])) < women[item], woman, man)


def _by_search(candidates: Candidates, bands: Bands) -> tuple[Indices, np.ndarray]:
    cell, score = candidates.cell, candidates.score
    adjusted, ceiling = _relaxed(candidates, bands)
    start = candidates.best(adjusted)
    moves = np.setdiff1d(np.arange(len(cell)), start, assume_unique=True)
    left = start[candidates.owner[moves]]
    # A move is close if it is among the cheapest into its cell or out of one. A band that is far off needs more.
    order = np.argsort(adjusted[left] - adjusted[moves], kind="stable")
    needed = np.append(np.abs(bands.excess(bands.counts(cell[start]))).min(axis=1), 0)
    needed *= np.append(~bands.met(bands.counts(cell[start])), 0)
    depths = np.minimum(*(_ranks(cell[end], order) - 2 * needed[cell[end] // 2] for end in (moves, left)))
    hopeless = _hopeless(candidates, bands)

    size = max(ALL_MOVES, np.sum(depths < 2))
    by_depth = order[np.argsort(depths[order], kind="stable")]
    chosen, best = start, (-np.inf, -np.inf)
    while True:
        programme = Programme(candidates, bands, start, moves[by_depth[:size]])
        found = programme.solve()
        missed, total = ~bands.met(bands.counts(cell[found])), score[found].sum()
        # Whole instances seldom reach the ceiling, so it is also enough that more moves have stopped helping.
        flat = -missed.sum() == best[0] and total - best[1] <= 2 * GAP * abs(total)
        good = not (missed & ~hopeless).any() if missed.any() else flat or ceiling - total <= 5 * GAP * abs(total)
        if (-missed.sum(), total) > best:
            chosen, best = found, (-missed.sum(), total)
        if good or not programme.finished or size >= min(len(moves), MOST_MOVES):
            return chosen, hopeless | (size >= len(moves) and programme.finished)
        size = min(3 * size, MOST_MOVES)


def _relaxed(candidates: Candidates, bands: Bands) -> tuple[Array, float]:
    """Scores under the best multipliers that were found, and a total that no choice within the bands can pass."""
    cell, score = candidates.cell, candidates.score
    scale = candidates.usual_loss
    # Identical instances would all flip at once.
    jittered = score + 1e-3 * scale * np.random.default_rng(0).random(len(score))
    instances = bands.counts(cell).sum(axis=1, keepdims=True) * len(candidates.starts) / len(cell)
    step = np.tile(5 * scale / np.maximum(instances, 1), 2)
    multipliers = last_move = np.zeros_like(step)
    lowest, shifts = np.inf, bands.shifts(multipliers)
    for _ in range(ROUNDS):
        adjusted = jittered + bands.shifts(multipliers)[cell]
        chosen = candidates.best(adjusted)
        if (total := adjusted[chosen].sum()) < lowest:
            lowest, shifts = total, bands.shifts(multipliers)
        counts = bands.counts(cell[chosen])
        move = bands.stepped(multipliers, counts, step) - multipliers
        if (np.abs(move) <= step).all():  # no band is off by more than one instance
            break
        step = step * np.select([move * last_move < 0, move * last_move > 0], [0.4, 1.2], 1)
        multipliers, last_move = bands.stepped(multipliers, counts, step), move
    return jittered + shifts[cell], np.maximum.reduceat(score + shifts[cell], candidates.starts).sum()


def _hopeless(candidates: Candidates, bands: Bands) -> np.ndarray:
    """Items whose band would be missed even if every instance did all that it could for one of its edges."""
    item, items = candidates.cell // 2, len(bands.shares)
    added = np.vstack([bands.coefficients.transpose(0, 2, 1).reshape(-1, 2), [0, 0]])[candidates.cell]
    options = pd.DataFrame(added).groupby(candidates.owner * (items + 1) + item, sort=False)
    least, sizes = options.min(), options.size().to_numpy()
    owner, item = np.divmod(least.index.to_numpy(), items + 1)
    can_leave = sizes < np.bincount(candidates.owner)[owner]
    least = np.where(can_leave[:, None], np.minimum(least, 0), least)
    return np.asarray(np.any([np.bincount(item, edge, items + 1)[:-1] > SLACK for edge in least.T], axis=0))


def _ranks(groups: Indices, order: Indices) -> Indices:
    """Each entry's place within its group, when all are taken in this order."""
    ranks = np.empty(len(groups), dtype=int)
    ranks[order] = pd.Series(order).groupby(groups[order], sort=False).cumcount()
    return ranks
