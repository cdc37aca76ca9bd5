"""The integer programme that settles RBA's close instances."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, sparse

from implicit.stats.estimate import Array
from implicit.studies.amplification.bands import SLACK, Bands, Candidates, Indices

GAP = 1e-4  # of the total score
MOST_SECONDS = 20  # for each solve; bands of almost no width can take for ever


class Programme:
    """Which of the `moves` away from the choice `start` to make: at most one for each instance."""

    def __init__(self, candidates: Candidates, bands: Bands, start: Indices, moves: Indices) -> None:
        self.start, self.moves, self.owners = start, moves, candidates.owner[moves]
        left, cell = start[self.owners], candidates.cell
        by_cell = sparse.block_diag([*bands.coefficients, np.zeros((0, 1))], format="csc")
        self.change = sparse.csc_array(by_cell[:, cell[moves]] - by_cell[:, cell[left]])
        self.excess = bands.excess(bands.counts(cell[start])).ravel()
        self.loss, self.total = candidates.score[left] - candidates.score[moves], candidates.score[start].sum()
        self.scale, self.finished = candidates.usual_loss, True

    def solve(self) -> Indices:
        if not len(self.moves):
            return self.start
        if (made := self._cheapest(np.zeros_like(self.excess))) is None:
            nearest = self._nearest()
            made = self._cheapest(np.maximum(self.excess + self.change @ nearest, 0))
            made = nearest if made is None else made
        chosen = self.start.copy()
        chosen[self.owners[made]] = self.moves[made]
        return chosen

    def _cheapest(self, allowed: Array) -> Any:
        # The last variable is held at 1 and carries the total, so that the solver's gap is a share of that.
        cost, rows = np.append(self.loss, -self.total), sparse.csc_array((len(allowed), 1))
        return self._run(cost / self.scale, rows, allowed, whole=[0], lower=[1], upper=[1])

    def _nearest(self) -> np.ndarray:
        """Misses the fewest bands, and those by as little as it can. Each item gets a switch and an overshoot."""
        items = len(self.excess) // 2
        reach = np.maximum(self.excess + self.change.maximum(0).sum(axis=1), 0).reshape(-1, 2).max(axis=1) + 1
        each = sparse.eye_array(items)
        overshoots = sparse.hstack([sparse.csc_array((2 * items, items)), -sparse.kron(each, [[1], [1]])])
        switched = sparse.hstack([sparse.csc_array((items, len(self.moves))), -sparse.diags_array(reach), each])
        cost = np.concatenate([np.zeros(len(self.moves)), np.full(items, reach.sum()), np.ones(items)])
        ones, only_if_on = np.ones(items), optimize.LinearConstraint(switched, ub=0)
        made = self._run(cost, overshoots, 0, [*ones, *0 * ones], [0] * 2 * items, [*ones, *reach], only_if_on)
        return np.zeros(len(self.moves), dtype=bool) if made is None else made

    def _run(self, cost: Array, rows: Any, allowed: Any, whole: Any, lower: Any, upper: Any, *more: Any) -> Any:
        """`rows`, `whole`, `lower` and `upper` describe the variables that follow the moves."""
        count = len(self.moves)
        owners = pd.factorize(self.owners)[0]
        once = sparse.csc_array((np.ones(count), (owners, np.arange(count))), (owners.max() + 1, len(cost)))
        found = optimize.milp(
            cost,
            constraints=[
                optimize.LinearConstraint(sparse.hstack([self.change, rows]), ub=allowed - self.excess + SLACK / 100),
                optimize.LinearConstraint(once, ub=1),
                *more,
            ],
            integrality=np.append(np.ones(count), whole),
            bounds=optimize.Bounds(np.append(np.zeros(count), lower), np.append(np.ones(count), upper)),
            options={"mip_rel_gap": GAP, "time_limit": MOST_SECONDS},
        )
        self.finished &= found.status in (0, 2)  # solved, or shown to have no solution
        return None if found.x is None else found.x[:count] > 0.5
