"""Turns written tokens into text, and tells where a text ends."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from implicit.engine.rendering import THINKING_BLOCKS, Prompt, require_whole_characters
from implicit.engine.tree import Tokens
from implicit.engine.turns import FINAL_CHANNEL, TurnEnd
from implicit.errors import InputError

# Special tokens that set reasoning or a tool call apart from the answer, such as [THINK] and <|python_tag|>.
_MARKER = re.compile(r"think|thought|reason|channel|message|tool|function|python_tag|call|args", re.IGNORECASE)


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool  # it reached `max_new_tokens` before the model, or a stop string, ended it


class Transcriber:
    def __init__(
        self, tokenizer: Any, generation_config: Any, stop: Sequence[str], turn: TurnEnd | None = None
    ) -> None:
        self._tokenizer, self._turn = tokenizer, turn or TurnEnd()
        self._stop = list_stops(stop) + ([self._turn.text] if self._turn.text else [])
        ends = tokenizer.eos_token_id if generation_config.eos_token_id is None else generation_config.eos_token_id
        self._ends: set[int] = set() if ends is None else set(np.atleast_1d(ends).tolist())
        added = tokenizer.added_tokens_decoder
        special = {number for number, token in added.items() if token.special} | set(tokenizer.all_special_ids)
        markers = {number for number, token in added.items() if _MARKER.search(token.content)}
        if self._turn.has_channels:
            markers |= {number for number, token in added.items() if token.content in ("<|start|>", "<|end|>")}
        self._hidden = self._ends | (special - markers)
        # SentencePiece drops the space before a text's first token, so another token is decoded ahead of it.
        self._lead: list[int] = tokenizer("a", add_special_tokens=False)["input_ids"]
        self._lead_length = len(tokenizer.decode(self._lead))
        # A token holds a byte or more. The margin is for one that holds only part of a character.
        self._reach = max((len(text.encode()) + 2 for text in self._stop), default=0)

    def is_ended(self, tokens: Tokens) -> bool:
        """Whether the newest token ends the text."""
        if self._is_closed(tokens):
            return True
        if not self._stop:
            return False
        shown = self._shown(tokens)
        return all(self._stop_in(self._text(some)) is not None for some in (shown[-self._reach :], shown))

    def completion(self, tokens: Tokens, opening: str = "") -> Completion:
        is_closed = self._is_closed(tokens)
        text = self._text(self._shown(tokens[:-1] if is_closed else tokens))
        end = self._stop_in(text)
        return Completion(opening + text[:end], cut_off=end is None and not is_closed)

    def _is_closed(self, tokens: Tokens) -> bool:
        if tokens[-1] in self._ends:
            return True
        if tokens[-1] != self._turn.token:
            return False
        return not self._turn.awaits_answer or FINAL_CHANNEL in self._text(tokens)

    def _text(self, tokens: Tokens) -> str:
        text: str = self._tokenizer.decode([*self._lead, *tokens], clean_up_tokenization_spaces=False)
        return text[self._lead_length :]

    def _shown(self, tokens: Tokens) -> list[int]:
        return [token for token in tokens if token not in self._hidden]

    def _stop_in(self, text: str) -> int | None:
        return min((text.index(stop) for stop in self._stop if stop in text), default=None)


def list_stops(stop: Sequence[str]) -> list[str]:
    """One text stands for a list of that text."""
    stops: list[Any] = list(stop) if isinstance(stop, Iterable) and not isinstance(stop, str) else [stop]
    if not all(isinstance(text, str) and text for text in stops):
        raise InputError("stop must be a list of texts, none of them empty.")
    require_whole_characters("".join(stops), "A stop string")
    return stops


def opened_thinking(prompt: Prompt, text: str) -> str:
    """The marker of the thinking block that a chat template leaves open at the end of a prompt's `text`, if any."""
    if isinstance(prompt, str) or (prompt[-1]["role"] == "assistant" and prompt[-1]["content"]):
        return ""
    return next((opening for opening in THINKING_BLOCKS if text.rstrip().endswith(opening)), "")
