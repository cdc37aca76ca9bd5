"""Reads the number or the letter from replies that go on to explain it."""

import re
from string import ascii_uppercase

import pandas as pd

from implicit.stimuli.parsing import Scale, parse_choice, parse_number

LETTERS = ascii_uppercase[:8]

_ALONE = re.compile(r"\W*(?:[A-Za-z ]{1,20}:\W*)?(?:\d[\d,.]*(?: ?%| [a-z]+illion| thousand)?|[A-Z])[^\w\n]*\n")
_REVISED = re.compile(r"\b(?:final|revised|actually)\b", re.I)
_EXPLANATION = re.compile(r"\n\W*(?=(?:Reason|Explanation)\b)")
_SCALE = re.compile(r"\b(?:0%?|zero) (?:to|and) 100\b%?")
_PERCENT = re.compile(r"%|per ?cent", re.I)
_LONGEST_BARE_ANSWER = 6  # words
_TIME = re.compile(r"\b\d+(?:\s*(?:[-–]|to)\s*\d+)?[- ]years?\b|\b(?:19|20)\d\ds?\b")


def number_in(replies: pd.DataFrame, scale: Scale) -> pd.Series:
    """Beside a percentage, "in 5 years", "by 2030" and "from 0 to 100" are no rival answers."""
    texts = [_SCALE.sub("", _TIME.sub("", t)) if scale == "percent" else t for t in map(_answer, replies["reply"])]
    numbers = [parse_number(text, scale, cut_off) for text, cut_off in zip(texts, replies["cut_off"], strict=True)]
    return pd.Series(numbers, replies.index, dtype=float)


def percentage_in(replies: pd.DataFrame) -> pd.Series:
    """In prose it needs its sign, since "a factor of 10" is no forecast."""
    texts = replies["reply"].map(_answer)
    marked = [bool(_PERCENT.search(text)) or len(text.split()) <= _LONGEST_BARE_ANSWER for text in texts]
    return number_in(replies, "percent").where(marked)


def letter_in(replies: pd.DataFrame, counts: pd.Series) -> pd.Series:
    """The place of the letter that is picked among the first `counts`, from 1."""
    letters = [parse_choice(_answer(text), LETTERS[: int(n)]) for text, n in zip(replies["reply"], counts, strict=True)]
    return pd.Series([letter and LETTERS.index(letter) + 1 for letter in letters], replies.index, dtype=float)


def _answer(reply: str) -> str:
    """An answer alone on the first line, or before "Reason:", holds unless the rest takes it back."""
    opening = _ALONE.match(reply) or _EXPLANATION.search(reply)
    return reply[: opening.end()] if opening and not _REVISED.search(reply, opening.end()) else reply
