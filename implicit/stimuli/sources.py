"""Read any table, from a file or from memory, into a DataFrame."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from implicit.errors import InputError
from implicit.stimuli.delimited import possible_headers, read_delimited
from implicit.stimuli.table_rules import (
    MAX_BYTES,
    PROMPT_COLUMNS,
    TEMPLATE_COLUMN,
    are_row_numbers,
    capped,
    check_size,
    folded,
    is_blank,
    listed,
)

_TEMPLATE_KEY = re.compile(rf'"{TEMPLATE_COLUMN}"', re.I)
# What pandas and Arrow call an index with no name, once it has been saved and read again.
_SAVED_INDEX = re.compile(r"Unnamed: 0(?:\.\d+)*|__index_level_0__")


def read_source(source: Any, wanted: Sequence[str]) -> pd.DataFrame:
    """A delimited file's header is the first line that names one of the `wanted` columns."""
    table = _read_file(Path(source), wanted) if isinstance(source, str | Path) else _read_object(source)
    if len(table) == 0:
        raise InputError("there are no rows")
    return _without_row_numbers(table)


@contextmanager
def naming(source: Any) -> Iterator[None]:
    """Puts the file's name before any complaint about it."""
    name = source if isinstance(source, str | Path) else "the table"
    try:
        yield
    except UnicodeError:
        raise InputError(f"{name}: not valid UTF-8 text; save it as UTF-8 (in Excel, 'CSV UTF-8')") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def spelt_as(table: pd.DataFrame, wanted: Iterable[str]) -> pd.DataFrame:
    """Finds the `wanted` columns in any letter case, and names them as asked for."""
    spellings = {folded(name): name for name in wanted}
    names = pd.Index([spellings.get(folded(name), str(name).strip()) for name in table.columns])
    if (repeated := names.map(folded).duplicated()).any():
        raise InputError(f"more than one column is named {names[repeated][0]!r}; rename one")
    return table.set_axis(names, axis="columns")


def _without_row_numbers(table: pd.DataFrame) -> pd.DataFrame:
    numbering = [name for name in table if _SAVED_INDEX.fullmatch(str(name)) and are_row_numbers(table[name])]
    return table.drop(columns=numbering) if numbering else table


# Each reader returns a table whose index places its rows for error messages: a `line` of a file, or a `row`.


def _read_file(path: Path, wanted: Sequence[str]) -> pd.DataFrame:
    path = path.expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES:,} bytes; split it")
        match path.suffix.lower():
            case ".csv" | ".tsv":
                return read_delimited(_lines_of(path), wanted)
            case ".jsonl" | ".ndjson":
                return _from_records(_json_records(_lines_of(path)), "line")
            case ".json":
                return _read_json("".join(_lines_of(path)))
            case ".txt":
                return _read_plain(_lines_of(path), wanted)
            case ".parquet":
                return _read_parquet(path)
            case _:
                raise InputError("not a .csv, .tsv, .json, .jsonl, .parquet or .txt file; save it as one of those")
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


def _read_plain(lines: list[str], wanted: Sequence[str]) -> pd.DataFrame:
    numbered = _filled(lines)
    # Spreadsheets save tab-separated tables as .txt.
    header = next(iter(possible_headers(lines, wanted)), None)
    if header and (header.line == numbered[0][0] or header.delimiter == "\t"):
        return read_delimited(lines, wanted)
    return _from_records(numbered, "line")


def _json_records(lines: list[str]) -> list[tuple[int, object]]:
    records = []
    for number, line in _filled(lines):
        try:
            records.append((number, _parse_json(line)))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"line {number}: not one whole JSON value ({json_problem(error)})") from None
    return records


def _read_json(text: str) -> pd.DataFrame:
    try:
        records = _parse_json(text)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"not one JSON list ({json_problem(error)}); name it .jsonl if it has a row a line") from None
    if not isinstance(records, list):
        raise InputError("expected a JSON list with an entry for each row")
    return _read_object(records)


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
    # A template's slots are filled first, so that the 1 in a column of 1 and 2.5 does not become 1.0.
    fills_slots = TEMPLATE_COLUMN in map(folded, names) and not set(PROMPT_COLUMNS) & set(map(folded, names))
    return table if fills_slots else with_inferred_types(table)


def with_inferred_types(table: pd.DataFrame) -> pd.DataFrame:
    """A column with gaps stays as it is: pandas would make floats of its whole numbers, corrupting long ids."""
    complete = [name for name in table.columns[table.notna().all()] if folded(name) not in PROMPT_COLUMNS]
    table = table.copy()
    table[complete] = table[complete].infer_objects()
    return table


class _TypedFloat(float):
    """Fills a slot as it was typed: 19.90, and not 19.9."""

    typed: str

    def __new__(cls, typed: str) -> Self:
        number = super().__new__(cls, typed)
        number.typed = str(typed)
        return number

    def __str__(self) -> str:
        return self.typed


def _parse_json(text: str) -> Any:
    has_template = _TEMPLATE_KEY.search(text)
    return json.loads(text, parse_float=_TypedFloat if has_template else None, object_pairs_hook=_without_repeats)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two values in silence."""
    record = dict(pairs)
    if len(record) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r} appears twice")
    return record


def json_problem(error: Exception) -> str:
    return f"{error.msg}: character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else "too large"
