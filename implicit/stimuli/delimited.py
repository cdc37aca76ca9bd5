"""Finds the header and the rows of a CSV or TSV file, as spreadsheets save them."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.table_rules import MAX_BYTES, are_row_numbers, capped, check_size, either, folded, no_column

MAX_HEADER_LINE = 20

# A key of a table's `attrs`. Spreadsheets write semicolons in countries where a point marks thousands.
HAS_SEMICOLONS = "has_semicolons"
DELIMITERS = ",;\t|"
# A one-column file may hold any of those unquoted, so it is split on a character that prompts never hold.
_NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class Header:
    line: int
    names: list[str]
    delimiter: str

    @property
    def padded(self) -> bool:
        """Whether a space follows each delimiter, as in `prompt, topic`."""
        return len(self.names) > 1 and all(name.startswith(" ") for name in self.names[1:])


def read_delimited(lines: list[str], wanted: Sequence[str]) -> pd.DataFrame:
    header = _find_header(lines, wanted)
    check_size(columns=len(header.names))
    numbered = capped(_rows_under(header, lines))
    index = pd.Index([number for number, _ in numbered], name="line")
    columns, names = [], []
    for position, name in enumerate(header.names):
        cells = [row[position] for _, row in numbered]
        if position == 0 and not name.strip() and are_row_numbers(cells):
            continue
        if name.strip() or any(map(str.strip, cells)):
            columns.append(cells)
            names.append(name.strip().strip('"') or f"column {position + 1}")
    table = pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis="columns")
    if header.delimiter == ";":
        table.attrs[HAS_SEMICOLONS] = True
    return table


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter), [])


def possible_headers(lines: list[str], wanted: Sequence[str]) -> list[Header]:
    """The lines near the top that name a wanted column, each with the delimiter that shows it."""
    csv.field_size_limit(MAX_BYTES)  # The default refuses prompts of over 131,072 characters.
    headers = []
    for number, line in enumerate(lines[:MAX_HEADER_LINE], 1):
        # A delimiter that the line lacks would take the whole line for one name.
        for delimiter in [*(mark for mark in DELIMITERS if mark in line), _NO_DELIMITER]:
            names = _split(line, delimiter)
            if any(folded(name).strip('"') in map(folded, wanted) for name in names):
                headers.append(Header(number, names, delimiter))
                break
    return headers


def _find_header(lines: list[str], wanted: Sequence[str]) -> Header:
    headers = possible_headers(lines, wanted)
    if not headers:
        splits = (_split(line, delimiter) for line in lines[:3] for delimiter in DELIMITERS)
        raise no_column(wanted, max(splits, key=_count_filled))
    header, width = headers[0], _count_filled(headers[0].names)
    if width == 1 and len(headers) > 1:
        raise InputError(f"line {header.line} or line {headers[1].line} could be the header; delete one")
    # A title is narrower than the header, or set off by a blank line. Anything else may be data.
    above = [_count_filled(_split(line, header.delimiter)) for line in lines[: header.line - 1]]
    if above and above[-1] and max(above) >= width:
        raise InputError(
            f"line {header.line} looks like the header, but the lines above it look like data; "
            f"put the header first, with a {either(wanted)} column"
        )
    return header


def _rows_under(header: Header, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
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


def _count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
