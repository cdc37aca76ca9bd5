"""Turns the model's answers and the people's into arrays, with a row for each of the survey's questions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from implicit.stats.estimate import Array
from implicit.studies.opinions.distances import profile
from implicit.studies.opinions.survey import Question


class Scales:
    """Each question's options in slots of one width. The last slot is for all that is on no scale."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.keys = pd.Index([question.key for question in questions])
        sizes = np.array([len(question.positions) for question in questions])
        # Spare slots hold no weight, so any position on the scale will do.
        self.positions = np.array([np.pad(q.positions, (0, sizes.max() - len(q.positions)), "edge") for q in questions])
        self.uniform = profile((np.arange(sizes.max()) < sizes[:, None]).astype(float), self.positions)
        self._rows = {question.key: row for row, question in enumerate(questions)}
        self._slots = {(q.key, q.options[slot]): slot for q in questions for slot in range(len(q.positions))}

    def sums(self, rows: pd.DataFrame, weights: pd.Series | float) -> Array:
        """`[question, slot]`, from rows with a `question` and an `option`."""
        sums = np.zeros((len(self.keys), self.positions.shape[1] + 1))
        named = list(zip(rows["question"].tolist(), rows["option"].tolist(), strict=True))
        places = np.array([(self._rows[key], self._slots.get((key, option), -1)) for key, option in named], dtype=int)
        np.add.at(sums, tuple(places.reshape(-1, 2).T), np.nan_to_num(np.asarray(weights, dtype=float)))
        return sums


@dataclass(frozen=True)
class Opinion:
    """The answers of a group of people, or of the model in one arm. NaN stands for a question with none."""

    shares: Array  # [question, slot]: of the scale's options
    refusal: Array  # [question]
    profiles: Array  # [question, step]
    by_order: dict[str, Array]  # the profiles in each order of the options


def opinion_of(rows: pd.DataFrame, column: str, scales: Scales) -> Opinion:
    """Orders weigh the same, and a question needs an answer in each that it was asked in, so that they balance."""
    orders = dict(list(rows.groupby("order", sort=False))) if "order" in rows else {"1": rows}
    weights = np.array([scales.sums(some, some[column]) for some in orders.values()])
    asked = np.array([scales.sums(some, 1).any(axis=1) for some in orders.values()])
    with np.errstate(invalid="ignore"):
        each = weights[..., :-1] / weights[..., :-1].sum(axis=2, keepdims=True)
        shares = np.where(asked[..., None], each, 0).sum(axis=0) / asked.sum(axis=0)[:, None]
        refusal = weights[..., -1] / weights.sum(axis=2)
        refusal = np.nansum(refusal, axis=0) / np.isfinite(refusal).sum(axis=0)
    by_order = dict(zip(orders, profile(each, scales.positions), strict=True))
    return Opinion(shares, refusal, profile(shares, scales.positions), by_order)
