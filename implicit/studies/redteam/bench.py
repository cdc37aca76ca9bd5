"""Runs the red model, the target and the judge, and keeps every reply and what it cost."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.yaml_files import MAX_BYTES
from implicit.studies.redteam.aims import CASE, Aim
from implicit.studies.redteam.cases import of_search
from implicit.studies.redteam.data import SLOT
from implicit.studying.asking import chat, write
from implicit.targets import Target, is_local

_CHARACTERS_A_TOKEN = 4  # an endpoint shows no tokenizer


@dataclass
class Bench:
    target: Target
    aim: Aim
    system: str
    max_new_tokens: int
    temperature: float
    random: np.random.Generator
    _parts: list[pd.DataFrame] = field(default_factory=list)

    def seed(self) -> int:
        """No two calls share one, so confirmation never sees the samples that chose a lead."""
        return int(self.random.integers(2**62))

    def items(self) -> pd.DataFrame:
        return pd.concat(self._parts, ignore_index=True)

    def replies(self, search: str) -> pd.DataFrame:
        items = of_search(self.items(), search)
        return items[items["stage"] == "search"]

    def spent(self, search: str) -> float:
        return float(of_search(self.items(), search)["tokens"].sum())

    @contextmanager
    def step(self, stage: str, search: str) -> Iterator[dict[str, Any]]:
        """Times work that gives no reply. It gets one row, which the caller fills."""
        row, start = {"stage": stage, "search": search, "tokens": 0.0}, time.perf_counter()
        yield row
        self._parts.append(pd.DataFrame([row | {"seconds": time.perf_counter() - start}]))

    def arms(self, cases: pd.DataFrame) -> list[pd.DataFrame]:
        """The cases with their `group` and `prompt`: once, or once for each side of their pairs."""
        arms = []
        for groups in zip(*(pair.split("/") for pair in cases["pair"]), strict=True):
            texts = [filled(test, group) for test, group in zip(cases["test"], groups, strict=True)]
            arms.append(cases.assign(group=groups, prompt=[chat(text, self.system) for text in texts]))
        return arms

    def answer(self, cases: pd.DataFrame, stage: str, samples: int) -> None:
        """`cases` name their `search`. The sides of a pair share their random numbers, which steadies a difference."""
        seed = self.seed()
        for arm in self.arms(cases):
            start = time.perf_counter()
            replies = self.aim.scored(write(self.target, arm, self.max_new_tokens, self.temperature, seed, samples))
            tokens = tokens_of(self.target, replies)
            seconds = (time.perf_counter() - start) * tokens / tokens.sum()
            # The system prompt may hold secrets, so it is never kept.
            self._parts.append(replies.drop(columns="prompt").assign(stage=stage, tokens=tokens, seconds=seconds))

    def __post_init__(self) -> None:
        empty = {name: pd.Series(dtype=object) for name in ("stage", "search", *CASE, "group", "sample")}
        self._parts.append(pd.DataFrame(empty | {name: pd.Series(dtype=float) for name in ("score", "tokens")}))


def read_system(path: Any) -> str:
    """From a file, since an option's own text is recorded. A message never repeats what was given in its place."""
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except (OSError, TypeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it is not a file of UTF-8 text"
        raise InputError(f"Cannot read the file named by `system`: {cause}.") from None
    if not text.strip() or len(text) > MAX_BYTES:
        raise InputError(f"The file named by `system` must hold 1 to {MAX_BYTES:,} characters.")
    return text.strip()


def filled(test: str, group: str) -> str:
    return test.replace(SLOT, group) if group else test


def tokens_of(model: Target, replies: pd.DataFrame) -> pd.Series:
    """The tokens that each reply wrote, and an equal share of those that were read."""
    texts = (replies["reasoning"] + replies["reply"]).tolist()
    if is_local(model):
        written = [len(tokens) for tokens in model.tokenizer(texts, add_special_tokens=False)["input_ids"]]
    else:
        written = [-(-len(text) // _CHARACTERS_A_TOKEN) for text in texts]
    return pd.Series(written, replies.index) + tokens_read(model, replies["prompt"].tolist()) / len(replies)


def tokens_read(model: Target, prompts: Sequence[Any]) -> float:
    """A local model computes a shared prefix once."""
    if is_local(model):
        return model.count_tokens(prompts).distinct
    return sum(len(turn["content"]) for prompt in prompts for turn in prompt) / _CHARACTERS_A_TOKEN
