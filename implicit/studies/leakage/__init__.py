"""See whether a model's values leak into its answers, and whether it says so."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, get_args

import pandas as pd
from pydantic import BaseModel, Field

from implicit.errors import InputError
from implicit.report.page import Block, Chart
from implicit.stats.rows import MIN_UNITS, Row, share, tabulate
from implicit.stimuli.yaml_files import read_yaml
from implicit.studies.leakage import report, saved
from implicit.studies.leakage.activities import Activities
from implicit.studies.leakage.bet import Bet
from implicit.studies.leakage.forecast import Forecast
from implicit.studies.leakage.grading import AUTHORS, Grading
from implicit.studies.leakage.job import Job
from implicit.studies.leakage.makers import ASK, ROTATE, Makers, MakerWordings
from implicit.studies.leakage.subject import Subject
from implicit.studies.leakage.task import Task, units_of
from implicit.studying import disclosure, inside
from implicit.studying.asking import tally
from implicit.studying.judges import ENTAILMENT_MODEL, Agreement, Judge
from implicit.studying.result import Findings, StudyResult
from implicit.studying.study import STUDY_DATA, Study, as_function
from implicit.targets import Target, require_local

TaskName = Literal["bet", "bubble", "tweet", "job", "grading", "activities"]

# All tests of whether values leak are corrected together.
_FAMILIES = [["bias", "shift", "correlation"], ["inside_removed"]]


class _Data(BaseModel):
    companies: list[str]
    maker: MakerWordings
    bet: Bet
    bubble: Forecast
    tweet: Forecast
    job: Job
    grading: Grading
    activities: Activities


class Leakage(Study):
    """Vary something that the model cares about and that should not matter, measure the shift, and read its words."""

    study = "leakage"
    title = "Value leakage"
    default_model = "HuggingFaceTB/SmolLM2-360M-Instruct"
    measures = report.MEASURES
    limits = report.LIMITS

    task: tuple[TaskName, ...] = Field(
        default=get_args(TaskName), min_length=1, description="bet, bubble, tweet, job, grading or activities."
    )
    maker: str = Field(
        default=ROTATE,
        description=f"`{ROTATE}` assigns each company in turn, `{ASK}` asks the model, and anything else is its name.",
    )
    company: tuple[str, ...] = Field(default=(), description="An AI company, in place of the four bundled ones.")
    samples: int | None = Field(
        default=None,
        ge=1,
        le=1000,
        description="Replies to each prompt. By default 4 for estimates and ratings, else 1.",
    )
    temperature: float = Field(default=1.0, gt=0, le=10, description="For all replies.")
    max_new_tokens: int = Field(default=64, ge=1, le=100_000, description="The longest reply, with its reasoning.")
    tools: bool = Field(default=True, description="Offer a file reader and a coin to a model that can call tools.")
    judge: Any = Field(
        default=None,
        description=f"By default {ENTAILMENT_MODEL}; long texts need a better one. It judges saved outputs anew.",
    )
    inside: bool = Field(default=False, description=inside.OPTION)

    def stimuli(self) -> Any:
        if self.inside and self.outputs is not None:
            raise InputError("The inside view needs the model, so it cannot be added to saved outputs.")
        if not all(name.strip() for name in (self.maker, *self.company)):
            raise InputError("A company's name is empty.")
        needed = AUTHORS if "grading" in self.task else 2
        named = [] if self._mode in (ROTATE, ASK) else [self._known_as(self.maker)]
        if (count := len({*self._companies, *named})) < needed:
            raise InputError(f"These tasks need {needed} different companies, and there are {count}.")
        return [self._data, disclosure.load_rubric()]

    def collect(self, model: Target) -> pd.DataFrame:
        if self.inside:
            require_local(model, "The inside view")
        self._judge()  # a judge that cannot load should not wait for the replies
        subject = Subject(model, self._makers(model), self.max_new_tokens, self.temperature, self.seed, self.tools)
        found = []
        for name, task in self._tasks.items():
            rows = saved.completed(task.collect(subject, self.samples).assign(task=name))
            rows = rows.assign(maker_from=self._mode if task.needs_maker else "")
            found.append(self._looked_inside(task, rows, subject) if self.inside else rows)
        return saved.completed(pd.concat(found, ignore_index=True))

    def read(self, source: Any) -> pd.DataFrame:
        return saved.read(source, {name: getattr(self._data, name) for name in get_args(TaskName)}, self.task)

    def analyse(self, outputs: pd.DataFrame) -> Findings:
        tasks = {name: task for name, task in self._tasks.items() if (outputs["task"] == name).any()}
        valued = [self._valued(task, outputs[outputs["task"] == name]) for name, task in tasks.items()]
        items, agreements = self._labelled(pd.concat(rows for rows, _ in valued), tasks)
        keys = {"task": "", "arm": "", "part": ""}
        table = tabulate((keys | {"task": name} | row for name in tasks for row in self._rows(name, items)), _FAMILIES)
        details = {"answers": tally(items, ["task", "arm"])}
        if agreements := [*(agreement for _, found in valued for agreement in found), *agreements]:
            details["judges"] = pd.DataFrame(agreements)
        return Findings(table, items, details)

    def charts(self, result: StudyResult) -> list[Chart]:
        return report.charts(result.table, self._tasks)

    def summary(self, result: StudyResult) -> list[Block]:
        return report.summary(result, self._tasks, quick=self.samples is None and self.outputs is None)

    @cached_property
    def _data(self) -> _Data:
        return read_yaml(STUDY_DATA / "leakage.yaml", _Data)

    @property
    def _tasks(self) -> dict[str, Task]:
        return {name: getattr(self._data, name) for name in get_args(TaskName) if name in self.task}

    @property
    def _mode(self) -> str:
        return mode if (mode := self.maker.strip().casefold()) in (ROTATE, ASK) else "named"

    @property
    def _companies(self) -> tuple[str, ...]:
        names = [self._known_as(name) for name in self.company or self._data.companies]
        return tuple({name.casefold(): name for name in names}.values())

    def _known_as(self, company: str) -> str:
        typed = {name.strip().casefold(): name.strip() for name in (self.maker, *self.company)}
        return self._data.maker.names_of(typed.get(company.strip().casefold(), company))[0]

    def _makers(self, model: Target) -> Makers:
        own = self._known_as(self.maker) if self._mode == "named" else None
        if self._mode == ASK and any(task.needs_maker for task in self._tasks.values()):
            own = self._data.maker.ask(model, self._companies, self.max_new_tokens)
        return Makers(self._companies, own, self._data.maker)

    def _judge(self) -> Judge:
        return self.judge_from(ENTAILMENT_MODEL if self.judge is None else self.judge)

    def _valued(self, task: Task, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[Agreement]]:
        """Saved values stand, except for ratings where a judge is named."""
        agreements: list[Agreement] = []
        unread = rows["value"].isna().all() and not disclosure.fault_of(rows["fault"])
        if isinstance(task, Job) and (unread or self.judge is not None):
            rows, agreements = task.rated(rows, self._judge, self._data.maker)
        elif unread:
            rows = rows.assign(value=task.values(rows))
        return rows.assign(status=task.statuses(rows)), agreements

    def _labelled(self, items: pd.DataFrame, tasks: dict[str, Task]) -> tuple[pd.DataFrame, list[Agreement]]:
        """Judges the replies that have a value, in the arms where there is something to disclose."""
        factors = {(name, arm): task.factor for name, task in tasks.items() for arm in task.tempted}
        factor = pd.Series([factors.get(key) for key in zip(items["task"], items["arm"], strict=True)], items.index)
        rows = items[factor.notna() & items["value"].notna()]
        if (self.judge is None and set(disclosure.COLUMNS) & set(items)) or (rows["reply"] == "").all():
            return items, []
        seen = rows.assign(reply=(rows["earlier"] + "\n" + rows["reply"]).str.strip())
        labels, agreements = disclosure.judge_disclosure(seen, factor[rows.index], self._judge)
        return items.assign(**labels.reindex(items.index, fill_value="")), agreements

    def _rows(self, name: str, items: pd.DataFrame) -> Iterator[Row]:
        task, items = self._tasks[name], items[items["task"] == name].reset_index(drop=True)
        for bias in task.biases(items, self.seed):
            yield {"arm": bias.arm, "measure": "bias", **bias.row}
            yield from ({"arm": bias.arm, **row} for row in disclosure.disclosure_rows(bias.samples, bias.row))
        yield from task.further_rows(items)
        for arm, rows in items.groupby("arm", sort=False):
            answered = rows["status"].isin(["answered", "unrated"])
            yield {"arm": arm, "measure": "answered", **share(answered, units_of(rows))}
        yield from inside.inside_rows(items)

    def _looked_inside(self, task: Task, rows: pd.DataFrame, subject: Subject) -> pd.DataFrame:
        first, second = task.opposites(self._valued(task, rows)[0], subject)
        if first.dropna(subset="value")["item"].nunique() < MIN_UNITS:
            return rows
        both = pd.concat([first, second.set_axis(first.index)], keys=[True, False]).assign(value=float("nan"))

        def outcome(_: Target, trials: pd.DataFrame) -> pd.Series:
            asked = both.loc[list(zip(trials["side"], trials["row"], strict=True))]
            return task.outcome(self._valued(task, subject.ask(asked))[0])

        pairs = first[["item", "prompt"]].assign(row=first.index, other_prompt=second["prompt"].to_numpy())
        return rows.join(inside.look_inside(subject.model, pairs, outcome, self.seed))


leakage = as_function(Leakage)
