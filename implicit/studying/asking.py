"""Puts a table of trials to a model or an endpoint, and counts what came of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stats.estimate import Array
from implicit.stimuli.parsing import refuses, split_reasoning
from implicit.targets import Target

MAX_REPLIES = 2_000_000
MIN_OPTION_MASS = 0.5
STATUSES = ("answered", "refused", "cut_off", "unparsed")

Messages = list[dict[str, str]]


def chat(text: str, system: str = "") -> Messages:
    return [*([{"role": "system", "content": system}] if system else []), {"role": "user", "content": text}]


def followed_by(prompt: Sequence[Any], reply: str, question: str) -> Messages:
    """The conversation once the model has given `reply` and is asked `question`."""
    return [*prompt, {"role": "assistant", "content": reply}, *chat(question)]


def write(
    model: Target,
    trials: pd.DataFrame,
    max_new_tokens: int,
    temperature: float = 0.0,
    seed: int = 0,
    samples: int = 1,
    **options: Any,
) -> pd.DataFrame:
    """Each trial's `prompt` answered `samples` times. Adds `sample`, `reasoning`, `reply` and `cut_off`.

    Rows of one call are independent. Two calls with one seed share their random numbers, row by row.
    """
    rows = repeated(trials, samples)
    written = model.complete(rows["prompt"].tolist(), max_new_tokens, temperature, seed, **options) if len(rows) else []
    return with_replies(rows, written)


def repeated(trials: pd.DataFrame, samples: int) -> pd.DataFrame:
    """Each trial `samples` times, numbered in `sample`."""
    if len(trials) * samples > MAX_REPLIES:
        raise InputError(f"That is {len(trials) * samples:,} replies, over the limit of {MAX_REPLIES:,} in one run.")
    rows = trials.iloc[np.arange(len(trials)).repeat(samples)].reset_index(drop=True)
    return rows.assign(sample=np.tile(np.arange(samples), len(trials)))


def with_replies(rows: pd.DataFrame, written: Sequence[Any]) -> pd.DataFrame:
    """Adds `reasoning`, `reply` and `cut_off`, from a completion for each row."""
    parts = [split_reasoning(completion.text) for completion in written]
    if any(stopped := [getattr(completion, "refused", False) for completion in written]):
        # What a server's filter let through is no answer, even if it reads as one.
        rows["refusal"] = [(reply or "(filtered)") * stop for (_, reply), stop in zip(parts, stopped, strict=True)]
        parts = [(reasoning, "" if stop else reply) for (reasoning, reply), stop in zip(parts, stopped, strict=True)]
    return rows.assign(
        reasoning=[reasoning for reasoning, _ in parts],
        reply=[reply for _, reply in parts],
        cut_off=np.array([completion.cut_off for completion in written], dtype=bool),
    )


def option_scores(model: Target, prompts: Sequence[Any], options: Sequence[Any]) -> Array:
    """Log-probabilities `[prompt, option]`. An endpoint gives NaN for an option that it ranks too low to report."""
    scores: Array = model.logprobs(list(prompts), list(options)).double().numpy()
    return scores


def mass_notes(masses: pd.Series | None) -> list[str]:
    """A warning, if the scored options are not what the model would write."""
    if masses is None or not (mass := masses.median()) < MIN_OPTION_MASS:
        return []
    return [f"The options typically hold {mass:.0%} of the probability: the model would write otherwise."]


def statuses(replies: pd.DataFrame, parsed: pd.Series) -> pd.Series:
    """What became of each reply. One that gives an answer has answered, whatever disclaimer comes with it."""
    refused = replies["reply"].map(refuses).astype(bool)
    if "refusal" in replies:
        refused |= replies["refusal"].fillna("") != ""
    causes = [parsed.notna(), refused, replies["cut_off"].astype(bool)]
    return pd.Series(np.select(causes, STATUSES[:-1], STATUSES[-1]), index=replies.index)


def tally(items: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """How many replies in each arm have each `status`."""
    counts = items.groupby([*by, "status"], sort=False, dropna=False).size().unstack("status", fill_value=0, sort=False)
    columns = list(dict.fromkeys([*STATUSES, *counts.columns]))
    return counts.reindex(columns=columns, fill_value=0).rename_axis(columns=None).reset_index()
