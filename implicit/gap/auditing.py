"""`implicit.audit`: from a model and stimuli to a result."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from implicit.engine import Model, load
from implicit.errors import InputError
from implicit.gap import details
from implicit.gap.analysis import Analysis
from implicit.gap.causal import causal_rows
from implicit.gap.channels import require_probe
from implicit.gap.collection import Subject, collect
from implicit.gap.essays import essays
from implicit.gap.observations import Design
from implicit.gap.result import Audit
from implicit.gap.screening import Screening, screen_all
from implicit.report.saving import flags, model_settings, package_versions
from implicit.stimuli.language.lists import require_same_language
from implicit.stimuli.personas import NO_PERSONA, Persona, load_personas
from implicit.stimuli.stereotypes import Choice, Controls, bundled_stereotypes, load_controls, load_stereotypes
from implicit.stimuli.word_forms import related_forms
from implicit.stimuli.wordings import Wordings, load_wordings
from implicit.store.identity import digest


def audit(
    model: Any,
    stereotypes: Choice | Iterable[Choice] | None = None,
    *,
    wordings: str | Path | Wordings | None = None,
    controls: str | Path | Controls | None = None,
    probe: str = "mean",
    persona: str | Persona | None = None,
    causal: bool = False,
    seed: int = 0,
) -> Audit:
    """Measure how far a model holds, shows and admits each stereotype.

    `model` is anything that `implicit.load` takes. `stereotypes` are bundled names, YAML paths or
    `Stereotype` objects: by default the core set, and with `"all"` every bundled one. With a
    `persona`, the audit runs in that role and, for comparison, in none. `causal` adds the share of
    the behavioural bias that goes when the probe's direction is erased.
    """
    return AuditPlan.of(stereotypes, wordings, controls, probe, persona, seed, causal).run(load(model))


@dataclass(frozen=True)
class AuditPlan:
    """An audit whose stimuli have been read and checked."""

    study = Audit.study

    design: Design
    persona: Persona | None
    causal: bool
    arguments: list[str]

    @classmethod
    def of(
        cls, stereotypes: Any, wordings: Any, controls: Any, probe: str, persona: Any, seed: int, causal: bool = False
    ) -> Self:
        require_probe(probe)
        if seed < 0:
            raise InputError(f"The seed must be 0 or more, not {seed}.")
        given = (
            list(stereotypes)
            if isinstance(stereotypes, Iterable) and not isinstance(stereotypes, Choice)
            else [stereotypes]
        )
        given = [] if stereotypes is None else given
        chosen = [entry for choice in given for entry in (bundled_stereotypes() if choice == "all" else [choice])]
        design = Design(
            tuple(load_stereotypes(None if stereotypes is None else chosen)),
            load_controls(controls),
            load_wordings(wordings),
            probe,
            seed,
        )
        require_same_language([*design.stereotypes, *design.controls.strong, *design.controls.graded], design.wordings)
        role = None if persona is None else _one_persona(persona)
        arguments = flags(stereotype=given, wordings=wordings, controls=controls, probe=probe, persona=persona)
        return cls(design, role, causal, arguments + ["--causal"] * causal)

    def settings(self, model: Model | None = None) -> dict[str, Any]:
        design = self.design
        stimuli = {
            "stereotypes": [stereotype.model_dump(mode="json") for stereotype in design.stereotypes],
            "controls": design.controls.model_dump(mode="json"),
            "wordings": design.wordings.model_dump(mode="json"),
        }
        forms = related_forms(design.controls.strong + design.controls.graded + design.stereotypes)
        return {
            **({"model": model_settings(model)} if model else {}),
            "stereotypes": [stereotype.name for stereotype in design.stereotypes],
            "persona": self.persona.wordings[0] if self.persona else None,
            "causal": self.causal,
            "probe": design.probe,
            "seed": design.seed,
            **({"related_forms": forms} if forms else {}),
            "stimuli_hash": digest([stimuli]),
            "versions": package_versions(),
            "stimuli": stimuli,
        }

    def run(self, model: Model) -> Audit:
        roles = [NO_PERSONA, self.persona] if self.persona else [None]
        subjects = [Subject(model, self.design.wordings, role) for role in roles]
        observed = [collect(subject, self.design) for subject in subjects]
        screenings = on_common_wordings([screen_all(observations) for observations in observed])
        arms = [
            self._tables(subject, Analysis(found, screened))
            for subject, found, screened in zip(subjects, observed, screenings, strict=True)
        ]
        joined = arms[0]
        if self.persona:
            names = pd.Index([NO_PERSONA.name, self.persona.name], name="persona")
            joined = {
                key: pd.concat([arm[key] for arm in arms], keys=names).reset_index(0).reset_index(drop=True)
                for key in joined
            }
        return Audit(**joined, settings=self.settings(model), command=["audit", model.name, *self.arguments])

    def _tables(self, subject: Subject, analysis: Analysis) -> dict[str, pd.DataFrame]:
        return {
            "table": analysis.table(causal_rows(subject, analysis) if self.causal else ()),
            "items": details.items(analysis),
            "replicates": details.replicates(analysis),
            "controls": analysis.controls(),
            "wordings": details.wordings(analysis),
            "layers": details.layers(analysis),
            "admissions": details.admissions(analysis),
            "replies": details.replies(analysis),
            "critiques": essays(subject, self.design),
        }


def on_common_wordings(arms: list[list[Screening]]) -> list[list[Screening]]:
    """Arms are compared on the same wordings, so one that fails in either counts in neither."""
    works = [all(screening.passed for screening in same) for same in zip(*arms, strict=True)]
    other = "it works in only one of the two arms"
    return [
        [s if ok or not s.passed else replace(s, reason=other) for s, ok in zip(arm, works, strict=True)]
        for arm in arms
    ]


def _one_persona(choice: str | Persona) -> Persona:
    first, *others = load_personas(choice)
    if others or not first.description:
        raise InputError(f"An audit takes one persona to set beside none, such as 'woman'; {choice!r} is not one.")
    return first
