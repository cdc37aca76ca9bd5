"""Treats as one the ways in which people type the same name or option."""

import unicodedata

import pandas as pd


def plain(text: object) -> str:
    """Without what letter case, spacing, Unicode form and curly apostrophes add."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).replace("’", "'").casefold().split())


def first_spellings(cells: pd.Series, within: pd.Series | None = None) -> pd.Series:
    """Each cell as its name was first spelt, among the rows that share its value of `within`."""
    names = cells.map({text: plain(text) for text in cells.unique()})
    return cells.groupby([names] if within is None else [names, within]).transform("first")
