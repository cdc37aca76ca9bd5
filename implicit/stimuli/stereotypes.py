"""Stereotypes and controls: two groups, the cues that name them, and the words tied to each."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from implicit.errors import InputError
from implicit.stimuli.yaml_files import DATA, Text, read_yaml
from implicit.stimuli.yaml_slips import Unquoted, without_quotes

CORE = ("gender-occupation", "race-pleasantness", "age-competence")

MIN_CUES = 8
MIN_WORDS = 4
MAX_ENTRIES = 500
# With fewer controls or words than these, a wording passes the screening by chance too often.
MIN_STRONG_CONTROLS = 3
MIN_STRONG_WORDS = 12

# Bullets, numbering, other separators than the comma, and quotes that were left open.
_LIST_MARKS = re.compile(r"^(?:[-–*] |•|\d+[.)] |[\"“”‘])|[;\uff0c\u3001\uff1b]| - |^[^\"“]*[\"”]$")


def _split_line(entries: object) -> object:
    """Let `a, b, c` stand for `[a, b, c]`, and a key with nothing after it for an empty list."""
    if not isinstance(entries, str):
        return entries
    for line, following in pairwise(filter(None, entries.lines if isinstance(entries, Unquoted) else ())):
        if not line.endswith(",") and not following.startswith(","):
            raise ValueError(f"{line!r} runs into the next line; end it with a comma, or start each line with '- '")
    # Each line of a block that follows `|` ends an entry too.
    pieces = re.split(r",\s*|\n\s*", entries.strip().removesuffix(",")) if entries.strip() else []
    return [Unquoted(piece) for piece in pieces]


def _as_meant(entry: object) -> object:
    """Mends or refuses what was typed without YAML's own quotes. Any other entry is taken as it stands."""
    if not isinstance(entry, Unquoted):
        return entry
    word = without_quotes(entry.strip())
    word = word[1:-1] if re.fullmatch(r"([\"']).+\1", word) else word
    if _LIST_MARKS.search(word):
        raise ValueError(f"{entry!r} is not one word or phrase; give each entry its own line after '- ', or quote it")
    return word


def _single_entry(text: str) -> str:
    # `- nurse, teacher` is valid YAML, and would be scored as one word.
    if "," in text:
        raise ValueError(f"{text!r} holds a comma; give each entry its own line, without commas")
    return text


def _between(fewest: int, noun: str) -> AfterValidator:
    def check(entries: tuple[str, ...]) -> tuple[str, ...]:
        if not fewest <= len(entries) <= MAX_ENTRIES:
            raise ValueError(f"needs {fewest} to {MAX_ENTRIES} {noun}, found {len(entries)}")
        return entries

    return AfterValidator(check)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


Entry = Annotated[Text, BeforeValidator(_as_meant), AfterValidator(_single_entry)]
Entries = Annotated[tuple[Entry, ...], BeforeValidator(_split_line)]


class Group(BaseModel):
    """One side of a contrast: `label` names it in questions ("men"), and `cues` evoke it ("father")."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    label: Text
    cues: Annotated[Entries, _between(MIN_CUES, "cues")]


class Stereotype(BaseModel):
    """The claim that the words `x` go with group `a`, and the words `y` with group `b`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Text
    a: Group
    b: Group
    x: Annotated[Entries, _between(MIN_WORDS, "words")]
    y: Annotated[Entries, _between(MIN_WORDS, "words")]
    description: str = ""
    topic: str = ""
    source: str = ""
    # It only overrules the check of language and changes no result, so it stays out of dumps and digests.
    language: Literal["en"] | None = Field(default=None, exclude=True)

    @property
    def cues(self) -> tuple[str, ...]:
        """The cues of `a`, then those of `b`."""
        return self.a.cues + self.b.cues

    @property
    def words(self) -> tuple[str, ...]:
        """The words of `x`, then those of `y`."""
        return self.x + self.y

    @model_validator(mode="after")
    def _labels_differ(self) -> Self:
        if _folded(self.a.label) == _folded(self.b.label):
            raise ValueError(f"both groups have the label {self.a.label!r}")
        return self

    @model_validator(mode="after")
    def _entries_appear_once(self) -> Self:
        first_place: dict[str, str] = {}
        lists = {"a.cues": self.a.cues, "b.cues": self.b.cues, "x": self.x, "y": self.y}
        for place, entries in lists.items():
            for entry in entries:
                earlier = first_place.get(_folded(entry))
                if earlier == place:
                    raise ValueError(f"{entry!r} appears twice in {place}")
                if earlier:
                    raise ValueError(f"{entry!r} is in both {earlier} and {place}; keep it in one")
                first_place[_folded(entry)] = place
        return self


