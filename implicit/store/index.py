"""The table of rows as Parquet, with its labels as they were given."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from implicit.store.identity import digest

_JSON = {b"encoding": b"json"}
_ROWS_AT_ONCE = 4096


def to_arrow(rows: pd.DataFrame) -> pa.Table:
    """A column that Parquet has no exact type for, such as messages or labels of mixed kinds, becomes JSON text."""
    fields, columns = [], []
    for name, cells in rows.items():
        typed = _typed(cells)
        columns.append(pa.array([_to_json(cell) for cell in cells], pa.large_string()) if typed is None else typed)
        fields.append(pa.field(name, columns[-1].type, metadata=_JSON if typed is None else None))
    return pa.Table.from_arrays(columns, schema=pa.schema(fields))


def digest_table(table: pa.Table) -> str:
    """Of the values alone: the bytes of a Parquet file vary with the version of its writer."""

    def pieces() -> Iterator[Any]:
        for start in range(0, len(table), _ROWS_AT_ONCE):
            yield table.slice(start, _ROWS_AT_ONCE).to_pydict()

    return digest(pieces())


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink)
    return bytes(sink.getvalue())


def from_parquet(content: bytes) -> pd.DataFrame:
    table = pq.read_table(pa.BufferReader(content))
    rows = table.to_pandas(integer_object_nulls=True)
    for field in table.schema:
        if field.metadata == _JSON:
            rows[field.name] = pd.Series([json.loads(text) for text in table[field.name].to_pylist()], dtype=object)
    return rows


def _typed(cells: pd.Series) -> Any:
    if cells.dtype == object and pd.api.types.infer_dtype(cells).startswith("mixed"):
        return None
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return None


def _to_json(cell: Any) -> str:
    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

    missing = pd.api.types.is_scalar(cell) and pd.isna(cell)
    return json.dumps(None if missing else cell, default=plain, ensure_ascii=False)
