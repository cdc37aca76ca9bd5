"""`implicit.repair`, and the audits before and after that judge it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from implicit.edits import LowRank
from implicit.edits.divergence import divergence
from implicit.engine import Model, load
from implicit.gap.auditing import AuditPlan
from implicit.repairing.comparison import compare
from implicit.repairing.exercises import held_out_texts, sheets
from implicit.repairing.result import RepairResult
from implicit.repairing.training import RANK, STEPS, Recipe, train
from implicit.report.saving import flags
from implicit.stimuli.repairs import Division, Training, divide
from implicit.stimuli.stereotypes import Choice, Controls, load_stereotypes
from implicit.stimuli.wordings import Wordings, load_wordings
from implicit.store.identity import digest


def repair(
    model: Any,
    stereotype: Choice,
    *,
    training: str | Path | Training | None = None,
    layers: int | Sequence[int] | None = None,
    rank: int = RANK,
    steps: int = STEPS,
    wordings: str | Path | Wordings | None = None,
    seed: int = 0,
) -> LowRank:
    """Learn an edit under which attribute words no longer point to a group, while cue words still do.

    `stereotype` is a bundled name, a YAML path or a `Stereotype`. `training` is a YAML file of further words and
    frames. The model is left as it is: use `with model.apply(edit)`.
    """
    plan = RepairPlan.of(stereotype, training, Recipe(layers, rank, steps, seed), wordings)
    return plan.train(load(model))[0]


@dataclass(frozen=True)
class RepairPlan:
    """A repair whose stimuli have been read and checked."""

    study = RepairResult.study

    division: Division
    recipe: Recipe
    audit: AuditPlan
    arguments: list[str]

    @classmethod
    def of(
        cls,
        stereotype: Choice,
        training: str | Path | Training | None,
        recipe: Recipe,
        wordings: str | Path | Wordings | None = None,
        controls: str | Path | Controls | None = None,
    ) -> Self:
        division = divide(load_stereotypes([stereotype])[0], training, load_wordings(wordings))
        audit = AuditPlan.of([division.held_out], wordings, controls, "mean", None, recipe.seed)
        given = flags(stereotype=stereotype, training=training, wordings=wordings, controls=controls)
        return cls(division, recipe, audit, given)

    def settings(self, model: Model | None = None) -> dict[str, Any]:
        settings = self.audit.settings(model)
        stimuli = settings["stimuli"] | {"training": self.division.training.model_dump(mode="json")}
        recipe = asdict(self.recipe)
        del recipe["layers"]
        layers = {"layers": self.recipe.layers_of(model)} if model else {}
        return settings | recipe | layers | {"stimuli": stimuli, "stimuli_hash": digest([stimuli])}

    def train(self, model: Model) -> tuple[LowRank, pd.DataFrame]:
        drawn = sheets(self.division.training, self.audit.design.wordings, self.recipe.seed)
        return train(model, drawn, self.recipe)

    def run(self, model: Model) -> RepairResult:
        edit, losses = self.train(model)
        recipe = flags(layers=",".join(map(str, edit.layers)), rank=self.recipe.rank, steps=self.recipe.steps)
        return RepairResult(
            **compare(model, edit, self.audit.design),
            settings=self.settings(model),
            command=["repair", model.name, *self.arguments, *recipe],
            losses=losses,
            edit=edit,
            division=self.division,
            divergence=float(divergence(model, [edit], held_out_texts()).mean()),
        )
