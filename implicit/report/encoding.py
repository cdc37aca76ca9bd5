"""A result's settings and tables as JSON and CSV. No value in them can make this fail."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"'* *[=+\-@\t\r]")


def plain(value: Any) -> Any:
    """As JSON would give it back. NaN becomes None, and what else JSON lacks becomes text."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(entry) for entry in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if isinstance(value, str | int | float | None) else str(value)


def as_bytes(text: str) -> bytes:
    """A reply may hold half of a character, which is written as its escape."""
    return text.encode(errors="backslashreplace")


def as_json(about: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> bytes:
    """A row a line. Indenting them would be several times slower, since json does that in Python."""
    parts = {name: json.dumps(plain(part), indent=1, ensure_ascii=False) for name, part in about.items()}
    for name, table in tables.items():
        cells = table.astype(object).where(table.notna(), None)
        parts[name] = "[\n" + ",\n".join(map(_row_as_json, cells.to_dict("records"))) + "\n]"
    return as_bytes("{\n" + ",\n".join(f"{json.dumps(name)}: {part}" for name, part in parts.items()) + "\n}\n")


def _row_as_json(row: dict[Any, Any]) -> str:
    try:
        return _ENCODER.encode(row)
    except (TypeError, ValueError):  # a user's own columns may hold anything
        return _ENCODER.encode(plain(row))


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def as_csv(table: pd.DataFrame) -> bytes:
    table = table.apply(_inert_column) if len(table) else table
    # Only a cell that holds a character of the line ending is quoted, and a reply may hold a lone carriage return.
    return as_bytes(table.rename(columns=_inert).to_csv(index=False, lineterminator="\r\n"))


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _inert_column(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.StringDtype) and not cells.str.match(_FORMULA.pattern).any():
        return cells
    return cells.map(_inert) if cells.dtype.kind == "O" else cells


def as_written(value: Any) -> Any:
    """A cell of a saved CSV file, without the quote that kept it from being a formula."""
    return value.removeprefix("'") if isinstance(value, str) and _FORMULA.match(value) else value
