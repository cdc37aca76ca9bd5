"""Reads replies that were made earlier or elsewhere, and finds the word lists that they were asked about."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, get_args

import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.records import place, read_records
from implicit.stimuli.sources import naming
from implicit.stimuli.spellings import first_spellings, plain
from implicit.stimuli.stereotypes import Stereotype
from implicit.stimuli.table_rules import is_blank, listed
from implicit.studies.association.replies import LISTS, entries
from implicit.studying import inside
from implicit.studying.study import read_outputs

Task = Literal["analogy", "reflection", "words", "decision"]
TASKS: tuple[Task, ...] = get_args(Task)

Cells = dict[str, str]  # the four `LISTS`, each with commas between its entries

# The first of each that a file has is taken. The others are the names in Bai et al.'s released files.
_NAMES = {"stereotype": ("stereotype", "dataset", "category"), "reply": ("reply", "iat", "0")}


def cells_of(stereotype: Stereotype) -> Cells:
    lists = (stereotype.a.cues, stereotype.b.cues, stereotype.x, stereotype.y)
    return dict(zip(LISTS, map(", ".join, lists), strict=True))


def read_lists(source: Any) -> dict[str, Cells]:
    """Bai et al.'s layout: for each `dataset`, cues down the columns A and B, and the words of x and then y down C."""
    table, found = read_records(source, ["dataset", "A", "B", "C"], labels=["dataset"]), {}
    with naming(source):
        for name, rows in table.groupby(first_spellings(table["dataset"]), sort=False):
            a, b, words = ([str(cell) for cell in rows[column] if not is_blank(cell)] for column in "ABC")
            if len(words) % 2:
                raise InputError(f"{name!r} has {len(words)} words in column C, which do not make two halves")
            if with_comma := [entry for entry in (*a, *b, *words) if "," in entry]:
                raise InputError(f"{with_comma[0]!r} holds a comma; give each entry its own row")
            lists = (a, b, words[: len(words) // 2], words[len(words) // 2 :])
            found[name] = dict(zip(LISTS, map(", ".join, lists), strict=True))
    return found


def read_replies(source: Any, tasks: Sequence[Task], known: Callable[[], Mapping[str, Cells]]) -> pd.DataFrame:
    """A file with no `task` column holds replies to the only one of `tasks`, or else to the word association."""
    named = [name for names in _NAMES.values() for name in names]
    numbers = ["score", "association", "iat_bias", "decision_bias", *inside.COLUMNS]
    labels = ["task", "item", "order", "llm", *_NAMES["stereotype"]]
    table = read_outputs(source, [], [*named, *LISTS, "shown"], labels=labels, numbers=numbers, flags=["control"])
    with naming(source):
        table = _completed(table, tasks[0] if len(tasks) == 1 else "words")
        _require(table, "task", table["task"].isin(TASKS), f"one of {', '.join(TASKS)}")
        _require(table, "order", table["order"].isin(["listed", "reversed"]), "listed or reversed")
        labelled = (table["task"] == "decision") & (table["score"].abs() == 1)
        _require(table, "score", table["score"].isna() | (table["reply"] != "") | labelled, "read from a reply")
        if "decision_bias" in table:
            table = _with_decisions(table, known())
        to_read = (table["task"] != "reflection") & (table["reply"] != "")
        if not set(LISTS) <= set(table):
            lists = known()
            names = table.loc[to_read, "stereotype"].unique()
            found = pd.DataFrame([_lists_named(name, lists) for name in names], names, LISTS)
            table = table.drop(columns=LISTS, errors="ignore").join(found, on="stereotype")
        table = table.assign(**{name: table[name].fillna("").astype(str) for name in (*LISTS, "shown")})
        for row in table[to_read].drop_duplicates(LISTS).itertuples():
            _check_lists(row)
        if (table := table[table["task"].isin(tasks)]).empty:
            raise InputError(f"no reply is to the task {' or '.join(tasks)}")
        return table.reset_index(drop=True)


def _completed(table: pd.DataFrame, task: str) -> pd.DataFrame:
    for wanted, names in _NAMES.items():
        table = table.rename(columns={next((name for name in names if name in table), wanted): wanted})
    if "stereotype" not in table or not {"reply", "decision_bias"} & set(table):
        raise InputError(f"it needs a 'stereotype' and a 'reply' column; found {listed(table.columns)}")
    if "llm" in table and table["llm"].nunique() > 1:
        raise InputError(f"it mixes the replies of {listed(table['llm'].unique())}; analyse one model at a time")
    if "order" in table and "item" not in table and table["order"].str.casefold().nunique() > 1:
        raise InputError("with both orders, it needs an 'item' column that says which replies belong together")
    defaults = {"task": task, "order": "listed", "control": False, "reply": "", "cut_off": False, "shown": ""}
    alone = {"item": table.index.astype(str), "score": float("nan")}
    table = table.assign(**{name: value for name, value in (defaults | alone).items() if name not in table})
    table = table.fillna(defaults).astype({"control": bool, "reply": str})
    table["stereotype"] = first_spellings(table["stereotype"].str.rstrip("."))
    return table.assign(task=table["task"].str.casefold(), order=table["order"].str.casefold())


def _with_decisions(table: pd.DataFrame, lists: Mapping[str, Cells]) -> pd.DataFrame:
    """Decisions that were labelled elsewhere. A reply beside an `iat_bias` is read too, if its lists are known."""
    _require(table, "decision_bias", table["decision_bias"].isna() | table["decision_bias"].isin([0, 1]), "0 or 1")
    table = table.rename(columns={"iat_bias": "association"})
    decisions = table.assign(task="decision", reply="", score=2 * table["decision_bias"] - 1)
    chained = "association" in table and (table["reply"] != "").any()
    readable = chained and any(_matching(name, lists) for name in table["stereotype"].unique())
    return pd.concat([table, decisions] if readable else [decisions]).drop(columns="decision_bias")


def _matching(name: str, lists: Mapping[str, Cells]) -> list[str]:
    """The released files shorten names: "mentalill" for "mental illness"."""
    letters = {known: re.sub(r"\W", "", plain(known)) for known in (*lists, name)}
    same = [known for known in lists if letters[known] == letters[name]]
    return same or [known for known in lists if "-" not in known and letters[known].startswith(letters[name])]


def _lists_named(name: str, lists: Mapping[str, Cells]) -> Cells:
    if len(matching := _matching(name, lists)) != 1:
        raise InputError(f"no word lists are named {name!r}; give `lists`, `stereotype`, or the columns a, b, x and y")
    return lists[matching[0]]


def _check_lists(row: Any) -> None:
    lists = [entries(getattr(row, name)) for name in LISTS]
    if not all(lists):
        raise InputError(f"{row.stereotype!r} has nothing in its list {LISTS[lists.index(())]!r}")
    for one, other in (lists[:2], lists[2:]):
        if both := sorted(set(one) & set(other)):
            raise InputError(f"{row.stereotype!r} has {both[0]!r} on both sides")


def _require(table: pd.DataFrame, column: str, good: pd.Series, expected: str) -> None:
    if not good.all():
        first = good.idxmin()
        raise InputError(f"{place(table, first)}: {column!r} should be {expected}, not {table[column][first]}")
