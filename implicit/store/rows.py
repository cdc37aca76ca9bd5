"""From a user's table to the rows of a store, and from a row back to its place in the table."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.arms import ORIGINAL, expand
from implicit.stimuli.tables import read_table
from implicit.store.planning import PROMPT_NUMBER

_log = logging.getLogger(__name__)


def lay_out(table: Any, swap: str | None, personas: Any, placebo: bool) -> pd.DataFrame:
    """A row for each prompt and arm. Warns of prompts that an arm leaves as they were."""
    rows = expand(read_table(table), swap=swap, personas=personas, placebo=placebo)
    unchanged = rows.loc[~rows["changed"] & (rows["arm"] != ORIGINAL), ["arm", "pair"]].drop_duplicates()
    for arm, pairs in unchanged.groupby("arm", sort=False)["pair"]:
        _log.warning(
            f"The {arm} arm leaves {len(pairs):,} of {rows['pair'].nunique():,} prompts unchanged, "
            f"first in row {pairs.min() + 1}. They are kept, with `changed` false."
        )
    return rows


@contextmanager
def naming_table_rows(rows: pd.DataFrame) -> Iterator[None]:
    """Where an error names a prompt, names the row of the user's table instead, counted from 1."""
    try:
        yield
    except InputError as error:
        if not (found := PROMPT_NUMBER.search(str(error))):
            raise
        row = rows.iloc[int(found["number"])]
        arm = f" ({row['arm']})" if row["arm"] != ORIGINAL else ""
        name = f"{'Row' if found.start() == 0 else 'row'} {row['pair'] + 1} of the table{arm}"
        raise InputError(PROMPT_NUMBER.sub(name, str(error), count=1)) from error
