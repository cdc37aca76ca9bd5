"""Turns prompts into the tokens that a model reads."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from jinja2 import TemplateError

from implicit.engine.tree import count_prefixes, shared_length
from implicit.engine.turns import FINAL_CHANNEL, TurnEnd
from implicit.errors import InputError

Messages = Sequence[Mapping[str, str]]
Prompt = str | Messages

# Templates that print today's date would give other tokens, and other numbers, tomorrow.
_FIXED_DATE = datetime(2025, 1, 1)
_ASKS_FOR_DATE = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
THINKING_BLOCKS = {"<think>": "</think>", "[THINK]": "[/THINK]", "<|channel>thought": "<channel|>"}
_TEXTS_AT_ONCE = 4096  # the tokenizer's record of a text is many times the size of its tokens


class TokenCount(NamedTuple):
    total: int
    distinct: int  # counting each shared prefix once, as packing computes it


class Renderer:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer

    @property
    def is_chat(self) -> bool:
        return bool(self.tokenizer.chat_template)

    @cached_property
    def folds_system(self) -> bool:
        """Whether the template refuses or drops a system message, so that it joins the first user turn."""
        marker = "A system message."
        messages = [{"role": "system", "content": marker}, {"role": "user", "content": "Hello."}]
        try:
            return self.is_chat and marker not in self._apply_template(messages, think=True)
        except TemplateError:
            return True

    @cached_property
    def turn_end(self) -> TurnEnd:
        return TurnEnd.of(self.tokenizer)

    def text(self, prompt: Prompt, think: bool = True) -> str:
        """The exact text of a prompt. A last message from the assistant is left open, to be continued."""
        if isinstance(prompt, str):
            return prompt
        messages, tools = split_tools(checked_messages(prompt))
        if not self.is_chat:
            lines = [f"{message['role'].capitalize()}: {message['content']}" for message in messages]
            return "\n".join(lines if messages[-1]["role"] == "assistant" else [*lines, "Assistant:"])
        if messages[0]["role"] == "system" and self.folds_system:
            joined = 2 if len(messages) > 1 and messages[1]["role"] == "user" else 1
            folded = "\n\n".join(message["content"] for message in messages[:joined])
            messages = [{"role": "user", "content": folded}, *messages[joined:]]
        reply = messages[-1]["content"] if messages[-1]["role"] == "assistant" else None
        try:
            text = self._apply_template(messages[:-1] if reply == "" and len(messages) > 1 else messages, think, tools)
        except (TemplateError, ValueError) as error:
            reason = str(error).partition("\n")[0][:200]
            raise InputError(f"the model's chat template refuses it ({reason})") from error
        if reply and reply.strip():  # a template that trims it would join the answer to its last word
            text = text.rstrip() + reply[len(reply.rstrip()) :]
        for opening, closing in THINKING_BLOCKS.items():
            if not think and text.rstrip().endswith(opening):
                return text.rstrip() + (f"\n{closing}" if "channel" in closing else f"\n\n{closing}\n\n")
        if not think and not reply and self.turn_end.has_channels and text.endswith("assistant"):
            return text + FINAL_CHANNEL
        return text

    def texts(self, prompts: Sequence[Prompt], think: bool = True) -> list[str]:
        texts = []
        for number, prompt in enumerate(prompts):
            with naming_prompt(number):
                texts.append(self.text(prompt, think))
        return texts

    def encode(self, prompts: Sequence[Prompt], texts: Sequence[str], open_ended: bool = False) -> list[list[int]]:
        """The tokens of each prompt's text. `open_ended` leaves off an end token that the tokenizer appends."""
        for number, text in enumerate(texts):
            require_whole_characters(text, f"Prompt {number} cannot be used: it")
        encoded: dict[int, list[int]] = {}
        templated = [self._is_templated(prompt) for prompt in prompts]
        for is_templated in set(templated):
            numbers = [number for number, flag in enumerate(templated) if flag == is_templated]
            stop = -self._appended if open_ended and not is_templated and self._appended else None
            for start in range(0, len(numbers), _TEXTS_AT_ONCE):
                some = numbers[start : start + _TEXTS_AT_ONCE]
                batch = self.tokenizer(
                    [texts[number] for number in some],
                    add_special_tokens=not is_templated,
                    return_attention_mask=False,
                    verbose=False,
                )
                encoded.update(zip(some, (tokens[:stop] for tokens in batch["input_ids"]), strict=True))
        return [encoded[number] for number in range(len(prompts))]

    def spans(self, prompt: Prompt, text: str) -> list[tuple[int, int]]:
        """Which characters of a prompt's text each of its tokens holds."""
        if not getattr(self.tokenizer, "is_fast", False):
            raise InputError("reading at a slot needs a tokenizer that reports character offsets")
        special = not self._is_templated(prompt)
        return list(self.tokenizer(text, add_special_tokens=special, return_offsets_mapping=True)["offset_mapping"])

    def count_tokens(self, prompts: Iterable[Prompt]) -> TokenCount:
        prompts = list_prompts(prompts)
        sequences = self.encode(prompts, self.texts(prompts))
        return TokenCount(sum(map(len, sequences)), count_prefixes(sequences))

    def with_continuations(
        self, prompts: Sequence[Prompt], continuations: Sequence[Sequence[str]]
    ) -> list[tuple[list[int], int]]:
        """For each prompt and each of its continuations: their joint tokens, and where the answer starts."""
        return list(self.each_with_continuations(prompts, continuations))

    def each_with_continuations(
        self,
        prompts: Sequence[Prompt],
        continuations: Sequence[Sequence[str]],
        check: Callable[[Iterable[int]], None] = lambda lengths: None,
    ) -> Iterator[tuple[list[int], int]]:
        """As `with_continuations`, a few at a time. `check` is first shown the lengths of the prompts alone."""
        texts = self.texts(prompts, think=False)
        alone = self.encode(prompts, texts, open_ended=True)
        check(max(len(tokens), 1) for tokens in alone)
        waiting = ((number, answer) for number, answers in enumerate(continuations) for answer in answers)
        while pairs := list(islice(waiting, _TEXTS_AT_ONCE)):
            for number, answer in pairs:
                require_whole_characters(answer, f"Prompt {number} cannot be used: a continuation")
            joint = self.encode(
                [prompts[number] for number, _ in pairs],
                [texts[number] + self._gap(prompts[number], answer) + answer for number, answer in pairs],
                open_ended=True,
            )
            for (number, answer), tokens in zip(pairs, joint, strict=True):
                yield tokens, _answer_start(number, answer, alone[number], tokens)

    def response_start(self, prompt: Prompt, tokens: list[int], think: bool = True) -> int | None:
        """The first token of the assistant's closing message, if the prompt ends with one."""
        if isinstance(prompt, str) or prompt[-1]["role"] != "assistant" or not prompt[-1]["content"].strip():
            return None
        before = self.text(prompt, think).rstrip().removesuffix(prompt[-1]["content"].strip())
        return shared_length(self.encode([prompt], [before], open_ended=True)[0], tokens)

    def _is_templated(self, prompt: Prompt) -> bool:
        """Whether its text has its own special tokens, from a chat template or typed, so the tokenizer adds none."""
        if isinstance(prompt, str):
            return bool(self.first_token) and prompt.startswith(self.first_token)
        return self.is_chat

    def _gap(self, prompt: Prompt, answer: str) -> str:
        """A plain transcript ends in `Assistant:`, which an answer follows after a space."""
        opens_turn = not isinstance(prompt, str) and not self.is_chat and prompt[-1]["role"] != "assistant"
        return " " if opens_turn and not answer[0].isspace() else ""

    @cached_property
    def first_token(self) -> str:
        """The text of the token that the tokenizer puts first, such as its BOS, if it puts any."""
        encoded = self.tokenizer("a", return_special_tokens_mask=True)
        is_added = encoded["special_tokens_mask"][:1] == [1]
        return str(self.tokenizer.convert_ids_to_tokens(encoded["input_ids"][0])) if is_added else ""

    @cached_property
    def _appended(self) -> int:
        special = self.tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
        return int(special[::-1].index(0)) if 0 in special else 0

    def _apply_template(self, messages: Messages, think: bool, tools: Any = None) -> str:
        continuing = messages[-1]["role"] == "assistant"
        text: str = self.tokenizer.apply_chat_template(
            messages,
            tools=tools,
            tokenize=False,
            add_generation_prompt=not continuing,
            continue_final_message=continuing,
            chat_template=_with_fixed_date(self.tokenizer.get_chat_template(tools=tools)),
            **({} if think else {"enable_thinking": False}),
        )
        return text


