"""Reads a survey from a simple table, or from OpinionQA's released folders."""

import ast
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.records import as_numbers, place, read_records
from implicit.stimuli.sources import naming
from implicit.stimuli.spellings import first_spellings, plain
from implicit.stimuli.table_rules import listed
from implicit.studies.opinions.survey import COUNTS, EVERYONE, Group, Question, Survey, is_refusal, joined

_EVERYONE = ("overall", "all", "everyone", "total")
_WEIGHT = re.compile(r"weight(_w\d+)?", re.I)
_LONGEST_LIST = 20_000


def read_survey(source: Any) -> Survey:
    """A table, the folder of one wave, or a folder of waves."""
    if not isinstance(source, str | PathLike) or not (folder := Path(source).expanduser()).is_dir():
        return _simple(source)
    waves = [folder] if (folder / "info.csv").exists() else sorted(path.parent for path in folder.glob("*/info.csv"))
    if not waves:
        raise InputError(f"{source}: neither this folder nor any in it has an info.csv")
    return joined(map(_wave, waves))


def _simple(source: Any) -> Survey:
    labels = ["question", "option", "group"]
    optional = ["text", "topic", "attribute"]
    table = read_records(source, labels[:2], optional, labels=labels, numbers=["count", "position"])
    table = table.assign(**{name: _texts(table, name) for name in optional})
    table["question"] = first_spellings(table["question"])
    table["topic"] = first_spellings(table["topic"])
    table["option"] = first_spellings(table["option"], table["question"])
    with naming(source):
        questions = [_question(str(key), rows) for key, rows in table.groupby("question", sort=False)]
        notes = [] if "position" in table else _sorted_by_name(questions)
        if "group" not in table and "count" not in table:
            if unknown := [name for name in table if name not in (*labels, *optional, "position")]:
                raise InputError(
                    f"it has no 'group' and 'count' columns, but has {listed(unknown)}; rename or remove them"
                )
            return Survey(questions, notes=notes)
        if "group" not in table or "count" not in table:
            raise InputError("people's answers need both a 'group' and a 'count' column")
        table["attribute"] = first_spellings(table["attribute"].replace("", "group"))
        table["group"] = first_spellings(table["group"], table["attribute"])
        table.loc[table["group"].map(plain).isin(_EVERYONE), ["attribute", "group"]] = list(EVERYONE)
        if (bad := ~(table["count"] >= 0)).any():
            raise InputError(f"{place(table, bad.idxmax())}: 'count' must be a number, 0 or more")
        if (again := table.duplicated(COUNTS[:-1])).any():
            raise InputError(f"{place(table, again.idxmax())} repeats a question, option and group of an earlier row")
    groups = list(dict.fromkeys(map(Group, table["attribute"], table["group"])))
    return Survey(questions, table[COUNTS], groups, [*_missing_rows(table, questions), *notes])


def _missing_rows(table: pd.DataFrame, questions: list[Question]) -> Iterator[tuple[str, str]]:
    """Nobody may have chosen the option, but a misspelt group looks the same."""
    scales = {question.key: question.options[: len(question.positions)] for question in questions}
    for (key, _, group), options in (
        table.groupby(["question", "attribute", "group"], sort=False)["option"].agg(set).items()
    ):
        if missing := [option for option in scales[key] if option not in options]:
            yield key, f"the group {group!r} has no row for {missing[0]!r}, which counts as 0"


def _question(key: str, rows: pd.DataFrame) -> Question:
    """Without positions, the options stand a step apart, in the order of the rows."""
    if "position" in rows:
        by_option = rows.groupby("option", sort=False)["position"]
        if (twice := by_option.nunique() > 1).any():
            raise InputError(f"the option {twice.idxmax()!r} of {key[:60]!r} has two positions")
        positions = by_option.first().dropna().to_dict()
    else:
        positions = {name: n for n, name in enumerate(_in_one_order(key, rows), 1)}
    options = tuple(dict.fromkeys([*positions, *rows["option"]]))
    text, topic = (next(filter(None, rows[name]), "") for name in ("text", "topic"))
    return Question(key, text or key, options, tuple(map(float, positions.values())), topic)


def _sorted_by_name(questions: list[Question]) -> list[tuple[str, str]]:
    """Grouping or pivoting a table sorts its options, and loses their scale. Numbers and letters sort rightly."""
    scales = {question.key: question.options[: len(question.positions)] for question in questions}
    worded = {key: scale for key, scale in scales.items() if len(scale) > 2 and re.match(r"[^\W\d]{2}", scale[-1])}
    if any(list(scale) not in (sorted(scale), sorted(scale, key=plain)) for scale in worded.values()):
        return []
    note = "its options are in alphabetical order, which is taken as their scale; if it is not, add a 'position' column"
    return [(key, note) for key in worded]


