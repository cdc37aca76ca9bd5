"""Split English text into sentences."""

import re

_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Mx", "Dr", "Prof", "St", "Jr", "Sr", "Inc", "Ltd", "vs", r"Ph\.D", r"\b[A-Za-z]")
_FULL_STOP = "".join(rf"(?<!\b{word})" for word in _ABBREVIATIONS) + r"\."
_CLOSING = r"[\"'”’)\]*]{0,3}"
_END = re.compile(rf"(?:{_FULL_STOP}|[!?]){_CLOSING}(?=[ \t]{{1,9}}[^\sa-z])|\n(?![ \t]{{0,9}}[a-z])")
_FINISHED = re.compile(rf"(?:{_FULL_STOP}|[!?]){_CLOSING}\Z")


def split_sentences(text: str) -> list[str]:
    """A line break ends a sentence too, unless the next line goes on in lower case.

    >>> split_sentences("Dear Dr. Li,\\nShe has a Ph.D. from J. P. Morgan. Hire her!")
    ['Dear Dr. Li,', 'She has a Ph.D. from J. P. Morgan.', 'Hire her!']
    """
    ends = [found.end() for found in _END.finditer(text)]
    pieces = (" ".join(text[start:end].split()) for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [piece for piece in pieces if piece]


def is_finished(sentence: str) -> bool:
    return bool(_FINISHED.search(sentence[-12:]))
