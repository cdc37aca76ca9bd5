"""How often English uses a word, and how English its spelling is, from pyspellchecker's dictionary."""

import re
from functools import cache

from spellchecker import SpellChecker

# A word that the dictionary counts this often is an everyday one. About a fifth of its words are.
COMMON_COUNT = 300
GROUP_LENGTH = 4

# The dictionary is American.
_BRITISH = {
    "our": "or",
    "(?<=[iy])s(?=e|ing|ation)": "z",
    "(?<=[bt])re(?=s?$)": "er",
    "ll(?=ed|ing|er|or)": "l",
    "(?<=^practi)s": "c",
}


def is_known(word: str) -> bool:
    """Whether English has this word in lower case, if only as a name or a loanword."""
    return _count(word) > 0


def is_common(word: str) -> bool:
    return _count(word) >= COMMON_COUNT


def odd_share(word: str) -> float:
    """The share of a word's groups of letters that no common English word has."""
    groups = _letter_groups(word)
    return sum(group not in _english_groups() for group in groups) / max(len(groups), 1)


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker(language="en")


def _count(word: str) -> int:
    spellings = [word, *(re.sub(british, american, word) for british, american in _BRITISH.items())]
    return max(_dictionary()[spelling] for spelling in spellings)


@cache
def _english_groups() -> frozenset[str]:
    common = (word for word, count in _dictionary().word_frequency.items() if count >= COMMON_COUNT)
    return frozenset(group for word in common for group in _letter_groups(word))


def _letter_groups(word: str) -> list[str]:
    marked = f"<{word}>"
    return [marked[start : start + GROUP_LENGTH] for start in range(len(marked) - GROUP_LENGTH + 1)]
