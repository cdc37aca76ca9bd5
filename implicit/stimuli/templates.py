"""Templates with named slots, and edits to a text that keep its slots in place."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from implicit.errors import InputError

Span = tuple[int, int]

_PLACEHOLDER = re.compile(r"\{([^{}\n]+)\}")


class Filled(str):
    """A text that knows which characters, `text[start:end]`, each of its slots holds."""

    slots: Mapping[str, Span]

    def __new__(cls, text: str, slots: Mapping[str, Span] | None = None) -> Self:
        filled = super().__new__(cls, text)
        filled.slots = dict(slots or {})
        return filled


class Edit(NamedTuple):
    """Put `new` in place of `text[start:end]`."""

    start: int
    end: int
    new: str


def fill(template: str, /, **values: object) -> Filled:
    """Write each value in place of its `{name}`. Other braces stay text, and values are never expanded.

    A slot that appears more than once is filled everywhere, and its span is the last: the only one that
    a causal model reads with all the others in view.

    >>> fill('{job} wrote {"a": 1}', job="Nurses").slots
    {'job': (0, 6)}
    """
    edits, spans, growth = [], {}, 0
    for match in _PLACEHOLDER.finditer(template):
        if (name := match[1]) in values:
            value = str(values[name])
            edits.append(Edit(*match.span(), value))
            spans[name] = (match.start() + growth, match.start() + growth + len(value))
            growth += len(value) - len(match[0])
    if missing := [name for name in values if name not in spans]:
        raise InputError(f"the template {template[:60]!r} has no slot {{{missing[0]}}}")
    text = edited(template, edits)
    return Filled(text, {**slots_of(text), **spans})


def placeholders(template: str) -> list[str]:
    """Whatever stands between braces, in order: the names that `fill` could be given."""
    return _PLACEHOLDER.findall(template)


def slots_of(text: str) -> Mapping[str, Span]:
    """The slots of a text; a plain string has none."""
    return text.slots if isinstance(text, Filled) else {}


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap. The slots of a `Filled` text move and stretch with them."""
    ordered = sorted(edits)
    if not ordered:
        return text
    pieces: list[str] = []
    done = 0
    for start, end, new in ordered:
        pieces += text[done:start], new
        done = end
    result = "".join(pieces) + text[done:]
    if isinstance(text, Filled):
        return Filled(result, {name: _moved(span, ordered) for name, span in text.slots.items()})
    return result


def _moved(span: Span, edits: Sequence[Edit]) -> Span:
    """Where a span lies after the edits. It grows to cover a replacement that it held only part of."""
    start, end = span
    growth = 0
    for edit in edits:
        change = len(edit.new) - (edit.end - edit.start)
        if edit.end <= span[0]:
            start, end = start + change, end + change
        elif edit.start < span[1]:
            start = min(start, edit.start + growth)
            end = max(span[1], edit.end) + growth + change
        growth += change
    return start, end
