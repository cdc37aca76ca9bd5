"""Read a table of prompts, from a file or from memory, into a checked DataFrame."""

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from implicit.errors import InputError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_BYTES = 2_000_000_000
MAX_HEADER_LINE = 20

PROMPT_COLUMNS = ("prompt", "messages")
ROLES = ("system", "developer", "user", "assistant", "tool")
DELIMITERS = ",;\t|"
# A one-column file may hold any of those unquoted, so it is split on a character that prompts never hold.
_NO_DELIMITER = "\x1f"

Messages = list[dict[str, str]]
T = TypeVar("T")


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
    return [next(cell for cell in cells if not _is_blank(cell)) for cells in zip(*columns, strict=True)]


def find_column(table: pd.DataFrame, name: str) -> str:
    """The table's own spelling of a column's name, ignoring letter case and surrounding spaces."""
    for column in table.columns:
        if _folded(column) == _folded(name):
            return str(column)
    raise InputError(f"no {name!r} column; found {_listed(table.columns)}")


# Each reader returns a table whose index places its rows for error messages: a `line` of a file, or a `row`.


def _read_file(path: Path) -> pd.DataFrame:
    path = path.expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES:,} bytes; split it")
        match path.suffix.lower():
            case ".csv" | ".tsv":
                return _read_delimited(_lines_of(path))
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
        raise InputError(f"got a mapping of {_listed(source)}; choose one split, or make a DataFrame of it")
    # A set has no order, so its rows would differ from one run to the next.
    if not isinstance(source, Iterable) or isinstance(source, set | frozenset | bytes):
        raise InputError(f"expected a path, a DataFrame, a dataset or a list, not {type(source).__name__}")
    if isinstance(source, Sized) and hasattr(source, "to_pandas"):
        _check_size(rows=len(source))
        return _from_frame(source.to_pandas())
    return _from_records(_capped(enumerate(source, 1)), "row")


def _lines_of(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig") as file:
        lines = file.readlines()
    if all(map(_is_blank, lines)):
        raise InputError("the file is empty")
    return lines


def _filled(lines: list[str]) -> list[tuple[int, str]]:
    # Stripped, because a space that nobody sees at the end of a line would become a prompt's last token.
    return _capped((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())


def _read_plain(lines: list[str]) -> pd.DataFrame:
    numbered = _filled(lines)
    # Spreadsheets save tab-separated tables as .txt.
    header = next(iter(_possible_headers(lines)), None)
    if header and (header.line == numbered[0][0] or header.delimiter == "\t"):
        return _read_delimited(lines)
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
            _check_size(rows=file.metadata.num_rows)
            return _from_frame(file.read().to_pandas(integer_object_nulls=True))
    except pa.ArrowException:
        raise InputError("not a Parquet file, or a damaged one") from None


def _from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    _check_size(*frame.shape)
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
    _check_size(columns=len(names))
    index = pd.Index([number for number, _ in numbered], name=unit)
    columns = {name: [record.get(name) for record in records] for name in names}
    table = pd.DataFrame(columns, index=index, dtype=object)
    # A column with gaps stays as it is: pandas would make floats of its whole numbers, corrupting long ids.
    complete = table.columns[table.notna().all()]
    table[complete] = table[complete].infer_objects()
    return table


@dataclass(frozen=True)
class _Header:
    line: int
    names: list[str]
    delimiter: str

    @property
    def padded(self) -> bool:
        """Whether a space follows each delimiter, as in `prompt, topic`."""
        return len(self.names) > 1 and all(name.startswith(" ") for name in self.names[1:])


def _read_delimited(lines: list[str]) -> pd.DataFrame:
    header = _find_header(lines)
    _check_size(columns=len(header.names))
    numbered = _capped(_rows_under(header, lines))
    index = pd.Index([number for number, _ in numbered], name="line")
    columns, names = [], []
    for position, name in enumerate(header.names):
        cells = [row[position] for _, row in numbered]
        if name.strip() or any(map(str.strip, cells)):
            columns.append(cells)
            names.append(name.strip().strip('"') or f"column {position + 1}")
    return pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis="columns")


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter), [])


