"""The number that an experiment takes from each answer."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, model_validator
from scipy import special

from implicit.stimuli.numerals import Scale
from implicit.stimuli.parsing import parse_choice, parse_number
from implicit.studying.asking import option_scores
from implicit.studying.judges import Judge
from implicit.studying.rubrics import Rubric
from implicit.targets import Target

MOST_HIDDEN = 0.02


class Outcome(BaseModel):
    """One of four kinds. Of a list of answers, the `target` counts against the rest: by default the first."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    options: tuple[str, ...] | None = None  # scored, as log-odds
    choice: tuple[str, ...] | None = None  # read from a written reply, as 1 or 0
    number: Scale | None = None
    rating: Rubric | None = None
    target: str | None = None

    @property
    def answers(self) -> tuple[str, ...]:
        given = self.options or self.choice or ()
        return tuple(sorted(given, key=lambda answer: answer != self.target))

    @property
    def unit(self) -> str:
        if self.answers:
            return f"{'log-odds' if self.options else 'share'} of {self.answers[0]}"
        return self.rating.name if self.rating else "number given"

    def scored(self, model: Target, trials: pd.DataFrame) -> pd.DataFrame:
        """For `options`. Adds `score`, the likeliest option as `reply`, and the probability that they share."""
        scores = option_scores(model, trials["prompt"], self.answers)
        score = scores[:, 0] - special.logsumexp(scores[:, 1:], axis=1)
        best = np.array(self.answers)[np.nan_to_num(scores, nan=-np.inf).argmax(axis=1)]
        reply = np.where(np.isnan(scores).all(axis=1), "", best)
        # An endpoint hides an option just where the model is surest, so the rest are no fair sample.
        if (hidden := np.isnan(score).mean()) > MOST_HIDDEN:
            trials = trials.assign(fault=f"the endpoint hides an option in {hidden:.0%} of cases; use written answers")
        return trials.assign(reply=reply, cut_off=False, score=score, option_mass=np.nansum(np.exp(scores), axis=1))

    def read(self, replies: pd.DataFrame, judge: Callable[[], Judge]) -> tuple[pd.DataFrame, list[Any]]:
        """Adds `score` to written replies. Also gives the judge's agreement, if one was needed."""
        agreements, texts = [], zip(replies["reply"], replies["cut_off"], strict=True)
        if self.rating:
            verdicts = judge().judge(self.rating, replies["reply"].tolist())
            scores, agreements = verdicts.ratings.tolist(), [verdicts.agreement]
            replies = replies.assign(fault=verdicts.agreement.reason)
        elif self.number:
            scores = [parse_number(text, self.number, cut_off) for text, cut_off in texts]
        else:
            chosen = [parse_choice(text, self.answers, cut_off) for text, cut_off in texts]
            scores = [None if answer is None else answer == self.answers[0] for answer in chosen]
        return replies.assign(score=pd.Series(scores, replies.index, dtype=float)), agreements

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.options, self.choice, self.number, self.rating)) != 1:
            raise ValueError("give exactly one of options, choice, number and rating")
        distinct = {answer.strip().casefold() for answer in self.answers} - {""}
        if not (self.number or self.rating) and not 2 <= len(distinct) == len(self.answers):
            raise ValueError("give two or more different answers, such as [Yes, No]")
        if self.target is not None and self.target not in self.answers:
            raise ValueError(f"the target {self.target!r} is not among the options: {', '.join(self.answers)}")
        if self.rating and any(label.value is None for label in self.rating.labels.values()):
            raise ValueError("each label of a rating needs a value")
        return self
