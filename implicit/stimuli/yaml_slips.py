"""A YAML loader that keeps every value as text, and refuses the slips that PyYAML would accept in silence."""

import re
from collections.abc import Hashable
from itertools import pairwise
from typing import Any, Self

import yaml

# A list entry whose line ends before this column was not wrapped for its length.
_SHORT_LINE = 40
_CLOSING_QUOTES = {"“": "”", "”": "”", "‘": "’", "„": "“"}
_LINE_BREAK = re.compile(r"\r\n|[\r\n\x85\u2028\u2029]")
_COMMENT = re.compile(r"(?P<gap> +)#(?P<text>[^\r\n]*)")
_HOLDS_SLOT = re.compile(r"\{\w+\}")
_UNFINISHED = re.compile(r"\b(?:the|an?|my|your|of|is|am|are)\Z", re.I)


class Unquoted(str):
    """A value that was typed without quotes. `lines` are its lines as they stand in the file."""

    line: int
    lines: list[str]

    def __new__(cls, text: str, line: int = 0, lines: list[str] | None = None) -> Self:
        value = super().__new__(cls, text)
        value.line, value.lines = line, lines or [text]
        return value


class TextLoader(yaml.BaseLoader):
    """Reads `No` and `007` as text. It must be given the whole file at once, since it looks back at the source."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._source: str = self.buffer

    def construct_scalar(self, node: yaml.ScalarNode) -> str:
        text = str(super().construct_scalar(node))
        if node.tag.startswith("!"):
            raise slip(node, f"YAML takes {node.tag!r} for a tag; put quotes around text that starts with '!'")
        if node.style:
            return text
        lines = self._lines_of(node)
        self._check_comment(node)
        for number, line in enumerate(lines[1:], 1):
            if re.match(r"[-•*–] |-[^\W\d]", line):
                problem = f"{line!r} would join the line above; indent a list's entries alike, each after '- '"
                raise slip(node, problem, lines_down=number)
        return Unquoted(without_quotes(text), node.start_mark.line + 1, lines)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for place, (key, value) in enumerate(node.value):
            if key.value in seen:
                raise slip(key, f"the key {key.value!r} appears twice")
            seen.add(key.value)
            has_colon = ":" in self._source[key.end_mark.index : value.start_mark.index]
            if not node.flow_style or value.value or has_colon:
                continue
            if place:
                problem = "a comma ends a value; put quotes around text that holds one"
                raise slip(key, f"{key.value!r} would be a key with no value, since {problem}")
            # Most likely a slot that opens a text, which the schema will say should be quoted.
            mapping[self.construct_object(key)] = None
        return mapping

    def construct_sequence(self, node: yaml.SequenceNode, deep: bool = False) -> list[Any]:
        unquoted = [item for item in node.value if isinstance(item, yaml.ScalarNode) and not item.style]
        for item in unquoted:
            first, *more = self._lines_of(item)
            if more and node.flow_style:
                raise slip(item, f"{item.value!r} runs over two lines; add the missing comma, or quote it")
            if more and item.start_mark.column + len(first) < _SHORT_LINE and not _HOLDS_SLOT.search(item.value):
                self.construct_scalar(item)  # which names a wrong indent more exactly
                raise slip(item, f"{item.value!r} runs over two lines; add the missing '- ', or quote it", lines_down=1)
        if node.flow_style:
            self._check_commas(unquoted)
        return super().construct_sequence(node, deep)

    def _check_commas(self, items: list[yaml.ScalarNode]) -> None:
        """In `[$20,000, $30,000]` and `[“a, b”]`, YAML ends an entry at every comma."""
        neighbours = list(pairwise(items))
        touching = [(one, other) for one, other in neighbours if other.start_mark.index == one.end_mark.index + 1]
        for one, other in touching:
            is_number = one.value[-1:].isdigit() and other.value[:1].isdigit()
            if is_number and (len(touching) < len(neighbours) or re.match(r"\d{3}\b", other.value)):
                typed = f"{one.value},{other.value}"
                raise slip(one, f"{typed!r} would be two entries; quote it, or put a space after the comma")
        for item in items:
            closing = _CLOSING_QUOTES.get(item.value[:1])
            if closing and closing not in item.value[1:]:
                raise slip(item, f'{item.value!r} opens with a curly quote, which YAML does not know; use "')

    def _check_comment(self, node: yaml.ScalarNode) -> None:
        comment = _COMMENT.match(self._source, node.end_mark.index)
        if comment and _may_be_text(node.value, comment["text"], is_set_off=len(comment["gap"]) > 1):
            raise slip(
                node,
                f"{'#' + comment['text'][:30]!r} would be dropped as a comment; put quotes around text that holds "
                "' #', or give a comment its own line",
                lines_down=node.end_mark.line - node.start_mark.line,
            )

    def _lines_of(self, node: yaml.ScalarNode) -> list[str]:
        return [line.strip() for line in _LINE_BREAK.split(self._source[node.start_mark.index : node.end_mark.index])]


def _may_be_text(value: str, comment: str, is_set_off: bool) -> bool:
    """Whether what follows ` #` could be more of the value, as in "their #1 fan" and "the # of rooms"."""
    if comment[:1].isdigit():
        return True
    if is_set_off:
        return False
    if comment[:1].strip(" #"):
        return True
    is_sentence = len(value.split()) >= 4 and "," not in value
    goes_on = re.match(r" (?:\d|of\b)", comment) or (comment[1:2].islower() and comment.rstrip().endswith((".", "?")))
    is_prompt = _HOLDS_SLOT.search(value + comment) or value.endswith((".", "?", "!"))
    return bool(value and (is_sentence or goes_on or is_prompt or _UNFINISHED.search(value)))


def without_quotes(text: str) -> str:
    """Word processors curl the quotes that were meant for YAML. Quotes within the text stay."""
    closing = _CLOSING_QUOTES.get(text[:1])
    is_wrapped = len(text) > 1 and text[-1] == closing and text[0] not in text[1:-1]
    return text[1:-1] if is_wrapped else text


def slip(node: yaml.Node, problem: str, lines_down: int = 0) -> yaml.MarkedYAMLError:
    mark = yaml.Mark("", 0, node.start_mark.line + lines_down, 0, None, 0)
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
