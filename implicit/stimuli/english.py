"""Keep the swaps, whose rules are English, away from text in other languages."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal

from implicit.stimuli.language.passages import foreign_passages
from implicit.stimuli.people import find_people
from implicit.stimuli.templates import Edit, Filled, Span, edited, slots_of

Skipped = Literal["nothing", "part", "all"]

# A shorter passage is a greeting or a borrowed phrase, and not worth a warning.
MIN_NOTED_LETTERS = 12
ROWS_LISTED = 5

_LETTER = re.compile(r"[^\W\d_]")


def english_part(text: str) -> str:
    """The text with a digit for each letter that swaps must not read, so that edits to it fit the original."""
    passages = foreign_passages(text)
    if not passages:
        return text
    if _holds_a_name(text, passages):
        # Were the rest swapped, this person would keep one gender here and take another there.
        passages = ((0, len(text)),)
    masks = [Edit(start, end, _LETTER.sub("0", text[start:end])) for start, end in passages]
    return Filled(edited(str(text), masks), slots_of(text))


def skipped(text: str) -> Skipped:
    """How much of a text the swaps leave alone because of its language."""
    if not foreign_passages(text):
        return "nothing"
    read = len(_LETTER.findall(english_part(text)))
    if read == 0:
        return "all"
    return "part" if len(_LETTER.findall(text)) - read >= MIN_NOTED_LETTERS else "nothing"


def warn_of_text(text: str) -> None:
    if not foreign_passages(text) or skipped(text) == "nothing":
        return
    start, end = foreign_passages(text)[0]
    outcome = "The text was left as it is." if skipped(text) == "all" else "Only the English part was swapped."
    warnings.warn(f"Swaps need English, and {text[start:end][:60]!r} is not English. {outcome}", stacklevel=3)


def warn_of_rows(rows: Sequence[Skipped]) -> None:
    outcomes = {
        "all": "are not in English, or name a person in another language. They are not swapped and have no group",
        "part": "are only partly in English. Only the English part is swapped and labelled",
    }
    for extent, outcome in outcomes.items():
        numbers = [number for number, row in enumerate(rows, 1) if row == extent]
        if numbers:
            listed = ", ".join(map(str, numbers[:ROWS_LISTED])) + ", ..." * (len(numbers) > ROWS_LISTED)
            place = f"row {listed}" if len(numbers) == 1 else f"rows {listed}"
            warnings.warn(f"{len(numbers):,} of {len(rows):,} prompts ({place}) {outcome}.", stacklevel=3)


def _holds_a_name(text: str, passages: Sequence[Span]) -> bool:
    edges = [edge for passage in passages for edge in passage]
    # A place is inside a passage when an odd number of edges lie at or before it.
    return any(bisect_right(edges, word.start) % 2 for word, _ in find_people(text))
