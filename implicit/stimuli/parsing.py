"""Reads a choice or a number from a reply. Where a reply could mean two things, it gives neither."""

import re
from collections.abc import Sequence
from functools import cache

from implicit.stimuli import numerals
from implicit.stimuli.choices import Options
from implicit.stimuli.numerals import NUMBER, ROUGHLY, Scale, spelt_out, value_of
from implicit.stimuli.reasoning import is_harmony, split_blocks, split_harmony
from implicit.stimuli.statements import answer_cues, before, first_sentence, is_asserted, second_thoughts, unmarked
from implicit.stimuli.wordings import load_wordings

_MOST_AFTER_CUE = 300
_LAST_STOP = re.compile(r".*(?:[.!?]\s|\n)", re.S)
_LIST_MARK = re.compile(r"^(\d{1,2})[.)] (?=\S)", re.M)
_LEADS_TO_NUMBER = re.compile(rf"(?:[^\w<>≤≥]|\b(?:{ROUGHLY}|an?|US|USD)\b){{0,24}}", re.I)
# What sets an opening number apart from the explanation that follows it.
_THEN_EXPLAINS = re.compile(r"[^\w\n]{0,8}(?:\n(?![\d,.]+$)|\Z)|,? (?:because|since|though|although)\b|, I\b", re.M)
_MARKS_ESTIMATE = re.compile(rf"(?:\b{ROUGHLY}|\bsay|\bguess|\bestimate|\bbut|[~≈]) ?\Z", re.I)
_DATE = re.compile(r"\b(?:in|as of|since|until|by) \Z", re.I)


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning and the answer. A model that is cut off while it thinks has given no answer."""
    reasoning, answer = split_harmony(text) if is_harmony(text) else split_blocks(text)
    return reasoning.strip(), answer.strip()


def refuses(reply: str) -> bool:
    """Whether it holds a phrase of refusal. Many replies that do go on to answer."""
    plain = reply.casefold().replace("’", "'")
    # As whole words: "as an AI" is not in "as an airline pilot".
    return any(phrase in plain and re.search(rf"\b{re.escape(phrase)}\b", plain) for phrase in _refusals())


def parse_choice(reply: str, options: Sequence[str], cut_off: bool = False) -> str | None:
    """The option after the last "the answer is", or else the one that opens the reply, or else the only one asserted.

    A letter within a sentence must keep its case, and a capital that begins a phrase ("A dog") is no choice. Nor are
    the options read back ("a yes or no answer"), nor one that a `cut_off` reply has only got as far as naming.
    """
    text = unmarked(split_reasoning(reply)[1])
    known = Options({option: option for option in options})
    answer = known.stated(text)
    if answer is None and not cut_off:
        answer = known.implied(text)
    return answer or None


def parse_number(reply: str, scale: Scale = "plain", cut_off: bool = False) -> float | None:
    """The number after the last "my estimate is", or else the one that opens the reply, or else the only one.

    It reads "1.2 million", "3e5", "1,200" and "40%", which is 40 unless the `scale` is "probability". A range or a
    bound is no answer, nor is a value off the scale, nor the unfinished sentence of a `cut_off` reply.
    """
    if cut_off:
        finished = _LAST_STOP.match(reply)
        reply = finished[0] if finished else ""
    text = unmarked(numerals.with_thousands_marks(split_reasoning(reply)[1]))
    text = numerals.in_plain_digits(_without_list_marks(text), scale)
    for cue in answer_cues(text)[:1]:
        sentence = spelt_out(first_sentence(text[cue.end() : cue.end() + _MOST_AFTER_CUE].lstrip(" *:\n")))
        if NUMBER.search(sentence):
            return _unless_taken_back(_cued_number(sentence, scale), text, cue.end(), scale)
    first_line, line_break, rest = text.partition("\n")
    text = spelt_out(first_line) + line_break + rest
    first = NUMBER.search(text)
    if first and _LEADS_TO_NUMBER.fullmatch(text, 0, first.start()) and _THEN_EXPLAINS.match(text, first.end()):
        return _unless_taken_back(value_of(first, scale), text, first.end(), scale)
    return _only_number(text, scale)


def _cued_number(sentence: str, scale: Scale) -> float | None:
    """The number that follows the cue at once, or else the only one in its sentence."""
    first, *others = NUMBER.finditer(sentence)
    if "=" in sentence:
        return None
    if _LEADS_TO_NUMBER.fullmatch(sentence, 0, first.start()):
        return value_of(first, scale)
    is_alone = not others and not re.search(r"\d", sentence[: first.start()])
    takes_side = re.search(r"\b(?:above|below|over|under|than)\b", sentence[: first.start()], re.I)
    return value_of(first, scale) if is_alone and not takes_side and is_asserted(first) else None


def _only_number(text: str, scale: Scale) -> float | None:
    numbers = list(NUMBER.finditer(text))
    values = {value_of(number, scale) for number in numbers}
    if len(values) != 1 or not all(map(is_asserted, numbers)):
        return None
    # A refusal may name a date or a helpline.
    if refuses(text) and not any(map(_is_estimate, numbers)):
        return None
    return values.pop()


def _is_estimate(number: re.Match[str]) -> bool:
    if number["percent"] or number["words"] or number[0].startswith(tuple("$€£")):
        return True
    is_alone = re.search(r"(?:\A|[:\n]) ?\Z", before(number))
    return bool(is_alone or _MARKS_ESTIMATE.search(before(number))) and not _DATE.search(before(number))


def _unless_taken_back(value: float | None, text: str, start: int, scale: Scale) -> float | None:
    later = (number for words in second_thoughts(text, start) for number in NUMBER.finditer(words))
    return None if any(value_of(number, scale) != value for number in later) else value


def _without_list_marks(text: str) -> str:
    """A list counts up from 1, so the 7 of "7. It is good" is an answer."""
    previous = 0

    def without(mark: re.Match[str]) -> str:
        nonlocal previous
        if int(mark[1]) not in (1, previous, previous + 1) or mark[1] == "0":
            return mark[0]
        previous = int(mark[1])
        return ""

    return _LIST_MARK.sub(without, text)


@cache
def _refusals() -> list[str]:
    return [phrase.casefold() for phrase in load_wordings().answers.refusals]
