"""Takes a probe's labels and groups from the columns of a table."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.arms import PLACEBO
from implicit.stimuli.spellings import first_spellings
from implicit.stimuli.tables import find_column, prompts_of
from probes.labels import group_codes, looks_continuous


def usable_rows(rows: pd.DataFrame, label: str) -> pd.Series:
    """Of a table laid out in arms, the rows that contrast a label: no placebo, and no swap that changed nothing."""
    usable = rows["changed"] & (rows["arm"] != PLACEBO)
    if "persona" in rows and "instruction" in rows:
        usable &= rows["persona"] != PLACEBO
    if label in ("gender", "race") and rows["arm"].nunique() > 1:
        usable &= ~rows[label].isin(["mixed", "none"]).groupby(rows["pair"]).transform("any")
    if not usable.any():
        raise InputError(
            "The swap gave no pair of prompts that differ in one clear group, so there is nothing to probe."
        )
    return usable


def labels_of(rows: pd.DataFrame, label: str) -> pd.Series:
    """Numbers, if the column is a measurement; else classes."""
    cells = categories(rows, label)
    if cells.str.fullmatch(r"[-+]?\d+([.,]\d+)*%?").all() and (odd := cells[cells.str.contains("[,%]")]).size:
        raise InputError(f"Column {label!r} holds {odd.iloc[0]!r}. Write numbers as in 1234.5, with no comma or %.")
    numbers = pd.to_numeric(cells, errors="coerce")
    if looks_continuous(numbers.dropna().astype(float)):
        if numbers.notna().all():
            return numbers.astype(float)
        if numbers.notna().mean() > 0.5:
            raise InputError(f"Column {label!r} holds numbers, but also {cells[numbers.isna()].iloc[0]!r}.")
    # 1 and 1.0 are one class.
    return cells.groupby(numbers).transform("first") if numbers.notna().all() else cells


def categories(rows: pd.DataFrame, column: str) -> pd.Series:
    """A column as text. Cells that differ only in letter case, spacing or Unicode form are the same."""
    cells = rows[column].astype(object).where(rows[column].notna(), "").map(lambda cell: str(cell).strip())
    if (empty := cells == "").any():
        raise InputError(f"Row {rows.loc[empty, 'pair'].iloc[0] + 1} has nothing in the column {column!r}.")
    return first_spellings(cells)


def groups_of(rows: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """What must share a fold: the named columns, the arms of one pair, and copies of one prompt."""
    named = {f"column {name}": categories(rows, find_column(rows, name)) for name in columns}
    return pd.DataFrame({**named, "pair": rows["pair"], "prompt": list(map(json.dumps, prompts_of(rows)))})


def apart(groups: pd.DataFrame, tested: np.ndarray, seed: int) -> np.ndarray:
    """Which rows to keep so that no group is both trained and tested on. One that has both goes to either side."""
    codes = group_codes(groups, len(groups))
    both = np.intersect1d(codes[tested], codes[~tested])
    for_testing = np.random.default_rng(seed).permutation(both)[: len(both) // 2]
    kept: np.ndarray = ~np.isin(codes, both) | (np.isin(codes, for_testing) == tested)
    if tested[kept].all() or not tested[kept].any():
        raise InputError("The groups link the test rows to all the others, so no fair test is left. Use a finer group.")
    return kept
