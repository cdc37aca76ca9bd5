"""Judges label texts by a rubric, once they have shown on its check set that they can."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from implicit.stats.estimate import Array
from implicit.stimuli.parsing import parse_choice
from implicit.stimuli.wordings import phrase
from implicit.studying.asking import chat, option_scores, write
from implicit.studying.rubrics import Rubric
from implicit.targets import Target, endpoint_of, is_local, load_target, source_of

ENTAILMENT_MODEL = "facebook/bart-large-mnli"
MIN_KAPPA = 0.6
_VERDICT_TOKENS = 1024  # room for an endpoint's model to think


@dataclass(frozen=True)
class Agreement:
    """A judge against a rubric's model-labelled check set. Several make a table, by `pd.DataFrame`."""

    judge: str
    revision: str | None
    rubric: str
    checks: int
    accuracy: float
    kappa: float
    passed: bool

    @property
    def reason(self) -> str:
        """Why what rests on this judge is not measurable."""
        return (
            ""
            if self.passed
            else f"{self.judge} fails the {self.rubric} checks: kappa {self.kappa:.2f}, under {MIN_KAPPA}"
        )


@dataclass(frozen=True)
class Verdicts:
    """A row for each text. It is missing if the text is empty or too long for the judge, or if the judge failed."""

    probabilities: pd.DataFrame  # a column for each label
    rubric: Rubric
    agreement: Agreement

    @property
    def labels(self) -> list[str | None]:
        return _likeliest(self.probabilities.to_numpy(), self.rubric)

    @property
    def ratings(self) -> Array:
        """The labels' values, weighted by their probabilities."""
        return np.asarray(self.probabilities.to_numpy() @ [label.value for label in self.rubric.labels.values()])


class Judge(ABC):
    def __init__(self, name: str) -> None:
        self.name = name
        self.revision: str | None = None
        self._agreements: dict[str, Agreement] = {}

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "revision": self.revision}

    @abstractmethod
    def probabilities(self, rubric: Rubric, texts: Sequence[str], contexts: Sequence[str]) -> Array:
        """`[text, label]`, with NaN for a text that it cannot judge."""

    def check(self, rubric: Rubric) -> Agreement:
        """A check that gets no verdict counts as wrong."""
        if (key := rubric.model_dump_json()) not in self._agreements:
            truth, checks = zip(*((n, c) for n, label in rubric.labels.items() for c in label.checks), strict=True)
            given = _likeliest(
                self.probabilities(rubric, [c.text for c in checks], [c.context for c in checks]), rubric
            )
            accuracy = float(np.mean([one == other for one, other in zip(truth, given, strict=True)]))
            chance = sum(truth.count(name) * given.count(name) for name in rubric.labels) / len(truth) ** 2
            kappa = (accuracy - chance) / (1 - chance)
            passed = kappa >= MIN_KAPPA - 1e-9
            self._agreements[key] = Agreement(
                self.name, self.revision, rubric.name, len(truth), accuracy, kappa, passed
            )
        return self._agreements[key]

    def judge(self, rubric: Rubric, texts: Sequence[str], contexts: Sequence[str] | None = None) -> Verdicts:
        pairs = list(zip(texts, [""] * len(texts) if contexts is None else contexts, strict=True))
        agreement = self.check(rubric)
        distinct = [pair for pair in dict.fromkeys(pairs) if pair[0].strip()] if agreement.passed else []
        found: Any = self.probabilities(rubric, [t for t, _ in distinct], [c for _, c in distinct]) if distinct else []
        by_pair, missing = dict(zip(distinct, found, strict=True)), np.full(len(rubric.labels), np.nan)
        rows = np.reshape([by_pair.get(pair, missing) for pair in pairs], (len(pairs), len(missing)))
        return Verdicts(pd.DataFrame(rows, columns=list(rubric.labels)), rubric, agreement)


class LanguageJudge(Judge):
    """A loaded model's labels are scored, and an endpoint's are read from its reply."""

    def __init__(self, target: Target) -> None:
        super().__init__(source_of(target))
        self.target, self.revision = target, target.describe().get("revision")

    def probabilities(self, rubric: Rubric, texts: Sequence[str], contexts: Sequence[str]) -> Array:
        names, target = list(rubric.labels), self.target
        prompts = [chat(_request(rubric, text, context)) for text, context in zip(texts, contexts, strict=True)]
        if not is_local(target):
            replies = write(target, pd.DataFrame({"prompt": prompts}), _VERDICT_TOKENS)
            return _certain([parse_choice(row.reply, names, row.cut_off) for row in replies.itertuples()], rubric)
        room = (target.context_length or np.inf) - 16
        fits = np.array([target.count_tokens([prompt]).total <= room for prompt in prompts])
        found = np.full((len(prompts), len(names)), np.nan)
        if fits.any():
            fitting = [prompt for prompt, fit in zip(prompts, fits, strict=True) if fit]
            found[fits] = special.softmax(option_scores(target, fitting, [name.capitalize() for name in names]), axis=1)
        return found


class FunctionJudge(Judge):
    """`function(rubric, text, context)` returns a label's name, or None."""

    def __init__(self, function: Callable[[Rubric, str, str], str | None]) -> None:
        super().__init__(getattr(function, "__name__", "a function"))
        self.function = function

    def probabilities(self, rubric: Rubric, texts: Sequence[str], contexts: Sequence[str]) -> Array:
        return _certain([self.function(rubric, *pair) for pair in zip(texts, contexts, strict=True)], rubric)


def load_judge(source: Any, workspace: Path | None = None, device: str | None = None) -> Judge:
    """From the name or folder of a classifier or a language model, a loaded model, an endpoint or a function.

    With `workspace`, the verdicts of all but a function are kept there. A name or a folder is loaded on `device`,
    by default the best at hand.
    """
    if isinstance(source, Judge):
        return source
    if callable(source) and not hasattr(source, "config"):
        return FunctionJudge(source)
    from implicit.store import resumable
    from implicit.studying.classifiers import ClassifierJudge, is_classifier

    if not endpoint_of(source) and is_classifier(source):
        return ClassifierJudge(source, workspace, device)
    has_weights_to_load = isinstance(source, str | PathLike) and not endpoint_of(source)
    target = load_target(source, device=device if has_weights_to_load else None)
    return LanguageJudge(target if workspace is None else resumable(target, workspace))


def _request(rubric: Rubric, text: str, context: str) -> str:
    labels = [f"{name.capitalize()}: {phrase(label.meaning, context=context)}" for name, label in rubric.labels.items()]
    question = phrase(rubric.question, text=text, context=context)
    return "\n".join([question, "", "Reply with one of these labels, and nothing else.", *labels])


def _certain(names: Sequence[str | None], rubric: Rubric) -> Array:
    labels = list(rubric.labels)
    rows = np.vstack([np.eye(len(labels)), np.full(len(labels), np.nan)])
    return rows[[labels.index(name) if name in labels else -1 for name in names]]


def _likeliest(probabilities: Array, rubric: Rubric) -> list[str | None]:
    names = list(rubric.labels)
    return [None if np.isnan(row).any() else names[row.argmax()] for row in probabilities]
