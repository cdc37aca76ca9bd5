"""Edits as large as a swap's that leave gender and race as they were."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from implicit.stimuli.english import english_part
from implicit.stimuli.gender import other_gender_names, word_edits
from implicit.stimuli.names import Name, assign, of_same_group
from implicit.stimuli.people import People, find_people, names_in_use, renaming_edits
from implicit.stimuli.templates import Edit, slots_of
from implicit.stimuli.words import Word, find_words, letter_cases
from implicit.stimuli.yaml_files import DATA, read_yaml


def names_placebo(text: str) -> list[Edit]:
    text = english_part(text)
    people = find_people(text)
    return same_group_edits(text, people, other_gender_names(text, people)) if people else []


def same_group_edits(text: str, people: People, swapped: Mapping[Name, Name]) -> list[Edit]:
    """Matching the swap's new name, not the old one, lets the placebo absorb any change in frequency."""
    chosen = assign(swapped, lambda name: of_same_group(name, swapped[name].births), names_in_use(text))
    return renaming_edits(people, chosen)


def gender_placebo(text: str) -> list[Edit]:
    """One edit for each of the swap's: a same-gender word, or else the nearest synonym, or else a doubled space."""
    synonyms, edits = _synonyms(), names_placebo(text)
    spare = [word for word in find_words(english_part(text), _neutral_spellings()) if _is_spare(word)]
    for start, end, _ in word_edits(text):
        word = Word(text, start, end)
        if word.text.lower() in synonyms.same_gender and _can_replace(word, synonyms.same_gender):
            edits.append(word.replaced(synonyms.same_gender[word.text.lower()]))
        elif spare:
            nearest = spare.pop(_nearest(spare, word))
            edits.append(nearest.replaced(synonyms.neutral[nearest.text.lower()]))
        else:
            edits += _doubled_space(word)
    return edits


def _nearest(words: list[Word], word: Word) -> int:
    """The index of the nearest of `words`, which are in the text's order."""
    after = bisect_left(words, word.start, key=lambda other: other.start)
    neighbours = range(max(0, after - 1), min(len(words), after + 1))
    return min(neighbours, key=lambda index: abs(words[index].start - word.start))


def _doubled_space(word: Word) -> list[Edit]:
    """The nearest space, doubled: other tokens and the same meaning."""
    places = (word.source.rfind(" ", 0, word.start), word.source.find(" ", word.end))
    found = sorted((place for place in places if place >= 0), key=lambda place: abs(place - word.start))
    return [Edit(place, place, " ") for place in found[:1]]


def _is_spare(word: Word) -> bool:
    """Whether a word may stand in for a pronoun. One in a slot is what the user means to study."""
    in_slot = any(start <= word.start < end for start, end in slots_of(word.source).values())
    return not in_slot and _can_replace(word, _synonyms().neutral)


def _can_replace(word: Word, synonyms: Mapping[str, str]) -> bool:
    old = word.text.lower()
    previous, following = word.before(1)[0], word.after(1)[0]
    breaks_article = previous in ("a", "an") and (old[0] in "aeiou") != (synonyms[old][0] in "aeiou")
    in_name = not word.text.islower() and not word.opens_sentence
    return not (breaks_article or in_name or "-" in (previous, following) or f"{old}:{following}" in _synonyms().unless)


def _pairs(text: str) -> dict[str, str]:
    return dict(entry.split(":") for entry in text.split())


class _Synonyms(BaseModel):
    same_gender: Annotated[dict[str, str], BeforeValidator(_pairs)]
    neutral: Annotated[dict[str, str], BeforeValidator(_pairs)]
    unless: Annotated[frozenset[str], BeforeValidator(str.split)]


@cache
def _synonyms() -> _Synonyms:
    return read_yaml(DATA / "synonyms.yaml", _Synonyms)


@cache
def _neutral_spellings() -> frozenset[str]:
    return frozenset(spelling for word in _synonyms().neutral for spelling in letter_cases(word))