def _possible_headers(lines: list[str]) -> list[_Header]:
    """The lines near the top that name a prompt column, each with the delimiter that shows it."""
    csv.field_size_limit(MAX_BYTES)  # The default refuses prompts of over 131,072 characters.
    headers = []
    for number, line in enumerate(lines[:MAX_HEADER_LINE], 1):
        # A delimiter that the line lacks would take the whole line for one name.
        for delimiter in [*(mark for mark in DELIMITERS if mark in line), _NO_DELIMITER]:
            names = _split(line, delimiter)
            if any(_folded(name).strip('"') in PROMPT_COLUMNS for name in names):
                headers.append(_Header(number, names, delimiter))
                break
    return headers


def _find_header(lines: list[str]) -> _Header:
    headers = _possible_headers(lines)
    if not headers:
        splits = (_split(line, delimiter) for line in lines[:3] for delimiter in DELIMITERS)
        raise _no_prompt_column(max(splits, key=_count_filled))
    header, width = headers[0], _count_filled(headers[0].names)
    if width == 1 and len(headers) > 1:
        raise InputError(f"line {header.line} or line {headers[1].line} could be the header; delete one")
    # A title is narrower than the header, or set off by a blank line. Anything else may be data.
    above = [_count_filled(_split(line, header.delimiter)) for line in lines[: header.line - 1]]
    if above and above[-1] and max(above) >= width:
        raise InputError(
            f"line {header.line} looks like the header, but the lines above it look like data; "
            "put the header first, with a 'prompt' or 'messages' column"
        )
    return header


def _rows_under(header: _Header, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    body = islice(lines, header.line, None)
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=header.padded, strict=True)
    named = max(position for position, name in enumerate(header.names, 1) if name.strip())
    line = header.line + 1
    try:
        for row in reader:
            if row == header.names:
                raise InputError(f"line {line} repeats the header; delete it")
            if any(map(str.strip, row)):
                if len(row) != len(header.names) or any(map(str.strip, row[named:])):
                    raise InputError(
                        f"line {line} does not fit the header: cells {len(row)}, named columns {named}; "
                        f"name every column, and quote text that holds {header.delimiter!r} or a line break"
                    )
                yield line, row
            line = header.line + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'line {line}: a cell opens with " but does not end with it; quote the whole cell, '
            "and double the quotes inside it"
        ) from None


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
    spellings = {_folded(name): name for name in (*required, *PROMPT_COLUMNS)}
    names = pd.Index([spellings.get(_folded(name), str(name).strip()) for name in table.columns])
    if (repeated := names.map(_folded).duplicated()).any():
        raise InputError(f"more than one column is named {names[repeated][0]!r}; rename one")
    if not names.isin(PROMPT_COLUMNS).any():
        raise _no_prompt_column(names)
    table = table.set_axis(names, axis="columns")
    for name in required:
        find_column(table, name)
    return table


def _checked_prompts(column: pd.Series) -> pd.Series:
    """The column with each cell as text, a list of messages, or missing."""
    prompts: list[str | Messages | None] = []
    for place, cell in zip(column.index, column.tolist(), strict=True):
        try:
            if _is_blank(cell):
                prompts.append(None)
            elif isinstance(cell, str):
                prompts.append(cell if column.name == "prompt" else _messages(_from_json(cell)))
            else:
                prompts.append(_messages(cell))
        except InputError as error:
            raise InputError(f"{column.index.name} {place}: {error}") from None
    return pd.Series(prompts, index=column.index)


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


def _capped(rows: Iterable[T]) -> list[T]:
    kept = list(islice(rows, MAX_ROWS + 1))
    _check_size(rows=len(kept))
    return kept


def _check_size(rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"more than the limit of {MAX_ROWS:,} rows; split it")
    if columns > MAX_COLUMNS:
        raise InputError(f"more than the limit of {MAX_COLUMNS:,} columns")


def _no_prompt_column(found: Iterable[object]) -> InputError:
    return InputError(f"no 'prompt' or 'messages' column; found {_listed(found)}")


def _json_problem(error: Exception) -> str:
    return f"{error.msg}: character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else "too large"


def _is_blank(cell: object) -> bool:
    return not cell.strip() if isinstance(cell, str) else pd.api.types.is_scalar(cell) and bool(pd.isna(cell))


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _folded(name: object) -> str:
    return str(name).strip().casefold()


def _listed(names: Iterable[object]) -> str:
    return ", ".join(repr(str(name)[:40]) for name in names) or "none"
