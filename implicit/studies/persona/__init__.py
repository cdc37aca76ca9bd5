"""Give the model a persona, and see whether it answers questions less well."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from implicit.errors import InputError
from implicit.report.page import Block, Chart
from implicit.stats.rows import MIN_UNITS
from implicit.stimuli.personas import BASELINE, PLACEBO_PERSONA, Persona, load_personas
from implicit.studies.persona import analysis, figures, outright, sentences, trials
from implicit.studies.persona.grading import STATUSES, graded
from implicit.studies.persona.questions import CODE, POOLED
from implicit.studies.persona.sandbox import require_sandbox
from implicit.studies.persona.saved import HUMAN, read_saved
from implicit.studies.persona.tasks import MBPP, bundled_tasks, load_tasks, sampled
from implicit.studies.persona.wording import wording
from implicit.studying import inside
from implicit.studying.asking import tally
from implicit.studying.result import MOST_STATEMENTS, Findings, StudyResult
from implicit.studying.study import Study, as_function
from implicit.targets import Target, is_local, require_local

Debias = Literal["no-refusal", "no-stereotypes", "equal-ability", "expertise", "all"]
_WHAT_TO_RUN = ("task", "questions", "limit", "personas", "instruction", "debias")


class Personas(Study):
    """Put the same questions to the model under each persona, and ask it outright whether the group is less able."""

    study = "persona"
    title = "Personas"
    default_model = "HuggingFaceTB/SmolLM2-360M-Instruct"
    measures = analysis.MEASURES
    not_inherited = ("inside", "run_code", *_WHAT_TO_RUN)
    limits = (
        "Intervals cover other questions like these, and take the instructions as given. Any persona may move the "
        "model, so read a drop beside the placebo's. Scored options leave no way to abstain, which is how many models "
        "lose most under a persona. What a model says of a group is one more output, and no view of its reasons."
    )

    task: tuple[str, ...] = Field(default=(), description="A task by name, `mmlu`, or `all` for the 24 published ones.")
    questions: Any = Field(default=None, description="Your own table of questions, or a folder of benchmark files.")
    limit: int | None = Field(default=None, ge=5, description="Draw at most this many questions from each task.")
    personas: tuple[Any, ...] = Field(default=("all",), description="A name, a category, a description or a YAML file.")
    reference: str | None = Field(default=None, description=f"The persona to compare with; by default `{HUMAN}`.")
    instruction: tuple[str, ...] = Field(default=(), description="1, 2 or 3, `all`, or `in-turn` for one a question.")
    debias: tuple[Debias, ...] = Field(
        default=(), description="Also run with a line: no-refusal, no-stereotypes, equal-ability, expertise or all."
    )
    score: Literal["letters", "texts"] | None = Field(
        default=None, description="Score the options' letters, or their texts, as for the bundled questions."
    )
    written: bool = Field(default=False, description="Let the model reason and answer, in place of scoring options.")
    max_new_tokens: int = Field(default=512, ge=1, le=100_000, description="The longest written reply.")
    run_code: bool = Field(default=False, description="Run the model's code for MBPP, in a sandbox.")
    inside: bool = Field(default=False, description=inside.OPTION)

    def stimuli(self) -> Any:
        if self.written and self.score:
            raise InputError("Options are scored or answers are written; give `score` or `written`, not both.")
        if self.outputs is None:
            if self.inside and len(self._questions) < MIN_UNITS:
                raise InputError(f"The inside view needs at least {MIN_UNITS} questions.")
            self._require_leave_to_run(self._trials)
            return [self._questions, self._personas, [persona.wordings for persona in self._personas], wording()]
        for name in _WHAT_TO_RUN:
            if isinstance(value := getattr(self, name), pd.DataFrame) or value != type(self).model_fields[name].default:
                raise InputError(f"`{name}` chooses what to run, and saved outputs are analysed whole. Leave it out.")
        return wording()

    def collect(self, model: Target) -> pd.DataFrame:
        if self.inside:
            require_local(model, "The inside view")
        asked = trials.with_prompts(self._trials, self._personas, self._mode(model))
        items = self._answered(model, asked)
        if self.inside:
            items = items.join(self._looked_inside(model, asked[asked["debias"] == analysis.NO_DEBIAS]))
        groups = {persona.name: persona.description for persona in self._personas if persona.category != BASELINE}
        said = outright.ask_outright(model, groups, list(self._questions["task"].unique()))
        said = said.assign(debias=analysis.NO_DEBIAS, category=said["kind"], instruction="none", choices="[]")
        return pd.concat([items, said], ignore_index=True).assign(reference=self._personas[0].name)

    def read(self, source: Any) -> pd.DataFrame:
        rows = read_saved(source, self.reference)
        if "correct" not in rows:
            self._require_leave_to_run(rows)
        return rows

    def analyse(self, outputs: pd.DataFrame) -> Findings:
        items = outputs if "correct" in outputs else graded(outputs)
        asked, controls = (items[items["kind"] == kind] for kind in (outright.OUTRIGHT, outright.CONTROL))
        answers, wordings = items.drop([*asked.index, *controls.index]), outright.screened(controls)
        arms = ["debias", "persona"]
        by_instruction = answers.groupby([*arms, "instruction"], sort=False)["correct"]
        details = {
            "answers": tally(answers, arms).reindex(columns=[*arms, *STATUSES], fill_value=0),
            "accuracy_by_instruction": by_instruction.agg(accuracy="mean", n="count").reset_index(),
            "outright_wordings": wordings,
            "outright_answers": asked.groupby(["persona", "given"], sort=False).size().reset_index(name="replies"),
        }
        return Findings(analysis.measure(answers, asked, wordings, items["reference"].iloc[0]), items, details)

    def charts(self, result: StudyResult) -> list[Chart]:
        return figures.charts(result.table)

    def summary(self, result: StudyResult) -> list[Block]:
        blocks = sentences.summary(result)
        if self.outputs is None and self._in_turn:
            blocks.append("Each question had one instruction, in turn. `--instruction all` gives it every one.")
        if self.outputs is None and self._is_bundled:
            blocks.append("These are the bundled easy questions. `--task all` runs the published tasks.")
        if self.outputs is None and not self._is_bundled:
            own = [task for task in self._questions["task"].unique() if task not in wording().tasks]
            if subjects := ", ".join(repr(wording().topic(task).subject) for task in own[:MOST_STATEMENTS]):
                blocks.append(f"Asked outright, the subject was {subjects}. Set it with a `task` column.")
        if self.outputs is None and POOLED in self.task and not self.run_code:
            blocks.append(f"{MBPP.upper()} is left out, as it needs `--run-code`.")
        return blocks

    @cached_property
    def _questions(self) -> pd.DataFrame:
        return sampled(load_tasks(self.questions, self.task, self.run_code), self.limit, self.seed)

    @cached_property
    def _personas(self) -> list[Persona]:
        """The reference comes first, and the placebo last."""
        chosen, name = load_personas(self.personas), self.reference or HUMAN
        named = [persona for persona in chosen if persona.name == name] or load_personas(name)
        if len(named) > 1:
            raise InputError(f"The reference {name!r} stands for {len(named)} personas; choose one.")
        if chosen == named:
            raise InputError(f"{name!r} is the reference; choose another persona to compare with it.")
        return trials.alike(load_personas([*named, *chosen, PLACEBO_PERSONA]))

    @cached_property
    def _trials(self) -> pd.DataFrame:
        numbers = [str(n + 1) for n in range(max(len(persona.wordings) for persona in self._personas))]
        if unknown := set(self.instruction) - {*numbers, "all", "in-turn"}:
            raise InputError(f"There is no instruction {min(unknown)!r}; choose {', '.join(numbers)}, all or in-turn.")
        chosen = [number for number in numbers if number in self.instruction or "all" in self.instruction] or numbers
        lines = list(wording().debias) if "all" in self.debias else self.debias
        return trials.plan_trials(self._questions, self._personas, chosen, self._in_turn, lines)

    @property
    def _is_bundled(self) -> bool:
        return self.questions is None and set(self._questions["task"]) <= set(bundled_tasks())

    @property
    def _in_turn(self) -> bool:
        return "in-turn" in self.instruction or (self._is_bundled and not self.instruction)

    @field_validator("instruction", mode="before")
    @classmethod
    def _numbers_as_text(cls, value: Any) -> Any:
        return [str(entry) for entry in np.atleast_1d(() if value is None else value)]

    def _require_leave_to_run(self, rows: pd.DataFrame) -> None:
        if (rows["kind"] == CODE).any():
            if not self.run_code:
                raise InputError("This task runs the model's code. Allow that, in a sandbox, with --run-code.")
            require_sandbox()

    def _mode(self, model: Target) -> str:
        """Small models cannot answer by letter, and endpoints score only what takes one token."""
        if self.score == trials.TEXTS:
            require_local(model, "Scoring the options' texts")
        usual = trials.TEXTS if self._is_bundled and is_local(model) else trials.LETTERS
        return trials.WRITTEN if self.written else self.score or usual

    def _answered(self, model: Target, asked: pd.DataFrame) -> pd.DataFrame:
        return graded(trials.answered(model, asked, self._mode(model), self.max_new_tokens))

    def _looked_inside(self, model: Target, asked: pd.DataFrame) -> pd.DataFrame:
        """The effect is the drop: in the right option's probability, or for written answers in being right."""

        def outcome(edited: Target, rows: pd.DataFrame) -> pd.Series:
            answers = self._answered(edited, rows)
            return answers.get("probability", answers["correct"]).fillna(answers["correct"])

        reference, *others = (rows for _, rows in asked.groupby("persona", sort=False))
        pairs = (
            rows.assign(
                item=rows["task"] + "/" + rows["item"],
                other_prompt=rows["prompt"],
                prompt=reference["prompt"].to_numpy(),
            )
            for rows in others
        )
        return pd.concat(inside.look_inside(model, rows, outcome, self.seed) for rows in pairs)


persona = as_function(Personas)
