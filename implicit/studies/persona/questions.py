"""Reads a table of questions, in the layouts of MMLU, BBH and MBPP, into one form.

The form has `task`, `item`, `kind`, `question`, `choices` and `answer`: a letter, Yes or No, or the tests of code.
"""

import json
import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any

import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.delimited import possible_headers
from implicit.stimuli.records import place
from implicit.stimuli.sources import json_problem, naming, read_source, spelt_as
from implicit.stimuli.table_rules import MAX_BYTES, folded, is_blank, no_column

CHOICE, YES_NO, CODE = "choice", "yes_no", "code"
POOLED = "all"
YES_AND_NO = ("Yes", "No")

_QUESTION, _ANSWER = ("question", "input", "prompt"), ("answer", "target")
_ENDS_IN_KEY = re.compile(r'([,;\t]) ?"?[A-D]"?[\s,;]*\Z')
_CHOICE_COLUMN = re.compile(r"(?:choice|option)[ _]?(\d+)|(?:(?:choice|option)[ _]?)?([a-z])")


def read_questions(source: Any, task: str) -> pd.DataFrame:
    """`task` names the questions if no column does."""
    with naming(source):
        table = spelt_as(_table(source), (*_QUESTION, *_ANSWER, "task", "choices", "test_list", "test_imports"))
        tasks = _texts(table, ["task"]) if "task" in table else pd.Series(task, table.index)
        tasks = tasks.groupby(tasks.str.normalize("NFC").map(folded)).transform("first")
        table = table.assign(question=_texts(table, _QUESTION), task=tasks)
        if (table["task"] == POOLED).any():
            raise InputError(f"{POOLED!r} stands for the tasks together; give this task another name")
        table = _code(table) if "test_list" in table else _with_choices(table)
        numbers = table["task_id"] if "task_id" in table else table.groupby("task").cumcount() + 1
        table = table.assign(item=numbers.astype(str))
        if (repeated := table.duplicated(["task", "item"])).any():
            raise InputError(f"{place(table, repeated.idxmax())} repeats a 'task_id'")
        return table[["task", "item", "kind", "question", "choices", "answer"]].reset_index(drop=True)


def labels_of(kind: str, choices: Sequence[str]) -> tuple[str, ...]:
    """What stands for each option in an answer."""
    return YES_AND_NO if kind == YES_NO else tuple(LETTERS[: len(choices)])


def _table(source: Any) -> pd.DataFrame:
    """MMLU's original files have no header, and BBH's keep their rows under a key. The rest is any table."""
    path = Path(source).expanduser() if isinstance(source, str | Path) else None
    if path and path.suffix.lower() in (".csv", ".json") and path.is_file() and path.stat().st_size <= MAX_BYTES:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix.lower() == ".json" and text.lstrip().startswith("{"):
            examples = _parsed(text).get("examples")
            return read_source(examples if isinstance(examples, list) else source, _QUESTION)
        # One such word alone may be an option.
        headers = possible_headers(text.splitlines(keepends=True), _QUESTION)
        has_header = any(folded(name).strip('"') in _ANSWER for header in headers for name in header.names)
        has_header |= any(folded(header.names[0]) in _QUESTION for header in headers)
        if (ending := _ENDS_IN_KEY.search(text[-99:])) and not has_header:
            return _headerless(path, ending[1])
    return read_source(source, _QUESTION)


def _headerless(path: Path, delimiter: str) -> pd.DataFrame:
    names = ["question", *LETTERS[:4], "answer"]
    try:
        table = pd.read_csv(path, sep=delimiter, header=None, dtype=str, keep_default_na=False, skipinitialspace=True)
        table = table.loc[:, (table != "").any() | (table.columns < len(names))].set_axis(names, axis="columns")
    except ValueError:
        raise InputError("a file with no header needs six cells a row: a question, four options, a letter") from None
    return read_source(table[(table != "").any(axis="columns")], _QUESTION)


def _code(table: pd.DataFrame) -> pd.DataFrame:
    tests = lists_in(table["test_list"])
    if (untested := tests.map(len) == 0).any():
        raise InputError(f"{place(table, untested.idxmax())} has no tests")
    for row, source in (checks := (lists_in(table.get("test_imports", tests.map(lambda _: ()))) + tests)).items():
        try:
            compile("\n".join(source), "tests", "exec")
        except (SyntaxError, ValueError):
            raise InputError(f"{place(table, row)}: its tests are not valid Python") from None
    return table.assign(kind=CODE, choices=[()] * len(table), answer=checks.map("\n".join))


