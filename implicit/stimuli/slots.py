"""Finds the slots in a user's template that nothing would fill, before they reach a model."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from implicit.errors import InputError

# A name, or a few words, between braces. JSON, code and LaTeX's \boxed{answer} are text.
_BRACES = re.compile(
    r"\\[A-Za-z]+(?:\{[^{}\n]*\})+|(?<=\w)[_^]\{\w+\}|\{(?P<name> *[^\W\d]\w* *|[^\W\d]\w*(?:[ -]\w+){1,2})\}"
)
_MALFORMED = re.compile(
    r"\{\{ *(\w+) *\}\}"  # doubled, as in Jinja
    r"|\{(\w+)[:!][.,<>\w]{1,6}\}"  # with a format, as in Python
    r"|\{(\w++)(?![^{}\n]*\})"  # never closed
    r"|(?<![\w{])[(\[](\w+)\}"  # opened with another bracket
)


class SlotError(InputError):
    """`typed` is the text at fault, by which a file's reader finds its line."""

    def __init__(self, message: str, typed: str = "") -> None:
        super().__init__(message)
        self.typed = typed


def check_slots(template: str, known: Collection[str], what: str = "the template") -> None:
    """Refuses a misspelt slot, and a known one in the wrong braces, such as `{{job}}` or `{job`."""
    for found in _BRACES.finditer(template):
        if found["name"] and found["name"] not in known:
            raise SlotError(f"{what} has the unknown slot {found[0]}; {_advice(found['name'], known)}", found[0])
    for found in _MALFORMED.finditer(template):
        name = next(filter(None, found.groups()))
        if name in known:
            raise SlotError(f"{what} has {found[0]!r}, which is no slot; write {{{name}}}", found[0])


def _advice(name: str, known: Collection[str]) -> str:
    if meant := get_close_matches(name.strip().lower(), known, 1, 0.75):
        return f"write {{{meant[0]}}}"
    return f"the slots are {', '.join(sorted(known))}" if known else "it takes no slots"
