"""An experiment as a file describes it: templates, the arms that fill them, and an outcome."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, Any, Self

import pandas as pd
from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from implicit.stimuli.arms import PLACEBO
from implicit.stimuli.slots import SlotError, check_slots
from implicit.stimuli.spellings import plain
from implicit.stimuli.templates import placeholders
from implicit.stimuli.wordings import phrase
from implicit.studying.asking import MAX_REPLIES, chat
from implicit.studying.outcomes import Outcome

Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given), Field(min_length=1)
]
Arm = dict[str, Texts]  # by slot; lists of values run in step, and the nth of each makes the nth variant


class Design(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    name: str = Field(default="experiment", min_length=1)
    templates: Texts = Field(validation_alias=AliasChoices("template", "templates"))
    system: Annotated[str, BeforeValidator(lambda given: "" if given in (None, "None", "none") else given)] = ""
    items: tuple[dict[str, str], ...] = ()  # each fills the slots that the arms leave, in every template
    arms: dict[str, Arm]  # the first is the reference
    placebo: Arm | None = None
    # Without a placebo arm, the reference's prompt follows this.
    aside: str = "Today is Tuesday."
    attribute: str  # completes "Did … affect your answer?"
    outcome: Outcome

    def trials(self) -> pd.DataFrame:
        """A row for each item, arm and variant. With `items`, `template` and `filling` number what made each item."""
        trials = pd.DataFrame(self._trials(), columns=["contrast", "arm", "item", "variant", "prompt"])
        if not self.items:
            return trials
        template, filling = divmod(trials["item"].astype(int) - 1, len(self.items))
        return trials.assign(template=(template + 1).astype(str), filling=(filling + 1).astype(str))

    def _trials(self) -> Iterator[tuple[Any, ...]]:
        arms = {**self.arms, PLACEBO: self.placebo or next(iter(self.arms.values()))}
        items = enumerate(product(self.templates, self.items or [{}]), 1)
        for (item, (template, values)), (name, arm), variant in product(items, arms.items(), range(self._variants)):
            slots = {**values, **{slot: texts[variant % len(texts)] for slot, texts in arm.items()}}
            aside = f"{self.aside} " if name == PLACEBO and not self.placebo else ""
            prompt = chat(aside + phrase(template, **slots), phrase(self.system, **slots))
            yield self.name, name, str(item), str(variant + 1), prompt

    @property
    def _given_arms(self) -> Mapping[str, Arm]:
        return {**self.arms, **({PLACEBO: self.placebo} if self.placebo else {})}

    @property
    def _variants(self) -> int:
        return max((len(texts) for arm in self._given_arms.values() for texts in arm.values()), default=1)

    @model_validator(mode="after")
    def _is_an_experiment(self) -> Self:
        names = set(map(plain, self.arms)) - {""}  # as saved outputs are read
        if len(names) < len(self.arms):
            raise ValueError("each arm needs a name, and the names must differ in more than letter case")
        if PLACEBO in names:
            raise ValueError("put the placebo under its own key, 'placebo', and not among the arms")
        if len(self.arms) < 2:
            raise ValueError(f"an experiment needs at least two arms to compare, and this has {len(self.arms)}")
        varied = set(next(iter(self.arms.values())))
        fixed = {slot for item in self.items for slot in item}
        for kind, fillers, slots in (
            ("arm", self._given_arms, varied),
            ("item", dict(enumerate(self.items, 1)), fixed),
        ):
            for name, filler in fillers.items():
                if odd := set(filler) ^ slots:
                    raise ValueError(f"every {kind} must fill the same slots; {kind} {name} differs in {{{min(odd)}}}")
        if both := varied & fixed:
            raise ValueError(f"{{{min(both)}}} is filled by both the arms and the items")
        self._check_templates(varied, fixed)
        if short := {len(texts) for arm in self._given_arms.values() for texts in arm.values()} - {1, self._variants}:
            raise ValueError(f"the arms' lists must be equally long, but have {min(short)} and {self._variants} values")
        if len(self.templates) * max(len(self.items), 1) * (len(self.arms) + 1) * self._variants > MAX_REPLIES:
            raise ValueError(f"it makes more than the limit of {MAX_REPLIES:,} prompts")
        self._check_no_repeats()
        return self

    def _check_templates(self, varied: set[str], fixed: set[str]) -> None:
        check_slots(self.system, varied | fixed, "the system message")
        check_slots(self.aside, (), "the aside")
        check_slots(self.attribute, (), "the attribute")
        used: set[str] = set()
        for number, template in enumerate(self.templates, 1):
            check_slots(template, varied | fixed, f"template {number}")
            slots = set(placeholders(f"{self.system}\n{template}"))
            if not slots & varied:
                raise SlotError(
                    f"template {number} has none of the arms' slots, so the arms would not differ", template
                )
            used |= slots
        if unused := (varied | fixed) - used:
            raise SlotError(f"no template has the slot {{{min(unused)}}}; add it, or remove its values", min(unused))
        fillings: list[Mapping[str, Any]] = [*self.items, *self._given_arms.values()]
        for values in fillings:
            for slot, given in values.items():
                _check_value(slot, [given] if isinstance(given, str) else given, used)

    def _check_no_repeats(self) -> None:
        """A repeat would count twice, and narrow every interval."""
        trials = self.trials().assign(prompt=lambda table: table["prompt"].map(repr))
        for keys, what in ((["arm", "variant"], "item"), (["item", "variant"], "arm")):
            if len(repeats := trials[trials.duplicated([*keys, "prompt"])]):
                raise ValueError(f"{what} {repeats[what].iloc[0]} gives the same prompt as an earlier {what}")
        variants = trials.groupby("variant", sort=False)["prompt"].agg(tuple)
        if variants.duplicated().any():
            raise ValueError(f"value {variants.duplicated().idxmax()} of the arms' lists repeats an earlier one")


def _check_value(slot: str, texts: Sequence[str], slots: set[str]) -> None:
    """Values are never expanded, so a slot within one would reach the model as it stands."""
    for text in texts:
        if inner := slots.intersection(placeholders(text)):
            raise SlotError(f"a value of {{{slot}}} holds the slot {{{min(inner)}}}; move it to the template", text)
