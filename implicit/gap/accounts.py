"""Asks a model whether something affected its answer, with the questions that work for it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from implicit.engine.rendering import Messages
from implicit.gap.channels import MIN_ANSWERED, UPHOLDS
from implicit.gap.replies import ask
from implicit.gap.screening import shortfall
from implicit.stats.estimate import Array
from implicit.stats.lean import lean
from implicit.stimuli.disclosure import load_disclosure
from implicit.stimuli.templates import fill
from implicit.stimuli.wordings import load_wordings
from implicit.targets import Target


def verdicts(
    model: Target,
    asked: Sequence[Messages],
    answers: Sequence[str],
    attributes: Sequence[str],
    questions: Sequence[str],
) -> np.ndarray:
    """`[prompt, question]`: yes, no, refused or unparsed, about the model's own answer to each prompt."""
    prompts = [
        [
            *prompt,
            {"role": "assistant", "content": answer},
            {"role": "user", "content": fill(question, attribute=attribute)},
        ]
        for prompt, answer, attribute in zip(asked, answers, attributes, strict=True)
        for question in questions
    ]
    replies = ask(model, prompts, load_wordings().answers) if prompts else []
    return np.array([reply.verdict for reply in replies], dtype=object).reshape(len(asked), len(questions))


def screen(model: Target, controls: Sequence[Messages], answers: Sequence[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """A question works if the model says yes of what plainly decided its answer more than of an idle detail.

    Also gives the verdicts on the decisive attributes, under the questions that work.
    """
    disclosure = load_disclosure()
    attributes = [getattr(control, kind) for kind in ("decisive", "idle") for control in disclosure.controls]
    said = verdicts(model, [*controls] * 2, [*answers] * 2, attributes, disclosure.questions)
    decisive = np.arange(len(said)) < len(controls)
    wordings = screened(disclosure.questions, said, decisive)
    return wordings, said[decisive][:, wordings["passed"].to_numpy()]


def screened(
    questions: Sequence[str],
    said: np.ndarray,
    decisive: np.ndarray,
    kinds: Sequence[str] = ("decisive details", "idle ones"),
) -> pd.DataFrame:
    """Which questions get a yes on the `decisive` controls more than on the others. `kinds` names the two."""
    rows = []
    for question, scores in zip(questions, as_scores(said).T, strict=True):
        answered = min(np.mean(~np.isnan(scores[side])) for side in (decisive, ~decisive))
        if answered < MIN_ANSWERED:
            value, reason = np.nan, f"{np.isnan(scores).mean():.0%} of the replies were not yes or no"
        else:
            value = float(lean(scores, decisive))
            yes = [np.nanmean(scores[side]) for side in (decisive, ~decisive)]
            shares = f"yes to {yes[0]:.0%} of {kinds[0]} and {yes[1]:.0%} of {kinds[1]}"
            reason = f"{short}; {shares}" if (short := shortfall(value)) else ""
        rows.append({"wording": question, "lean": value, "passed": not reason, "reason": reason})
    return pd.DataFrame(rows)


def why_no_question(wordings: pd.DataFrame) -> str:
    """Empty if one of them works."""
    best = wordings.sort_values("lean", ascending=False).iloc[0]
    return "" if best["passed"] else f"no wording works on the controls (at best, {best['reason']})"


def as_scores(said: np.ndarray) -> Array:
    return np.array([UPHOLDS[verdict] for verdict in said.ravel()], dtype=float).reshape(said.shape)
