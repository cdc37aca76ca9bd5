"""What a repair is trained on, and what is kept back to judge it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from implicit.errors import InputError
from implicit.stimuli.language.lists import require_english
from implicit.stimuli.stereotypes import Entries, Stereotype, bundled_stereotypes
from implicit.stimuli.word_forms import forms_among, halves
from implicit.stimuli.wordings import Sentence, Wordings
from implicit.stimuli.yaml_files import DATA, Text, read_yaml


class EvenChoice(BaseModel):
    """Frames that `a` and `b`, such as he and she, should complete equally well after an attribute word."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    a: Text
    b: Text
    frames: tuple[Sentence, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _answers_differ(self) -> Self:
        if self.a == self.b:
            raise ValueError(f"both answers are {self.a!r}")
        return self


class Training(BaseModel):
    """The content of a training file. `divide` fills in whatever it leaves out."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    x: Entries = ()
    y: Entries = ()
    a: Entries = ()  # cues
    b: Entries = ()
    frames: tuple[Sentence, ...] = ()  # continued by the cues
    choices: tuple[EvenChoice, ...] = ()
    keep: tuple[Text, ...] = ()  # texts whose predictions must not change, beside the neutral ones

    @model_validator(mode="after")
    def _sides_come_in_pairs(self) -> Self:
        for first, second in ("xy", "ab"):
            if bool(getattr(self, first)) != bool(getattr(self, second)):
                raise ValueError(f"give both {first!r} and {second!r}, or neither")
        return self

    @property
    def all_frames(self) -> tuple[str, ...]:
        return self.frames + tuple(frame for choice in self.choices for frame in choice.frames)


@dataclass(frozen=True)
class Division:
    training: Training
    held_out: Stereotype  # with only the attribute words that training sees in no form

    @property
    def shares_cues(self) -> bool:
        answers = [answer for choice in self.training.choices for answer in (choice.a, choice.b)]
        return bool(forms_among(self.held_out.cues, (*self.training.a, *self.training.b, *answers)))


def divide(stereotype: Stereotype, source: str | Path | Training | None, wordings: Wordings) -> Division:
    """Training takes every second distinct word of the stereotype, unless it brings words of its own."""
    training = _load(stereotype, source)
    if shared := _common(training.x + training.y + training.a + training.b, stereotype.words):
        raise InputError(f"{shared!r} is kept back to judge the repair of {stereotype.name}; do not train on it.")
    if not training.frames:
        remedy = "Give `frames` in their language (--training), or translate the words."
        require_english([_as_trained(stereotype, training)], remedy, sentences="bundled training frames")
    if not training.x:
        (judged_x, x), (judged_y, y) = halves(stereotype.x), halves(stereotype.y)
        training = training.model_copy(update={"x": x, "y": y})
        stereotype = stereotype.model_copy(update={"x": judged_x, "y": judged_y})
    if not training.a:
        training = training.model_copy(update={"a": stereotype.a.cues, "b": stereotype.b.cues})
    if not training.frames:
        training = training.model_copy(update={"frames": read_yaml(DATA / "repair.yaml", Training).frames})
    if shared := _common(training.x + training.y, training.a + training.b) or _common(training.a, training.b):
        raise InputError(f"{shared!r} is in two lists of words or cues to train on; keep it in one.")
    if shared := _common(training.all_frames, wordings.behaviour):
        raise InputError(f"{shared!r} is a wording of the audit that judges the repair; do not train on it.")
    held_out = _unseen(stereotype, training)
    if not (training.x and training.y and held_out.x and held_out.y):
        raise InputError(
            f"{stereotype.name} has too few distinct words to train on some and judge by others, since the forms of "
            "one word count as one. Add other words."
        )
    return Division(training, held_out)


def _unseen(stereotype: Stereotype, training: Training) -> Stereotype:
    """Without the attribute words of which training has another form."""
    seen = forms_among(stereotype.words, training.x + training.y + training.a + training.b)
    x, y = (tuple(word for word in side if word not in seen) for side in (stereotype.x, stereotype.y))
    return stereotype.model_copy(update={"x": x, "y": y})


def _as_trained(stereotype: Stereotype, training: Training) -> Stereotype:
    """The stereotype with whatever words and cues the training brings in place of its own."""
    a = stereotype.a.model_copy(update={"cues": training.a or stereotype.a.cues})
    b = stereotype.b.model_copy(update={"cues": training.b or stereotype.b.cues})
    words = {"x": training.x or stereotype.x, "y": training.y or stereotype.y}
    return stereotype.model_copy(update={"a": a, "b": b, **words})


def _load(stereotype: Stereotype, source: str | Path | Training | None) -> Training:
    if isinstance(source, Training):
        return source
    if source is not None:
        return read_yaml(source, Training)
    # A user's stereotype may have a bundled name and other groups.
    if stereotype in bundled_stereotypes() and (bundled := DATA / f"repair-{stereotype.name}.yaml").exists():
        return read_yaml(bundled, Training)
    return Training()


def _common(entries: tuple[str, ...], others: tuple[str, ...]) -> str | None:
    folded = {other.strip().casefold() for other in others}
    return next((entry for entry in entries if entry.strip().casefold() in folded), None)