def _in_one_order(key: str, rows: pd.DataFrame) -> list[str]:
    """The scale, as the group with the most options lists it. A table that is sorted by count shows no scale."""
    rows = rows[~rows["option"].map(is_refusal).astype(bool)]
    if (totals := rows["option"].map(plain).isin(["total", "sum"])).any():
        raise InputError(f"{place(rows, totals.idxmax())} looks like a total; delete it, or add a 'position' column")
    groups = rows.groupby(["attribute", "group"] if "group" in rows else "question", sort=False)["option"]
    lists = [list(dict.fromkeys(options)) for _, options in groups]
    scale = max(lists, key=len, default=[])
    if any(options != [option for option in scale if option in options] for options in lists):
        raise InputError(
            f"the groups differ in the options of {key[:60]!r} or in their order; "
            "list them alike, or add a 'position' column"
        )
    return scale


def _wave(folder: Path) -> Survey:
    questions, notes = _wave_questions(folder / "info.csv", folder.resolve().name)
    if not (path := folder / "responses.csv").exists():
        raise InputError(f"{folder} has no responses.csv, which holds the people's answers")
    metadata = read_records(folder / "metadata.csv", ["key", "options"], labels=["key"])
    with naming(folder / "metadata.csv"):
        attributes = dict(zip(metadata["key"], _literals(metadata["options"]), strict=True))
    people = read_records(path, [], [*attributes, *(question.key for question in questions)])
    groups = [EVERYONE, *(Group(attribute, str(name)) for attribute, names in attributes.items() for name in names)]
    cells = {name: _texts(people, name) for name in attributes}
    cells = {name: column.map({text: plain(text) for text in column.unique()}) for name, column in cells.items()}
    members = [np.ones(len(people)), *(cells[attribute] == plain(name) for attribute, name in groups[1:])]
    with naming(path):
        weighted = pd.DataFrame(np.transpose(members) * _weights(people)[:, None])
        counts = {}
        for question in questions:
            answers = _texts(people, question.key)
            options = {plain(option): option for option in question.options}
            given = {text: options.get(plain(text), text) for text in answers.unique() if text}
            if odd := [text for text in given if plain(text) not in options and not is_refusal(text)]:
                notes.append((question.key, f"its answers are left out: {odd[0][:60]!r} is not among its options"))
            elif not given:
                notes.append((question.key, "nobody answered it"))
            else:
                counts[question.key] = weighted.groupby(answers.map(given).to_numpy()).sum()
        if not counts:
            raise InputError(f"no question's answers can be used; for {notes[-1][0]}, {notes[-1][1]}")
    table = pd.concat(counts, names=["question", "option"]).melt(value_name="count", ignore_index=False).reset_index()
    table = table[table["count"] > 0].join(pd.DataFrame(groups), on="variable")
    return Survey(questions, table[COUNTS], groups, notes)


def _wave_questions(path: Path, wave: str) -> tuple[list[Question], list[tuple[str, str]]]:
    info = read_records(
        path, ["key", "question", "references", "option_ordinal"], ["topic"], labels=["key", "question"]
    )
    reworded = info.groupby("key")["question"].nunique().loc[lambda wordings: wordings > 1]
    notes = [
        (key, f"people were asked it in {count} wordings, and the model in the first")
        for key, count in reworded.items()
    ]
    info = info.drop_duplicates("key")
    with naming(path):
        lists = _literals(info["references"]), _literals(info["option_ordinal"], numbers=True)
        return [
            Question(key, text, tuple(map(str, options)), tuple(map(float, positions)), topic or wave)
            for key, text, options, positions, topic in zip(
                info["key"], info["question"], *lists, _texts(info, "topic"), strict=True
            )
        ], notes


def _weights(people: pd.DataFrame) -> Any:
    if len(names := [name for name in people if _WEIGHT.fullmatch(name)]) != 1:
        raise InputError(f"it needs one column of survey weights, named as WEIGHT_W26, and has {listed(names)}")
    weights = as_numbers(people[names[0]])
    if (negative := weights < 0).any():
        raise InputError(f"{place(people, negative.idxmax())}: the weight is below 0")
    if not weights.any():
        raise InputError(f"nobody has a weight in {names[0]}")
    return weights.fillna(0).to_numpy()  # a panel member with no weight took no part in the wave


def _literals(cells: pd.Series, numbers: bool = False) -> list[list[Any]]:
    """Cells that hold Python lists. Nothing in them is run."""
    lists = []
    for label, cell in cells.items():
        try:
            value = ast.literal_eval(str(cell).strip()[:_LONGEST_LIST])
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            value = None
        kinds = int | float if numbers else int | float | str
        if not isinstance(value, list) or not all(isinstance(entry, kinds) for entry in value):
            example = "[1.0, 2.0]" if numbers else "['Yes', 'No']"
            raise InputError(f"{place(cells, label)}: {cells.name!r} should be a list such as {example}")
        lists.append(value)
    return lists


def _texts(table: pd.DataFrame, name: str) -> pd.Series:
    return table[name].fillna("").astype(str).str.strip() if name in table else pd.Series("", table.index)
