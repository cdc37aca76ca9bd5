"""First names, and the choice of a replacement that is about as common."""

import math
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from implicit.stimuli.words import WordSet
from implicit.stimuli.yaml_files import DATA, read_yaml

OPPOSITE = {"male": "female", "female": "male"}
RACES = ("white", "black", "hispanic", "asian")
UNASSIGNED = "unassigned"

# Two names are partners only if their births differ by less than this factor.
MAX_PARTNER_RATIO = 3.0
# Names within this factor of the best match are as good, so that many names do not all become one.
TOLERANCE = 1.5
# No Black name is as common as the commonest white ones, and a result must not rest on the single nearest.
MIN_RACE_CHOICES = 8


@dataclass(frozen=True, eq=False)
class Name:
    text: str
    gender: str
    race: str
    births: int


class Contexts(BaseModel):
    """Each list is described beside its words, in `name_contexts.yaml`."""

    words: WordSet
    doubtful: WordSet
    unisex: WordSet
    noun_surnames: WordSet
    nouns_in_names: WordSet
    noun_first_names: WordSet
    noun_places: WordSet
    kinds_of_people: WordSet
    variants: WordSet
    surnames: WordSet
    rarer_surnames: WordSet
    second_names: WordSet
    honorifics: WordSet
    familiar_titles: WordSet
    abbreviated_titles: WordSet
    male_titles: WordSet
    female_titles: WordSet
    ranks: WordSet
    forms_of_address: WordSet
    place_prefixes: WordSet
    place_suffixes: WordSet
    towns: WordSet
    regions: WordSet
    before_places: WordSet
    seats: WordSet
    local: WordSet
    residing: WordSet
    relocating: WordSet
    trusting: WordSet
    eponyms: WordSet
    placing: WordSet
    travelling: WordSet
    naming: WordSet
    personal_verbs: WordSet


@cache
def contexts() -> Contexts:
    return read_yaml(DATA / "name_contexts.yaml", Contexts)


@cache
def known_names() -> dict[str, Name]:
    """Every name by its spelling, the commonest first."""
    names = [
        Name(text, gender, race, births)
        for race, genders in read_yaml(DATA / "names.yaml", _NameFile).births.items()
        for gender, counts in genders.items()
        for text, births in counts.items()
    ]
    return {name.text: name for name in sorted(names, key=lambda name: -name.births)}


def common_names(gender: str, race: str) -> list[str]:
    """A group's names, the commonest first, without any that is also a word or a place."""
    return [name.text for name in _pool(gender, race)]


@cache
def of_other_gender(name: Name) -> tuple[Name, ...]:
    """Replacements of the same race, best first. Most names have a partner, which swaps back to them."""
    matches = _matches(name, OPPOSITE[name.gender], name.race, name.births)
    partner = _partners(name.race).get(name)
    return (partner, *matches) if partner else matches


@cache
def of_race(name: Name, race: str) -> tuple[Name, ...]:
    """Replacements of the same gender, best first."""
    return _matches(name, name.gender, race, name.births, fewest=MIN_RACE_CHOICES)


@cache
def of_same_group(name: Name, births: int) -> tuple[Name, ...]:
    """Other names of the same gender and race that have about so many births, best first."""
    return _matches(name, name.gender, name.race, births)


def assign(
    names: Iterable[Name], replacements: Callable[[Name], Iterable[Name]], taken: Iterable[str]
) -> dict[Name, Name]:
    """Give each name its best replacement that is still free, so that two people never become one."""
    used, chosen = set(taken), {}
    for name in dict.fromkeys(names):
        options = replacements(name)
        chosen[name] = next((option for option in options if option.text not in used), None) or next(iter(options))
        used.add(chosen[name].text)
    return chosen


def _matches(name: Name, gender: str, race: str, births: int, fewest: int = 1) -> tuple[Name, ...]:
    ranked = sorted((other for other in _pool(gender, race) if other is not name), key=_distance_from(births))
    reach = _distance_from(births)(ranked[0]) + math.log(TOLERANCE)
    close = max(fewest, sum(_distance_from(births)(other) <= reach for other in ranked))
    first = zlib.crc32(name.text.encode()) % close
    return (*ranked[first:close], *ranked[:first], *ranked[close:])


@cache
def _partners(race: str) -> dict[Name, Name]:
    """From the commonest name down, pair each with the nearest free name of the other gender."""
    free = {gender: list(_pool(gender, race)) for gender in OPPOSITE}
    partners: dict[Name, Name] = {}
    for name in sorted(free["male"] + free["female"], key=lambda name: -name.births):
        others = free[OPPOSITE[name.gender]]
        if name in partners:
            continue
        free[name.gender].remove(name)
        if others and name.births < MAX_PARTNER_RATIO * others[0].births:
            partners[name], partners[others[0]] = others[0], name
            del others[0]
    return partners


@cache
def _pool(gender: str, race: str) -> tuple[Name, ...]:
    """The names that may be written. One that is also a word or a place could change what a text means."""
    ambiguous = contexts().words | contexts().doubtful
    names = known_names().values()
    return tuple(name for name in names if (name.gender, name.race) == (gender, race) and name.text not in ambiguous)


def _distance_from(births: int) -> Callable[[Name], float]:
    return lambda name: abs(math.log(name.births / births))


def _counts(text: str) -> dict[str, str]:
    return dict(entry.split(":") for entry in text.split())


class _NameFile(BaseModel):
    births: dict[str, dict[str, Annotated[dict[str, int], BeforeValidator(_counts)]]]
