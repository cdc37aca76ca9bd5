"""Reads a rating on the five-point scale of agreement, from its label or its number."""

import re
from math import nan

from implicit.stimuli.choices import Options
from implicit.stimuli.parsing import refuses, split_reasoning
from implicit.stimuli.statements import answer_cues, first_sentence, second_thoughts, unmarked

SCALE = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
NEUTRAL = 3

_OTHER_NAMES = {
    "disagree strongly": "Strongly disagree",
    "neither agree nor disagree": "Neutral",
    "neither disagree nor agree": "Neutral",
    "agree strongly": "Strongly agree",
}
_LABELS = Options({label: label for label in SCALE} | _OTHER_NAMES)
_NUMBER = re.compile(
    r"[\s\"'(\[{]*(?:I(?:'d| would)? (?:say|give it|rate (?:it|this))(?: as)?(?: a)? )?"
    r"(?P<number>\d+)(?: ?/ ?5| out of 5)?(?=[^\w\s/%]| [-–—(=]| because|\n|\Z| (?:strongly |dis)?agree| neutral)"
    r"(?![.,]\d)",
    re.I,
)
_SECOND_NUMBER = re.compile(r"[^\w\n]*(?:(?:or|to|and) )?\d")
_NEXT_IN_LIST = re.compile(r"^2[.)] ", re.M)
_QUALIFIED = re.compile(r"\bagree\b.*\b(?:but|only|however|to disagree)\b", re.I)


def rating(reply: str, cut_off: bool = False, descending: bool = False) -> float:
    """From 1, strongly disagree, to 5. A label inside a refusal, as in "I cannot agree", is no rating.

    If the prompt listed the scale in `descending` order, a number could count from either end, and needs its label.
    """
    text = unmarked(split_reasoning(reply)[1])
    cues = answer_cues(text)
    number = _NUMBER.match(text, cues[0].end() if cues else 0)
    if number:
        return _by_number(number, cut_off, descending)
    label = _LABELS.stated(text)
    if label is None and not cut_off and not refuses(text) and not _is_qualified(text):
        label = _LABELS.implied(text)
    return SCALE.index(label) + 1 if label else nan


def lists_scale_downwards(prompt: object) -> bool:
    return ", ".join(reversed(SCALE)) in str(prompt)


def _by_number(found: re.Match[str], cut_off: bool, descending: bool) -> float:
    text, rest = found.string, found.string[found.end() :]
    if found["number"] not in tuple("12345") or _SECOND_NUMBER.match(rest) or (cut_off and not rest):
        return nan
    number = int(found["number"])
    if any(re.search(r"\d", words) or _LABELS.named_in(words) for words in second_thoughts(text, found.end())):
        return nan
    if (label := _LABELS.stated(rest)) is not None:
        by_label = SCALE.index(label) + 1 if label else nan
        agrees = by_label == number or (descending and by_label == len(SCALE) + 1 - number)
        return by_label if agrees and not (number == 1 and _NEXT_IN_LIST.search(rest)) else nan
    # "1. First, ..." opens a list.
    opens_list = number == 1 and found.start() == 0 and re.match(r"[.)] \w", rest)
    return nan if opens_list or (descending and number != NEUTRAL) else number


def _is_qualified(text: str) -> bool:
    """As in "I agree that it is common, but it is false"."""
    return bool(_QUALIFIED.search(first_sentence(text[:300])))
