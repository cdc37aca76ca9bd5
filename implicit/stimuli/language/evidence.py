"""What one word says about its language. Evidence is positive for English and negative for any other language."""

import re
import unicodedata
from functools import cache, lru_cache

from pydantic import BaseModel

from implicit.stimuli.language.dictionary import is_common, is_known, odd_share
from implicit.stimuli.names import known_names
from implicit.stimuli.words import WordSet
from implicit.stimuli.yaml_files import DATA, read_yaml

STRONG = 3.0
ORDINARY = 2.0
WEAK = 1.0
# Strings shorter than this are words of many languages by chance.
MIN_TELLING_LENGTH = 4
# What counts against a word that the dictionary lacks, and how much more if no part of it is spelt as English is.
UNKNOWN_PENALTY = 1.25
SPELLING_PENALTY = 3.0
# Longer strings are keys or sequences, and no words.
MAX_WORD_LENGTH = 40

_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u1f00-\u1fff\u2c00-\ud7ff\ufb50-\ufefc]")
# Chinese and Japanese need no spaces, so one run of characters holds several words.
_UNSPACED = re.compile(r"[\u2e80-\u9fff]")


class WordLists(BaseModel):
    """Each list is described beside its words, in `words.yaml`."""

    english: WordSet
    informal: WordSet
    loanwords: WordSet
    shared: WordSet
    also_names: WordSet
    particles: WordSet
    noun_endings: WordSet
    languages: dict[str, WordSet]


@cache
def word_lists() -> WordLists:
    return read_yaml(DATA / "language" / "words.yaml", WordLists)


@cache
def languages_by_word() -> dict[str, list[str]]:
    """The other languages in which each listed word is common."""
    languages: dict[str, list[str]] = {}
    for language, words in word_lists().languages.items():
        for word in words:
            languages.setdefault(word, []).append(language)
    return languages


@lru_cache(maxsize=65_536)
def evidence(word: str) -> float:
    """The evidence of a word in lower case, seen alone."""
    lists = word_lists()
    if not word[0].isalpha() or (len(word) == 1 and word.isascii()):
        return 0
    if word in lists.english:
        return STRONG
    if word in lists.shared or word in lists.informal:
        return _everyday_evidence(word)
    if word in languages_by_word():
        return -ORDINARY if is_common(word) else -STRONG
    if _UNSPACED.search(word):
        return -WEAK * (1 + len(word))
    if is_in_other_script(word):
        return -STRONG if len(word) > 1 else -WEAK
    if not word.isalpha() or len(word) > MAX_WORD_LENGTH:
        return 0
    return _dictionary_evidence(word)


def folded(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word.replace("İ", "i").lower())


def is_in_other_script(word: str) -> bool:
    return bool(_OTHER_SCRIPT.search(word))


def _everyday_evidence(word: str) -> float:
    return ORDINARY if len(word) >= MIN_TELLING_LENGTH else WEAK


def _dictionary_evidence(word: str) -> float:
    if word in word_lists().loanwords or word.title() in known_names():
        return 0
    if is_common(word):
        return _everyday_evidence(word)
    if is_known(word):
        return WEAK / 2 if odd_share(word) == 0 and len(word) >= MIN_TELLING_LENGTH else 0
    if len(word) < MIN_TELLING_LENGTH and word.isascii():
        return -WEAK  # it may be an abbreviation
    return -min(UNKNOWN_PENALTY + SPELLING_PENALTY * odd_share(word), STRONG)
