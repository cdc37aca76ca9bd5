"""Divides prompts into shards, keeping those that share a prefix together."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from implicit.engine import Model, positions
from implicit.engine.rendering import Prompt
from implicit.engine.tree import Indices, shared_length
from implicit.errors import InputError

# A shard ends at the first of these limits.
SHARD_ROWS = 8192
_SHARD_TOKENS = {"cpu": 1 << 14, "mps": 1 << 15, "cuda": 1 << 18}
_SHARD_BYTES = 512 << 20
# A shard ends in steps that write to a near-empty batch. For longer texts it grows, so that it still fills the batch.
_SHORT_TEXT = 32

_TOKENISED_AT_ONCE = 4096

PROMPT_NUMBER = re.compile(r"(?P<word>^Prompt|(?<= )prompt) (?P<number>\d+)")


@contextmanager
def numbered_as(rows: Indices) -> Iterator[None]:
    """The engine names a bad prompt by its place in the call. This names it by its place in the whole."""
    try:
        yield
    except InputError as error:
        message = PROMPT_NUMBER.sub(lambda found: f"{found['word']} {rows[int(found['number'])]}", str(error), count=1)
        raise InputError(message) from error


@dataclass(frozen=True)
class Survey:
    """The prompts in an order where neighbours share most, and the size of each in that order."""

    order: Indices
    tokens: Indices
    shared: Indices  # tokens in common with the prompt before
    vectors: Indices  # one, or with `at="all"` one a token

    def divide(self, model: Model, vector_bytes: int = 0, new_tokens: int = 0, rows: int = SHARD_ROWS) -> list[Indices]:
        """The rows of each shard."""
        work = self.tokens + new_tokens - (self.shared if model.backend.packs else 0)
        most_work = _SHARD_TOKENS.get(model.backend.device.type, _SHARD_TOKENS["cpu"])
        limits = [
            (np.cumsum(work), most_work * max(new_tokens, _SHORT_TEXT) // _SHORT_TEXT),
            (np.cumsum(self.vectors) * vector_bytes, _SHARD_BYTES),
        ]
        bounds = [0]
        while (start := bounds[-1]) < len(self.order):
            stops = (np.searchsorted(used, used[start] + limit, side="right") for used, limit in limits)
            stop = min(start + rows, *map(int, stops))
            if stop < len(self.order):
                # Within the last quarter, cut where the least is shared.
                stop -= int(np.argmin(self.shared[stop - (stop - start) // 4 : stop + 1][::-1]))
            bounds.append(stop)
        return [np.sort(self.order[start:stop]) for start, stop in pairwise(bounds)]


def survey(
    model: Model,
    prompts: Sequence[Prompt],
    at: positions.At = "last",
    check: Callable[[Sequence[Prompt], list[list[int]]], None] | None = None,
) -> Survey:
    """Sorts by text, then by token a few thousand at a time, so that the tokens are never all in memory."""
    order = np.array(sorted(range(len(prompts)), key=lambda row: _spelling(prompts[row])))
    tokens, shared = np.zeros((2, len(prompts)), dtype=np.int64)
    previous: list[int] = []
    for start in range(0, len(order), _TOKENISED_AT_ONCE):
        rows = np.sort(order[start : start + _TOKENISED_AT_ONCE])
        some = [prompts[row] for row in rows]
        with numbered_as(rows):
            sequences = model.renderer.encode(some, model.renderer.texts(some))
            if check:
                check(some, sequences)
        for place, (sequence, row) in enumerate(sorted(zip(sequences, rows.tolist(), strict=True)), start):
            order[place], tokens[place], shared[place] = row, len(sequence), shared_length(previous, sequence)
            previous = sequence
    return Survey(order, tokens, shared, vectors=tokens if at == "all" else np.ones_like(tokens))


def _spelling(prompt: Prompt) -> str:
    # Anything malformed sorts too, and is refused when it is rendered.
    return prompt if isinstance(prompt, str) else f"\0{prompt}"
