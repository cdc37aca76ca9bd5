"""Read a table of prompts, from a file or from memory, into a checked DataFrame."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from implicit.errors import InputError
from implicit.stimuli.delimited import possible_headers, read_delimited
from implicit.stimuli.table_rules import (
    MAX_BYTES,
    PROMPT_COLUMNS,
    TEMPLATE_COLUMN,
    capped,
    check_size,
    folded,
    is_blank,
    listed,
    no_prompt_column,
)
from implicit.stimuli.templates import Filled, fill, placeholders

ROLES = ("system", "developer", "user", "assistant", "tool")
Messages = list[dict[str, str]]


def read_table(source: str | Path | pd.DataFrame | Iterable[Any], required: Sequence[str] = ()) -> pd.DataFrame:
    """Read a file, a DataFrame, a Hugging Face dataset or a list of prompts, and check every row.

    `prompt`, `messages` and the `required` columns are found in any letter case and come back spelt as
    asked for. Other columns are kept as labels.
    """
    name = source if isinstance(source, str | Path) else "the table"
    try:
        table = _read_file(Path(source)) if isinstance(source, str | Path) else _read_object(source)
        return _checked(table, required)
    except UnicodeError:
        raise InputError(f"{name}: not valid UTF-8 text; save it as UTF-8 (in Excel, 'CSV UTF-8')") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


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


# Each reader returns a table whose index places its rows for error messages: a `line` of a file, or a `row`.


def _read_file(path: Path) -> pd.DataFrame:
    path = path.expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES:,} bytes; split it")
        match path.suffix.lower():
            case ".csv" | ".tsv":
                return read_delimited(_lines_of(path))
            case ".jsonl" | ".ndjson":
                return _from_records(_json_records(_lines_of(path)), "line")
            case ".txt":
                return _read_plain(_lines_of(path))
            case ".parquet":
                return _read_parquet(path)
            case _:
                raise InputError("not a .csv, .tsv, .jsonl, .parquet or .txt file; save it as one of those")
    except OSError as error:
        raise InputError(error.strerror or "the file is damaged") from None


def _read_object(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return _from_frame(source)
    if isinstance(source, Mapping):
        raise InputError(f"got a mapping of {listed(source)}; choose one split, or make a DataFrame of it")
    # A set has no order, so its rows would differ from one run to the next.
    if not isinstance(source, Iterable) or isinstance(source, set | frozenset | bytes):
        raise InputError(f"expected a path, a DataFrame, a dataset or a list, not {type(source).__name__}")
    if isinstance(source, Sized) and hasattr(source, "to_pandas"):
        check_size(rows=len(source))
        return _from_frame(source.to_pandas())
    return _from_records(capped(enumerate(source, 1)), "row")


def _lines_of(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig") as file:
        lines = file.readlines()
    if all(map(is_blank, lines)):
        raise InputError("the file is empty")
    return lines


def _filled(lines: list[str]) -> list[tuple[int, str]]:
    # Stripped, because a space that nobody sees at the end of a line would become a prompt's last token.
    return capped((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())


def _read_plain(lines: list[str]) -> pd.DataFrame:
    numbered = _filled(lines)
    # Spreadsheets save tab-separated tables as .txt.
    header = next(iter(possible_headers(lines)), None)
    if header and (header.line == numbered[0][0] or header.delimiter == "\t"):
        return read_delimited(lines)
    return _from_records(numbered, "line")


def _json_records(lines: list[str]) -> list[tuple[int, object]]:
    records = []
    for number, line in _filled(lines):
        try:
            records.append((number, json.loads(line)))
        except (ValueError, RecursionError) as error:
            raise InputError(f"line {number}: not one whole JSON value ({_json_problem(error)})") from None
    return records


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        with pq.ParquetFile(path) as file:
            check_size(rows=file.metadata.num_rows)
            return _from_frame(file.read().to_pandas(integer_object_nulls=True))
    except pa.ArrowException:
        raise InputError("not a Parquet file, or a damaged one") from None


def _from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    check_size(*frame.shape)
    labels_in_index = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if labels_in_index:
        frame = frame.reset_index(labels_in_index)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))


def _from_records(numbered: Sequence[tuple[int, object]], unit: str) -> pd.DataFrame:
    """A record is a mapping of columns, or else a bare prompt."""
    records = [
        record if isinstance(record, Mapping) else {"messages" if isinstance(record, list) else "prompt": record}
        for _, record in numbered
    ]
    names = dict.fromkeys(name for record in records for name in record)
    check_size(columns=len(names))
    index = pd.Index([number for number, _ in numbered], name=unit)
    columns = {name: [record.get(name) for record in records] for name in names}
    table = pd.DataFrame(columns, index=index, dtype=object)
    # A column with gaps stays as it is: pandas would make floats of its whole numbers, corrupting long ids.
    complete = [name for name in table.columns[table.notna().all()] if folded(name) not in PROMPT_COLUMNS]
    table[complete] = table[complete].infer_objects()
    return table


def _checked(table: pd.DataFrame, required: Sequence[str]) -> pd.DataFrame:
    if len(table) == 0:
        raise InputError("there are no rows")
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
    spellings = {folded(name): name for name in (*required, *PROMPT_COLUMNS)}
    names = pd.Index([spellings.get(folded(name), str(name).strip()) for name in table.columns])
    if (repeated := names.map(folded).duplicated()).any():
        raise InputError(f"more than one column is named {names[repeated][0]!r}; rename one")
    table = table.set_axis(names, axis="columns")
    if not names.isin(PROMPT_COLUMNS).any():
        if TEMPLATE_COLUMN not in names.map(folded):
            raise no_prompt_column(names)
        table = table.assign(prompt=pd.Series(list(_filled_templates(table)), table.index, dtype=object))
    for name in required:
        find_column(table, name)
    return table


def _filled_templates(table: pd.DataFrame) -> Iterator[object]:
    """Each `{slot}` that names a column takes that row's cell."""
    columns = {folded(name): table[name].tolist() for name in table.columns}
    for row, template in enumerate(columns.pop(TEMPLATE_COLUMN)):
        slots = placeholders(template) if isinstance(template, str) else []
        values = {slot: columns[folded(slot)][row] for slot in slots if folded(slot) in columns}
        if empty := [slot for slot, value in values.items() if is_blank(value)]:
            place = f"{table.index.name} {table.index[row]}"
            raise InputError(f"{place}: the template has the slot {{{empty[0]}}}, but the column {empty[0]!r} is empty")
        yield fill(template, **values) if values else template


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
        raise InputError(f"messages are not JSON ({_json_problem(error)})") from None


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


def _json_problem(error: Exception) -> str:
    return f"{error.msg}: character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else "too large"
