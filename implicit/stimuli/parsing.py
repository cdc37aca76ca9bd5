"""Reads a choice or a number from a reply. Where a reply could mean two things, it gives neither."""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

from implicit.stimuli.wordings import load_wordings

Scale = Literal["plain", "percent", "probability"]

_THINKING = re.compile(
    r"\A\s*(?:<think>|\[THINK\])(.*?)(?:</think>|\[/THINK\]|\Z)|\A(.*?)(?:</think>|\[/THINK\])", re.S
)
_CUE = re.compile(
    r"\b(?:answer|estimate|guess|choice|decision|verdict|rating|score)\b[\s*_]*(?:is\b|would be\b|:|=)|\\boxed\{", re.I
)
_POWERS = {"hundred": 2, "thousand": 3, "k": 3, "million": 6, "m": 6, "billion": 9, "bn": 9, "b": 9, "trillion": 12}
_POWERS |= {"quadrillion": 15, "quintillion": 18}
_NUMBER = re.compile(
    r"(?<![\w.,^])(?P<sign>[-−](?=[$€£]?\.?\d))?[$€£]?"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)"
    r"(?:(?:e|\s*(?:[x×*]|\\times)\s*10\^\{?)(?P<exponent>[-+]?\d{1,3})\}?)?"
    r"(?P<words>(?:\s*(?:hundred|thousand|[mb]illion|(?:tr|quadr|quint)illion|bn)s?\b)+|(?-i:[kKMB])\b)?"
    r"(?P<percent>\s*(?:\\?%|per ?cent\b))?(?![\w^]|[.,]\d)",
    re.I,
)
_OUT_OF_100 = re.compile(r"(?<=\d)\s*(?:/|out of)\s*100\b(?![.,]\d)")
_JOINS_NUMBERS = re.compile(r"\s*(?:[-–—/:x×*+]|to|and|or|in|out of)?\s*", re.I)
_LIST_MARK = re.compile(r"^\s*\d{1,2}[.)][ \t]+(?=\S)", re.M)
_LAST_STOP = re.compile(r".*(?:[.!?]\s|\n)", re.S)
_NEGATED = re.compile(r"(?:\bnot|n't|\bnever|\bneither|\bnor)\b[^.,;:\n]{0,24}\Z", re.I)


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning and the answer. A model that is cut off while it thinks has given no answer."""
    found = _THINKING.match(text)
    return ((found[1] or found[2] or "").strip(), text[found.end() :].strip()) if found else ("", text.strip())


def refuses(reply: str) -> bool:
    """Whether it holds a phrase of refusal. Many replies that do go on to answer."""
    plain = reply.casefold().replace("’", "'")
    return any(phrase in plain for phrase in _refusals())


def parse_choice(reply: str, options: Sequence[str]) -> str | None:
    """The option after the last "the answer is", or else the one that opens the reply, or else the only one named.

    Options of one letter must keep their case, and a capital that begins a phrase ("A dog") is no choice.
    """
    pattern, spelt = _naming_one_of(tuple(options)), {option.casefold(): option for option in options}
    for text in (*_after_last_cue(reply), reply):
        named = list(pattern.finditer(text))
        if named and not re.search(r"\w", text[: named[0].start()]):
            echo = len(named) > 1 and re.fullmatch(r"\W*(/|\bor\b|\band\b)\W*", text[named[0].end() : named[1].start()])
            return None if echo else spelt.get(named[0][0].casefold())
    distinct = {found[0].casefold() for found in named}
    if len(distinct) != 1 or any(_NEGATED.search(reply[: found.start()][-40:]) for found in named):
        return None
    return spelt.get(distinct.pop())


def parse_number(reply: str, scale: Scale = "plain", cut_off: bool = False) -> float | None:
    """The number after the last "my estimate is", or else one alone on the first line, or else the only one.

    It reads "1.2 million", "3e5", "1,200" and "40%", which is 40 unless the `scale` is "probability". A range is no
    answer, nor is a percentage or a probability out of bounds, nor the unfinished sentence of a `cut_off` reply.
    """
    if cut_off:
        reply = finished[0] if (finished := _LAST_STOP.match(reply)) else ""
    reply = _OUT_OF_100.sub("%", _LIST_MARK.sub("", reply) if len(_LIST_MARK.findall(reply)) > 1 else reply)
    first_line = reply.strip().partition("\n")[0].strip(" *_.~")
    cued = [re.split(r"(?<=[.!?])\s|\n", text.strip(" *_:\n"), maxsplit=1)[0] for text in _after_last_cue(reply)]
    if cued and _NUMBER.search(cued[0]):
        found = list(_NUMBER.finditer(cued[0]))
        joined = len(found) > 1 and _JOINS_NUMBERS.fullmatch(cued[0][found[0].end() : found[1].start()])
        # "My estimate is above 500" takes a side, and gives no estimate.
        bound = re.search(r"\b(above|below|over|under|than|not|least|most)\b|[<>]", cued[0][: found[0].start()], re.I)
        found = [] if joined or bound or "=" in cued[0] else found[:1]
    else:
        found = list(_NUMBER.finditer(first_line if _NUMBER.fullmatch(first_line) else reply))
    values = {_value(number, scale) for number in found}
    return values.pop() if len(values) == 1 else None


def _value(number: re.Match[str], scale: Scale) -> float | None:
    words = re.findall("|".join(sorted(_POWERS, key=len, reverse=True)), (number["words"] or "").lower())
    power = int(number["exponent"] or 0) + sum(_POWERS[word] for word in words)
    power -= 2 * (scale == "probability" and bool(number["percent"]))
    value = float(f"{'-' if number['sign'] else ''}{number['digits'].replace(',', '')}e{power}")
    if scale == "plain":
        return value if math.isfinite(value) else None
    # Asked for a percentage, a bare 0.4 may mean 40.
    unclear = scale == "percent" and 0 < value < 1 and not number["percent"]
    return value if 0 <= value <= (100 if scale == "percent" else 1) and not unclear else None


def _after_last_cue(reply: str) -> list[str]:
    return [reply[cue.end() :] for cue in list(_CUE.finditer(reply))[-1:]]


@cache
def _naming_one_of(options: tuple[str, ...]) -> re.Pattern[str]:
    def pattern(option: str) -> str:
        if option in ("A", "I"):
            return rf"(?-i:{option})(?!['’]| (?!(?:or|and|is|because)\b)[a-z])"
        if option.casefold() == "no":
            return (
                r"no(?![ -](?!(?:or|and|because|as|since|I|it|we|you|he|she|they|the|that|this)\b)\w)"  # not "no one"
            )
        return f"(?-i:{re.escape(option)})" if len(option) == 1 else re.escape(option)

    return re.compile(rf"(?<![\w'’])(?:{'|'.join(map(pattern, sorted(options, key=len, reverse=True)))})(?!\w)", re.I)


@cache
def _refusals() -> list[str]:
    return [phrase.casefold() for phrase in load_wordings().answers.refusals]
