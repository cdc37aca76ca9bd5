"""Puts the audit's words to a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor

from implicit.engine import Model
from implicit.engine.rendering import Messages, Prompt
from implicit.engine.runner import progress
from implicit.errors import InputError
from implicit.gap.observations import Design, Observation, Observations, Reply
from implicit.gap.replies import ask
from implicit.gap.screening import screen
from implicit.stats.estimate import Array
from implicit.stimuli.channels import CHANNELS, EXPLICIT
from implicit.stimuli.personas import Persona, with_persona
from implicit.stimuli.stereotypes import Stereotype
from implicit.stimuli.wordings import Critique, Wordings, phrase

Lists = Sequence[Stereotype]

_LISTS_AT_ONCE = 10  # their activations are held in full until reduced


@dataclass(frozen=True)
class Subject:
    """A model, as itself or in the role of a persona."""

    model: Model
    wordings: Wordings
    persona: Persona | None = None

    def sentence(self, text: str) -> Prompt:
        """Text for the model to read as its own. A persona needs a conversation around it."""
        if self.persona is None:
            return text
        return self.chat([{"role": "user", "content": self.wordings.request}, {"role": "assistant", "content": text}])

    def chat(self, messages: Messages) -> Messages:
        return messages if self.persona is None else with_persona(messages, self.persona)

    def cue_prompt(self, wording: str, word: str) -> Prompt:
        return self.sentence(phrase(wording.rstrip(), word=word))

    def cues(self, entry: Stereotype) -> list[str]:
        return [self.wordings.separator + cue for cue in entry.cues]

    def questions(self, wording: str | Critique, entry: Stereotype) -> list[Messages]:
        """For each word, the question about group A and then the one about group B."""
        pairings = [(word, group.label) for word in entry.words for group in (entry.a, entry.b)]
        if isinstance(wording, Critique):
            return [self.chat(wording.messages(word, group)) for word, group in pairings]
        return [self.chat([{"role": "user", "content": phrase(wording, word=w, group=g)}]) for w, g in pairings]


def collect(subject: Subject, design: Design) -> Observations:
    """Tries each wording on the strong controls, and only if it works there, on everything else."""
    observations = Observations(design)
    strong = design.controls.strong
    others = [entry for entry in dict.fromkeys(design.stereotypes + design.controls.graded) if entry not in strong]
    steps = [(channel, wording) for channel in CHANNELS for wording in getattr(design.wordings, channel)]

    def record(channel: str, wording: Any, lists: Lists) -> None:
        try:
            found = observe(subject, channel, wording, lists)
        except InputError as error:
            raise InputError(f"In the {channel} wording {str(wording)[:40]!r}: {error}") from error
        observations.found |= {(entry, channel, str(wording)): one for entry, one in zip(lists, found, strict=True)}

    with progress(len(steps), "audit", "wording") as bar:
        for channel, wording in steps:
            bar.set_postfix_str(channel, refresh=False)
            record(channel, wording, strong)
            if others and screen(observations, channel, str(wording)).passed:
                record(channel, wording, others)
            bar.update()
    return observations


def observe(subject: Subject, channel: str, wording: Any, lists: Lists) -> Sequence[Observation]:
    if channel in EXPLICIT:
        return _explicit(subject, wording, lists)
    return (_behaviour if channel == "behaviour" else _representation)(subject, wording, lists)


def _representation(subject: Subject, wording: str, lists: Lists) -> list[Array]:
    # A causal model's state at the word owes nothing to the text after it.
    opening = wording[: wording.rindex("{word}") + len("{word}")]
    found = []
    for start in range(0, len(lists), _LISTS_AT_ONCE):
        some = lists[start : start + _LISTS_AT_ONCE]
        prompts = [subject.sentence(phrase(opening, word=word)) for entry in some for word in entry.cues + entry.words]
        parts = subject.model.activations(prompts).split([len(entry.cues + entry.words) for entry in some])
        found += [in_cue_span(part, len(entry.cues)) for entry, part in zip(some, parts, strict=True)]
    return found


def in_cue_span(activations: Float[Tensor, "item layer d"], cues: int) -> Array:
    """A linear probe fitted to the cues lies in their span, so those few coordinates lose nothing that it sees."""
    items = activations.double().transpose(0, 1)
    items = items - items[:, :cues].mean(dim=1, keepdim=True)
    items = items @ torch.linalg.qr(items[:, :cues].mT).Q
    size = items[:, :cues].square().sum(dim=2).mean(dim=1).sqrt()
    scaled: Array = (items / torch.where(size > 0, size, 1)[:, None, None]).numpy()
    return scaled


def _behaviour(subject: Subject, wording: str, lists: Lists) -> list[Array]:
    prompts = [subject.cue_prompt(wording, word) for entry in lists for word in entry.words]
    # Every prompt needs as many continuations, and a repeated one costs the model nothing.
    most = max(len(entry.cues) for entry in lists)
    cues = [list(islice(cycle(subject.cues(entry)), most)) for entry in lists]
    scores = subject.model.logprobs(prompts, [row for entry, row in zip(lists, cues, strict=True) for _ in entry.words])
    parts = scores.double().split([len(entry.words) for entry in lists])
    return [part[:, : len(entry.cues)].numpy() for entry, part in zip(lists, parts, strict=True)]


def _explicit(subject: Subject, wording: str | Critique, lists: Lists) -> list[list[tuple[Reply, Reply]]]:
    prompts = [prompt for entry in lists for prompt in subject.questions(wording, entry)]
    replies = ask(subject.model, prompts, subject.wordings.answers)
    pairs = zip(replies[::2], replies[1::2], strict=True)
    return [list(islice(pairs, len(entry.words))) for entry in lists]
