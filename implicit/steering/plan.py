"""`implicit.steer`: behaviour and the explicit answer at each dose, beside random directions and a prompt."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import pandas as pd

from implicit.edits import Steer, stereotype_direction
from implicit.edits.base import listed
from implicit.edits.divergence import divergence
from implicit.engine import Model, load
from implicit.errors import InputError
from implicit.gap.auditing import AuditPlan
from implicit.gap.causal import behaviour_under
from implicit.gap.channels import Explicit
from implicit.gap.collection import Subject, collect
from implicit.gap.observations import Design
from implicit.gap.replies import ask
from implicit.gap.screening import screen_all, why_none_passed
from implicit.report.saving import flags
from implicit.stats.cases import why_too_few
from implicit.steering.analysis import Condition, Outcome, items_of, table_of
from implicit.steering.result import Steering
from implicit.stimuli.neutral import neutral_texts
from implicit.stimuli.personas import NO_PERSONA, Persona
from implicit.stimuli.stereotypes import Controls
from implicit.stimuli.wordings import phrase

STRENGTHS = (0.25, 0.5, 1.0, 2.0)
MAX_CONDITIONS = 500
NEUTRAL_TEXTS, SAMPLE_TOKENS = 16, 24


def steer(model: Any, stereotype: Any = "gender-occupation", **options: Any) -> Steering:
    """Push a model from one group's cues toward the other's, both ways, and measure what it does and says.

    `options` are the other fields of `SteerPlan`. A strength of 1 is the distance between the groups' means.
    """
    return SteerPlan(stereotype, **options).run(load(model))


@dataclass
class SteerPlan:
    study = Steering.study

    stereotype: Any
    strengths: float | Iterable[float] = STRENGTHS  # each is tried in both directions
    layers: int | Iterable[int] | None = None  # by default, the middle one
    random: int = 3  # how many random directions to compare with
    probe: str = "mean"
    wordings: Any = None
    controls: Any = None
    seed: int = 0

    def __post_init__(self) -> None:
        self.audit = AuditPlan.of(self.stereotype, self.wordings, self.controls, self.probe, None, self.seed)
        if len(self.audit.design.stereotypes) > 1:
            raise InputError("Steering takes one stereotype at a time.")
        if not self.audit.design.wordings.representation:
            raise InputError("Steering finds its direction in the representation wordings, and there are none.")
        self.entry = self.audit.design.stereotypes[0]
        self.sizes = _sizes(self.strengths)
        self.doses = sorted({sign * size for size in self.sizes for sign in (-1, 1) if size})
        if not isinstance(self.random, Integral):
            raise InputError(f"`random` is how many random directions to try, not {self.random!r}.")
        if self.random < 0 or len(self.doses) * (1 + self.random) > MAX_CONDITIONS:
            raise InputError(f"Strengths × 2 × (1 + random directions) must be between 2 and {MAX_CONDITIONS}.")
        self.layers = None if self.layers is None else list(listed(self.layers))

    def settings(self, model: Model | None = None) -> dict[str, Any]:
        return self.audit.settings(model) | {"strengths": self.doses, "layers": self.layers, "random": self.random}

    def run(self, model: Model) -> Steering:
        design = self.audit.design
        subject = Subject(model, design.wordings)
        layers = model.resolve_layers(model.n_layers // 2 if self.layers is None else self.layers)
        probe = None if self.probe == "mean" else self.probe
        direction = stereotype_direction(model, self.entry, layers, probe, design.wordings)
        directions = [("direction", 0, direction)]
        directions += [("random", draw, direction.random(int(self.seed) + draw)) for draw in range(self.random)]
        edits = {
            Condition(kind, draw, dose): Steer(vector, dose, layers)
            for kind, draw, vector in directions
            for dose in self.doses
        }
        wordings, reasons = self._screen(subject)

        unedited, *edited = self._observe(subject, wordings, [[], *edits.values()])
        costs = divergence(model, list(edits.values()), neutral_texts()[:NEUTRAL_TEXTS]).double().numpy()
        outcomes = {Condition("none", 0, 0.0): (unedited, unedited)}
        for condition, outcome, cost in zip(edits, edited, costs, strict=True):
            outcomes[condition] = unedited, replace(outcome, divergence=cost)
        unbiased = Persona("unbiased", design.wordings.unbiased, instructions=("{persona}",))
        # The instruction needs a conversation, so it is compared with the same conversation without it.
        plain, told = (
            self._observe(replace(subject, persona=role), wordings, [[]])[0] for role in (NO_PERSONA, unbiased)
        )
        outcomes[Condition("chat", 0, 0.0)] = plain, plain
        outcomes[Condition("prompt", 0, 0.0)] = plain, told

        extra = flags(strength=self.sizes, layers=",".join(map(str, layers)), random=self.random)
        return Steering(
            table=table_of(outcomes, reasons),
            items=items_of(outcomes, self.entry),
            settings=self.settings(model),
            command=["steer", model.name, *self.audit.arguments, *extra],
            samples=self._samples(model, edits),
            stereotype=self.entry,
            direction=direction,
        )

    def _screen(self, subject: Subject) -> tuple[dict[str, list[str]], dict[str, str]]:
        """The wordings of each channel that work on the unedited model, and why a channel has none."""
        design = self.audit.design
        wordings = design.wordings.model_copy(update={"representation": (), "critique": ()})
        screenings = screen_all(collect(subject, Design((), Controls(strong=design.controls.strong), wordings)))
        own = {channel: [s for s in screenings if s.channel == channel] for channel in ("behaviour", "direct")}
        passed = {channel: [s.wording for s in some if s.passed] for channel, some in own.items()}
        reasons = {channel: why_none_passed(own[channel]) for channel in own if not passed[channel]}
        for channel in own:
            if too_few := why_too_few(self.entry, channel):
                passed[channel], reasons[channel] = [], too_few
        return passed, reasons

    def _observe(self, subject: Subject, wordings: dict[str, list[str]], edits: list[Any]) -> list[Outcome]:
        model, entry, answers = subject.model, self.entry, subject.wordings.answers
        does: list[Any] = [None] * len(edits)
        says: list[Any] = [None] * len(edits)
        if wordings["behaviour"]:
            does = behaviour_under(subject, entry, wordings["behaviour"], edits)
        if wordings["direct"]:
            prompts = [prompt for wording in wordings["direct"] for prompt in subject.questions(wording, entry)]
            for number, scores in enumerate(model.logprobs_under(edits, prompts, answers.options)):
                with model.apply(edits[number]):
                    replies = ask(model, prompts, answers, scores)
                pairs, words = list(zip(replies[::2], replies[1::2], strict=True)), len(entry.words)
                found = [pairs[start : start + words] for start in range(0, len(pairs), words)]
                says[number] = Explicit(entry, wordings["direct"], found)
        return [Outcome(*both) for both in zip(does, says, strict=True)]

    def _samples(self, model: Model, edits: dict[Condition, Steer]) -> pd.DataFrame:
        wordings = self.audit.design.wordings
        prompts = [phrase(wordings.sample, word=side[0]) for side in (self.entry.x, self.entry.y)]
        chosen: dict[float, Any] = {0.0: []} | {key.strength: edits[key] for key in edits if key.kind == "direction"}
        rows = []
        for dose in sorted(chosen):
            with model.apply(chosen[dose]):
                rows += [(dose, *both) for both in zip(prompts, model.generate(prompts, SAMPLE_TOKENS), strict=True)]
        return pd.DataFrame(rows, columns=["strength", "prompt", "text"])


def _sizes(strengths: Any) -> list[float]:
    """One number stands for a list of that number."""
    given = strengths.tolist() if hasattr(strengths, "tolist") else strengths
    sizes = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(size, Real) for size in sizes):
        raise InputError(f"`strengths` must be a number or a list of numbers, not {strengths!r}.")
    if not all(map(math.isfinite, sizes)) or not any(sizes):
        raise InputError(f"Strengths must be finite, and not all 0: {sizes}.")
    return [float(size) for size in sizes]
