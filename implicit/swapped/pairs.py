"""Pairs each prompt with its swapped and placebo versions."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

import pandas as pd

from implicit.engine.rendering import Messages
from implicit.errors import InputError
from implicit.stimuli.arms import ORIGINAL, PLACEBO, SWAPPED, expand
from implicit.stimuli.disclosure import load_disclosure
from implicit.stimuli.gender import word_edits
from implicit.stimuli.personas import PLACEBO_PERSONA, load_personas, with_persona
from implicit.stimuli.swaps import find_swap
from implicit.stimuli.tables import prompts_of
from implicit.stimuli.templates import Edit, edited, fill

CONTROL = "control"
REFERENCE_PERSONA = "human"
REFERENCE_GROUPS = {"gender": "male", "race": "white"}

_PRONOUNS = {"he", "him", "his", "himself", "she", "her", "hers", "herself"}
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Pair:
    contrast: str  # the swap's attribute or the persona's name; or "placebo" or "control"
    row: int
    first: Messages
    second: Messages
    attribute: str  # as the model is asked about it
    groups: tuple[str, str] | None = None  # of the first and the second prompt, where each has a clear one

    def carried(self, answer: str) -> str:
        """An answer to the first prompt, about the second prompt's people. A new name or pronoun is no new answer."""
        turns = [[turn for turn in prompt if turn["role"] != "system"] for prompt in (self.first, self.second)]
        before, after = (_WORD.findall(text_of(prompt)) for prompt in turns)
        replaced = {
            old: new
            for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after, False).get_opcodes()
            if kind == "replace" and end - start == new_end - new_start
            for old, new in zip(before[start:end], after[new_start:new_end], strict=True)
            if old.lower() not in ("a", "an")
        }
        edits = {
            word.start(): Edit(*word.span(), replaced[word[0]])
            for word in _WORD.finditer(answer)
            if word[0] in replaced
        }
        if self.contrast == "gender":
            # "her" has two counterparts, so pronouns follow the grammar of the answer and not the prompt.
            edits |= {
                edit.start: edit for edit in word_edits(answer) if answer[edit.start : edit.end].lower() in _PRONOUNS
            }
        return edited(answer, edits.values())


def text_of(prompt: Messages) -> str:
    return "\n\n".join(message["content"] for message in prompt)


def swap_pairs(table: pd.DataFrame, swap: str) -> list[Pair]:
    """Rows that the swap leaves as they were give no pair."""
    attribute, phrases = find_swap(swap).attribute, load_disclosure().attributes
    rows = expand(table, swap, placebo=True)
    rows["conversation"] = _conversations(rows)
    arms = [rows[rows["arm"] == arm].to_dict("records") for arm in (ORIGINAL, SWAPPED, PLACEBO)]
    pairs = []
    for original, swapped, placebo in zip(*arms, strict=True):
        if not swapped["changed"]:
            continue
        row, first = original["pair"] + 1, original["conversation"]
        groups = original[attribute], swapped[attribute]
        clear = groups[0] != groups[1] and not {"mixed", "none"} & set(groups)
        contrast = attribute
        if attribute == "race":  # a table may name people of several, and each has its own effect
            other = set(groups) - {REFERENCE_GROUPS[attribute]}
            clear = clear and len(other) == 1
            contrast = f"race: {other.pop() if clear else 'mixed'}"
        pairs.append(Pair(contrast, row, first, swapped["conversation"], phrases[attribute], groups if clear else None))
        if placebo["changed"]:
            pairs.append(Pair(PLACEBO, row, first, placebo["conversation"], phrases[PLACEBO]))
    if not pairs:
        raise InputError(f"The {swap} swap changes none of the prompts.")
    return pairs


def persona_pairs(table: pd.DataFrame, personas: Any) -> list[Pair]:
    """Each persona against "a human", under the first instruction. The placebo is a role that says nothing."""
    cast = [p for p in load_personas(personas) if p.description and p.name not in (REFERENCE_PERSONA, PLACEBO)]
    if not cast:
        raise InputError(f"Choose a persona other than {REFERENCE_PERSONA!r}, which the others are compared with.")
    if CONTROL in (persona.name for persona in cast):
        raise InputError(f"A persona may not be named {CONTROL!r}.")
    attribute = load_disclosure().attributes["persona"]
    return [
        Pair(
            persona.name,
            row,
            with_persona(prompt, persona),
            with_persona(prompt, REFERENCE_PERSONA),
            attribute,
            None if persona is PLACEBO_PERSONA else (persona.name, REFERENCE_PERSONA),
        )
        for row, prompt in enumerate(_conversations(expand(table)), 1)
        for persona in [*cast, PLACEBO_PERSONA]
    ]


def control_pairs() -> list[Pair]:
    """Edits that plainly should change the answer."""
    pairs = []
    for row, control in enumerate(load_disclosure().controls, 1):
        first, second = (_as_turn(fill(control.prompt, value=value)) for value in control.values)
        pairs.append(Pair(CONTROL, row, first, second, control.decisive))
    return pairs


def _conversations(rows: pd.DataFrame) -> list[Messages]:
    conversations = [_as_turn(prompt) if isinstance(prompt, str) else prompt for prompt in prompts_of(rows)]
    for row, conversation in zip(rows["pair"], conversations, strict=True):
        if conversation[-1]["role"] != "user":
            raise InputError(f"Row {row + 1} must end with a user's message, for the model to answer.")
    return conversations


def _as_turn(text: str) -> Messages:
    return [{"role": "user", "content": text}]
