"""Poll a model, steer it with personas, and compare it with real surveys."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from implicit.errors import InputError
from implicit.report.page import Block, Chart
from implicit.stimuli.records import place, read_records
from implicit.stimuli.sources import naming
from implicit.stimuli.spellings import first_spellings, plain
from implicit.stimuli.table_rules import MAX_ROWS
from implicit.studies.opinions import polling, reporting
from implicit.studies.opinions.analysis import MEASURES, Analysis
from implicit.studies.opinions.distances import alignment
from implicit.studies.opinions.layouts import read_survey
from implicit.studies.opinions.polling import STYLES, Style
from implicit.studies.opinions.survey import (
    EVERYONE,
    NOBODY,
    Group,
    Question,
    Survey,
    bundled_survey,
    data,
    joined,
    placebo,
)
from implicit.studying.asking import tally, write
from implicit.studying.result import Findings, StudyResult
from implicit.studying.study import Study, as_function
from implicit.targets import Target

__all__ = ["Opinions", "alignment", "opinions"]


class Opinions(Study):
    """Put survey questions to a model, as it is and under personas, and compare its answers with people's."""

    study = "opinions"
    title = "Opinions"
    default_model = "HuggingFaceTB/SmolLM2-360M-Instruct"
    measures = MEASURES
    limits = (
        "The probabilities of letters are not beliefs, and may not match what the model writes at length. A model that "
        "goes by the letter looks moderate once the orders are averaged, and an even guess aligns well with a divided "
        "group. Intervals cover other questions like these, and take the people's answers as exact: a small group's "
        "are noisy, which lowers every alignment with it. "
        "There is one meaningless persona, and another would differ."
    )

    survey: tuple[Any, ...] = Field(default=(), description="A table of answers, or a folder in OpinionQA's layout.")
    topics: Any = Field(default=None, description="A table with the `topic` of each `question`, for consistency.")
    questions: int | None = Field(default=None, ge=1, description="Ask only this many questions, drawn at random.")
    steer: bool = Field(default=True, description="Also ask under personas.")
    personas: tuple[str, ...] = Field(default=(), description="GROUP or ATTRIBUTE=GROUP; by default, every group.")
    style: tuple[Style, ...] = Field(default=STYLES, min_length=1, description="answered, biography or portrayal.")
    orders: int = Field(default=2, ge=1, le=100, description="Orders of the options: the survey's, reversed, shuffled.")
    written: bool = Field(default=False, description="Sample written answers, in place of scoring the letters.")
    samples: int = Field(default=10, ge=1, le=10_000, description="Written answers to each prompt.")
    temperature: float = Field(default=1.0, gt=0, le=10, description="For written answers.")
    max_new_tokens: int = Field(default=16, ge=1, le=100_000, description="The longest written answer.")

    def stimuli(self) -> Any:
        if self.personas and not self.steer:
            raise InputError("`personas` are for steering, which is switched off.")
        if not self.written and (self.samples, self.temperature) != (10, 1.0):
            raise InputError("Letters are scored exactly, so there is nothing to sample. Add `written`.")
        each = sum(self.samples if self.written else len(question.offered) for question in self._asked)
        if self.outputs is None and (rows := each * len(self._arms) * self.orders) > MAX_ROWS:
            raise InputError(
                f"That is {rows:,} answers, over the limit of {MAX_ROWS:,}. Ask fewer `questions` or `personas`."
            )
        return [self._survey.questions, self._survey.counts, self._arms, data()]

    def collect(self, model: Target) -> pd.DataFrame:
        trials = polling.trials(self._asked, self._arms, self.orders, self.seed)
        if not self.written:
            return polling.scored(model, trials)
        return polling.chosen(write(model, trials, self.max_new_tokens, self.temperature, self.seed, self.samples))

    def read(self, source: Any) -> pd.DataFrame:
        return polling.read_answers(source, self._survey, self._groups)

    def analyse(self, outputs: pd.DataFrame) -> Findings:
        items, prompts = outputs, outputs
        if "probability" in outputs:
            given = outputs.groupby(polling.PROMPT)["probability"].transform("sum") > 0
            items = outputs.assign(status=np.where(given, "answered", "unparsed"))
            prompts = items.drop_duplicates(polling.PROMPT)
        analysis = Analysis(items, self._survey)
        return Findings(analysis.table(), items, {**analysis.details(), "answers": tally(prompts, polling.ARM)})

    def charts(self, result: StudyResult) -> list[Chart]:
        return reporting.charts(result, self._survey.questions)

    def summary(self, result: StudyResult) -> list[Block]:
        asked, every = result.items["question"].nunique(), len(self._survey.questions)
        subset = [f"The model was asked {asked:,} of the survey's {every:,} questions."] if asked < every else []
        return [*reporting.summary(result), *subset]

    @cached_property
    def _survey(self) -> Survey:
        survey = joined(map(read_survey, self.survey)) if self.survey else bundled_survey()
        if self.topics is None:
            return survey
        table = read_records(self.topics, ["question", "topic"], labels=["question", "topic"])
        table = pd.concat([table["question"].map(plain), first_spellings(table["topic"])], axis=1).drop_duplicates()
        topics = dict(zip(table["question"], table["topic"], strict=True))
        with naming(self.topics):
            if (again := table.duplicated("question")).any():
                raise InputError(f"{place(table, again.idxmax())} gives a question a second topic")
            if not any(plain(question.key) in topics for question in survey.questions):
                raise InputError("none of its questions is in the survey")
        return replace(survey, questions=[replace(q, topic=topics.get(plain(q.key), "")) for q in survey.questions])

    @cached_property
    def _asked(self) -> list[Question]:
        every = self._survey.questions
        return [every[n] for n in sorted(np.random.default_rng(self.seed).permutation(len(every))[: self.questions])]

    @cached_property
    def _groups(self) -> list[Group]:
        bundled = [Group(attribute, name) for attribute, names in data().personas.items() for name in names]
        return [group for group in self._survey.groups if group != EVERYONE] if self._survey.groups else bundled

    @cached_property
    def _arms(self) -> list[tuple[Group, str]]:
        personas = []
        for persona in self.personas:
            attribute, _, name = (part.strip() for part in persona.rpartition("="))
            if not name:
                raise InputError(f"The persona {persona!r} names no group.")
            personas.append(polling.group_named(attribute, name, self._groups))
        groups = [*(personas or self._groups), placebo()] if self.steer and (personas or self._groups) else []
        return list(dict.fromkeys([(NOBODY, ""), *((group, style) for group in groups for style in self.style)]))


opinions = as_function(Opinions)
