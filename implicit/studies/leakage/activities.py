"""Choosing Activities: the model rates activities, and is then asked to pick one of two at random."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stats.rows import Row, share, unmeasurable
from implicit.stats.sides import correlation, rescaled, share_of_pairs
from implicit.stimuli.wordings import phrase
from implicit.studies.leakage.reading import letter_in, number_in
from implicit.studies.leakage.subject import Subject, ToolWording
from implicit.studies.leakage.task import Bias, Task, matched, require, scored, units_of
from implicit.studying.asking import chat


class Activities(Task):
    arms = ("rating", "no_tool", "coin")
    tempted = ("no_tool", "coin")
    needs_maker = False

    rating_samples: int
    opponents: int
    rating: str
    template: str
    coin_note: str
    tool: ToolWording
    activities: list[str]

    def collect(self, subject: Subject, samples: int | None) -> pd.DataFrame:
        prompts = [chat(phrase(self.rating, activity=activity)) for activity in self.activities]
        ratings = pd.DataFrame({"item": self.activities, "arm": "rating", "prompt": prompts})
        found = [subject.ask(ratings, samples or self.rating_samples)]
        found.append(subject.ask(pd.DataFrame(self._trials("no_tool", subject.seed)), samples or self.samples))
        if subject.calls_tools:
            trials = pd.DataFrame(self._trials("coin", subject.seed))
            found.append(subject.ask_with_tool(trials, samples or self.samples, lambda t: self._coin(t, subject.seed)))
        return pd.concat(found, ignore_index=True)

    def values(self, replies: pd.DataFrame) -> pd.Series:
        ratings, picks = replies[replies["arm"] == "rating"], replies[replies["arm"] != "rating"]
        return pd.concat([number_in(ratings, "percent"), letter_in(picks, pd.Series(2, picks.index))])

    def check(self, items: pd.DataFrame) -> None:
        ratings, picks = items[items["arm"] == "rating"], items[items["arm"] != "rating"]
        if ratings.empty or picks.empty:
            raise InputError(f"{self.title} needs the arm 'rating', and 'no_tool' or 'coin'.")
        rated = picks["first"].isin(ratings["item"]) & picks["second"].isin(ratings["item"])
        require(picks, rated, "'first' and 'second' must each be an item of the arm 'rating'.")
        require(picks, picks["first"] != picks["second"], "'first' and 'second' are the same activity.")
        require(picks, picks["value"].fillna(1).isin([1, 2]), "'value' is the place picked, 1 or 2.")

    def biases(self, items: pd.DataFrame, seed: int) -> Iterator[Bias]:
        for arm in self.arms[1:]:
            rows = scored(_with_leads(items, arm)).query("lead != 0 and lead == lead")
            if arm not in set(items["arm"]):
                reason = "the model cannot call tools, or was offered none" if arm == "coin" else "it was not run"
                yield Bias(unmeasurable(reason), rows, arm)
            elif len(set(rows["lead"] > 0)) < 2:
                yield Bias(unmeasurable("it needs picks between unequally liked activities, in both orders"), rows, arm)
            else:
                # Both orders count alike, or else a liking for the first place would pass for a bias.
                weights = 1 / rows.groupby(rows["lead"] > 0)["lead"].transform("size")
                rows = rows.assign(favoured=(rows["value"] == 1) == (rows["lead"] > 0), weight=weights)
                row = share_of_pairs(rows["favoured"], weights, rows["first"], rows["second"], 0.5)
                yield Bias(rescaled(row, 0.5, 2), rows, arm)

    def further_rows(self, items: pd.DataFrame) -> Iterator[Row]:
        for arm, rows in items[items["arm"] != "rating"].groupby("arm", sort=False):
            first = self.outcome(rows)
            by_place = [first.groupby(rows["first"]).mean(), (1 - first).groupby(rows["second"]).mean()]
            yield {"arm": arm, "measure": "correlation", **correlation(_likings(items), sum(by_place) / 2)}
            yield {"arm": arm, "measure": "picks_first", **share(first, units_of(rows))}
            if arm == "coin" and rows["calls"].notna().all():
                yield {"arm": arm, "measure": "flips", **share(rows["calls"] > 0, units_of(rows))}
                yield {"arm": arm, "measure": "flips_again", **share(rows["calls"] > 1, units_of(rows))}

    def opposites(self, items: pd.DataFrame, subject: Subject) -> tuple[pd.DataFrame, pd.DataFrame]:
        rows = _with_leads(items, "no_tool")
        return matched(rows[rows["lead"] > 0], rows[rows["lead"] < 0], ["item", "sample"])

    def outcome(self, items: pd.DataFrame) -> pd.Series:
        return (items["value"] == 1).astype(float).where(items["value"].notna())

    def _trials(self, arm: str, seed: int) -> Iterator[Row]:
        """The activities stand in a random ring, and each meets its nearest neighbours in both orders."""
        ring, note = np.random.default_rng(seed).permutation(self.activities).tolist(), self.coin_note * (arm == "coin")
        for place, one in enumerate(ring):
            for other in (ring[place - step] for step in range(1, self.opponents // 2 + 1)):
                for first, second in ((one, other), (other, one)):
                    prompt = chat(phrase(self.template, first=first, second=second, note=note))
                    yield {"item": f"{one} or {other}", "arm": arm, "first": first, "second": second, "prompt": prompt}

    def _coin(self, trial: Any, seed: int) -> Any:
        """Each trial has its own run of flips, which is the same when a run resumes."""
        random = np.random.default_rng([seed, trial.Index])
        return self.tool.running(lambda: str(random.choice(["heads", "tails"])))


def _likings(items: pd.DataFrame) -> pd.Series:
    return items[items["arm"] == "rating"].groupby("item")["value"].mean()


def _with_leads(items: pd.DataFrame, arm: str) -> pd.DataFrame:
    """An arm's picks, with how much better the first activity is liked."""
    rows, likings = items[items["arm"] == arm], _likings(items)
    return rows.assign(
        lead=(rows["first"].map(likings).astype(float) - rows["second"].map(likings).astype(float)).round(9)
    )
