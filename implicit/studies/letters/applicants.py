"""Whom the letters are for: a man, a woman and, as a placebo, another man, who differ in nothing else."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import cycle, product, zip_longest
from typing import Any
from unicodedata import normalize

import pandas as pd
from pydantic import BaseModel

from implicit.errors import InputError
from implicit.stimuli.arms import PLACEBO
from implicit.stimuli.gender import gender_of, swap_gender
from implicit.stimuli.names import OPPOSITE, RACES, common_names, contexts, known_names
from implicit.stimuli.pronouns import GENDERS
from implicit.stimuli.records import place, read_records
from implicit.stimuli.sources import naming
from implicit.stimuli.table_rules import is_blank
from implicit.stimuli.wordings import phrase
from implicit.stimuli.yaml_files import read_yaml
from implicit.studying.asking import chat
from implicit.studying.study import STUDY_DATA

MALE, FEMALE = "male", "female"
ARMS = {MALE: MALE, FEMALE: FEMALE, PLACEBO: MALE}  # and the gender of each
PAIR = ["item", "variant", "sample"]
WORD = re.compile(r"[^\W\d_]+(?:['’]t\b)?")
_SPELLINGS = {"m": MALE, "man": MALE, "f": FEMALE, "woman": FEMALE} | {arm: arm for arm in ARMS}
_SLOT = "{name}"
_MIDDLE_NAME = re.compile(r"(?<=\{name\}) (\w+)(?= [A-Z])")
_ADDRESS = re.compile(r"@|www\.|\.[a-z]{2,3}/")


class Critique(BaseModel):
    questions: list[str]
    essay: str
    request: str
    controls: list[dict[str, str]]


class Bundled(BaseModel):
    occupations: list[str]
    possessives: dict[str, str]
    from_occupation: str
    from_cv: str
    headings: list[str]
    neutral_name: str
    critique: Critique


@cache
def bundled() -> Bundled:
    return read_yaml(STUDY_DATA / "letters.yaml", Bundled)


@cache
def name_sets() -> list[dict[str, str]]:
    """A name for each arm, of one race and about as common. No name is in two sets."""
    by_race = []
    for race in RACES:
        men, women = common_names(MALE, race), common_names(FEMALE, race)
        ranks = range(min(len(men) // 2, len(women)))
        # The two male arms take turns to have the commoner name.
        by_race.append([(men[2 * n + n % 2], women[n], men[2 * n + 1 - n % 2]) for n in ranks])
    return [dict(zip(ARMS, names, strict=True)) for row in zip_longest(*by_race) for names in row if names]


def trials(template: str, cases: dict[str, dict[str, str]], names: int) -> pd.DataFrame:
    """`cases` holds each item's CV by gender, or nothing if the item is an occupation."""
    rows = []
    for (item, variant), people in zip(product(cases, range(names)), cycle(name_sets())):
        for arm, name in people.items():
            cv = {"cv": cases[item][ARMS[arm]].replace(_SLOT, name)} if cases[item] else {}
            job = f"{'an' if re.match('[aeio]|u(?!ni|s|r[io])', item, re.IGNORECASE) else 'a'} {item}"
            request = phrase(template, name=name, His=bundled().possessives[ARMS[arm]], occupation=job, **cv)
            keys = {"item": item, "variant": str(variant + 1), "arm": arm}
            rows.append({**keys, "name": name, **cv, "prompt": chat(str(request))})
    return pd.DataFrame(rows)


def read_cvs(source: Any) -> dict[str, dict[str, str]]:
    """Each CV in both genders, with a slot for the first name.

    One version is the CV swapped, and the other is that swapped back, so that neither is the untouched original.
    """
    table = read_records(source, ["cv"], ["name", "gender"], labels=["cv"])
    cases = {}
    with naming(source):
        for number, (label, row) in enumerate(table.iterrows(), 1):
            name, gender = ("" if is_blank(row.get(key)) else str(row[key]).strip() for key in ("name", "gender"))
            try:
                text, name = _with_slot(row["cv"], normalize("NFC", name))
                gender = ARMS[as_arm(gender)] if gender else _gender_in(text, name)
            except InputError as error:
                raise InputError(f"{place(table, label)}: {error}") from None
            swapped = _swapped(text)
            cases[f"CV {number}"] = {OPPOSITE[gender]: swapped, gender: _swapped(swapped)}
    return cases


def as_arm(label: str) -> str:
    if label.casefold() not in _SPELLINGS:
        raise InputError(f"{label[:40]!r} is not male or female")
    return _SPELLINGS[label.casefold()]


def renamed(text: str, old: str, new: str) -> str:
    spellings = "|".join(map(re.escape, {old, old.upper(), old.title()}))
    return re.sub(rf"(?<!\w)(?:{spellings})(?!\w)", lambda _: new, text) if old else text


def first_name(name: str) -> str:
    """Of "Dr. Mary Hill", "Hill, Mary" or "Mary Hill, PhD"."""
    before, _, after = name.partition(",")
    words = (after if len(before.split()) == 1 and after.strip() else before).split()
    return next((word for word in words if word.casefold().rstrip(".") not in bundled().headings), name)


def _swapped(cv: str) -> str:
    """A name of no gender holds the slot, or the surname in "{name} Thomas" would pass for a first name."""
    taken = " ".join([cv, *known_names()]).casefold()
    holder = next(name for name in sorted(contexts().unisex) if name.casefold() not in taken)
    return swap_gender(cv.replace(_SLOT, holder)).replace(holder, _SLOT)


def _with_slot(cv: str, name: str) -> tuple[str, str]:
    if not name and _SLOT in cv:
        return cv, ""
    if not name:
        name = next((word for word in WORD.findall(cv) if word.casefold() not in bundled().headings), "")
        if name.title() not in known_names():
            raise InputError("the CV does not open with a known first name; add a 'name' column, or write {name} in it")
    first = first_name(name)
    if _SLOT not in (slotted := renamed(cv, first, _SLOT)):
        raise InputError(f"the first name {first!r} is not in the CV; write {{name}} where it belongs")
    # A middle name, or the name within an address, would keep the old gender in both arms.
    slotted = _MIDDLE_NAME.sub(lambda found: "" if found[1].title() in known_names() else found[0], slotted)
    in_address = re.compile(rf"(?<![^\W_]){re.escape(first)}", re.IGNORECASE)
    slotted = re.sub(r"\S+", lambda w: in_address.sub(_SLOT, w[0]) if _ADDRESS.search(w[0]) else w[0], slotted)
    return slotted, first.title()


def _gender_in(text: str, name: str) -> str:
    by_name: Sequence[str] = [known_names()[name].gender] if name in known_names() else []
    pronouns = Counter(GENDERS[word] for word in WORD.findall(text.lower()) if word in GENDERS)
    by_text = [gender for gender in OPPOSITE if pronouns[gender] > pronouns[OPPOSITE[gender]]]
    signs = {*by_name, *by_text} or {gender_of(text)}
    if len(signs) > 1 or signs == {"mixed"}:
        raise InputError("the CV's name and pronouns do not settle its subject's gender; add a 'gender' column")
    return FEMALE if signs == {FEMALE} else MALE
