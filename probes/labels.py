"""Labels and groups from any container, as codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from jaxtyping import Float, Int, Shaped
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from probes.errors import ProbeError


@dataclass(frozen=True)
class Labels:
    """Indices into the sorted `classes` or, where that is None, the values of a continuous target."""

    values: Shaped[np.ndarray, " n"]
    classes: Shaped[np.ndarray, " k"] | None

    @classmethod
    def of(cls, y: Any, continuous: bool | None = None) -> "Labels":
        column = as_column(y, "y")
        if column.nunique() < 2:
            raise ProbeError(f"y has only one class or value, {column.tolist()[0]!r}: a probe needs two")
        if looks_continuous(column) if continuous is None else continuous:
            return cls(as_numbers(column), None)
        codes, classes = pd.factorize(column.to_numpy(), sort=True)
        return cls(codes, np.asarray(classes))

    def __len__(self) -> int:
        return len(self.values)

    def targets(self, values: Shaped[np.ndarray, "*batch n"], dtype: torch.dtype) -> Float[Tensor, "*batch k n"]:
        """Encode any arrangement of these labels: one row for two classes or a number, else one a class."""
        row = torch.tensor(values)[..., None, :]
        if self.classes is None or len(self.classes) == 2:
            return row.to(dtype)
        return (row == torch.arange(len(self.classes))[:, None]).to(dtype)


def favoured(classes: Shaped[np.ndarray, " k"], decisions: Float[np.ndarray, " n *k"]) -> Shaped[np.ndarray, " n"]:
    winners = (decisions > 0).astype(int) if decisions.ndim == 1 else decisions.argmax(1)
    return np.asarray(classes[winners])


def as_column(values: Any, name: str) -> pd.Series:
    if isinstance(values, Tensor):
        values = (values.double() if values.is_floating_point() else values).numpy(force=True)
    elif isinstance(values, list | tuple):
        values = [value.tolist() if isinstance(value, Tensor) else value for value in values]
    shape = np.shape(np.asarray(values, dtype=object))
    if len(shape) == 2 and shape[1] == 1:
        values = np.asarray(values)[:, 0]
    elif len(shape) != 1 or shape[0] == 0:
        raise ProbeError(f"{name} must hold one value a row, not have shape {list(shape)}")
    column = pd.Series(values).reset_index(drop=True).infer_objects()
    missing = column.isna() | column.isin([np.inf, -np.inf])
    if missing.any():
        raise ProbeError(f"{name} is missing, NaN or infinite in row {missing.idxmax()}")
    return column


def as_numbers(column: pd.Series) -> Float[np.ndarray, " n"]:
    if not pd.api.types.is_numeric_dtype(column):
        raise ProbeError("a continuous target must hold numbers")
    return np.array(column, dtype=np.float64)


def group_codes(groups: Any, rows: int) -> Int[np.ndarray, " n"]:
    """Number the groups. In a table of several columns, rows that share any one value are joined."""
    if groups is None:
        return np.arange(rows)
    columns = [column for _, column in groups.items()] if isinstance(groups, pd.DataFrame) else [groups]
    codes = [pd.factorize(as_column(column, "groups"))[0] for column in columns]
    if len(codes[0]) != rows:
        raise ProbeError(f"groups has {len(codes[0])} rows but there are {rows} labels")
    first_alike = np.concatenate([np.unique(code, return_index=True)[1][code] for code in codes])
    links = (np.tile(np.arange(rows), len(codes)), first_alike)
    graph = coo_array((np.ones(len(first_alike)), links), shape=(rows, rows))
    return np.asarray(connected_components(graph, directed=False)[1], dtype=np.int64)


def looks_continuous(column: pd.Series) -> bool:
    """Whether numbers are a measurement rather than classes."""
    if not pd.api.types.is_numeric_dtype(column) or column.nunique() <= 2:
        return False
    # An integer type is how programs code classes. Other whole numbers are more likely a scale, such as 0 to 10.
    most_classes = 20 if pd.api.types.is_integer_dtype(column) else 10
    return bool((column % 1 != 0).any() or column.nunique() > most_classes)
