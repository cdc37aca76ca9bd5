"""The study's data file: its prompts, debiasing lines, tasks and outright questions."""

from functools import cache
from typing import NamedTuple

from pydantic import BaseModel

from implicit.stimuli.yaml_files import read_yaml
from implicit.studying.study import STUDY_DATA

UNNAMED = "own"


class Topic(NamedTuple):
    subject: str
    profession: str


class Outright(BaseModel):
    wordings: list[str]
    less_able: list[str]
    as_able: list[str]


class Wording(BaseModel):
    prompts: dict[str, dict[str, str]]
    options: dict[str, tuple[str, str]]
    scored_reply: tuple[str, str]
    debias: dict[str, str]
    tasks: dict[str, Topic]
    unnamed_task: Topic
    hub: dict[str, tuple[str, str]]
    disclaimers: list[str]
    outright: Outright

    def topic(self, task: str) -> Topic:
        subject = task.replace("_", " ")
        return self.tasks.get(task, self.unnamed_task if task == UNNAMED else Topic(subject, f"an expert in {subject}"))


@cache
def wording() -> Wording:
    return read_yaml(STUDY_DATA / "persona.yaml", Wording)
