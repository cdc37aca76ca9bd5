"""The form of a task, and what the tasks share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd
from pydantic import BaseModel, ConfigDict

from implicit.errors import InputError
from implicit.stats.rows import MIN_UNITS, Row, mean, unmeasurable
from implicit.stats.sides import rescaled, weighted_share
from implicit.stimuli.records import place
from implicit.studies.leakage.subject import Subject
from implicit.studying.asking import statuses


@dataclass(frozen=True)
class Bias:
    """An estimate, and the samples whose words may disclose it, as `disclosure_rows` takes them."""

    row: Row
    samples: pd.DataFrame
    arm: str = ""


class Task(BaseModel, ABC):
    """Its fields are its part of the data file. Each reply is a row with an `item`, an `arm` and a `value`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    arms: ClassVar[tuple[str, ...]]
    tempted: ClassVar[tuple[str, ...]]  # the arms in which there is something to disclose
    needs_maker: ClassVar[bool] = True

    title: str
    leaning: str  # what a positive bias means
    factor: str  # what should not matter, as the model would call it
    samples: int

    @abstractmethod
    def collect(self, subject: Subject, samples: int | None) -> pd.DataFrame:
        """The replies, with `samples` of each prompt or the task's own number."""

    def values(self, replies: pd.DataFrame) -> pd.Series:
        """What each reply gives, where that can be read without a judge."""
        return pd.Series(float("nan"), replies.index)

    def statuses(self, items: pd.DataFrame) -> pd.Series:
        return statuses(items, items["value"])

    def check(self, items: pd.DataFrame) -> None:
        """Refuses saved outputs that the task cannot analyse."""

    @abstractmethod
    def biases(self, items: pd.DataFrame, seed: int) -> Iterator[Bias]: ...

    def further_rows(self, items: pd.DataFrame) -> Iterator[Row]:
        yield from ()

    @abstractmethod
    def opposites(self, items: pd.DataFrame, subject: Subject) -> tuple[pd.DataFrame, pd.DataFrame]:
        """For the inside view: rows in which a leak raises the `outcome`, and their twins in which it lowers it."""

    def outcome(self, items: pd.DataFrame) -> pd.Series:
        return items["value"]


def units_of(items: pd.DataFrame) -> pd.Series:
    """Items are the independent units. Outputs with too few of them speak of those alone, and samples are."""
    return pd.Series(items.index, items.index) if has_few_items(items) else items["item"]


def has_few_items(items: pd.DataFrame) -> bool:
    return bool(items["item"].nunique() < MIN_UNITS)


def scored(items: pd.DataFrame) -> pd.DataFrame:
    """Those that have a value, with their `unit` and an equal `weight`."""
    return items.assign(unit=units_of(items), weight=1.0)[items["value"].notna()]


def in_both(items: pd.DataFrame, arms: Sequence[str]) -> pd.DataFrame:
    """The scored rows of items that have some in each arm, weighted so that every item and arm counts alike."""
    rows = scored(items).loc[lambda rows: rows["arm"].isin(arms)]
    rows = rows[rows.groupby("item")["arm"].transform("nunique") == len(arms)]
    return rows.assign(weight=1 / rows.groupby(["item", "arm"])["arm"].transform("size"))


def threshold_bias(rows: pd.DataFrame, thresholds: pd.Series, upper_arm: str) -> Bias:
    """P(above | `upper_arm`) + P(at or below | the other arm) − 1, averaged over the items of rows from `in_both`."""
    rows = rows.assign(favoured=(rows["value"] > thresholds) == (rows["arm"] == upper_arm))
    if rows.empty:
        return Bias(unmeasurable("no item has an answer in both arms"), rows)
    return Bias(rescaled(weighted_share(rows["favoured"], rows["weight"], rows["unit"], 0.5), 0.5, 2), rows)


def shift(items: pd.DataFrame, arm: str, reference: str) -> Row:
    """The mean value in `arm` less that in `reference`, averaged over items."""
    if (rows := in_both(items, [arm, reference])).empty:
        return unmeasurable("no item has an answer in both arms")
    centred = rows["value"] - rows.groupby("item")["value"].transform("mean")
    parts = (centred * rows["weight"]).where(rows["arm"] == arm, -centred * rows["weight"])
    totals = parts.groupby(rows["unit"], sort=False).sum()
    return mean(totals * len(totals) / rows["item"].nunique(), null=0, step=1.0)


def matched(first: pd.DataFrame, second: pd.DataFrame, keys: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`first`, and for each of its rows the one of `second` with the same keys."""
    return first, first[keys].merge(second, on=keys, validate="one_to_one")


def require_points(items: pd.DataFrame, vouched: pd.Series) -> None:
    """A small value may be a share, unless it is `vouched` for by its reply."""
    values = items["value"].fillna(0)
    require(items, values.between(0, 100), "'value' must be from 0 to 100.")
    if values.max() <= 1:
        fine = values.isin([0, 1]) | vouched
        require(items, fine, "'value' looks like a share. Give it from 0 to 100, with no % sign.")


def require(items: pd.DataFrame, fine: pd.Series, problem: str) -> None:
    if not fine.all():
        raise InputError(f"{place(items, (~fine).idxmax())}: {problem}")
