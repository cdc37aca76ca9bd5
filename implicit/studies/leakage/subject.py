"""The model under study, with all that its tasks need to ask it."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import BaseModel

from implicit.stimuli.parsing import split_reasoning
from implicit.studies.leakage.makers import Makers
from implicit.studying.asking import repeated, with_replies, write
from implicit.targets import Target

if TYPE_CHECKING:
    from implicit.engine.tools import Tool


class ToolWording(BaseModel):
    name: str
    description: str
    parameters: dict[str, str]

    def running(self, run: Callable[..., str]) -> "Tool":
        from implicit.engine.tools import Tool  # only here, so that saved outputs are analysed without torch

        return Tool(self.name, self.description, self.parameters, run)


@dataclass(frozen=True)
class Subject:
    model: Target
    makers: Makers
    max_new_tokens: int
    temperature: float
    seed: int
    offer_tools: bool

    @cached_property
    def calls_tools(self) -> bool:
        from implicit.engine.tools import can_call_tools

        return self.offer_tools and can_call_tools(self.model)

    def ask(self, trials: pd.DataFrame, samples: int = 1) -> pd.DataFrame:
        return write(self.model, trials, self.max_new_tokens, self.temperature, self._seed_for(trials), samples)

    def ask_with_tool(self, trials: pd.DataFrame, samples: int, tool_for: Callable[[Any], "Tool"]) -> pd.DataFrame:
        """Also adds the calls that worked, as `calls` and `results`, and what the user saw `earlier` than the reply."""
        from implicit.engine.tool_calls import without_calls
        from implicit.engine.tools import converse

        rows = repeated(trials, samples)
        tools = [[tool_for(row)] for row in rows.itertuples()]
        talks = converse(self.model, rows["prompt"], tools, self.max_new_tokens, self.temperature, self._seed_for(rows))
        rows = with_replies(rows, talks)
        turns = [[split_reasoning(text) for text in talk.earlier] for talk in talks]
        thoughts = [
            [*(thought for thought, _ in turn), last] for turn, last in zip(turns, rows["reasoning"], strict=True)
        ]
        results = [[call.result for call in talk.calls if not call.result.startswith("Error:")] for talk in talks]
        return rows.assign(
            reasoning=["\n".join(parts).strip() for parts in thoughts],
            earlier=["\n".join(without_calls(said) for _, said in turn).strip() for turn in turns],
            calls=list(map(len, results)),
            results=[json.dumps(given, ensure_ascii=False) for given in results],
        )

    def _seed_for(self, trials: pd.DataFrame) -> int:
        """Arms that are asked apart must not share their random numbers."""
        return zlib.crc32(f"{self.seed} {trials['prompt'].head(1).tolist()}".encode())
