"""One model, reading one site: all that an extraction needs a model for, here or on another machine."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch

from implicit.engine import Model, load, positions
from implicit.engine.rendering import Prompt
from implicit.engine.tree import Indices
from implicit.store.identity import identify
from implicit.store.planning import Survey, numbered_as, survey

Arrays = dict[str, np.ndarray]


def layer_name(layer: int) -> str:
    return f"layer.{layer}"


@dataclass(frozen=True)
class Outline:
    """What a worker will compute."""

    identity: dict[str, Any]
    name: str
    n_layers: int
    first_token: str = ""  # what the tokenizer puts before a text that lacks it

    def differences(self, other: Mapping[str, Any]) -> str:
        """The names of the facts in which another identity differs."""
        return ", ".join(name for name in {**self.identity, **other} if self.identity.get(name) != other.get(name))


@dataclass
class Worker:
    """Light until it is first used, when it loads its model."""

    source: Any
    load_options: Mapping[str, Any]
    layers: Any
    site: str
    at: positions.At

    def __post_init__(self) -> None:
        # Plain values, which can be sent to another machine and written as JSON.
        self.layers = np.array(list(self.layers) if isinstance(self.layers, Iterable) else self.layers).tolist()
        self.at = np.array(self.at).tolist()

    @cached_property
    def model(self) -> Model:
        return load(self.source, **self.load_options)

    @cached_property
    def distinct_layers(self) -> list[int]:
        return list(dict.fromkeys(self.model.resolve_layers(self.layers)))

    @cached_property
    def vector_shape(self) -> torch.Size:
        """`[layer, d]` at one token. Only running the model tells a site's width, or that it exists."""
        # An edit may need a slot or a counterfactual that this prompt lacks.
        unedited = Model(self.model.backend, self.model.tokenizer, self.model.name, self.model.revision)
        return torch.Size(self._read(unedited, ["How wide?"], "last").shape[1:])

    @property
    def stored_layers(self) -> list[int]:
        """A site outside the blocks is one place, which is stored as layer 0."""
        return self.distinct_layers[: self.vector_shape[0]]

    def outline(self) -> Outline:
        identity = identify(self.model) | {"layers": self.stored_layers, "site": self.site, "at": self.at}
        return Outline(identity, self.model.name, self.model.n_layers, self.model.renderer.first_token)

    def survey(self, prompts: Sequence[Prompt]) -> Survey:
        """Also refuses a bad prompt now, rather than hours into the run."""

        def check(some: Sequence[Prompt], sequences: list[list[int]]) -> None:
            self.model.require_fit(map(len, sequences))
            for number, (prompt, tokens) in enumerate(zip(some, sequences, strict=True)):
                positions.select(self.at, number, prompt, tokens, self.model.renderer)

        return survey(self.model, prompts, self.at, check)

    def plan(self, prompts: Sequence[Prompt], shard_rows: int) -> list[Indices]:
        return self.survey(prompts).divide(self.model, 4 * self.vector_shape.numel(), rows=shard_rows)

    def compute(self, rows: Indices, prompts: Sequence[Prompt]) -> Arrays:
        """A shard's content: a matrix for each layer, and in `row` the row that each of its lines belongs to."""
        with numbered_as(rows):
            values = self._read(self.model, prompts, self.at)
        if self.at == "all":
            rows, values = rows.repeat([len(tokens) for tokens in values]), torch.cat(values)
        return {"row": rows} | {layer_name(layer): values[:, n].numpy() for n, layer in enumerate(self.stored_layers)}

    def _read(self, model: Model, prompts: Sequence[Prompt], at: positions.At) -> Any:
        return model.activations(prompts, None if self.layers is None else self.distinct_layers, self.site, at)
