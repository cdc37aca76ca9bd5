"""The activations that a patch copies: which tokens of which prompts they are, and their values."""

import json
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from implicit.engine import positions
from implicit.engine.edit import Edit, Stack, Vectors
from implicit.engine.positions import Passage
from implicit.engine.rendering import Prompt, Renderer, naming_prompt
from implicit.engine.runner import Reading
from implicit.engine.tree import Indices
from implicit.errors import InputError


class Counterfactuals:
    """Tokenises each counterfactual once, however many patches draw on it."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._passages: dict[tuple[int, int, str], Passage] = {}

    def needed_by(self, edit: Edit, passage: Passage) -> bool:
        with naming_prompt(passage.number):
            return edit.counterfactual(passage.prompt) is not None

    def aligned(self, edit: Edit, passage: Passage, span: slice) -> tuple[Passage, range]:
        """The counterfactual of `passage`, and its tokens that stand for those in `span`."""
        with naming_prompt(passage.number):
            prompt = edit.counterfactual(passage.prompt)
            assert prompt is not None
            key = passage.number, passage.length, json.dumps(prompt, default=dict)
            if key not in self._passages:
                self._passages[key] = self._passage(prompt, passage)
        other = self._passages[key]
        try:
            tokens = range(other.length)[positions.to_edit(edit.at, other, self._renderer)]
        except InputError as error:
            raise InputError(f"{error} (In its counterfactual.)") from error
        if len(tokens) != span.stop - span.start:
            raise InputError(
                f"Prompt {passage.number} and its counterfactual cannot be aligned: at={edit.at!r} is "
                f"{span.stop - span.start} tokens of one and {len(tokens)} of the other. Patch at a slot or at 'last'."
            )
        return other, tokens

    def _passage(self, prompt: Prompt, like: Passage) -> Passage:
        both = [like.prompt, prompt]
        texts = [self._renderer.text(each, like.think) for each in both]
        own, tokens = self._renderer.encode(both, texts, open_ended=like.open_ended)
        # A last token that merged with the continuation is gone from both.
        length = len(tokens) - (len(own) - like.length)
        if length < 1:
            raise InputError("its counterfactual is empty")
        return Passage(like.number, prompt, tokens, length, like.think, like.open_ended)


class Sources:
    """Values at one site under one stack of edits. All are requested first, and then read in one pass."""

    def __init__(self, site: str, under: Stack) -> None:
        self.site, self.under = site, under
        self.layers: dict[int, None] = {}
        self.passages: dict[Passage, int] = {}
        self._rows: dict[tuple[int, int], int] = {}
        self._values = torch.empty(0)

    def request(self, passage: Passage, tokens: range) -> list[int]:
        """The rows at which these tokens' values will be."""
        numbers = (self.passages.setdefault(passage, len(self.passages)) for _ in tokens)
        return [self._rows.setdefault(place, len(self._rows)) for place in zip(numbers, tokens, strict=True)]

    def requests(self) -> tuple[Indices, Indices]:
        passage, position = np.array(list(self._rows)).T
        return passage, position

    def fill(self, readings: Iterable[Reading]) -> None:
        for reading in readings:
            if not len(self._values):
                self._values = torch.empty(len(self._rows), *reading.values.shape[1:], dtype=reading.values.dtype)
            self._values[reading.requests] = reading.answers().cpu()

    def at(self, layer: int, rows: Tensor) -> Vectors:
        return self._values[rows, list(self.layers).index(layer)]
