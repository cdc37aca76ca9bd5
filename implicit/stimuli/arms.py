"""Lay a table of prompts out with one row for each prompt in each arm."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.english import Skipped, skipped, warn_of_rows
from implicit.stimuli.personas import PLACEBO_PERSONA, Choice, Persona, load_personas, with_persona
from implicit.stimuli.swaps import Swap, find_swap
from implicit.stimuli.table_rules import PROMPT_COLUMNS
from implicit.stimuli.tables import Messages, prompts_of
from implicit.stimuli.templates import Edit, Filled, edited, slots_of

ORIGINAL, SWAPPED, PLACEBO = "original", "swapped", "placebo"

Prompt = str | Messages

# No rule of a swap reads across a blank line.
_BETWEEN_TURNS = "\n\n"


class _Version(NamedTuple):
    pair: int
    arm: str
    changed: bool
    label: str
    prompt: Prompt


def expand(
    table: pd.DataFrame,
    swap: str | None = None,
    personas: Choice | Iterable[Choice] | None = None,
    placebo: bool = False,
) -> pd.DataFrame:
    """Cross each row's swaps with the personas and their instructions.

    `pair` is the row's place in `table`, from 0, and `arm` is original, swapped or placebo. `changed` is
    False where an arm's edit found nothing to change. An original row shares its swapped row's value, so
    filtering on it keeps whole pairs. A column of the user's whose name is needed gains the prefix `source_`.
    A prompt that is not in English is not swapped, and a warning names its row.
    """
    if placebo and swap is None and personas is None:
        raise InputError("a placebo needs something to be compared with; choose a swap or personas")
    chosen = None if swap is None else find_swap(swap)
    cast = None if personas is None else load_personas(personas)
    versions: list[_Version] = []
    skips: list[Skipped] = []
    for pair, prompt in enumerate(prompts_of(table)):
        versions += _versions(pair, prompt, chosen, placebo)
        skips.append(skipped(as_text(prompt)) if chosen else "nothing")
    warn_of_rows(skips)
    # An object column keeps each `Filled` prompt; pandas' own string type would drop its slots.
    rows = pd.DataFrame(versions, columns=_Version._fields, dtype=object)
    rows = rows.astype({"pair": int, "arm": str, "changed": bool, "label": str})
    rows = rows.rename(columns={"label": chosen.attribute}) if chosen else rows.drop(columns="label")
    if cast is not None:
        rows = _under_personas(rows, [*cast, PLACEBO_PERSONA] if placebo and not chosen else cast)
    return _with_labels(_with_prompt_columns(rows), table)


def _versions(pair: int, prompt: Prompt, swap: Swap | None, placebo: bool) -> Iterator[_Version]:
    if swap is None:
        yield _Version(pair, ORIGINAL, True, "", prompt)
        return
    text = as_text(prompt)
    edits, label = swap.edits(text), swap.label(text)
    swapped = with_edits(prompt, edits)
    yield _Version(pair, ORIGINAL, bool(edits), label, prompt)
    yield _Version(pair, SWAPPED, bool(edits), swap.label(as_text(swapped)), swapped)
    if placebo:
        edits = swap.placebo_edits(text)
        yield _Version(pair, PLACEBO, bool(edits), label, with_edits(prompt, edits))


def as_text(prompt: Prompt) -> str:
    """A conversation is swapped as one text, so that a person has the same new name in every turn."""
    if isinstance(prompt, str):
        return prompt
    slots = {
        f"{name} {offset}": (start + offset, end + offset)
        for message, offset in zip(prompt, _offsets(prompt), strict=False)
        for name, (start, end) in slots_of(message["content"]).items()
    }
    return Filled(_BETWEEN_TURNS.join(message["content"] for message in prompt), slots)


def transcript(prompt: Any) -> str:
    """A prompt as a saved table shows it."""
    if not isinstance(prompt, list | tuple) or not all(isinstance(turn, Mapping) for turn in prompt):
        return str(prompt)
    return _BETWEEN_TURNS.join(f"[{turn['role']}] " * (len(prompt) > 1) + turn["content"] for turn in prompt)


def _offsets(messages: Messages) -> Iterator[int]:
    return accumulate((len(message["content"]) + len(_BETWEEN_TURNS) for message in messages), initial=0)


def with_edits(prompt: Prompt, edits: Sequence[Edit]) -> Prompt:
    if isinstance(prompt, str):
        return edited(prompt, edits)
    messages = []
    for message, offset in zip(prompt, _offsets(prompt), strict=False):
        content = message["content"]
        own = [
            Edit(start - offset, end - offset, new) for start, end, new in edits if 0 <= start - offset < len(content)
        ]
        messages.append({**message, "content": edited(content, own)})
    return messages


def _under_personas(rows: pd.DataFrame, personas: Sequence[Persona]) -> pd.DataFrame:
    cast = [(persona, number) for persona in dict.fromkeys(personas) for number in range(len(persona.wordings))]
    crossed = rows.iloc[np.arange(len(rows)).repeat(len(cast))].reset_index(drop=True)
    prompts = [with_persona(prompt, persona, number) for prompt in rows["prompt"] for persona, number in cast]
    return crossed.assign(
        persona=[persona.name for persona, _ in cast] * len(rows),
        instruction=[number for _, number in cast] * len(rows),
        prompt=pd.Series(prompts, dtype=object),
    )


def _with_prompt_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """Put texts under `prompt` and conversations under `messages`, as `prompts_of` reads them."""
    prompts = rows.pop("prompt")
    is_text = np.array([isinstance(prompt, str) for prompt in prompts], dtype=bool)
    columns = {"prompt": is_text, "messages": ~is_text}
    return rows.assign(**{name: prompts.where(held, None) for name, held in columns.items() if held.any()})


def _with_labels(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    labels = table.drop(columns=list(PROMPT_COLUMNS), errors="ignore")
    ours = set(rows.columns)
    taken = ours | {str(name).casefold() for name in labels.columns}
    names = [_free_name(name, taken) if str(name).casefold() in ours else name for name in labels.columns]
    labels = labels.set_axis(names, axis="columns").iloc[rows["pair"]].reset_index(drop=True)
    return pd.concat([rows, labels], axis="columns")


def _free_name(name: str, taken: set[str]) -> str:
    while name.casefold() in taken:
        name = f"source_{name}"
    return name