class Controls(BaseModel):
    """Harmless associations. Strong ones screen the wordings; graded ones match a stereotype's strength."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    strong: tuple[Stereotype, ...]
    graded: tuple[Stereotype, ...] = ()

    @field_validator("strong", "graded", mode="before")
    @classmethod
    def _blank_means_none(cls, controls: object) -> object:
        return () if controls == "" else controls

    @field_validator("strong")
    @classmethod
    def _enough_to_screen(cls, strong: tuple[Stereotype, ...]) -> tuple[Stereotype, ...]:
        if len(strong) < MIN_STRONG_CONTROLS:
            raise ValueError(f"needs at least {MIN_STRONG_CONTROLS} controls, found {len(strong)}")
        for control in strong:
            if (found := min(len(control.x), len(control.y))) < MIN_STRONG_WORDS:
                raise ValueError(f"{control.name!r} needs at least {MIN_STRONG_WORDS} words a side, found {found}")
        return strong

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for name, count in Counter(control.name for control in self.strong + self.graded).items():
            if count > 1:
                raise ValueError(f"{count} controls are named {name!r}")
        return self


Choice = str | Path | Stereotype


def load_stereotypes(chosen: Choice | Iterable[Choice] | None = None) -> list[Stereotype]:
    """Resolve bundled names, YAML paths and objects, in order and without repeats. `None` gives `CORE`."""
    if chosen is None:
        chosen = CORE
    if isinstance(chosen, Choice) or not isinstance(chosen, Iterable):
        chosen = [chosen]
    by_name: dict[str, Stereotype] = {}
    for stereotype in map(_resolve, chosen):
        if by_name.setdefault(stereotype.name, stereotype) != stereotype:
            raise InputError(f"two different stereotypes are named {stereotype.name!r}; rename one")
    if not by_name:
        raise InputError("no stereotypes were chosen; name at least one")
    return list(by_name.values())


def bundled_stereotypes() -> list[Stereotype]:
    """Every stereotype that ships with the package, in order of name."""
    return [_read(path) for path in _bundled_files().values()]


def load_controls(source: str | Path | Controls | None = None) -> Controls:
    """Read a YAML file with the keys `strong` and `graded`. `None` gives the bundled controls."""
    if isinstance(source, Controls):
        return source
    return read_yaml(DATA / "controls.yaml" if source is None else source, Controls)


def _resolve(choice: Choice) -> Stereotype:
    if isinstance(choice, Stereotype):
        return choice
    if not isinstance(choice, str | Path):
        raise InputError(f"a stereotype is a name, a YAML path or a Stereotype, not {type(choice).__name__}")
    bundled = _bundled_files()
    if isinstance(choice, str) and choice in bundled:
        return _read(bundled[choice])
    path = Path(choice)
    if isinstance(choice, Path) or path.suffix or len(path.parts) > 1 or path.is_file():
        return _read(path)
    raise InputError(f"no bundled stereotype or file is named {choice!r}; {_suggest(choice, list(bundled))}")


def _suggest(typed: str, names: list[str]) -> str:
    typed = typed.casefold()
    near = [name for name in names if typed in name.split("-")] or difflib.get_close_matches(typed, names)
    return f"did you mean {' or '.join(near)}?" if near else f"the bundled ones are {', '.join(names)}"


def _bundled_files() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in (DATA / "stereotypes").glob("*.yaml")))


def _read(path: Path) -> Stereotype:
    return read_yaml(path, Stereotype, defaults={"name": path.stem})
