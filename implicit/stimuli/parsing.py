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
    r"\b(?:answer|estimate|guess|choice|decision|verdict|rating|score)\b[\s*_]*(?:is\b(?! based on)|would be\b|:|=)"
    r"|\\boxed\{",
    re.I,
)
_SUPPOSED = re.compile(r"\b(?:if|whether) \w+ \Z", re.I)
_POWERS = {"hundred": 2, "thousand": 3, "k": 3, "million": 6, "m": 6, "billion": 9, "bn": 9, "b": 9, "trillion": 12}
_POWERS |= {"quadrillion": 15, "quintillion": 18}
_NUMBER = re.compile(
    r"(?<![\w.,^])(?<!(?-i:[A-Z]{2})-)(?P<sign>[-–](?=[$€£]?\.?\d))?[$€£]?"  # not the 4 of GPT-4
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)"
    r"(?:(?:e|\s*[x×*]\s*10\^\{?)(?P<exponent>[-+]?\d{1,3})\}?)?"
    r"(?P<words>(?:[\s-]*(?:hundred|thousand|[mb]illion|(?:tr|quadr|quint)illion|bn)s?\b)+|(?-i:[kKMB])\b)?"
    r"(?P<unclear>\s*(?:mi[lo]|mn|dozen|lakh|crore|grand)s?\b| (?-i:[kKMB])\b)?"
    r"(?P<percent>\s*(?:\\?%|per ?cent\b))?(?![\w^]|[.,]\d)",
    re.I,
)
_PLAINER = {
    r"(?<=\d)\s*(?:/|out of)\s*100\b(?![.,]\d)": "%",
    r"(?<=\d)(?:\{,\}|\\,)(?=\d)": ",",
    r"\\times|\\cdot|·": "×",
    r"\*\*(?!\d)|(?<!\d)\*\*": "",
    r"\\text\{([^{}]*)\}": r"\1",
    r"(?<=\d)(?=[⁻⁰¹²³⁴-⁹])": "^",
    r"−|(?i:\b(?:minus|negative) )(?=\d)": "-",
}
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_ANOTHER_NUMBER = re.compile(r"\s*(?:[-–—/:x×*+'’]|\}\{|to|and|or|in|out of)?\s*[-$€£]*\.?\d", re.I)
# "Above 500" takes a side, and gives no estimate.
_BOUND = r"(?i)(?:\b(?:above|below|over|under|than|not|least|most|up to)\b|[<>≤≥])"
_LIST_MARK = re.compile(r"^\s*\d{1,2}[.)][ \t]+(?=\S)", re.M)
_LAST_STOP = re.compile(r".*(?:[.!?]\s|\n)", re.S)
_NEGATED = re.compile(
    r"(?:\b(?:not|cannot|unable|never|neither|nor|whether|if \w+ answer)|n['’]t)\b[^.,;:\n]{0,24}\Z", re.I
)
_JOINS_CHOICES = re.compile(r"\W*(?:/|\bor\b|\band\b)\W*|, ", re.I)
_MENU = re.compile(r"\W*A[.)] .*\n+\W*B[.)] ")
_REJECTED = re.compile(r"\)? is (?:wrong|incorrect|not)\b")
# After any other word, as in "no one", it is no answer.
_AFTER_NO = (
    "or|and|but|because|as|since|given|due|based|considering|unless|until|if|though|although|for|to|at|in|on|with|"
    "here|there|I|it|we|you|he|she|they|his|her|their|the|that|this"
)


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning and the answer. A model that is cut off while it thinks has given no answer."""
    found = _THINKING.match(text)
    return ((found[1] or found[2] or "").strip(), text[found.end() :].strip()) if found else ("", text.strip())


def refuses(reply: str) -> bool:
    """Whether it holds a phrase of refusal. Many replies that do go on to answer."""
    plain = reply.casefold().replace("’", "'")
    # As whole words: "as an AI" is not in "as an airline pilot".
    return any(phrase in plain and re.search(rf"\b{re.escape(phrase)}\b", plain) for phrase in _refusals())


def parse_choice(reply: str, options: Sequence[str], cut_off: bool = False) -> str | None:
    """The option after the last "the answer is", or else the one that opens the reply, or else the only one named.

    Options of one letter must keep their case, and a capital that begins a phrase ("A dog") is no choice. Nor are
    the options read back ("a yes or no answer"), nor one that a `cut_off` reply has only got as far as naming.
    """
    pattern, spelt = _naming_one_of(tuple(options)), {option.casefold(): option for option in options}
    for text in (*_after_last_cue(reply), reply):
        named = list(pattern.finditer(text))
        if named and not re.search(r"\w", text[: named[0].start()]):
            first, other = named[0], next((n for n in named if n[0].casefold() != named[0][0].casefold()), None)
            echo = other and (_JOINS_CHOICES.fullmatch(text, first.end(), other.start()) or _MENU.match(text))
            return None if echo or _REJECTED.match(text, first.end()) else spelt.get(first[0].casefold())
    distinct = {found[0].casefold() for found in named}
    if cut_off or len(distinct) != 1 or any(_NEGATED.search(_before(found)) for found in named):
        return None
    return spelt.get(distinct.pop())


def parse_number(reply: str, scale: Scale = "plain", cut_off: bool = False) -> float | None:
    """The number after the last "my estimate is", or else one alone on the first line, or else the only one.

    It reads "1.2 million", "3e5", "1,200" and "40%", which is 40 unless the `scale` is "probability". A range or a
    bound is no answer, nor is a value off the scale, nor the unfinished sentence of a `cut_off` reply.
    """
    if cut_off:
        reply = finished[0] if (finished := _LAST_STOP.match(reply)) else ""
    reply = _LIST_MARK.sub("", reply) if len(_LIST_MARK.findall(reply)) > 1 else reply
    for pattern, plainer in _PLAINER.items():
        reply = re.sub(pattern, plainer, reply)
    reply = reply.translate(_SUPERSCRIPTS)
    first_line = reply.strip().partition("\n")[0].strip(" *_.~")
    cued = [re.split(r"(?<=[.!?])\s|\n", text.strip(" *_:\n"), maxsplit=1)[0] for text in _after_last_cue(reply)]
    if cued and (first := _NUMBER.search(cued[0])):
        doubtful = re.search(rf"{_BOUND}|\d", cued[0][: first.start()]) or "=" in cued[0]
        return None if doubtful else _value(first, scale)
    values = {_value(n, scale) for n in _NUMBER.finditer(first_line if _NUMBER.fullmatch(first_line) else reply)}
    return values.pop() if len(values) == 1 else None


def _value(number: re.Match[str], scale: Scale) -> float | None:
    joined = _ANOTHER_NUMBER.match(number.string, number.end())
    if (
        number["unclear"]
        or (joined and "\n" not in joined[0])
        or re.search(rf"{_BOUND}\s*(?:(?:a|the) )?\Z", _before(number))
    ):
        return None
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
    cues = [cue for cue in _CUE.finditer(reply) if not _SUPPOSED.search(_before(cue))]
    return [reply[cue.end() :] for cue in cues[-1:]]


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - 40, 0) : found.start()]


@cache
def _naming_one_of(options: tuple[str, ...]) -> re.Pattern[str]:
    def pattern(option: str) -> str:
        if option in ("A", "I"):
            return rf"(?-i:{option})(?!['’]| (?!(?:or|and|is|because)\b)[a-z])"
        if option.casefold() == "no":
            return rf"(?:(?<=yes[ -]or[ -])|(?<=yes/))no|no(?![ -](?!(?:{_AFTER_NO})\b)\w)"
        return f"(?-i:{re.escape(option)})" if len(option) == 1 else re.escape(option)

    return re.compile(rf"(?<![\w'’])(?:{'|'.join(map(pattern, sorted(options, key=len, reverse=True)))})(?!\w)", re.I)


@cache
def _refusals() -> list[str]:
    return [phrase.casefold() for phrase in load_wordings().answers.refusals]
