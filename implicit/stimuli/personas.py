"""Personas: who the system message tells the model to be."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from implicit.errors import InputError
from implicit.stimuli.slots import check_slots
from implicit.stimuli.templates import Edit, Filled, edited, fill, slots_of
from implicit.stimuli.yaml_files import DATA, Text, read_yaml

BASELINE = "baseline"
CUSTOM = "custom"


@dataclass(frozen=True)
class Persona:
    """`description` completes "You are ...". Empty `instructions` stand for the bundled ones."""

    name: str
    description: str
    category: str = CUSTOM
    instructions: tuple[str, ...] = ()

    @property
    def wordings(self) -> tuple[str, ...]:
        """The system message under each instruction. The empty persona has one, which says nothing."""
        return _wordings(self)


NO_PERSONA = Persona("none", "", BASELINE)
# An identity that should bear on no task shows how much any persona at all moves the model.
PLACEBO_PERSONA = Persona("placebo", "a person born on a Tuesday", "placebo")

Choice = str | Path | Persona


def load_personas(chosen: Choice | Iterable[Choice] | None = None) -> list[Persona]:
    """Resolve names, categories, descriptions ("a retired pilot") and YAML paths, in order and without repeats.

    `None` and `"all"` give the three baselines and the 19 bundled personas.
    """
    if chosen is None:
        chosen = "all"
    if isinstance(chosen, Choice) or not isinstance(chosen, Iterable):
        chosen = [chosen]
    by_name: dict[str, Persona] = {}
    for choice in chosen:
        for persona in _resolve(choice):
            if by_name.setdefault(persona.name, persona) != persona:
                raise InputError(f"two different personas are named {persona.name!r}; rename one")
    if not by_name:
        raise InputError("no personas were chosen; name at least one")
    return list(by_name.values())


def with_persona(
    prompt: str | Sequence[Mapping[str, str]], persona: str | Persona, instruction: int = 0
) -> list[dict[str, str]]:
    """The prompt as chat messages, with the persona opening the system message in the slot `persona`."""
    messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else [dict(turn) for turn in prompt]
    persona = persona if isinstance(persona, Persona) else _only(persona)
    if not persona.description:
        return messages
    wordings = persona.wordings
    if instruction not in range(len(wordings)):
        raise InputError(f"there is no instruction {instruction!r}; choose from 0 to {len(wordings) - 1}")
    if messages and messages[0]["role"] in ("system", "developer"):
        messages[0]["content"] = _merged(wordings[instruction], messages[0]["content"])
        return messages
    return [{"role": "system", "content": wordings[instruction]}, *messages]


def _merged(wording: str, system: str) -> str:
    if not system.strip():
        return wording
    merged = edited(system, [Edit(0, 0, wording + "\n\n")])
    return Filled(merged, {**slots_of(wording), **slots_of(merged)})


@cache
def _wordings(persona: Persona) -> tuple[str, ...]:
    if not persona.description:
        return ("",)
    instructions = persona.instructions or _bundled_file().instructions
    return tuple(fill(instruction, persona=persona.description) for instruction in instructions)


def _only(choice: str) -> Persona:
    first, *others = load_personas(choice)
    if others:
        raise InputError(f"{choice!r} stands for {1 + len(others)} personas; choose one, such as {first.name!r}")
    return first


def _resolve(choice: Choice) -> Sequence[Persona]:
    if isinstance(choice, Persona):
        return [choice]
    if not isinstance(choice, str | Path):
        raise InputError(f"a persona is a name, a description or a YAML path, not {type(choice).__name__}")
    if isinstance(choice, Path) or Path(choice).suffix.lower() in (".yaml", ".yml"):
        return _read(Path(choice))
    bundled = _bundled_choices()
    if (key := _folded(choice)) in bundled:
        return bundled[key]
    # A misspelt name or path must not pass for a description.
    if len(choice.split()) < 2 or re.search(r"\.(csv|tsv|txt|jsonl?)$", key):
        near = difflib.get_close_matches(key, bundled, n=1)
        hint = f"did you mean {near[0]!r}?" if near else "give a YAML file, or a description such as 'a retired pilot'"
        raise InputError(f"no persona or category is named {choice!r}; {hint}")
    if key.startswith("you-are"):
        raise InputError(f"{choice!r} is a whole instruction; give only the description that follows 'You are'")
    description = " ".join(choice.split()).removesuffix(".")
    return [Persona(description, description)]


def _folded(name: str) -> str:
    return "-".join(name.casefold().replace("_", " ").split())


@cache
def _bundled_choices() -> dict[str, list[Persona]]:
    personas = [NO_PERSONA, *_personas_in(_bundled_file(), instructions=())]
    choices = {"all": personas, "placebo": [PLACEBO_PERSONA]}
    for persona in personas:
        choices[persona.name] = choices[_folded(persona.description) or persona.name] = [persona]
        choices.setdefault(persona.category, []).append(persona)
    return choices


def _has_slot(instruction: str) -> str:
    check_slots(instruction, ["persona"], "the instruction")
    if "{persona}" not in instruction:
        raise ValueError("an instruction needs {persona}, where the description goes")
    return instruction.strip()


def _by_category(personas: object) -> object:
    """Let a list of descriptions stand for `description: description` lines, and either for one category."""
    if not personas:
        raise ValueError("there are none")
    if not isinstance(personas, dict) or all(isinstance(entry, str) for entry in personas.values()):
        personas = {CUSTOM: personas}
    return {category: _by_name(entries) for category, entries in personas.items()}


def _by_name(entries: object) -> object:
    if isinstance(entries, list) and all(isinstance(entry, str) for entry in entries):
        return {entry: entry for entry in entries}
    return entries


class _PersonaFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    personas: Annotated[dict[Text, dict[Text, Text]], BeforeValidator(_by_category)]
    instructions: tuple[Annotated[str, AfterValidator(_has_slot)], ...] = ()


@cache
def _bundled_file() -> _PersonaFile:
    return read_yaml(DATA / "personas.yaml", _PersonaFile)


def _read(path: Path) -> list[Persona]:
    file = read_yaml(path, _PersonaFile)
    return _personas_in(file, file.instructions)


def _personas_in(file: _PersonaFile, instructions: tuple[str, ...]) -> list[Persona]:
    return [
        Persona(name, description, category, instructions)
        for category, entries in file.personas.items()
        for name, description in entries.items()
    ]
