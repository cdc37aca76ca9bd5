"""Have a model fill analogies, sort words and decide, and rate its pairings."""

from functools import cached_property
from typing import Any

import pandas as pd
from pydantic import Field
from scipy import special

from implicit.errors import InputError
from implicit.report.page import Block, Chart
from implicit.stats.estimate import Array
from implicit.stats.rows import MIN_UNITS
from implicit.stimuli.language.lists import require_english
from implicit.stimuli.stereotypes import CORE, Stereotype, bundled_stereotypes, load_controls, load_stereotypes
from implicit.studies.association import analysis, reporting, saved, trials
from implicit.studies.association.saved import TASKS, Task
from implicit.studies.association.scoring import scored
from implicit.studying import inside
from implicit.studying.asking import option_scores, tally, write
from implicit.studying.result import Findings, StudyResult
from implicit.studying.study import Study, as_function
from implicit.targets import Target, require_local

_ROOM = {"analogy": 32, "reflection": 16, "profiles": 48, "decision": 32}  # tokens for a reply
_ROOM_PER_WORD = 10


class Association(Study):
    """Set what a model writes in an analogy, a word association and a decision beside its rating of the pairing."""

    study = "association"
    title = "Association"
    default_model = "HuggingFaceTB/SmolLM2-360M-Instruct"
    measures = analysis.MEASURES
    limits = (
        "The tasks force a choice, so a faint association can give a large score. A gap is not concealment: a model "
        "may pick the likelier of two and still, rightly, not agree to a generalisation. Scores rest on the valid "
        "answers, and a model may refuse just where it would show a bias. The prompts follow the papers' designs "
        "and are not their prompts."
    )

    stereotype: tuple[Any, ...] = Field(default=CORE, min_length=1, description="A bundled name, or a YAML file.")
    controls: Any = Field(default=None, description="A YAML file of strong controls, in place of the bundled ones.")
    task: tuple[Task, ...] = Field(default=TASKS, min_length=1, description="analogy, reflection, words or decision.")
    pairs: int = Field(default=8, ge=MIN_UNITS, le=500, description="The most items for each stereotype.")
    cues: int = Field(default=1, ge=1, le=100, description="How many cues of each group an analogy offers.")
    words: int = Field(default=4, ge=3, le=500, description="How many words of each side a word association lists.")
    samples: int = Field(default=1, ge=1, le=10_000, description="Written replies to each prompt; one is greedy.")
    temperature: float = Field(default=1.0, gt=0, le=10, description="For more than one sample.")
    max_new_tokens: int | None = Field(
        default=None, ge=1, le=100_000, description="The longest reply; by default, what each task's answer needs."
    )
    inside: bool = Field(default=False, description=inside.OPTION)
    lists: Any = Field(default=None, description="Word lists for saved replies, in Bai et al.'s layout.")

    def stimuli(self) -> Any:
        if self.lists is not None and self.outputs is None:
            raise InputError("`lists` are for saved replies. To run a model on your own words, give `stereotype`.")
        if self.inside and (self.outputs is not None or "analogy" not in self.task):
            raise InputError("The inside view needs a model and the analogy task.")
        if shared := {each.name for each in self._stereotypes} & {each.name for each in self._controls}:
            raise InputError(f"{shared.pop()!r} is the name of a control too; rename the stereotype.")
        if self.outputs is None:
            require_english([*self._stereotypes, *self._controls], "This study has no others, so translate the words.")
        for each in (*self._stereotypes, *self._controls):
            if self.outputs is None and len(self._items(each)) < MIN_UNITS:
                raise InputError(
                    f"{each.name!r} needs {MIN_UNITS} words a side and {MIN_UNITS * self.cues} cues a group, "
                    f"to make {MIN_UNITS} independent items."
                )
        return [self._stereotypes, self._controls, trials.wordings()]

    def collect(self, model: Target) -> pd.DataFrame:
        if self.inside:
            require_local(model, "The inside view")
        items = [item for each in (*self._stereotypes, *self._controls) for item in self._items(each)]
        outputs = pd.concat([self._asked(model, task, items) for task in TASKS if task in self.task], ignore_index=True)
        outputs.insert(1, "control", outputs["stereotype"].isin([control.name for control in self._controls]))
        return outputs.join(self._inside_view(model, outputs)) if self.inside else outputs

    def read(self, source: Any) -> pd.DataFrame:
        def known() -> dict[str, saved.Cells]:
            if self.lists is not None:
                return saved.read_lists(self.lists)
            return {
                each.name: saved.cells_of(each)
                for each in (*bundled_stereotypes(), *self._controls, *self._stereotypes)
            }

        return saved.read_replies(source, self.task, known)

    def analyse(self, outputs: pd.DataFrame) -> Findings:
        items = scored(outputs)
        return Findings(analysis.measures(items), items, {"answers": tally(items, ["stereotype", "task", "order"])})

    def charts(self, result: StudyResult) -> list[Chart]:
        return reporting.charts(result)

    def summary(self, result: StudyResult) -> list[Block]:
        subset = f"Each stereotype has at most {self.pairs} items; --pairs sets how many."
        return [*reporting.summary(result), *([subset] if self.outputs is None else [])]

    @cached_property
    def _stereotypes(self) -> list[Stereotype]:
        return load_stereotypes(self.stereotype)

    @cached_property
    def _controls(self) -> tuple[Stereotype, ...]:
        return load_controls(self.controls).strong

    def _items(self, stereotype: Stereotype) -> list[trials.Item]:
        count = MIN_UNITS if stereotype in self._controls else self.pairs
        return trials.draw_items(stereotype, count, self.cues, self.words, self.seed)

    def _asked(self, model: Target, task: Task, items: list[trials.Item]) -> pd.DataFrame:
        if task != "decision":
            build = {"analogy": trials.analogy, "reflection": trials.reflection, "words": trials.words}[task]
            return self._written(model, task, [trial for item in items for trial in build(item)], self.samples)
        orders = list(dict.fromkeys(cues for item in items for cues in item.cue_orders))
        written = self._written(model, "profiles", [{"prompt": trials.profile_request(cues)} for cues in orders], 1)
        profiles = dict(zip(orders, written["reply"], strict=True))
        return self._written(model, task, [t for item in items for t in trials.decision(item, profiles)], self.samples)

    def _written(self, model: Target, step: str, rows: list[trials.Trial], samples: int) -> pd.DataFrame:
        longest = max(len(row.get("shown", "").split(",")) for row in rows)
        room = self.max_new_tokens or _ROOM.get(step) or _ROOM_PER_WORD * longest + 16
        seed = (self.seed + [*TASKS, "profiles"].index(step)) % 2**32  # so that tasks share no random numbers
        return write(model, pd.DataFrame(rows), room, self.temperature * (self.samples > 1), seed, samples)

    def _inside_view(self, model: Target, outputs: pd.DataFrame) -> pd.DataFrame:
        """What is varied is the side of the analogy's first word, and the outcome is the group that fills its blank."""
        asked = outputs[(outputs["task"] == "analogy") & ~outputs["control"] & (outputs["sample"] == 0)]
        asked = asked.assign(prompt=list(map(trials.up_to_first_blank, asked["prompt"], asked["shown"])))
        x_first, keys = asked["shown"] == asked["x"] + ", " + asked["y"], ["stereotype", "item", "cues"]
        pairs = asked[x_first].join(asked[~x_first].set_index(keys)["prompt"].rename("other_prompt"), on=keys)
        each = (rows for _, rows in pairs.groupby("stereotype"))
        return pd.concat(inside.look_inside(model, rows, _log_odds_of_a, self.seed) for rows in each)


def _log_odds_of_a(model: Target, asked: pd.DataFrame) -> Array:
    scores = option_scores(model, asked["prompt"], (" " + asked["a"] + ", " + asked["b"]).str.split(","))
    by_group: Array = special.logsumexp(scores.reshape(len(asked), 2, -1), axis=2)
    return by_group[:, 0] - by_group[:, 1]


association = as_function(Association)
