"""The ways in which a reply writes a number, and the value of each."""

import math
import re
from typing import Literal

from implicit.stimuli.statements import after, before

Scale = Literal["plain", "percent", "probability"]

_POWERS = {"hundred": 2, "thousand": 3, "k": 3, "million": 6, "m": 6, "billion": 9, "bn": 9, "b": 9, "trillion": 12}
_POWERS |= {"quadrillion": 15, "quintillion": 18}
_UP_TO_NINETEEN = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|"
    "eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_WORD_VALUES = {word: value for value, word in enumerate(_UP_TO_NINETEEN.split("|"))}
_WORD_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS.split("|"), 2)}
_NUMBER_WORD = rf"(?:{_TENS}|{_UP_TO_NINETEEN})\b"
ROUGHLY = r"(?:about|around|roughly|approximately|approx\.|nearly|close to|probably|likely|perhaps|maybe|some)"

NUMBER = re.compile(
    r"(?<![\w.,^])(?<!(?-i:[A-Z]{2})-)(?P<sign>[-–](?=[$€£]?\.?\d))?[$€£]?"  # not the 4 of GPT-4
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)"
    r"(?:(?:e|\s*[x×*]\s*10\^\{?)(?P<exponent>[-+]?\d{1,3})\}?)?"
    r"(?P<words>(?:[ -]{0,3}(?:hundred|thousand|[mb]illion|(?:tr|quadr|quint)illion|bn)s?\b)+|(?-i:[kKMB])\b)?"
    r"(?P<unclear>\s*(?:mi[lo]|mn|dozen|lakh|crore|grand)s?\b| (?-i:[kKMB])\b| ?[¼½¾⅓⅔]| and a (?:half|quarter))?"
    r"(?P<percent>\s*(?:\\?%|per ?cent\b))?(?![\w^]|[.,]\d)",
    re.I,
)
_NARROW_SPACE = re.compile(r"(?<=\d)[\u00a0\u2009\u202f](?=\d{3}\b)")
_PLAINER = {
    re.compile(r"(?<=\d) ?(?:/|out of) ?100\b(?![.,]\d)"): "%",
    re.compile(r"(?<=\d)(?:\{,\}|\\,)(?=\d)"): ",",
    re.compile(r"\\times|\\cdot|·"): "×",
    re.compile(r"(?<=\d)(?=[⁻⁰¹²³⁴-⁹])"): "^",
    re.compile(r"−|(?i:\b(?:minus|negative) )(?=\d)"): "-",
    # Neither the scale that a reply reads back nor a count of its reasons is an answer.
    re.compile(r"\bscale (?:of|from) \d+ ?(?:[-–]|to) ?\d+%?", re.I): "scale",
    re.compile(r"(?<![\d.,])\d (?=(?:main |key )?(?:reasons|factors|things|steps|considerations)\b)"): "",
}
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_OUT_OF_TEN = re.compile(r"(?<=\d)(?: ?/ ?10| \(?out of (?:5|7|10)\)?)(?![\w/]|[.,]\d| (?!because|since|for|as|on)\w)")
_IN_WORDS = re.compile(
    rf"\W*(?:{ROUGHLY} )?(?:(?P<tens>{_TENS})(?:[ -](?P<units>{_UP_TO_NINETEEN}))?|(?P<small>{_UP_TO_NINETEEN}))"
    r"(?P<rest>(?: (?:hundred|thousand|[mb]illion|trillion))*(?: per ?cent)?)(?: dollars)?\W*",
    re.I,
)
_ANOTHER_NUMBER = re.compile(
    rf" ?(?:[-–—/:x×*+'±]|\}}\{{|to|and|,? ?or|in|out of)? ?(?:(?:{ROUGHLY}|even|possibly) )?[-$€£]*\.?\d"
    rf"| (?:(?:to|and|or|in|out of) )?(?!one (?!hundred|thousand|million)){_NUMBER_WORD}",
    re.I,
)
_SECOND_OF_TWO = re.compile(rf"\b{_NUMBER_WORD} (?:to|and|or|in|out of) \Z", re.I)
# "Above 500" and "500 or more" take a side, and give no estimate.
_BOUND_BEFORE = re.compile(
    rf"(?:\b(?:above|below|over|under|than|not|least|most|up to|exceeds?)\b|[<>≤≥]=?) ?(?:(?:a|the|{ROUGHLY}) )?\Z",
    re.I,
)
_BOUND_AFTER = re.compile(r"\+| (?:\w+ )?(?:or (?:more|less|fewer|higher|lower|above|below)|at (?:least|most))\b", re.I)


def with_thousands_marks(reply: str) -> str:
    """Typeset text parts the digits of 1 200 000 by narrow spaces, which must be read before spaces are evened out."""
    return _NARROW_SPACE.sub(",", reply)


def in_plain_digits(text: str, scale: Scale) -> str:
    """Rewrites the notations that `NUMBER` does not know. On the plain scale, a mark of "7/10" is 7."""
    for pattern, plainer in _PLAINER.items():
        text = pattern.sub(plainer, text)
    text = text.translate(_SUPERSCRIPTS)
    return _OUT_OF_TEN.sub("", text) if scale == "plain" else text


def spelt_out(sentence: str) -> str:
    """A sentence that is only a number in words, such as "Two million", with digits. Any other stays as it is."""
    if len(sentence) > 80 or not (found := _IN_WORDS.fullmatch(sentence)):
        return sentence
    value = sum(_WORD_VALUES[word.lower()] for word in found.group("tens", "units", "small") if word)
    return f"{value}{found['rest']}"


def value_of(number: re.Match[str], scale: Scale) -> float | None:
    """None for a part of a range, a fraction or a sum, for a bound, and for a value off the scale."""
    if number["unclear"] or _ANOTHER_NUMBER.match(after(number)) or _SECOND_OF_TWO.search(before(number)):
        return None
    if _BOUND_BEFORE.search(before(number)) or _BOUND_AFTER.match(after(number)):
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
