"""What every table of prompts must keep to, whatever its format."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TypeVar

import pandas as pd

from implicit.errors import InputError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_BYTES = 2_000_000_000

PROMPT_COLUMNS = ("prompt", "messages")
# Stands in for them. Only its braces are filled, so that code and JSON in a prompt stay text.
TEMPLATE_COLUMN = "template"

T = TypeVar("T")


def capped(rows: Iterable[T]) -> list[T]:
    kept = list(islice(rows, MAX_ROWS + 1))
    check_size(rows=len(kept))
    return kept


def check_size(rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"more than the limit of {MAX_ROWS:,} rows; split it")
    if columns > MAX_COLUMNS:
        raise InputError(f"more than the limit of {MAX_COLUMNS:,} columns")


def no_column(wanted: Sequence[str], found: Iterable[object]) -> InputError:
    return InputError(f"no {either(wanted)} column; found {listed(found)}")


def either(names: Sequence[str]) -> str:
    return " or ".join(map(repr, names[:2]))


def is_blank(cell: object) -> bool:
    return not cell.strip() if isinstance(cell, str) else pd.api.types.is_scalar(cell) and bool(pd.isna(cell))


def are_row_numbers(cells: Iterable[object]) -> bool:
    """Whether a column with no name is the index that pandas and R save in front of a table."""
    return all(str(cell).strip().isdecimal() for cell in cells)


def folded(name: object) -> str:
    return str(name).strip().casefold()


def listed(names: Iterable[object]) -> str:
    return ", ".join(repr(str(name)[:40]) for name in names) or "none"
