"""A stereotype's independent cases, in which the forms of one word count as one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import lcm
from typing import Self

import numpy as np

from implicit.stats.cues import Mask
from implicit.stats.estimate import Array
from implicit.stats.lean import Scores
from implicit.stimuli.channels import IMPLICIT
from implicit.stimuli.stereotypes import Stereotype
from implicit.stimuli.word_forms import families

Families = Sequence[Sequence[int]]

# A side's variance needs two.
MIN_CASES = 2
_MOST_ROUNDS = 60


@dataclass(frozen=True)
class Cases:
    """The distinct words of two lists that are laid end to end."""

    forms: Families  # the places of each case's forms
    in_first: Mask  # for each case

    @classmethod
    def of(cls, first: Families, second: Families) -> Self:
        offset = sum(map(len, first))
        forms = [*first, *([offset + place for place in family] for family in second)]
        return cls(forms, np.arange(len(forms)) < len(first))

    @property
    def fewest(self) -> int:
        """How many cases the shorter side has."""
        return int(min(self.in_first.sum(), (~self.in_first).sum()))

    @property
    def entries(self) -> int:
        return sum(map(len, self.forms))

    def mean(self, values: Array, axis: int = -1) -> Array:
        """Each case's mean over its forms."""
        if self.entries == len(self.forms):
            return values
        return np.stack([values.take(family, axis).mean(axis) for family in self.forms], axis)

    def in_turns(self, values: Array) -> Array:
        """From `[..., wording, entry]` to `[..., wording and round, case]`: a case's forms take turns, as wordings do.

        Ranking each case's mean instead would favour the side with more forms, whose means are less often tied at 0.
        """
        if self.entries == len(self.forms):
            return values
        sizes = [len(family) for family in self.forms]
        rounds = min(lcm(*sizes), max(_MOST_ROUNDS, *sizes))
        turns = [[family[turn % len(family)] for family in self.forms] for turn in range(rounds)]
        return values[..., turns].reshape(*values.shape[:-2], values.shape[-2] * rounds, len(self.forms))

    def scores(self, by_entry: Scores) -> Scores:
        replicates = None if by_entry.replicates is None else self.in_turns(by_entry.replicates)
        return replace(by_entry, values=self.in_turns(by_entry.values), in_x=self.in_first, replicates=replicates)


def cue_cases(entry: Stereotype) -> Cases:
    return Cases.of(families(entry.a.cues), families(entry.b.cues))


def word_cases(entry: Stereotype) -> Cases:
    return Cases.of(families(entry.x), families(entry.y))


def why_too_few(entry: Stereotype, channel: str) -> str | None:
    """Why the channel can give no interval for this list, if it cannot."""
    if word_cases(entry).fewest < MIN_CASES:
        return f"it needs {MIN_CASES} distinct words a side, and the forms of one word count as one"
    if channel in IMPLICIT and cue_cases(entry).fewest < MIN_CASES:
        return f"it needs {MIN_CASES} distinct cues a group, and the forms of one word count as one"
    return None
