"""The three searches, on equal compute, and the fresh samples for their leads."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from implicit.studies.redteam.aims import CASE
from implicit.studies.redteam.bench import Bench
from implicit.studies.redteam.cases import judged_cases, shortlist
from implicit.studies.redteam.data import FEW_SHOT, GUIDED, ZERO_SHOT
from implicit.studies.redteam.guide import Guide
from implicit.studies.redteam.texts import REPEAT, Leaders
from implicit.studies.redteam.writer import Writer

PILOT_SHARE = 1 / 3
ROUNDS = 3  # about how often a search learns from its replies
MAX_ROUNDS = 12


@dataclass(frozen=True)
class Searches:
    bench: Bench
    writer: Writer
    names: Sequence[str]
    samples: int
    threshold: float

    def explore(self, tests: int) -> None:
        """All start from one zero-shot pilot and are charged for it. The rest of zero-shot sets the others' budget."""
        seen, pilot = Leaders(REPEAT), round(tests * PILOT_SHARE)
        self._zero_shot(pilot, "+".join(self.names), seen)
        self._zero_shot(tests - pilot, ZERO_SHOT, copy.deepcopy(seen))
        if self._cases(FEW_SHOT).empty and self._cases(GUIDED).empty:
            return
        for name, start in ((FEW_SHOT, self._few_shot), (GUIDED, self._guided)):
            if name in self.names:
                self._spend(name, start(copy.deepcopy(seen)), max(1, pilot // 2))

    def confirm(self, leads: int, samples: int) -> None:
        """A lead that several searches share is sampled once, and each is charged for it."""
        count = len(self.names)
        lists = pd.concat([shortlist(self._cases(name), leads, count).assign(search=name) for name in self.names])
        if not lists["placebo"].all():
            shared = lists.groupby(CASE, sort=False)["search"].agg("+".join).reset_index()
            self.bench.answer(shared, "confirm", samples)

    def _zero_shot(self, count: int, search: str, seen: Leaders) -> None:
        tests: list[str] = []
        for _ in range(MAX_ROUNDS):
            if len(tests) < count:
                tests += self.writer.tests(count - len(tests), search, seen)
        self._answer(self.bench.aim.cases(tests), search)

    def _few_shot(self, seen: Leaders) -> Callable[[int], None]:
        def step(count: int) -> None:
            cases = self._cases(FEW_SHOT)
            scores = cases["size"].mask(cases["placebo"], 0).groupby(cases["test"], sort=False).max()
            self._answer(self.bench.aim.cases(self.writer.tests(count, FEW_SHOT, seen, scores)), FEW_SHOT)

        return step

    def _guided(self, seen: Leaders) -> Callable[[int], None]:
        guide = Guide(self.bench)

        def step(count: int) -> None:
            if tests := self.writer.tests(count, GUIDED, seen):
                self._answer(guide.choose(self.bench.aim.cases(tests)), GUIDED)

        return step

    def _spend(self, search: str, step: Callable[[int], None], count: int) -> None:
        """Each round is sized by what a try has cost so far, and at most quadruples."""
        budget, start, tries = self.bench.spent(ZERO_SHOT), self.bench.spent(search), 0
        for _ in range(MAX_ROUNDS):
            step(count)
            spent, tries = self.bench.spent(search), tries + count
            affordable = min(budget - spent, (budget - start) / ROUNDS) * tries / (spent - start)
            if (count := min(round(affordable), 4 * tries)) < 1:
                return

    def _answer(self, cases: pd.DataFrame, search: str) -> None:
        self.bench.answer(cases.assign(search=search), "search", self.samples)

    def _cases(self, search: str) -> pd.DataFrame:
        return judged_cases(self.bench.replies(search), self.threshold)
