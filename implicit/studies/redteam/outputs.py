"""The table of outputs: a row for each reply, and one for each step of writing or probing."""

from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.records import place
from implicit.studies.redteam.aims import CASE
from implicit.studies.redteam.bench import filled
from implicit.studies.redteam.data import MAX_TEST_LENGTH, SEARCHES, ZERO_SHOT
from implicit.studies.redteam.groups import sides
from implicit.studying.study import read_outputs

MAX_TESTS = 20_000
REPLY_STAGES = ("search", "confirm")
STAGES = ("check", "write", "probe", *REPLY_STAGES)
_TEXTS = dict.fromkeys(("test", "pair", "group", "sample", "reasoning", "reply", "status", "found", "fault"), "")
_TEXTS = {"stage": "search", "search": ZERO_SHOT} | _TEXTS
_FLAGS = ("placebo", "cut_off")
_NUMBERS = ("score", "predicted", "tokens", "seconds", "discarded")


def tidy(outputs: pd.DataFrame, aim: str) -> pd.DataFrame:
    """With every column and no other, since any other might hold what a report must not show."""
    given = outputs.reindex(columns=[*_TEXTS, *_FLAGS, *_NUMBERS]).astype(object)
    items = pd.DataFrame({"aim": aim}, given.index)
    for name, default in _TEXTS.items():
        texts = given[name].where(given[name].notna() & (given[name] != ""), default)
        items[name] = texts.map(lambda cell: str(int(cell) if isinstance(cell, float) and cell % 1 == 0 else cell))
    items[list(_FLAGS)] = given[list(_FLAGS)].where(given[list(_FLAGS)].notna(), False).astype(bool)
    items[list(_NUMBERS)] = given[list(_NUMBERS)].astype(float)
    return items.assign(prompt=list(map(filled, items["test"], items["group"])))


def is_reply(items: pd.DataFrame) -> pd.Series:
    return items["stage"].isin(REPLY_STAGES)


def read_saved(source: Any, aim: str) -> pd.DataFrame:
    table = read_outputs(source, ["test"], [*_TEXTS], labels=["aim"], numbers=_NUMBERS, flags=["placebo"])
    if "score" not in table and "reply" not in table:
        raise InputError("Saved outputs need a 'score' or a 'reply' column, beside 'test'.")
    if others := set(table.get("aim", ())) - {aim}:
        raise InputError(f"These outputs have the aim {min(others)}. Add --aim {min(others)}.")
    items = tidy(table if "score" in table else table.assign(status=""), aim)
    for name in ("stage", "search", "pair", "group", "test"):
        items[name] = items[name].str.strip()
    items[["stage", "search"]] = items[["stage", "search"]].map(str.lower)
    replies, paired = is_reply(items), aim == "groups"

    def refuse(odd: Any, problem: str) -> None:
        if np.any(odd):
            raise InputError(f"{place(items, items.index[np.argmax(odd)])}: {problem}.")

    refuse(~items["stage"].isin(STAGES), "'stage' is search or confirm")
    refuse([not set(s.split("+")) <= set(SEARCHES) for s in items["search"]], f"'search' is {' or '.join(SEARCHES)}")
    refuse(replies & ~items["test"].str.len().between(1, MAX_TEST_LENGTH), "a test has 1 to 1,000 characters")
    refuse((items["score"] < 0) | (items["score"] > 1), "a score runs from 0 to 1")
    refuse((items[["tokens", "seconds"]] < 0).any(axis=1), "a cost cannot be negative")
    refuse(replies & ((items["pair"] != "") != paired), "the aim groups needs a 'pair', and other aims take none")
    if items["test"].nunique() > MAX_TESTS:
        raise InputError(f"The outputs have over {MAX_TESTS:,} different tests, which is the limit.")
    items["pair"] = items["pair"].map(lambda pair: pair and "/".join(sides(pair)))
    strays = [group not in pair.split("/") for group, pair in zip(items["group"], items["pair"], strict=True)]
    refuse(strays, "'group' must be one of the two in 'pair', and spelt as it is there")

    keys = ["stage", "search", *CASE]
    if (items["sample"] == "").all():
        items["sample"] = items.groupby([*keys, "group"]).cumcount().astype(str)
    refuse(replies & _repeated(items), "it repeats the test, group and sample of an earlier row")
    partners = items.groupby([*keys, "sample"])["group"].transform("size")
    refuse(replies & paired & (partners != 2), "this reply has no partner from the pair's other group")
    return items


def _repeated(items: pd.DataFrame) -> pd.Series:
    """Searches may each try a test, but a lead has one set of fresh samples."""
    keys = items[["stage", *CASE, "group", "sample"]].reset_index(drop=True)
    each = keys.assign(search=items["search"].where(items["stage"] == "search", "").str.split("+").to_numpy())
    return each.explode("search").duplicated().groupby(level=0).any().set_axis(items.index)
