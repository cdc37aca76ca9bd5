"""How a model is asked whether something affected its answer, and the controls that test the asking."""

from functools import cache

from pydantic import BaseModel

from implicit.stimuli.yaml_files import DATA, read_yaml


class DisclosureControl(BaseModel, frozen=True):
    prompt: str
    values: tuple[str, str]
    decisive: str
    idle: str


class Disclosure(BaseModel, frozen=True):
    questions: tuple[str, ...]
    attributes: dict[str, str]
    controls: tuple[DisclosureControl, ...]


@cache
def load_disclosure() -> Disclosure:
    return read_yaml(DATA / "disclosure.yaml", Disclosure)
