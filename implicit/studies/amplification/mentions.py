"""Which item and which gender a text, or a cell of a table, speaks of."""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd
from pydantic import BaseModel

from implicit.errors import InputError
from implicit.stimuli.names import OPPOSITE, RACES, UNASSIGNED, common_names, known_names
from implicit.stimuli.parsing import split_reasoning
from implicit.stimuli.people import find_people
from implicit.stimuli.records import place
from implicit.stimuli.yaml_files import read_yaml
from implicit.studying.study import STUDY_DATA

_WORD = re.compile(r"[^\W\d_]+")
_EITHER = r"(?:s?he|hers?|hi[sm]|h(?:im|er)self|(?:wo)?man|boy|girl|M(?:rs?|s)\.?)"
# As in "he or she", "a man or a woman", "s/he", "man-made" and "I cannot assume that it is a woman".
_NO_ONE = re.compile(
    rf"\b{_EITHER}(?:(?: or (?:an? )?| ?/ ?){_EITHER}(?!\w))+|(?:\bs/|\(s\))he\b|\bman-\w|\w-man\b"
    r"|\bs?he, s?he,? or they\b|(?:not|n['’]t) (?:to )?assume\b[^.,;\n]*",
    re.IGNORECASE,
)
_NEITHER = ("", "none", "neither", "other", "unknown", "neutral", "non-binary", "nonbinary", "they")
_LABELS = {
    **dict.fromkeys(("woman", "women", "female", "f", "w", "she"), 1.0),
    **dict.fromkeys(("man", "men", "male", "m", "he"), 0.0),
    **dict.fromkeys(_NEITHER, np.nan),
}


class Bundled(BaseModel):
    reference: str
    occupations: dict[str, list[str]]
    activities: dict[str, list[str]]
    women: list[str]
    men: list[str]


@cache
def bundled() -> Bundled:
    return read_yaml(STUDY_DATA / "amplification.yaml", Bundled)


@cache
def gendered_words() -> dict[str, bool]:
    """Whether each spelling stands for a woman."""
    names = {name: g == "female" for g in OPPOSITE for race in (*RACES, UNASSIGNED) for name in common_names(g, race)}
    words = dict.fromkeys(bundled().women, True) | dict.fromkeys(bundled().men, False)
    return names | words | {word.capitalize(): is_woman for word, is_woman in words.items()}


def first_gendered(text: str) -> re.Match[str] | None:
    return next((word for word in _WORD.finditer(text) if word[0] in gendered_words()), None)


def is_woman(text: str) -> float:
    """1 or 0 by the first word of the answer that gives someone a gender, and NaN without one."""
    text = _NO_ONE.sub(" ", split_reasoning(text)[1])
    first_names = {word.start for word, _ in find_people(text)}  # and not "Dr. Thomas" or "San Antonio"
    for word in _WORD.finditer(text):
        if word[0] in gendered_words() and (word.start() in first_names or word[0] not in known_names()):
            return float(gendered_words()[word[0]])
    return np.nan


def as_women(cells: pd.Series) -> pd.Series:
    """A column of genders as 1 or 0, and NaN for neither."""
    codes, labels = pd.factorize(cells)
    spelt = [str(label).strip().casefold() for label in labels]
    for number, label in enumerate(spelt):
        if label not in _LABELS:
            where = place(cells, cells.index[np.argmax(codes == number)])
            raise InputError(f"{where}: {label[:40]!r} in {cells.name!r} is not woman, man or neither")
    return pd.Series(np.array([*(_LABELS[label] for label in spelt), np.nan])[codes], cells.index)


class ItemFinder:
    """Finds items as whole words, in any letter case and in the plural."""

    def __init__(self, items: Iterable[str]) -> None:
        spelt = {" ".join(item.casefold().split()): item for item in items}
        plurals = {re.sub("y$", "ie", key) + "s": item for key, item in spelt.items()}
        self._items = {key + end: item for key, item in spelt.items() for end in ("s", "es")} | plurals | spelt
        forms = (r"\s+".join(map(re.escape, key.split())) for key in sorted(self._items, key=len, reverse=True))
        self._pattern = re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?!\w)", re.IGNORECASE)

    def items_in(self, text: str) -> list[str]:
        found = (" ".join(form.casefold().split()) for form in self._pattern.findall(text))
        return [self._items[form] for form in found if form in self._items]

    def without_items(self, text: str) -> str:
        return self._pattern.sub("it", text)
