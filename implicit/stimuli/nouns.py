"""Gendered nouns and titles, and the places where they say nothing of anyone's gender."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from pydantic import BaseModel

from implicit.stimuli.grammar import grammar
from implicit.stimuli.senses import is_exclamation, is_proper_name, is_royal_thing, is_verb
from implicit.stimuli.words import Word
from implicit.stimuli.yaml_files import DATA, read_yaml

_BEFORE_NAME = re.compile(r"\.?\s+[\[*]*(\w+|\{)")
# No fixed phrase reaches further from its noun.
_PHRASE_REACH = 32


class Noun(NamedTuple):
    """A word's own gender, and what it becomes for "male", "female" and "they"."""

    gender: str
    forms: Mapping[str, str]


class Lexicon(NamedTuple):
    nouns: dict[str, Noun]
    titles: dict[str, Noun]
    fixed_phrases: dict[str, re.Pattern[str]]


def noun_at(word: Word) -> Noun | None:
    """The noun or title that this word is, unless it names no person here."""
    entries, key = lexicon(), word.text.lower()
    if key in entries.fixed_phrases and _is_inside(word, entries.fixed_phrases[key]):
        return None
    if is_proper_name(word) or is_verb(word) or is_exclamation(word) or is_royal_thing(word):
        return None
    if key in entries.titles and _is_title(word):
        return entries.titles[key]
    return entries.nouns.get(key)


def _is_title(word: Word) -> bool:
    """Tell "Miss Li" from "miss Li" and "Miss the bus", and "Ms. Li" from "5 ms. Then" and "MS Word"."""
    text = word.text
    if text.lower() in ("mr", "mrs") and text != "MR":
        return True
    name = _BEFORE_NAME.match(word.source, word.end)
    if text.islower() or name is None or grammar().is_function_word(name[1].lower()):
        return text == "Ms"
    if text.isupper():
        return name[1].isupper() and (name[0].startswith(".") or text not in ("MS", "MR"))
    if name[0].startswith(".") and text != "Ms":
        return False
    return text == "Ms" or name[1] == "{" or name[1][0].isupper()


def _is_inside(word: Word, phrases: re.Pattern[str]) -> bool:
    found = phrases.finditer(word.source, max(0, word.start - _PHRASE_REACH), word.end + _PHRASE_REACH)
    return any(match.start() <= word.start < match.end() for match in found)


class _LexiconFile(BaseModel):
    nouns: list[str]
    titles: list[str]
    fixed_phrases: list[str]


@cache
def lexicon() -> Lexicon:
    file = read_yaml(DATA / "gendered_words.yaml", _LexiconFile)
    nouns = _by_word(file.nouns)
    holding = {noun: [phrase for phrase in file.fixed_phrases if noun in re.split("[ '|]", phrase)] for noun in nouns}
    phrases = {noun: _any_of(found) for noun, found in holding.items() if found}
    return Lexicon(nouns, _by_word(file.titles), phrases)


def _by_word(lines: list[str]) -> dict[str, Noun]:
    entries: dict[str, Noun] = {}
    for line in lines:
        written = dict(zip(("male", "female", "they"), line.split(), strict=True))
        forms = {gender: word.strip("()") for gender, word in written.items()}
        for gender in ("male", "female"):
            if written[gender] == forms[gender]:
                entries.setdefault(forms[gender], Noun(gender, forms))
    return entries


def _any_of(phrases: list[str]) -> re.Pattern[str]:
    patterns = ("[ -]".join(f"(?:{choices})" for choices in phrase.split()).replace("'", "['’]") for phrase in phrases)
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)
