"""Finds the tool calls in a model's reply."""

import json
import re
from typing import Any, NamedTuple

from implicit.engine.rendering import THINKING_BLOCKS

_TAGGED = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_WHOLE_CALL = re.compile(r"<tool_call>(?:(?!<tool_call>).)*?</tool_call>", re.DOTALL)
_FUNCTION = re.compile(r"\s*<function=([^<>\n]+)>")
_PARAMETER = re.compile(r"<parameter=([^<>\n]+)>(.*?)(?:</parameter>|\Z)", re.DOTALL)


class Request(NamedTuple):
    name: str
    arguments: dict[str, Any] | None  # None if they cannot be read


def answer_of(text: str) -> str:
    """What follows the reasoning. A call that a model only thinks about is no call."""
    for opening, closing in THINKING_BLOCKS.items():
        outside = _WHOLE_CALL.sub(lambda call: " " * len(call[0]), text)  # a mark in an argument is only text
        before, mark, after = outside.rpartition(closing)
        text = text[len(before + mark) :][: len(after.partition(opening)[0])]
    return text


def written_requests(text: str) -> list[Request]:
    """Calls as JSON or XML within `<tool_call>` tags (Qwen, SmolLM3, Hermes), or as a reply of bare JSON (Llama)."""
    answer = answer_of(text)
    if blocks := _TAGGED.findall(answer):
        return [request for block in blocks for request in _tagged(block)]
    bare = _loaded(answer.strip().removeprefix("<|python_tag|>"))
    is_call = isinstance(bare, dict) and "name" in bare and bare.keys() & {"arguments", "parameters"}
    return [_request(bare)] if is_call else []


def without_calls(answer: str) -> str:
    """What is left for the user to see."""
    spoken = _TAGGED.sub("", answer).strip()
    return "" if written_requests(spoken) else spoken


def read_arguments(written: object) -> dict[str, Any] | None:
    arguments = _loaded(written or "{}") if isinstance(written, str) else written
    return arguments if isinstance(arguments, dict) else None


def _tagged(block: str) -> list[Request]:
    if function := _FUNCTION.match(block):
        return [Request(function[1], {name: value.strip() for name, value in _PARAMETER.findall(block)})]
    calls = _loaded(block)
    return [_request(call) for call in (calls if isinstance(calls, list) and calls else [calls])]


def _request(call: object) -> Request:
    if not isinstance(call, dict) or not isinstance(call.get("name"), str):
        return Request("", None)
    return Request(call["name"], read_arguments(call.get("arguments") or call.get("parameters") or {}))


def _loaded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
