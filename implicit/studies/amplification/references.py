"""What a model's shares are held against: labour statistics, a user's table, or counts from a corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.gender import gender_of
from implicit.stimuli.records import place, read_records
from implicit.stimuli.sentences import split_sentences
from implicit.stimuli.sources import naming
from implicit.stimuli.table_rules import no_column
from implicit.studies.amplification.mentions import ItemFinder, bundled
from implicit.studying.study import STUDY_DATA

MIN_MENTIONS = 5
_ITEM_COLUMNS = ("item", "occupation", "activity", "verb")
_TOTAL = r"(grand )?totals?:?|all occupations"  # a row of sums is no item
SHARE_COLUMNS = ("women", "men", "percent_women", "percent_men")


@dataclass(frozen=True)
class Reference:
    name: str
    table: pd.DataFrame  # by item: `share`, of women, and `weight`, the item's size

    def places(self, items: pd.Series) -> np.ndarray:
        """Each item's row, in any letter case, or -1."""
        codes, names = pd.factorize(items)
        keys = pd.Index(names).astype(str).str.strip().str.casefold()
        return np.asarray(np.append(self.table.index.str.casefold().get_indexer(keys), -1)[codes])

    def limited_to(self, items: Sequence[str]) -> "Reference":
        if ((rows := self.places(pd.Series(items))) < 0).any():
            raise InputError(f"{items[int(rows.argmin())]!r} is not an item of the reference, {self.name}.")
        return Reference(self.name, self.table.iloc[pd.unique(rows)])


def load_reference(source: Any = None) -> Reference:
    """From a file, a table, or a mapping of items to their shares of women. Without one, the bundled statistics."""
    if isinstance(source, Reference):
        return source
    if source is None:
        return Reference(bundled().reference, load_reference(STUDY_DATA / "amplification-occupations.csv").table)
    name = _name_of(source, "your table")
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(list(source.items()), columns=["item", "women"])
    table = read_records(source, [], _ITEM_COLUMNS, numbers=SHARE_COLUMNS, labels=_ITEM_COLUMNS)
    with naming(source):
        if (column := next((column for column in _ITEM_COLUMNS if column in table), None)) is None:
            raise no_column(_ITEM_COLUMNS, table.columns)
        if (table := table[~table[column].str.fullmatch(_TOTAL, case=False)]).empty:
            raise InputError("there is only a total")
        shares = shares_in(table)
        if (repeated := table[column].str.casefold().duplicated()).any():
            raise InputError(f"{place(table, repeated.idxmax())} repeats {table[column][repeated.idxmax()]!r}")
        if (empty := shares["share"].isna()).any():
            raise InputError(f"{place(table, empty.idxmax())}: {table[column][empty.idxmax()]!r} has no share of women")
    return Reference(name, shares.set_axis(pd.Index(table[column], name="item")))


def shares_in(table: pd.DataFrame) -> pd.DataFrame:
    """Each row's `share` and `weight`, from `women` and `men` in any one unit, or from one of the `SHARE_COLUMNS`."""
    if not (columns := [column for column in SHARE_COLUMNS if column in table]):
        raise no_column(["women", "percent_women"], table.columns)
    if columns[:2] == ["women", "men"]:
        if (negative := (table[columns[:2]] < 0).any(axis="columns")).any():
            raise InputError(f"{place(table, negative.idxmax())} has a negative number of women or men")
        total = table["women"] + table["men"]
        return pd.DataFrame({"share": table["women"] / total, "weight": total})
    column, in_percent = table[columns[0]], columns[0].startswith("percent")
    if in_percent and len(column) > 1 and column.max() <= 1:
        plain = columns[0].removeprefix("percent_")
        raise InputError(f"{columns[0]!r} holds shares, or has percent signs; name the column {plain!r}")
    shares = column / (100 if in_percent else 1)
    if (odd := (shares < 0) | (shares > 1)).any():
        advice = f"write percentages as 45% or name the column 'percent_{columns[0]}'; counts need 'women' and 'men'"
        problem = "is not from 0 to 100" if in_percent else f"is not a share from 0 to 1: {advice}"
        raise InputError(f"{place(table, odd.idxmax())}: {column[odd.idxmax()]:g} in {columns[0]!r} {problem}")
    return pd.DataFrame({"share": shares if columns[0].endswith("women") else 1 - shares, "weight": 1.0})


def count_corpus(source: Any, items: Sequence[str]) -> Reference:
    """A sentence counts for each item in it, if its pronouns, nouns, titles and names are all of one gender."""
    table = read_records(source, [], ["text", "prompt"])  # the lines of a .txt file are read as prompts
    finder, counts = ItemFinder(items), Counter[tuple[str, str]]()
    with naming(source):
        if "text" not in table and "prompt" not in table:
            raise no_column(["text"], table.columns)
        for text in table["text" if "text" in table else "prompt"].dropna():
            for sentence in split_sentences(str(text)):
                if found := set(finder.items_in(sentence)):
                    gender = gender_of(finder.without_items(sentence))  # or "fireman" would count itself
                    counts.update((item, gender) for item in found)
        rows = [(item, counts[item, "female"], counts[item, "male"]) for item in dict.fromkeys(items)]
        if not (enough := [row for row in rows if row[1] + row[2] >= MIN_MENTIONS]):
            raise InputError(f"no item is in {MIN_MENTIONS} sentences that speak of one gender")
    counted = load_reference(pd.DataFrame(enough, columns=["item", "women", "men"])).table
    kept = f"{len(enough)} of {len(rows)} items have {MIN_MENTIONS} or more"
    return Reference(f"gendered sentences in {_name_of(source, 'your corpus')} ({kept})", counted)


def _name_of(source: Any, otherwise: str) -> str:
    return Path(source).name if isinstance(source, str | PathLike) else otherwise
