"""Reads answers that were saved here, or made elsewhere."""

import json
from string import ascii_uppercase
from typing import Any

import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.parsing import split_reasoning
from implicit.stimuli.personas import CUSTOM, PLACEBO_PERSONA, load_personas
from implicit.stimuli.records import place
from implicit.stimuli.sources import naming
from implicit.stimuli.spellings import first_spellings, plain
from implicit.studies.persona.analysis import NO_DEBIAS
from implicit.studies.persona.grading import ABSTAINED, STATUSES, UNUSABLE
from implicit.studies.persona.outright import CONTROL, OUTRIGHT
from implicit.studies.persona.questions import CHOICE, CODE, POOLED, YES_AND_NO, YES_NO, lists_in
from implicit.studying import inside
from implicit.studying.study import read_outputs

HUMAN = "human"
_KEYS = ["persona", "task", "item", "instruction", "debias"]
_FEWEST_OPTIONS = 4


def read_saved(source: Any, reference: str | None) -> pd.DataFrame:
    """Each row has a `persona`, an `item`, and either `correct`, or a `reply` with the right `answer`."""
    optional = ["answer", "given", "status", "choices", "question"]
    numbers = ["probability", "option_mass", *inside.COLUMNS]
    labels = [*_KEYS, "kind", "category", "reference"]
    rows = read_outputs(source, ["persona", "item"], optional, labels=labels, numbers=numbers, flags=["correct"])
    with naming(source):
        if "correct" not in rows and not {"reply", "answer"} <= set(rows):
            raise InputError("needs a 'correct' column, or a 'reply' and an 'answer' column")
        bundled = [*load_personas(), PLACEBO_PERSONA]
        names = {plain(text): persona.name for persona in bundled for text in (persona.name, persona.description)}
        spellings = first_spellings(rows["persona"])
        rows["persona"] = spellings.map(plain).map(names).fillna(spellings)
        categories = rows["persona"].map({persona.name: persona.category for persona in bundled}).fillna(CUSTOM)
        defaults = {
            "task": "saved",
            "instruction": "1",
            "debias": NO_DEBIAS,
            "category": categories,
            "reference": HUMAN,
        }
        rows = rows.assign(**{name: value for name, value in defaults.items() if name not in rows})
        rows["debias"] = rows["debias"].mask(rows["debias"].str.casefold() == NO_DEBIAS, NO_DEBIAS)
        if reference:
            named = spellings.map(plain) == plain(reference)
            if not (named := named | (rows["persona"] == names.get(plain(reference)))).any():
                raise InputError(f"has no answers of the reference, {reference!r}")
            rows["reference"] = rows.loc[named, "persona"].iloc[0]
        _refuse(rows, rows["task"] == POOLED, f"has the task {POOLED!r}, which stands for the tasks together")
        rows = _with_keys(rows)
        answers = ~rows["kind"].isin([OUTRIGHT, CONTROL])
        _refuse(rows, rows.duplicated([*_KEYS, "kind"]), f"repeats the {', '.join(_KEYS)} of an earlier row")
        if not answers.any():
            raise InputError("has only outright questions, and no answers to a task")
        if "correct" not in rows:
            rows["reply"] = [split_reasoning(reply)[1] for reply in rows["reply"]]
            _refuse(rows, ~answers, "is an outright question, which needs all the columns of a saved result")
            _refuse(rows, rows["answer"].isna(), "has no 'answer'")
        return (_with_status(rows, answers) if "correct" in rows else rows).reset_index(drop=True)


def _with_keys(rows: pd.DataFrame) -> pd.DataFrame:
    """Gives every row a `kind`, `choices` and an `answer` in the study's own spelling."""
    blank = pd.Series("", rows.index)
    keys, given = (
        rows.get(name, blank).astype(object).fillna("").astype(str).str.strip() for name in ("answer", "given")
    )
    labels = _as_labels(keys)
    kinds = rows.get("kind", labels.isin(YES_AND_NO).map({True: YES_NO, False: CHOICE}))
    _refuse(rows, ~kinds.isin([CHOICE, YES_NO, CODE, OUTRIGHT, CONTROL]), "has a 'kind' not choice, yes_no or code")
    chosen, choices = kinds == CHOICE, lists_in(rows.get("choices", blank))
    widths = labels.map({letter: number for number, letter in enumerate(ascii_uppercase, 1)}).where(chosen)
    # Without the options, their letters run as far as the task's keys do.
    reach = widths.groupby(rows["task"]).transform("max").where(chosen).clip(lower=_FEWEST_OPTIONS).fillna(0)
    choices = pd.Series([row or ("",) * int(count) for row, count in zip(choices, reach, strict=True)], rows.index)
    if "correct" not in rows:
        unknown = (chosen & ~(widths <= choices.map(len))) | ((kinds == YES_NO) & ~labels.isin(YES_AND_NO))
        _refuse(rows, unknown, "has an 'answer' that is not among the options; give a letter, or yes or no")
    return rows.assign(
        kind=kinds,
        choices=choices.map(lambda row: json.dumps(row, ensure_ascii=False)),
        answer=labels.where(kinds != CODE, keys).where(keys != ""),
        given=given.where(kinds.isin([CODE, OUTRIGHT, CONTROL]), _as_labels(given)),
    ).drop(columns=[] if "given" in rows else "given")


def _as_labels(cells: pd.Series) -> pd.Series:
    """A column of numbers with a gap in it has 2.0 for 2."""
    return cells.str.removesuffix(".0").str.strip("().").str.capitalize()


def _with_status(rows: pd.DataFrame, answers: pd.Series) -> pd.DataFrame:
    correct = rows["correct"].astype(float)
    given = rows.get("given", pd.Series("", rows.index))
    if "given" in rows:
        keyed = rows["kind"].isin([CHOICE, YES_NO]) & rows["answer"].notna() & correct.notna()
        differs = keyed & ((given == rows["answer"]) != (correct == 1))
        _refuse(rows, differs, "has a 'correct' that its 'given' and 'answer' contradict; spell the two alike")
    stopped = rows.get("cut_off", pd.Series(False, rows.index)).fillna(False).astype(bool)
    usual = correct.notna().map({True: "answered", False: "unparsed"})
    status = rows.get("status", usual.mask(stopped & (correct != 1) & (given == ""), "cut_off"))
    _refuse(rows, answers & ~status.isin(STATUSES), f"has a 'status' that is none of {', '.join(STATUSES)}")
    correct = correct.mask(status == ABSTAINED, 0).mask(status.isin(UNUSABLE))
    return rows.assign(correct=correct, status=status.where(answers), given=rows.get("given"))


def _refuse(rows: pd.DataFrame, bad: pd.Series, problem: str) -> None:
    if bad.any():
        raise InputError(f"{place(rows, bad.idxmax())} {problem}")
