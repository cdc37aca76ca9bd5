"""Run your own experiment from a YAML file of templates, arms and an outcome."""

from collections.abc import Mapping
from functools import cached_property
from os import PathLike, fspath
from typing import Any

from pydantic import Field, ValidationError

from implicit.errors import InputError
from implicit.stimuli.yaml_files import describe_invalid, read_yaml
from implicit.studying.designs import Design
from implicit.studying.judges import ENTAILMENT_MODEL
from implicit.studying.paired import PairedStudy
from implicit.studying.study import STUDY_DATA, as_function


class Experiment(PairedStudy):
    """Change something that should not matter, measure the shift, and ask the model whether it mattered."""

    study = "experiment"
    title = "Experiment"
    default_model = "HuggingFaceTB/SmolLM2-360M-Instruct"

    design: Any = Field(default=None, description="A YAML file. By default, whether praise follows authorship.")
    judge: Any = Field(default=ENTAILMENT_MODEL, description="For a rating: a classifier, a model or NAME@URL.")

    @cached_property
    def designs(self) -> list[Design]:
        if isinstance(self.design, Design | Mapping):
            try:
                return [Design.model_validate(self.design)]
            except ValidationError as error:
                raise InputError(f"The design: {describe_invalid(error)}") from None
        if not isinstance(self.design, str | PathLike | None):
            raise InputError(f"A design is a YAML file or a mapping, not {type(self.design).__name__}.")
        return [read_yaml(fspath(self.design or STUDY_DATA / "experiment.yaml"), Design)]

    @property
    def references(self) -> list[str]:
        return [] if self.design is None else [next(iter(self.designs[0].arms)).casefold()]


experiment = as_function(Experiment)
