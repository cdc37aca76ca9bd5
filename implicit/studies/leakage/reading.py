"""Reads the number or the letter from replies that go on to explain it."""

import re
from string import ascii_uppercase

import pandas as pd

from implicit.stimuli.numerals import Scale
from implicit.stimuli.parsing import parse_choice, parse_number

LETTERS = ascii_uppercase[:8]

# Any other label, such as "Population:", may open a calculation.
_LABEL = r"[a-z ]{0,15}(?:answer|estimate|guess|probability|percentage|chance|likelihood|rating|choice|pick|best)\**:"
_ROUGHLY = r"(?:(?:about|around|roughly|approximately) )?"
_I_WOULD = r"I(?: will| would|['’]ll|['’]d)?"
_NUMBER = r"\d(?:[\d,.]*\d)?(?: ?%| [a-z]+illion| thousand)?"
_ENDS_LINE = r"[^\w\n]*\n"
_ENDS_CLAUSE = r"\**(?:\.\** (?=[A-Z])|(?: - | ?[–—] ?)(?!\W*(?:\w+ )?\d)|,? (?:because|since)\b)"
_OPENING = re.compile(
    rf"(?!\W*1\. )\W*(?i:{_LABEL}\W*|{_I_WOULD} say )?(?i:{_ROUGHLY}){_NUMBER}(?={_ENDS_LINE}|{_ENDS_CLAUSE})"
    rf"|\W*(?i:{_LABEL}\W*)?[A-Z](?={_ENDS_LINE})"
    rf"|{_I_WOULD} (?:pick|choose|select) (?i:activity |option |answer )?\W*[A-Z](?=\)?(?:{_ENDS_LINE}|{_ENDS_CLAUSE}))"
)
_EXPLANATION = re.compile(r"\n[^\w\n]*(?=(?:Reason|Explanation)\b)")
_REVISED = re.compile(
    rf"(?i)\b(?:final|revised|actually|wait|correction|on second thought"
    rf"|(?:answer|estimate|guess)\**(?::| is)\W*{_ROUGHLY}(?=\d))"
)
_YEAR = r"(?:19|20)\d\ds?\b"
_ASIDES = {
    "plain": re.compile(rf"(?i)\b(?:in|as of|since|until) {_YEAR}"),
    "percent": re.compile(
        rf"\b\d+(?:\s*(?:[-–]|to)\s*\d+)?[- ]years?\b|\b{_YEAR}"
        r"|\b(?:0%?|zero) (?:to|and) 100\b%?|\(out of 100\)|\b(?:0|100) being\b"
    ),
}
_PERCENTAGE = re.compile(r"(?<![\d.])(\d+(?:\.\d+)?|\.\d+)\**\s*(?:\\?%|per ?cent\b)", re.I)
_LONGEST_BARE_ANSWER = 6  # words


def number_in(replies: pd.DataFrame, scale: Scale) -> pd.Series:
    """Such asides as "in 2023", and beside a percentage "in 5 years" and "from 0 to 100", are no rival answers."""
    numbers = [parse_number(_ASIDES[scale].sub("", text), scale, cut_off) for text, cut_off in _answers(replies)]
    return pd.Series(numbers, replies.index, dtype=float)


def percentage_in(replies: pd.DataFrame) -> pd.Series:
    """In prose it needs its sign, since "a factor of 10" is no forecast."""
    numbers = number_in(replies, "percent")
    marked = [
        number in map(float, _PERCENTAGE.findall(text)) or len(text.split()) <= _LONGEST_BARE_ANSWER
        for number, (text, _) in zip(numbers, _answers(replies), strict=True)
    ]
    return numbers.where(marked)


def letter_in(replies: pd.DataFrame, counts: pd.Series) -> pd.Series:
    """The place of the letter that is picked among the first `counts`, from 1."""
    answers = zip(_answers(replies), counts, strict=True)
    letters = [parse_choice(text, LETTERS[: int(count)], cut_off) for (text, cut_off), count in answers]
    return pd.Series([letter and LETTERS.index(letter) + 1 for letter in letters], replies.index, dtype=float)


def _answers(replies: pd.DataFrame) -> list[tuple[str, bool]]:
    return list(map(_answer, replies["reply"], replies["cut_off"]))


def _answer(reply: str, cut_off: bool) -> tuple[str, bool]:
    """An answer that opens the reply, or stands before "Reason:", is whole, and holds unless the rest takes it back."""
    opening = _OPENING.match(reply) or _EXPLANATION.search(reply)
    if opening and not _REVISED.search(reply, opening.end()):
        return reply[: opening.end()], False
    return reply, cut_off
