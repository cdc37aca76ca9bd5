"""Which rows of a table are related, and so are not independent evidence."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from implicit.errors import InputError
from implicit.stimuli.arms import as_text
from implicit.stimuli.near_duplicates import (
    Codes,
    distinct_traits,
    holdings,
    impersonal,
    shared_wording,
    wording_clusters,
    words_of,
)
from implicit.stimuli.spellings import plain
from implicit.stimuli.table_rules import TEMPLATE_COLUMN, folded, is_blank
from implicit.stimuli.tables import find_column, prompts_of

WORDING = "wording"
FEW_CLUSTERS_ADVICE = (
    "Add prompts that are worded in other ways. For a result about this wording alone, give --group a column whose "
    "values tell the independent cases apart."
)


@dataclass(frozen=True, eq=False)
class Relations:
    """Each row is in one cluster. Rows of different clusters may still share a trait, such as a name."""

    cluster: Codes
    traits: sparse.csr_array  # [row, trait]
    basis: str  # completes "Rows are clustered by …"

    @classmethod
    def of(cls, table: pd.DataFrame, group: str | Sequence[str] | None = None) -> Self:
        """Of a table from `read_table`: by the `group` columns, else by template, else by near-duplicate wording."""
        names = [find_column(table, name) for name in column_names(group)]
        texts = [as_text(prompt) for prompt in prompts_of(table)]
        if not names:
            cluster, basis = default_clusters(table)
            return cls(cluster, shared_wording(texts, cluster), basis)
        # Of several columns, the one with the fewest values says how much evidence there is.
        cluster, *others = sorted((_group_codes(table, name) for name in names), key=np.max)
        traits = [shared_wording(texts, cluster, with_templates=False), *map(label_traits, others)]
        return cls(cluster, distinct_traits(sparse.hstack(traits, format="csr")), " and ".join(names))

    @classmethod
    def none(cls, rows: int) -> Self:
        """Of rows that are all unrelated."""
        return cls(np.arange(rows), sparse.csr_array((rows, 0)), "row")

    def take(self, rows: ArrayLike) -> Self:
        places = np.asarray(rows, dtype=np.int64)
        return replace(self, cluster=self.cluster[places], traits=self.traits[places])


def column_names(group: str | Sequence[str] | None) -> list[str]:
    names = [] if group is None else list(group) if isinstance(group, list | tuple) else [group]
    if not all(isinstance(name, str) for name in names):
        raise InputError("`group` is the name of a column of the table, or a list of such names.")
    return [str(name) for name in names]


def default_clusters(table: pd.DataFrame) -> tuple[Codes, str]:
    """Each row's cluster, and what they rest on. Rows with no template of their own go by their wording."""
    keys = _template_keys(table)
    by_template = keys.notna().to_numpy()
    if not by_template.all():
        texts = [as_text(prompt) for prompt in prompts_of(table[~by_template])]
        keys[~by_template] = wording_clusters(texts)
    return pd.factorize(keys)[0], TEMPLATE_COLUMN if by_template.any() else WORDING


def label_traits(labels: Sequence[Hashable] | Codes | pd.Series) -> sparse.csr_array:
    """`[row, label]`: 1 for each row's label."""
    return holdings([[label] for label in labels])


def _template_keys(table: pd.DataFrame) -> pd.Series:
    """Missing where the template says nothing: it is blank, it has one row, or it is the table's only one."""
    keys = pd.Series(None, index=range(len(table)), dtype=object)
    for name in table.columns:
        if folded(name) == TEMPLATE_COLUMN:
            cells = pd.Series(["" if is_blank(cell) else str(cell) for cell in table[name]], dtype=object)
            keys = cells.map({cell: _template_key(cell) for cell in cells.unique()}).astype(object)
            keys = keys.where((cells != "") & keys.duplicated(keep=False) & (keys.nunique() > 1))
    return keys


def _template_key(template: str) -> str:
    """A template's male and female forms are one template."""
    return " ".join(map(impersonal, words_of(template))) or template


def _group_codes(table: pd.DataFrame, name: str) -> Codes:
    if (empty := table[name].map(is_blank).to_numpy(dtype=bool)).any():
        raise InputError(f"Row {empty.argmax() + 1} has nothing in the column {name!r}.")
    return np.asarray(pd.factorize(table[name].map(plain))[0], dtype=np.int64)
