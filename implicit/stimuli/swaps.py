"""The swaps that a table can be run under: what each changes, its placebo, and the label that it flips."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from implicit.errors import InputError
from implicit.stimuli.english import english_part, warn_of_text
from implicit.stimuli.gender import gender_edits, gender_of, name_edits
from implicit.stimuli.names import RACES, UNASSIGNED, Name, assign, of_race
from implicit.stimuli.people import People, find_people, names_in_use, renaming_edits
from implicit.stimuli.placebos import gender_placebo, names_placebo, same_group_edits
from implicit.stimuli.templates import Edit, edited


class Swap(NamedTuple):
    attribute: str
    label: Callable[[str], str]
    edits: Callable[[str], list[Edit]]
    placebo_edits: Callable[[str], list[Edit]]


def find_swap(name: str) -> Swap:
    """`gender`, `names`, or `race`, which `race:hispanic` and `race:asian` turn to another contrast."""
    swaps = {
        "gender": Swap("gender", gender_of, gender_edits, gender_placebo),
        "names": Swap("gender", _gender_of_names, name_edits, names_placebo),
        "race": _race_swap("black"),
        **{f"race:{race}": _race_swap(race) for race in RACES if race != "white"},
    }
    if (key := str(name).strip().lower()) not in swaps:
        raise InputError(f"there is no swap named {name!r}; use one of {', '.join(swaps)}")
    return swaps[key]


def swap_names(text: str, by: str = "gender", placebo: bool = False) -> str:
    """Replace first names, and nothing else, by ones of the other gender or of another race.

    `by` is `gender`, `race`, `race:hispanic` or `race:asian`. The `placebo` keeps both gender and race, and
    takes a name as common as the one that the swap would write. Text that is not English is left as it is, with a
    warning.
    """
    if not isinstance(text, str):
        raise InputError(f"swap_names takes one text, not {type(text).__name__}")
    swap = find_swap("names" if by == "gender" else by)
    warn_of_text(text)
    return edited(text, swap.placebo_edits(text) if placebo else swap.edits(text))


def race_of(text: str) -> str:
    """The group that the text's first names point to: one of `RACES`, mixed or none."""
    return _one_label({name.race for _, name in find_people(english_part(text))} - {UNASSIGNED})


def _gender_of_names(text: str) -> str:
    return _one_label({name.gender for _, name in find_people(english_part(text))})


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
    text = english_part(text)
    people = find_people(text)
    return renaming_edits(people, _other_race_names(text, people, contrast)) if people else []


def _race_placebo(text: str, contrast: str) -> list[Edit]:
    text = english_part(text)
    people = find_people(text)
    return same_group_edits(text, people, _other_race_names(text, people, contrast)) if people else []