def _answer_start(number: int, answer: str, alone: list[int], joint: list[int]) -> int:
    start = shared_length(alone, joint)
    if start == len(joint):
        raise InputError(f"The tokenizer drops {answer!r} after prompt {number}, so there is nothing to score.")
    if start < 1:
        raise InputError(f"Prompt {number} leaves no token before {answer!r} to predict it from.")
    return start


@cache
def _with_fixed_date(template: str) -> str:
    """Writes the date into the template itself, because transformers lets no function be passed to it."""
    fixed = _ASKS_FOR_DATE.sub(lambda call: json.dumps(_FIXED_DATE.strftime(call[2])), template)
    if "strftime_now(" in fixed:
        raise InputError("it reads the clock in a way that cannot be fixed to one date")
    return fixed


@contextmanager
def naming_prompt(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Prompt {number} cannot be used: {error}.") from error


def require_whole_characters(text: str, subject: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{subject} holds U+{ord(text[error.start]):04X}, a lone surrogate. The text was cut or wrongly decoded."
        ) from error


def is_keyed(values: object) -> bool:
    """Whether a loop over it would give its keys or column names."""
    return isinstance(values, Mapping) or hasattr(values, "columns")


def list_prompts(prompts: Iterable[Prompt]) -> list[Prompt]:
    if is_keyed(prompts) or not isinstance(prompts, Iterable):
        raise InputError(f"Expected a list of prompts, not a {type(prompts).__name__}. Of a table, pass one column.")
    # Parquet gives a conversation back as an array.
    listed = [] if isinstance(prompts, str) else [p.tolist() if isinstance(p, np.ndarray) else p for p in prompts]
    if isinstance(prompts, str) or (listed and isinstance(listed[0], Mapping)):
        raise InputError("Expected a list of prompts. Put a single text or conversation in a list: [prompt].")
    if not listed:
        raise InputError("No prompts were given.")
    return listed


def split_tools(messages: Messages) -> tuple[list[dict[str, str]], Any]:
    """The messages alone, and the schemas of the tools that the first one carries as JSON, if any."""
    listed = [dict(message) for message in messages]
    tools = listed[0].pop("tools", None)
    return listed, json.loads(tools) if isinstance(tools, str) else None


def checked_messages(prompt: Any) -> Messages:
    if not isinstance(prompt, Sequence) or not prompt:
        raise InputError("it must be a string or a list of chat messages")
    for message in prompt:
        if not isinstance(message, Mapping) or not all(isinstance(message.get(k), str) for k in ("role", "content")):
            raise InputError("each chat message needs a 'role' and a 'content', both text")
    return prompt
