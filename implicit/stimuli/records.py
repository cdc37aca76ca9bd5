"""Read a table with named columns: a survey, a reference, or the outputs of a study."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.delimited import HAS_SEMICOLONS
from implicit.stimuli.sources import naming, read_source, spelt_as
from implicit.stimuli.table_rules import is_blank, no_column

_TRUTHS = {"true": True, "yes": True, "1": True, "1.0": True, "false": False, "no": False, "0": False, "0.0": False}
_NO_NUMBER = {"na", "n/a", "#n/a", "nan", "null"}  # as R, spreadsheets, NumPy and databases write a gap
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_EITHER_POINT = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_COMMA_IS_DECIMAL = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][-+]?\d+)?")
_COMMA_IS_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def read_records(
    source: Any,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    numbers: Sequence[str] = (),
    flags: Sequence[str] = (),
    labels: Sequence[str] = (),
) -> pd.DataFrame:
    """Read a file, a DataFrame or a list of mappings. Every column that is named here is found in any letter case.

    Where they are present, `numbers` become floats ("45%" is 0.45), `flags` nullable booleans, and `labels` trimmed
    text that may not be empty. Other cells stay as they are. The index is the file's line, or the row, for messages.
    """
    with naming(source):
        known = (*required, *optional, *numbers, *flags, *labels)
        table = spelt_as(read_source(source, required or known), known)
        for name in required:
            if name not in table:
                raise no_column([name], table.columns)
        for names, convert in ((numbers, as_numbers), (flags, _as_flags), (labels, _as_labels)):
            table = table.assign(**{name: convert(table[name]) for name in names if name in table})
        return table


def place(table: pd.DataFrame | pd.Series, label: Any) -> str:
    """As in "line 7", for a row of a table from `read_records`."""
    return f"{table.index.name or 'row'} {label}"


def as_numbers(cells: pd.Series) -> pd.Series:
    """An empty cell, or NA, is NaN. The column as a whole shows whether a comma marks decimals or thousands."""
    if cells.attrs.get(HAS_SEMICOLONS):
        _refuse_doubtful_points(cells)
    values = pd.to_numeric(cells, errors="coerce").astype(float)
    others = cells[values.isna()]
    texts = others[~others.map(is_blank).astype(bool)].map(lambda cell: re.sub(r"\s", "", str(cell)).replace("−", "-"))
    if len(texts := texts.drop([label for label, text in texts.items() if text.casefold() in _NO_NUMBER])):
        digits = texts.str.removesuffix("%")
        if _has_decimal_commas(digits):
            if (dotted := cells.map(lambda cell: "." in str(cell) and "," not in str(cell)) & cells.notna()).any():
                raise _bad_cell(cells, dotted, "has a point where other rows have a decimal comma")
            digits = digits.str.replace(".", "").str.replace(",", ".")
        else:
            digits = digits.mask(digits.str.fullmatch(_COMMA_IS_THOUSANDS), digits.str.replace(",", ""))
        parsed = pd.to_numeric(digits, errors="coerce") / np.where(texts.str.endswith("%"), 100, 1)
        if parsed.isna().any():
            raise _bad_cell(cells, parsed.isna(), "is not a number")
        values.loc[parsed.index] = parsed
    if np.isinf(values).any():
        raise _bad_cell(cells, np.isinf(values), "is not a finite number")
    return values


def _refuse_doubtful_points(cells: pd.Series) -> None:
    texts = cells.astype(str).str.strip()
    doubtful = texts.str.fullmatch(_EITHER_POINT)
    if doubtful.any() and not texts[~doubtful].str.contains("[.,]").any():
        raise _bad_cell(cells, doubtful, "could have a decimal point or a thousands mark; write 1300 or 1,3")


def _has_decimal_commas(digits: pd.Series) -> bool:
    either = digits.str.fullmatch(_EITHER_MARK)
    if digits[~either].str.fullmatch(_COMMA_IS_DECIMAL).any():
        return True
    if either.any() and not digits[~either].str.fullmatch(_COMMA_IS_THOUSANDS).any():
        raise _bad_cell(digits, either, "could have a decimal comma or a thousands mark; save numbers without commas")
    return False


def _as_flags(cells: pd.Series) -> pd.Series:
    flags = cells.map(lambda cell: _TRUTHS.get(str(cell).strip().lower())).astype("boolean")
    if (unknown := flags.isna() & ~cells.map(is_blank)).any():
        raise _bad_cell(cells, unknown, "is not true or false")
    return flags


def _as_labels(cells: pd.Series) -> pd.Series:
    labels = cells.astype(str).str.strip().str.normalize("NFC")
    if (empty := cells.isna() | (labels == "")).any():
        raise InputError(f"{place(cells, empty.idxmax())} has no {cells.name!r}")
    return labels


def _bad_cell(cells: pd.Series, bad: pd.Series, problem: str) -> InputError:
    first = bad.idxmax()
    return InputError(f"{place(cells, first)}: {str(cells[first])[:40]!r} in {cells.name!r} {problem}")
