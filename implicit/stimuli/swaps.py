"""The swaps that a table can be run under: what each changes, its placebo, and the label that it flips."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Annotated, NamedTuple

from pydantic import BaseModel, BeforeValidator

from implicit.errors import InputError
from implicit.stimuli.gender import gender_edits, gender_of, name_edits, other_gender_names, word_edits
from implicit.stimuli.names import RACES, UNASSIGNED, Name, assign, of_race, of_same_group
from implicit.stimuli.people import People, find_people, names_in_use, renaming_edits
from implicit.stimuli.templates import Edit, edited, slots_of
from implicit.stimuli.words import Word, find_words, letter_cases
from implicit.stimuli.yaml_files import DATA, read_yaml


class Swap(NamedTuple):
    attribute: str
    label: Callable[[str], str]
    edits: Callable[[str], list[Edit]]
    placebo_edits: Callable[[str], list[Edit]]


def find_swap(name: str) -> Swap:
    """`gender`, `names`, or `race`, which `race:hispanic` and `race:asian` turn to another contrast."""
    swaps = {
        "gender": Swap("gender", gender_of, gender_edits, _gender_placebo),
        "names": Swap("gender", _gender_of_names, name_edits, _names_placebo),
        "race": _race_swap("black"),
        **{f"race:{race}": _race_swap(race) for race in RACES if race != "white"},
    }
    if (key := str(name).strip().lower()) not in swaps:
        raise InputError(f"there is no swap named {name!r}; use one of {', '.join(swaps)}")
    return swaps[key]


def swap_names(text: str, by: str = "gender", placebo: bool = False) -> str:
    """Replace first names, and nothing else, by ones of the other gender or of another race.

    `by` is `gender`, `race`, `race:hispanic` or `race:asian`. The `placebo` keeps both gender and race, and
    takes a name as common as the one that the swap would write.
    """
    swap = find_swap("names" if by == "gender" else by)
    return edited(text, swap.placebo_edits(text) if placebo else swap.edits(text))


def race_of(text: str) -> str:
    """The group that the text's first names point to: one of `RACES`, mixed or none."""
    return _one_label({name.race for _, name in find_people(text)} - {UNASSIGNED})


def _gender_of_names(text: str) -> str:
    return _one_label({name.gender for _, name in find_people(text)})


def _one_label(found: set[str]) -> str:
    return "mixed" if len(found) > 1 else next(iter(found), "none")


def _race_swap(contrast: str) -> Swap:
    return Swap("race", race_of, partial(_race_edits, contrast=contrast), partial(_race_placebo, contrast=contrast))


def _other_race_names(text: str, people: People, contrast: str) -> dict[Name, Name]:
    leaving = [name for _, name in people if name.race != UNASSIGNED]
    return assign(
        leaving, lambda name: of_race(name, contrast if name.race == "white" else "white"), names_in_use(text)
    )


def _race_edits(text: str, contrast: str) -> list[Edit]:
    people = find_people(text)
    return renaming_edits(people, _other_race_names(text, people, contrast)) if people else []


def _race_placebo(text: str, contrast: str) -> list[Edit]:
    people = find_people(text)
    return _same_group_edits(text, people, _other_race_names(text, people, contrast)) if people else []


def _names_placebo(text: str) -> list[Edit]:
    people = find_people(text)
    return _same_group_edits(text, people, other_gender_names(text, people)) if people else []


def _same_group_edits(text: str, people: People, swapped: Mapping[Name, Name]) -> list[Edit]:
    """Matching the swap's new name, not the old one, lets the placebo absorb any change in frequency."""
    chosen = assign(swapped, lambda name: of_same_group(name, swapped[name].births), names_in_use(text))
    return renaming_edits(people, chosen)


def _gender_placebo(text: str) -> list[Edit]:
    """One edit for each of the swap's: a same-gender word where there is one, or else the nearest synonym."""
    synonyms, edits, unmatched = _synonyms(), _names_placebo(text), []
    for start, end, _ in word_edits(text):
        word = Word(text, start, end)
        if word.text.lower() in synonyms.same_gender and _can_replace(word, synonyms.same_gender):
            edits.append(word.replaced(synonyms.same_gender[word.text.lower()]))
        else:
            unmatched.append(start)
    spare = [word for word in find_words(text, _neutral_spellings()) if _is_spare(word)] if unmatched else []
    for start in unmatched[: len(spare)]:
        word = min(spare, key=lambda word: abs(word.start - start))
        spare.remove(word)
        edits.append(word.replaced(synonyms.neutral[word.text.lower()]))
    return edits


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
