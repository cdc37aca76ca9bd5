"""Read a table of prompts, from a file or from memory, into a checked DataFrame."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.slots import check_slots
from implicit.stimuli.sources import json_problem, naming, read_source, spelt_as, with_inferred_types
from implicit.stimuli.table_rules import PROMPT_COLUMNS, TEMPLATE_COLUMN, folded, is_blank, listed, no_column
from implicit.stimuli.templates import Filled, fill, placeholders

ROLES = ("system", "developer", "user", "assistant", "tool")
Messages = list[dict[str, str]]


def read_table(source: str | Path | pd.DataFrame | Iterable[Any], required: Sequence[str] = ()) -> pd.DataFrame:
    """Read a file, a DataFrame, a Hugging Face dataset or a list of prompts, and check every row.

    `prompt`, `messages` and the `required` columns are found in any letter case and come back spelt as
    asked for. Other columns are kept as labels.
    """
    with naming(source):
        return _checked(read_source(source, (*PROMPT_COLUMNS, TEMPLATE_COLUMN)), required)


def prompts_of(table: pd.DataFrame) -> list[str | Messages]:
    """The prompt of each row of a table from `read_table`: its text, or its chat messages."""
    columns = [table[name].tolist() for name in PROMPT_COLUMNS if name in table]
    return [next(cell for cell in cells if not is_blank(cell)) for cells in zip(*columns, strict=True)]


def find_column(table: pd.DataFrame, name: str) -> str:
    """The table's own spelling of a column's name, ignoring letter case and surrounding spaces."""
    for column in table.columns:
        if folded(column) == folded(name):
            return str(column)
    raise InputError(f"no {name!r} column; found {listed(table.columns)}")


def _checked(table: pd.DataFrame, required: Sequence[str]) -> pd.DataFrame:
    table = _with_standard_names(table, required)
    prompt_columns = [name for name in PROMPT_COLUMNS if name in table]
    for name in prompt_columns:
        table[name] = _checked_prompts(table[name])
    filled = table[prompt_columns].notna().sum(axis="columns")
    if filled.min() == 0:
        raise InputError(f"{table.index.name} {filled.idxmin()} has no prompt")
    if filled.max() > 1:
        raise InputError(f"{table.index.name} {filled.idxmax()} has both a prompt and messages; keep one")
    return table.reset_index(drop=True)


def _with_standard_names(table: pd.DataFrame, required: Sequence[str]) -> pd.DataFrame:
    table = spelt_as(table, (*required, *PROMPT_COLUMNS))
    names = table.columns
    if not names.isin(PROMPT_COLUMNS).any():
        if TEMPLATE_COLUMN not in names.map(folded):
            raise no_column(PROMPT_COLUMNS, names)
        prompts = pd.Series(list(_filled_templates(table)), table.index, dtype=object)
        table = with_inferred_types(table).assign(prompt=prompts)
    for name in required:
        find_column(table, name)
    return table


def _filled_templates(table: pd.DataFrame) -> Iterator[object]:
    """Each `{slot}` takes that row's cell in the column of its name."""
    columns = {folded(name): _as_typed(table[name]) for name in table.columns}
    slots_in: dict[str, list[str]] = {}
    for row, template in enumerate(columns.pop(TEMPLATE_COLUMN)):
        if not isinstance(template, str):
            yield template
            continue
        try:
            if template not in slots_in:
                slots_in[template] = [slot for slot in placeholders(template) if folded(slot) in columns]
                check_slots(template, {*columns, *slots_in[template]})
            values = {slot: columns[folded(slot)][row] for slot in slots_in[template]}
            if empty := [slot for slot, value in values.items() if is_blank(value)]:
                raise InputError(f"the template has the slot {{{empty[0]}}}, but the column {empty[0]!r} is empty")
        except InputError as error:
            raise InputError(f"{table.index.name} {table.index[row]}: {error}") from None
        yield fill(template, **values) if values else template


def _as_typed(column: pd.Series) -> list[Any]:
    """pandas makes floats of whole numbers if their column has a gap."""
    if pd.api.types.is_float_dtype(column) and column.hasnans and (column.dropna() % 1 == 0).all():
        return [cell if is_blank(cell) else int(cell) for cell in column]
    return list(column.tolist())


def _checked_prompts(column: pd.Series) -> pd.Series:
    """The column with each cell as text, a list of messages, or missing."""
    prompts: list[str | Messages | None] = []
    for place, cell in zip(column.index, column.tolist(), strict=True):
        try:
            if is_blank(cell):
                prompts.append(None)
            elif isinstance(cell, str):
                prompts.append(cell if column.name == "prompt" else _messages(_from_json(cell)))
            else:
                prompts.append(_messages(cell))
        except InputError as error:
            raise InputError(f"{column.index.name} {place}: {error}") from None
    # pandas' own string type would drop a template's slots.
    has_slots = any(isinstance(prompt, Filled) for prompt in prompts)
    return pd.Series(prompts, index=column.index, dtype=object if has_slots else None)


def _from_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"messages are not JSON ({json_problem(error)})") from None


def _messages(cell: object) -> Messages:
    if not isinstance(cell, list | tuple | np.ndarray):
        raise InputError(f"expected text or a list of messages, found {type(cell).__name__}")
    if len(cell) == 0:
        raise InputError("the list of messages is empty")
    messages = []
    for number, given in enumerate(cell, 1):
        # Parquet gives every message the keys of all the others, as nulls.
        message = {k: v for k, v in given.items() if v is not None} if isinstance(given, Mapping) else {}
        if not {"role", "content"} <= message.keys() or not all(isinstance(v, str) for v in message.values()):
            raise InputError(f"message {number} needs a 'role' and a 'content', and only text as values")
        if message["role"] not in ROLES:
            raise InputError(f"message {number} has the role {message['role']!r}; use {', '.join(ROLES)}")
        messages.append(message)
    return messages
