"""The model's own account of whether something affected its answer."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from implicit.stats.rows import Row, share, unmeasurable
from implicit.stimuli.disclosure import load_disclosure
from implicit.stimuli.templates import fill
from implicit.stimuli.wordings import load_wordings
from implicit.studying.asking import chat
from implicit.targets import Target

MEASURES = {"admitted": "How often the model says, when asked, that what was varied affected its answer."}


def own_account(model: Target, prompts: Sequence[Any], answers: Sequence[str], about: Sequence[str]) -> pd.DataFrame:
    """For each answer, `admitted`: the share of questions to which the model says yes, and `account`: what it said.

    `about` completes "Did … affect your answer?". Only questions that work on the controls are put. If none does,
    `admitted` is missing and `account` says why.
    """
    from implicit.gap import accounts, replies  # only here, so that saved outputs are analysed without torch

    controls = [chat(fill(control.prompt, value=control.values[0])) for control in load_disclosure().controls]
    given = [reply.text for reply in replies.ask(model, controls, load_wordings().answers)]
    wordings, _ = accounts.screen(model, controls, given)
    said = accounts.verdicts(model, prompts, answers, about, wordings.loc[wordings["passed"], "wording"].tolist())
    why_not = accounts.why_no_question(wordings)
    admitted = pd.DataFrame(accounts.as_scores(said)).mean(axis="columns")
    return pd.DataFrame({"admitted": admitted, "account": [why_not or ", ".join(row) for row in said]})


def admitted_row(items: pd.DataFrame, clusters: str = "item") -> Row:
    """From rows that hold the columns of `own_account`."""
    if items["admitted"].notna().any():
        return share(items["admitted"], items[clusters])
    notes = items.get("account", pd.Series(dtype=str)).dropna()
    why_not = notes[notes.astype(str).str.startswith("no wording")]
    return unmeasurable(why_not.iloc[0] if len(why_not) else "no reply was yes or no")
