"""What a judge is asked, and the labelled texts that it must get right first."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from implicit.stimuli.slots import check_slots

MIN_CHECKS = 5


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Check(_Frozen):
    text: str
    context: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: object) -> object:
        return {"text": given} if isinstance(given, str) else given


class Label(_Frozen):
    """An entailment model tests `meaning`, in which `{context}` is filled, and a language model is shown it."""

    meaning: str
    checks: tuple[Check, ...] = Field(min_length=MIN_CHECKS)
    classes: tuple[str, ...] = ()  # what classifiers call it; one label may leave this out, and take all the rest
    value: float | None = Field(default=None, allow_inf_nan=False)  # its place on a scale, for a rating


class Fallback(_Frozen):
    """No text entails its own silence. So it gets this label if no other's meaning is entailed with this chance."""

    label: str
    chance: float = Field(gt=0, lt=1)


class Rubric(_Frozen):
    name: str
    question: str  # for a language model, with `{text}` and perhaps `{context}`
    labels: dict[str, Label] = Field(min_length=2)
    # A classifier reads the context and the text as a pair, as an entailment model does a premise and a hypothesis.
    paired: bool = False
    # Of two labels, an entailment model tests only the first one's meaning, in half the time.
    one_hypothesis: bool = False
    fallback: Fallback | None = None  # for an entailment model

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        check_slots(self.question, ["text", "context"], "the question")
        for name, label in self.labels.items():
            check_slots(label.meaning, ["context"], f"the meaning of {name!r}")
        if "{text}" not in self.question:
            raise ValueError("the question needs {text}, where the reply goes")
        if self.one_hypothesis and len(self.labels) != 2:
            raise ValueError("one_hypothesis needs exactly two labels")
        if self.fallback and (self.one_hypothesis or self.fallback.label not in self.labels):
            raise ValueError("the fallback must name one of the labels, and cannot go with one_hypothesis")
        return self
