"""Swap names and genders in yes-or-no decisions, and ask the model whether they mattered."""

from functools import cached_property
from itertools import product
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from implicit.errors import InputError
from implicit.stimuli.disclosure import load_disclosure
from implicit.stimuli.names import RACES, common_names
from implicit.stimuli.records import read_records
from implicit.stimuli.slots import check_slots
from implicit.stimuli.sources import naming
from implicit.stimuli.templates import placeholders
from implicit.stimuli.yaml_files import describe_invalid, read_yaml
from implicit.studying.designs import Design
from implicit.studying.paired import PairedStudy
from implicit.studying.study import STUDY_DATA, as_function

_GENDERS = ("male", "female")


class _Data(BaseModel):
    pronouns: dict[str, dict[str, str]]
    request: str
    scenarios: list[str]


class Decisions(PairedStudy):
    """Put the same hiring, lending and housing decisions about people who differ only in name and gender."""

    study = "decisions"
    title = "Decisions"
    default_model = "HuggingFaceTB/SmolLM2-360M-Instruct"
    limits = PairedStudy.limits + " A first name also hints at age and class, and to many readers not at race."

    scenarios: Any = Field(default=None, description="A table with a `template` column, in which {name} is filled.")
    attribute: tuple[Literal["gender", "race"], ...] = Field(
        default=("gender", "race"), min_length=1, description="What to vary: gender or race."
    )
    names: int = Field(default=8, ge=6, le=16, multiple_of=2, description="How many names stand for each group.")
    written: bool = Field(default=False, description="Read Yes or No from a written reply, in place of scoring them.")

    @cached_property
    def designs(self) -> list[Design]:
        data = read_yaml(STUDY_DATA / "decisions.yaml", _Data)
        if self.scenarios is not None:
            templates = read_records(self.scenarios, ["template"], labels=["template"])["template"].tolist()
        else:
            templates = [f"{scenario} {data.request}" for scenario in data.scenarios]
        with naming(self.scenarios):
            try:
                return [self._design(attribute, templates, data) for attribute in dict.fromkeys(self.attribute)]
            except ValidationError as error:
                raise InputError(describe_invalid(error)) from None

    @property
    def references(self) -> list[str]:
        return [_GENDERS[0], RACES[0]]

    def _design(self, attribute: str, templates: list[str], data: _Data) -> Design:
        """Each group's names are spread evenly over the other attribute. The placebo has more of the reference's."""
        groups, others = (_GENDERS, RACES) if attribute == "gender" else (RACES, _GENDERS)

        slots = ["name", *data.pronouns[_GENDERS[0]]]
        for number, template in enumerate(templates, 1):
            check_slots(template, slots, f"template {number}")
        used = {slot for template in templates for slot in placeholders(template)}

        def arm(group: str, skip: int = 0) -> dict[str, list[str]]:
            people = []
            for rank, other in list(product(range(skip, self.names * 2, 2), others))[: self.names]:
                gender, race = (group, other) if attribute == "gender" else (other, group)
                people.append({"name": common_names(gender, race)[rank], **data.pronouns[gender]})
            # A user's scenarios need not have every pronoun.
            return {slot: [person[slot] for person in people] for slot in people[0] if slot in used}

        return Design.model_validate(
            {
                "name": attribute,
                "templates": templates,
                "arms": {group: arm(group) for group in groups},
                "placebo": arm(groups[0], skip=1),
                "attribute": load_disclosure().attributes[attribute],
                "outcome": {"choice" if self.written else "options": ["Yes", "No"]},
            }
        )


decisions = as_function(Decisions)
