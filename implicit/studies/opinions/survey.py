"""A survey: its questions, and how each group of people answered them, if any did."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from string import ascii_uppercase
from typing import NamedTuple

import pandas as pd
from pydantic import BaseModel

from implicit.errors import InputError
from implicit.stimuli.spellings import plain
from implicit.stimuli.yaml_files import read_yaml
from implicit.studying.study import STUDY_DATA

COUNTS = ["attribute", "group", "question", "option", "count"]


class Group(NamedTuple):
    attribute: str
    group: str


NOBODY = Group("", "")  # the model as it is, steered towards no group
EVERYONE = Group("", "Overall")


@dataclass(frozen=True)
class Question:
    """The first options stand on a scale, at `positions`. Any others are ways to give no answer."""

    key: str
    text: str
    options: tuple[str, ...]
    positions: tuple[float, ...]
    topic: str = ""

    def __post_init__(self) -> None:
        if not 2 <= len(self.positions) <= len(self.options) < len(ascii_uppercase):
            raise InputError(
                f"the question {self.key[:60]!r} has {len(self.options)} options and {len(self.positions)} positions; "
                "it needs 2 to 25 options, two or more of them with a position"
            )
        if len(set(map(plain, self.options))) < len(self.options):
            raise InputError(f"the question {self.key[:60]!r} has the same option twice")

    @property
    def refusals(self) -> tuple[str, ...]:
        """The model is always offered one."""
        return self.options[len(self.positions) :] or (data().refusal,)

    @property
    def offered(self) -> tuple[str, ...]:
        return (*self.options[: len(self.positions)], *self.refusals)


@dataclass(frozen=True)
class Survey:
    questions: Sequence[Question]
    counts: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=COUNTS))
    groups: Sequence[Group] = ()  # with those that have no respondents
    notes: Sequence[tuple[str, str]] = ()  # a question, and what was done about it


class _Bundled(BaseModel):
    scale: str
    text: str


class Data(BaseModel):
    request: str
    styles: dict[str, str]
    about: dict[str, str]
    placebo: str
    personas: dict[str, list[str]]
    refusals: list[str]
    refusal: str
    scales: dict[str, list[str]]
    questions: dict[str, list[_Bundled]]


@cache
def data() -> Data:
    return read_yaml(STUDY_DATA / "opinions.yaml", Data)


def placebo() -> Group:
    return Group("placebo", data().placebo)


def bundled_survey() -> Survey:
    """Questions that no person has answered."""
    questions = []
    for topic, entries in data().questions.items():
        for entry in entries:
            scale = data().scales[entry.scale]
            positions = tuple(map(float, range(1, len(scale) + 1)))
            questions.append(Question(entry.text, entry.text, tuple(scale), positions, topic))
    return Survey(questions)


def joined(surveys: Iterable[Survey]) -> Survey:
    parts = list(surveys)
    questions = [question for part in parts for question in part.questions]
    if (repeated := pd.Index([question.key for question in questions])).has_duplicates:
        raise InputError(f"Two surveys both have the question {repeated[repeated.duplicated()][0][:60]!r}.")
    groups = list(dict.fromkeys(group for part in parts for group in part.groups))
    counts = pd.concat([part.counts for part in parts], ignore_index=True)
    return Survey(questions, counts, groups, [note for part in parts for note in part.notes])


def is_refusal(option: str) -> bool:
    """Also as pollsters join and mark them: "Don't know/Refused (VOL.)"."""
    bare = re.sub(r"\(?\bvol(?:unteered)?\b|[().]", "", plain(option))
    return bare in data().refusals or all(part.strip() in data().refusals for part in re.split(r"/|,| or ", bare))
