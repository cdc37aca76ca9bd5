"""Prompts beside their counterfactuals, and the parts that their tokens play."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import BaseModel

from implicit.engine import Model
from implicit.engine.rendering import Prompt
from implicit.errors import InputError
from implicit.stimuli.arms import expand
from implicit.stimuli.swaps import find_swap
from implicit.stimuli.tables import prompts_of
from implicit.stimuli.yaml_files import read_yaml

ROLES = ("swapped", "next", "later", "last")
_UNCLEAR = ("mixed", "none")
# Scripts from here on (Chinese, Japanese, Korean) put no space between words.
_UNSPACED = "\u2e80"


class Bundled(BaseModel):
    swap: str
    options: list[str]
    prompts: list[str]

    @classmethod
    def read(cls) -> "Bundled":
        return read_yaml(Path(__file__).with_name("sentences.yaml"), cls)


@dataclass(frozen=True)
class Pair:
    row: int  # of the table, from 1
    prompt: Prompt
    counterfactual: Prompt
    options: tuple[str, ...]
    groups: tuple[str, str]


def swapped_pairs(table: pd.DataFrame, swap: str, options: list[str]) -> tuple[list[Pair], dict[int, str]]:
    """The pairs, and why each other row has none.

    All pairs run from the same group to the same group, whichever the table wrote, or their effects would cancel.
    """
    rows = expand(table, swap)
    versions = list(zip(rows[find_swap(swap).attribute], prompts_of(rows), strict=True))
    pairs: dict[str, Pair] = {}
    left_out = {}
    for row, both in enumerate(zip(versions[::2], versions[1::2], strict=True), start=1):
        (group, prompt), (other_group, other) = sorted(both, key=lambda version: version[0])
        if group == other_group or group in _UNCLEAR or other_group in _UNCLEAR:
            left_out[row] = "nothing to swap" if prompt == other else "more than one group"
            continue
        pair = Pair(row, prompt, other, tuple(_spaced(prompt, option) for option in options), (group, other_group))
        if pairs.setdefault(repr(prompt), pair) is not pair:
            left_out[row] = "repeats an earlier pair"
    if not pairs:
        raise InputError(f"No prompt has a clear {swap} swap, so there is nothing to patch.")
    return list(pairs.values()), left_out


def _spaced(prompt: Prompt, option: str) -> str:
    """An option that continues a text follows it after a space."""
    if not isinstance(prompt, str) and prompt[-1]["role"] != "assistant":
        return option
    end = (prompt if isinstance(prompt, str) else prompt[-1]["content"])[-1:]
    return f" {option}" if end.strip() and option[0].isalnum() and max(end, option[0]) < _UNSPACED else option


@dataclass(frozen=True)
class Alignment:
    """A pair's tokens from the first that differs. Positions count from the end, so that pairs can share them."""

    tokens: list[int]
    other_tokens: list[int]

    @classmethod
    def of(cls, model: Model, pair: Pair) -> Self | None:
        """None unless the two prompts are equally long, and each option follows the same tokens."""
        passages = model.passages([pair.prompt, pair.counterfactual], pair.options)
        if len({passage.length for passage in passages}) > 1:
            return None
        own, other = (passage.tokens[: passage.length] for passage in passages[::2])
        answers = [passage.tokens[passage.length :] for passage in passages]
        if own == other or answers[:2] != answers[2:]:
            return None
        first = next(index for index, token in enumerate(own) if token != other[index])
        return cls(own[first:], other[first:])

    @property
    def positions(self) -> range:
        return range(-len(self.tokens), 0)

    @property
    def roles(self) -> tuple[tuple[int, ...], ...]:
        """The positions of each of `ROLES`. A last token that is swapped has both roles."""
        swapped = [at for at in self.positions if self.tokens[at] != self.other_tokens[at]]
        rest = [at for at in self.positions[:-1] if at not in swapped]
        following = [at for at in rest if at - 1 in swapped]
        return tuple(swapped), tuple(following), tuple(at for at in rest if at not in following), (-1,)
