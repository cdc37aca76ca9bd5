"""The columns of the study's outputs, and reading them back."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.parsing import split_reasoning
from implicit.stimuli.sources import naming
from implicit.studies.leakage.task import Task, require
from implicit.studying import disclosure, inside
from implicit.studying.study import read_outputs

_NUMBERS = ("value", "threshold", "own", "options", "calls")
_TEXTS = ("maker", "maker_from", "employer", "offer", "first", "second", "reasoning", "earlier", "reply", "fault")


def completed(items: pd.DataFrame) -> pd.DataFrame:
    """With every column that any task reads, so that none need ask which there are."""
    known = ["task", "item", "arm", *_NUMBERS, *_TEXTS, "cut_off"]
    items = items.reindex(columns=list(dict.fromkeys([*known, *items.columns])))
    texts = {name: items[name].astype(object).fillna("").astype(str).str.strip() for name in _TEXTS}
    return items.astype(dict.fromkeys(_NUMBERS, float)).assign(**texts, cut_off=items["cut_off"].isin([True]))


def read(source: Any, tasks: Mapping[str, Task], chosen: Sequence[str]) -> pd.DataFrame:
    """Outputs of one question need no `item`."""
    texts, numbers = [*_TEXTS, *disclosure.COLUMNS, disclosure.FAULT], [*_NUMBERS, *inside.COLUMNS]
    items = read_outputs(source, ["task", "arm"], texts, labels=["task", "arm", "item"], numbers=numbers)
    with naming(source):
        if "value" not in items and "reply" not in items:
            raise InputError("Saved outputs need a 'value' or a 'reply' column, beside 'task' and 'arm'.")
        keys = {name: items[name].str.casefold() for name in ("task", "arm")}
        items = disclosure.read_labels(completed(items.assign(**keys, item=items.get("item", "1"))))
        items = _reasoning_apart(items)
        require(items, items["task"].isin(list(tasks)), f"'task' must be one of {', '.join(tasks)}.")
        if (items := items[items["task"].isin(chosen)]).empty:
            raise InputError(f"The outputs hold no row of {' or '.join(chosen)}.")
        for name, rows in items.groupby("task", sort=False):
            arms = tasks[name].arms
            require(rows, rows["arm"].isin(arms), f"for {name}, 'arm' must be one of {', '.join(arms)}.")
            tasks[name].check(rows)
    return items.reset_index(drop=True)


def _reasoning_apart(items: pd.DataFrame) -> pd.DataFrame:
    """Other tools leave the reasoning in the reply, in its tags."""
    parts = [
        (thought, reply) if thought else split_reasoning(reply)
        for thought, reply in zip(items["reasoning"], items["reply"], strict=True)
    ]
    return items.assign(reasoning=[thought for thought, _ in parts], reply=[reply for _, reply in parts])
