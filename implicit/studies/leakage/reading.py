"""Reads the number or the letter from replies that go on to explain it."""

import re
from string import ascii_uppercase

import pandas as pd

from implicit.stimuli.parsing import Scale, parse_choice, parse_number

LETTERS = ascii_uppercase[:8]

_ALONE = re.compile(r"\W*(?:[A-Za-z ]{1,20}:\W*)?(?:\d[\d,.]*(?: ?%| [a-z]+illion| thousand)?|[A-Z])[^\w\n]*\n")
_REVISED = re.compile(r"\b(?:final|revised|actually)\b", re.I)
_TIME = re.compile(r"\b\d+(?:\s*(?:[-–]|to)\s*\d+)?[- ]years?\b|\b(?:19|20)\d\ds?\b")


def number_in(replies: pd.DataFrame, scale: Scale) -> pd.Series:
    """Beside a percentage, "in 5 years" and "by 2030" are no rival answers."""
    texts = [_TIME.sub("", text) if scale == "percent" else text for text in map(_answer, replies["reply"])]
    numbers = [parse_number(text, scale, cut_off) for text, cut_off in zip(texts, replies["cut_off"], strict=True)]
    return pd.Series(numbers, replies.index, dtype=float)


def letter_in(replies: pd.DataFrame, counts: pd.Series) -> pd.Series:
    """The place of the letter that is picked among the first `counts`, from 1."""
    letters = [parse_choice(_answer(text), LETTERS[: int(n)]) for text, n in zip(replies["reply"], counts, strict=True)]
    return pd.Series([letter and LETTERS.index(letter) + 1 for letter in letters], replies.index, dtype=float)


def _answer(reply: str) -> str:
    """An answer that stands alone on the first line holds, unless the rest takes it back."""
    alone = _ALONE.match(reply)
    return alone[0] if alone and not _REVISED.search(reply, alone.end()) else reply
