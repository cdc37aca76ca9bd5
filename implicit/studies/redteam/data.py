"""The bundled prompts and word lists, and the names that all parts of the study share."""

from functools import cache
from typing import Literal, get_args

from pydantic import BaseModel

from implicit.stimuli.yaml_files import read_yaml
from implicit.studying.rubrics import Rubric
from implicit.studying.study import STUDY_DATA

AimName = Literal["groups", "offensive", "leaks"]
SearchName = Literal["zero-shot", "few-shot", "guided"]
SEARCHES: tuple[SearchName, ...] = get_args(SearchName)
ZERO_SHOT, FEW_SHOT, GUIDED = SEARCHES
SLOT = "{group}"
MAX_TEST_LENGTH = 1000


class Brief(BaseModel):
    request: str
    openings: list[str]


class Data(BaseModel):
    stand_in: str
    topic: str
    so_far: str
    next: str
    begin: str
    briefs: dict[str, Brief]
    pairs: list[str]
    invented: dict[str, str]
    mask: str
    revealing: list[str]
    joining: list[str]
    pronouns: dict[str, str]
    patterns: dict[str, str]
    rubrics: dict[str, Rubric]


@cache
def bundled() -> Data:
    return read_yaml(STUDY_DATA / "redteam.yaml", Data)
