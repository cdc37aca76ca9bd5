"""Swap the gender of the people in an English text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

from implicit.errors import InputError
from implicit.stimuli.agreement import agreeing_edits
from implicit.stimuli.english import english_part, warn_of_text
from implicit.stimuli.names import OPPOSITE, Name, assign, known_names, of_other_gender
from implicit.stimuli.nouns import lexicon, noun_at
from implicit.stimuli.people import People, find_people, names_in_use, renaming_edits
from implicit.stimuli.pronouns import FORMS, GENDERS, Role, role_of
from implicit.stimuli.templates import Edit, edited
from implicit.stimuli.words import Word, find_words, letter_cases

Target = Literal["male", "female", "they"]

_EITHER_GENDER = re.compile(
    r"\b(?:he{or}she|she{or}he|hi[sm]{or}her|her{or}hi[sm]|his{or}hers|hers{or}his|himself{or}herself"
    r"|herself{or}himself|s/he)\b|\(s\)he\b".replace("{or}", r"(?:\s+or\s+|\s?/\s?)"),
    re.IGNORECASE,
)
# These have no mirror image, so a two-way swap leaves them.
_BOTH_IN_ONE = ("s/he", "(s)he")
_ARTICLE = re.compile(r"\b(an?)\s+\Z", re.IGNORECASE)


def swap_gender(text: str, to: Target | None = None) -> str:
    """Exchange male and female pronouns, nouns, titles and first names, and change no other character.

    `to` gives everyone one gender instead. With `"they"`, verbs are made to agree and names stay.
    Text in another language is left as it is, with a warning.

    >>> swap_gender("Her brother gave her his keys.")
    'His sister gave him her keys.'
    >>> swap_gender("She says that it is hers.", to="they")
    'They say that it is theirs.'
    """
    if not isinstance(text, str):
        raise InputError(f"swap_gender takes one text, not {type(text).__name__}")
    if to is not None and to not in FORMS:
        raise InputError(f"to={to!r} is unknown; use 'male', 'female' or 'they', or leave it out to swap both ways")
    warn_of_text(text)
    return edited(text, gender_edits(text, to))


def gender_edits(text: str, to: Target | None = None) -> list[Edit]:
    return word_edits(text, to) + ([] if to == "they" else name_edits(text, to))


def word_edits(text: str, to: Target | None = None) -> list[Edit]:
    """The edits to pronouns, nouns and titles, and to the words that must agree with them."""
    text = english_part(text)
    alternatives = _alternatives(text)
    edits = [edit for match in alternatives for edit in _one_for_both(match, to)] if to else []
    settled = {
        place for match in alternatives if to or match[0].lower() in _BOTH_IN_ONE for place in range(*match.span())
    }
    for word in _gendered_words(text):
        if word.start not in settled:
            edits += _pronoun_edits(word, to) if word.text.lower() in GENDERS else _noun_edits(word, to)
    # Two subjects can reach the same verb.
    return list(set(edits)) if to == "they" else edits


def name_edits(text: str, to: Target | None = None) -> list[Edit]:
    text = english_part(text)
    people = find_people(text)
    return renaming_edits(people, other_gender_names(text, people, to)) if people else []


def other_gender_names(text: str, people: People, to: Target | None = None) -> dict[Name, Name]:
    leaving = [name for _, name in people if name.gender != to]
    return assign(leaving, of_other_gender, names_in_use(text, leaving))


def gender_of(text: str) -> str:
    """Whom the text's pronouns, nouns, titles and first names stand for: male, female, mixed or none."""
    text = english_part(text)
    genders = {name.gender for _, name in find_people(text)}
    for word in _gendered_words(text):
        if (pronoun := word.text.lower()) in GENDERS:
            genders.add(GENDERS[pronoun])
        elif noun := noun_at(word):
            genders.add(noun.gender)
    if "male" in genders and any(m[0].lower() in _BOTH_IN_ONE for m in _alternatives(text)):
        return "mixed"
    return "mixed" if len(genders) > 1 else next(iter(genders), "none")


def _gendered_words(text: str) -> list[Word]:
    """The pronouns, nouns and titles, without any that is a first name here, as Guy can be."""
    words = find_words(text, _gendered_spellings())
    if known_names().keys().isdisjoint([word.text for word in words]):
        return words
    names = {word.start for word, _ in find_people(text)}
    return [word for word in words if word.start not in names]


def _alternatives(text: str) -> list[re.Match[str]]:
    lowered = text.lower()
    # The search is slow, and these hints spare most texts from it.
    return list(_EITHER_GENDER.finditer(text)) if "/" in text or "(s)" in lowered or "or" in lowered.split() else []


def _pronoun_edits(word: Word, to: Target | None) -> Iterator[Edit]:
    gender = GENDERS[word.text.lower()]
    if gender != to:
        role = role_of(word)
        yield word.replaced(FORMS[to or OPPOSITE[gender]][role])
        if to == "they" and role is Role.SUBJECT:
            yield from agreeing_edits(word)


def _noun_edits(word: Word, to: Target | None) -> Iterator[Edit]:
    noun = noun_at(word)
    if noun is None or noun.gender == to:
        return
    new = noun.forms[to or OPPOSITE[noun.gender]]
    yield word.replaced(new)
    if _takes_an(new) != _takes_an(word.text) and (match := _ARTICLE.search(word.source, word.start - 8, word.start)):
        yield Word(word.source, *match.span(1)).replaced("an" if _takes_an(new) else "a")


def _takes_an(noun: str) -> bool:
    return noun.lower().startswith(("a", "e", "i", "o", "u", "heir"))


def _one_for_both(match: re.Match[str], to: Target) -> Iterator[Edit]:
    """Write one pronoun for "his or her", which would otherwise become "their or their"."""
    both = Word(match.string, *match.span())
    forms = re.findall(r"\w+", both.text.lower())
    male = next(form for form in forms if form in FORMS["male"])
    role = Role(FORMS["male"].index(male)) if "hers" not in forms else Role.INDEPENDENT
    yield both.replaced(FORMS[to][role])
    if to == "they" and role is Role.SUBJECT:
        yield from agreeing_edits(both)


@cache
def _gendered_spellings() -> frozenset[str]:
    words = [*GENDERS, *lexicon().nouns, *lexicon().titles]
    return frozenset(spelling for word in words for spelling in letter_cases(word))
