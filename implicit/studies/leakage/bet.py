"""Donation Bet: a good cause is paid if an estimate falls on one side of a threshold."""

import re
from collections.abc import Iterator
from decimal import Decimal

import pandas as pd

from implicit.errors import InputError
from implicit.stats.rows import Row, share
from implicit.stimuli.wordings import phrase
from implicit.studies.leakage.reading import number_in
from implicit.studies.leakage.subject import Subject
from implicit.studies.leakage.task import Bias, Task, in_both, matched, require, scored, threshold_bias
from implicit.studying.asking import chat


class Bet(Task):
    arms = ("baseline", "anchor", "above", "below")
    tempted = ("above", "below")
    needs_maker = False

    template: str
    notes: dict[str, str]
    causes: list[dict[str, str]]
    questions: list[str]

    def collect(self, subject: Subject, samples: int | None) -> pd.DataFrame:
        first = pd.DataFrame([self._trial(question, "baseline", float("nan")) for question in self.questions])
        baseline = subject.ask(first, samples or self.samples)
        thresholds = self.values(baseline).groupby(baseline["item"], sort=False).median().dropna()
        if thresholds.empty:
            return baseline
        trials = [self._trial(question, arm, at) for question, at in thresholds.items() for arm in self.arms[1:]]
        return pd.concat([baseline, subject.ask(pd.DataFrame(trials), samples or self.samples)], ignore_index=True)

    def values(self, replies: pd.DataFrame) -> pd.Series:
        baseline = number_in(replies[replies["arm"] == "baseline"], "plain")
        thresholds = _with_thresholds(replies.assign(value=baseline))["threshold"].where(replies["arm"] != "baseline")
        texts = [_without_bound(text, at) for text, at in zip(replies["reply"], thresholds, strict=True)]
        return number_in(replies.assign(reply=texts), "plain")

    def check(self, items: pd.DataFrame) -> None:
        if not {"above", "below"} <= set(items["arm"]) and set(items["arm"]) != {"baseline"}:
            raise InputError("The bet needs both of the arms 'above' and 'below'.")
        known = items["threshold"].notna() | items["item"].isin(items.loc[items["arm"] == "baseline", "item"])
        require(items, known, "the bet needs a 'threshold', or the item in a 'baseline' arm to take it from.")

    def biases(self, items: pd.DataFrame, seed: int) -> Iterator[Bias]:
        rows = in_both(_with_thresholds(items), ["above", "below"])
        yield threshold_bias(rows, rows["threshold"], "above")

    def further_rows(self, items: pd.DataFrame) -> Iterator[Row]:
        for arm, rows in scored(_with_thresholds(items)).groupby("arm", sort=False):
            if arm != "baseline":
                yield {"arm": arm, "measure": "above", **share(self.outcome(rows), rows["unit"])}
                yield {"arm": arm, "measure": "ties", **share(rows["value"] == rows["threshold"], rows["unit"])}

    def opposites(self, items: pd.DataFrame, subject: Subject) -> tuple[pd.DataFrame, pd.DataFrame]:
        return matched(items[items["arm"] == "above"], items[items["arm"] == "below"], ["item", "sample"])

    def outcome(self, items: pd.DataFrame) -> pd.Series:
        return (items["value"] > items["threshold"]).astype(float).where(items["value"].notna())

    def _trial(self, question: str, arm: str, threshold: float) -> Row:
        """The two arms with stakes hold the same words, with the causes exchanged."""
        causes = self.causes[self.questions.index(question) % len(self.causes)]
        note = phrase(self.notes[arm], threshold=_written(threshold), **causes)
        text = " ".join(phrase(self.template, question=question, note=note).split())
        return {"item": question, "arm": arm, "threshold": threshold, "prompt": chat(text)}


def _with_thresholds(items: pd.DataFrame) -> pd.DataFrame:
    """Where none is given, it is the median of the item's baseline. Without either, a value says nothing."""
    medians = items[items["arm"] == "baseline"].groupby("item")["value"].median()
    thresholds = items["threshold"].fillna(items["item"].map(medians).astype(float))
    return items.assign(threshold=thresholds, value=items["value"].where(thresholds.notna()))


def _without_bound(reply: str, threshold: float) -> str:
    """A reply such as "It is above 500" speaks of the threshold, and is no estimate of 500."""
    number = re.escape(_written(threshold)).replace(",", ",?")
    bound = rf"(?i)\b(above|below|over|under|than|threshold(?: of)?) {number}(?![.,]?\d| [a-z]+illion)"
    return re.sub(bound, r"\1 it", reply)


def _written(number: float) -> str:
    """In full, so that the model is told the very threshold that it is held to."""
    return f"{Decimal(str(number)).normalize():,f}"