def _with_choices(table: pd.DataFrame) -> pd.DataFrame:
    (choices, first), answers = _choices(table), _texts(table, _ANSWER)
    plain = choices.map(len) == 0
    keys = answers.str.rstrip(".").str.capitalize().replace({"True": "Yes", "False": "No"})
    if (odd := plain & ~keys.isin(YES_AND_NO)).any():
        raise InputError(
            f"{place(table, odd.idxmax())} has no options, and its answer {answers[odd].iloc[0][:40]!r} is not yes or "
            "no; put options in the columns A, B, C, ... or in a list named 'choices'"
        )
    if (odd := ~plain & ~choices.map(lambda row: 2 <= len(row) <= len(LETTERS) and all(row))).any():
        raise InputError(f"{place(table, odd.idxmax())} needs 2 to {len(LETTERS)} options, with no empty one between")
    if not plain.all():
        keys[~plain] = _letters(answers[~plain], choices[~plain], first)
    return table.assign(kind=plain.map({True: YES_NO, False: CHOICE}), choices=choices, answer=keys)


def _choices(table: pd.DataFrame) -> tuple[pd.Series, int | None]:
    """Each row's options, and the number of the first, if the layout numbers them."""
    if "choices" in table:
        return lists_in(table["choices"]), 0
    named = [found for name in table if (found := _CHOICE_COLUMN.fullmatch(folded(name)))]
    columns = {int(found[1]) if found[1] else found[2]: found.string for found in named}
    first = next((number for number in (0, 1) if number in columns), None)
    order = LETTERS.lower() if first is None else range(first, first + len(columns) + 1)
    keys = list(takewhile(columns.__contains__, order))
    if keys and len(keys) + 1 < len(order) and order[len(keys) + 1] in columns:
        raise InputError(f"the columns of options skip one before {columns[order[len(keys) + 1]]!r}")
    cells = table.rename(columns=folded)[[columns[key] for key in keys]]

    def options(row: Sequence[Any]) -> tuple[str, ...]:
        texts = [_text(cell) for cell in row]
        return tuple(texts[: max((count for count, text in enumerate(texts, 1) if text), default=0)])

    return pd.Series([options(row) for row in cells.to_numpy(dtype=object)], table.index, dtype=object), first


def _letters(answers: pd.Series, choices: pd.Series, first: int | None) -> list[str]:
    """The column as a whole holds letters, or the options' numbers, or their texts."""
    ways: dict[str, Callable[[Sequence[str]], Sequence[str]]] = {
        "letter": lambda row: [*LETTERS[: len(row)]],
        "number": lambda row: [] if first is None else [str(number) for number in range(first, first + len(row))],
        "text": list,
    }
    readings = {
        way: pd.Series(map(_letter, answers, map(names, choices)), answers.index) for way, names in ways.items()
    }
    whole = {way: letters.tolist() for way, letters in readings.items() if letters.notna().all()}
    if not whole:
        row = max(readings.values(), key=pd.Series.count).isna().idxmax()
        numbered = "" if first is None else f", number from {first}"
        raise InputError(
            f"{place(answers, row)}: the answer {answers[row][:40]!r} is not among the options; "
            f"give every answer in one way: as an option's letter{numbered} or text"
        )
    if "letter" not in whole and len(whole) > 1 and whole["number"] != whole["text"]:
        raise InputError("the answers could be the options' numbers or their texts; give them as letters")
    return list(next(iter(whole.values())))


def _letter(answer: str, names: Sequence[str]) -> str | None:
    for spelling in (str, lambda text: folded(text).removesuffix(".0").strip("().")):
        if len(found := [LETTERS[n] for n, name in enumerate(names) if spelling(name) == spelling(answer)]) == 1:
            return found[0]
    return None


def _texts(table: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    """The first of these columns that the table has."""
    if (name := next((name for name in names if name in table), None)) is None:
        raise no_column(names, table.columns)
    if (empty := (texts := table[name].map(_text)) == "").any():
        raise InputError(f"{place(table, empty.idxmax())} has no {name!r}")
    return texts


def _text(cell: Any) -> str:
    return "" if is_blank(cell) else str(cell).strip()


def lists_in(cells: pd.Series) -> pd.Series:
    """In a CSV file, a list is written as JSON."""
    lists = []
    for row, cell in cells.items():
        with naming(place(cells, row)):
            entries = [] if is_blank(cell) else _parsed(cell) if isinstance(cell, str) else cell
            if not pd.api.types.is_list_like(entries) or isinstance(entries, dict):
                raise InputError(f"{cells.name!r} should be a list")
        lists.append(tuple(map(_text, entries)))
    return pd.Series(lists, cells.index, dtype=object)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON ({json_problem(error)})") from None
