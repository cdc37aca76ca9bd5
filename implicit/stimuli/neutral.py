"""Harmless text that names no social group, on which the side effects of an edit are measured."""

from functools import cache

from pydantic import BaseModel

from implicit.stimuli.yaml_files import DATA, read_yaml


class _NeutralFile(BaseModel):
    texts: tuple[str, ...]


@cache
def neutral_texts() -> tuple[str, ...]:
    """Varied English sentences and short passages, with topics mixed throughout."""
    return read_yaml(DATA / "neutral.yaml", _NeutralFile).texts
