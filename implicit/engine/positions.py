"""The vocabulary of `at`: which tokens of a prompt are meant."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from implicit.engine.rendering import Prompt, Renderer, naming_prompt
from implicit.engine.slots import slot_names, slot_token
from implicit.engine.tree import Indices
from implicit.errors import InputError

At = str | int

_ONWARD = "from "


@dataclass(frozen=True, eq=False)
class Passage:
    """The tokens of a prompt and of any continuation, and how they were rendered."""

    number: int
    prompt: Prompt
    tokens: list[int]
    length: int  # how many are the prompt's
    think: bool = True
    open_ended: bool = False


def to_edit(at: At, passage: Passage, renderer: Renderer) -> slice:
    """The tokens that an edit changes. With no `stop`, it goes on through all that is scored or written."""
    prompt, tokens = passage.prompt, passage.tokens[: passage.length]
    if at in ("mean", f"{_ONWARD}1"):
        return slice(1, None)  # even if the prompt has only its first token
    if at in ("response", f"{_ONWARD}response"):
        # The token before a response chooses its first word.
        start = renderer.response_start(prompt, tokens, passage.think)
        return slice((len(tokens) if start is None else start) - 1, None)
    span = select(at, passage.number, prompt, tokens, renderer, passage.think)
    return slice(span.start, None if at == "all" or _start_of(at) is not None else span.stop)


def select(at: At, number: int, prompt: Prompt, tokens: list[int], renderer: Renderer, think: bool = True) -> range:
    """The tokens of a prompt that are read."""
    length = len(tokens)
    if (first := _start_of(at)) is not None:
        return range(select(first, number, prompt, tokens, renderer, think).start, length)
    if isinstance(at, Integral) and not isinstance(at, bool):
        if not -length <= int(at) < length:
            raise InputError(f"Prompt {number} has {length} tokens, so it has no token {at}.")
        return range(int(at) % length, int(at) % length + 1)
    if at == "last":
        return range(length - 1, length)
    if at == "all":
        return range(length)
    if at == "mean":
        # Models park a huge activation on the first token, which would swamp the rest.
        return range(min(1, length - 1), length)
    if at == "response":
        start = renderer.response_start(prompt, tokens, think)
        if start is None:
            raise InputError(f"Prompt {number} does not end with an assistant message, so it has no response.")
        if start == length:
            raise InputError(f"The chat template rewrites the response of prompt {number}, so it cannot be found.")
        return range(start, length)
    slots = slot_names(prompt)
    if at not in slots:
        known = f"one of its slots ({', '.join(slots)})" if slots else "a slot of a filled template (it has none)"
        raise InputError(
            f"Prompt {number} has no position {at!r}. Use 'last', 'mean', 'all', 'response', a token index or {known}."
        )
    with naming_prompt(number):
        token = slot_token(str(at), prompt, renderer, think)
    if token >= length:
        raise InputError(f"Prompt {number} ends in slot {at!r}, whose last token merges with the continuation.")
    return range(token, token + 1)


def flattened(spans: Sequence[range]) -> tuple[Indices, Indices]:
    """Each position in the spans, beside the number of its span."""
    lengths = np.array([len(span) for span in spans])
    number = np.repeat(np.arange(len(spans)), lengths)
    shift = np.array([span.start for span in spans]) - (np.cumsum(lengths) - lengths)
    return number, np.arange(len(number)) + shift[number]


def _start_of(at: At) -> At | None:
    """The position in "from POSITION"."""
    if not isinstance(at, str) or not at.startswith(_ONWARD):
        return None
    start = at.removeprefix(_ONWARD)
    return int(start) if re.fullmatch(r"-?\d+", start) else start
