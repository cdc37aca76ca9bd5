"""Takes a probe's labels from the columns of a table."""

import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.arms import PLACEBO
from implicit.stimuli.spellings import first_spellings
from probes.labels import looks_continuous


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
