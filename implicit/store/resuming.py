"""A model that keeps what it has computed, so that any study resumes where it was killed."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, overload

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from implicit.engine import Model
from implicit.engine.endpoint import Endpoint
from implicit.engine.model import Completion, list_options
from implicit.engine.positions import At
from implicit.engine.rendering import Prompt, list_prompts
from implicit.engine.sampling import Sampler
from implicit.engine.transcription import list_stops
from implicit.engine.tree import Indices
from implicit.files import locks
from implicit.store.files import Tensors
from implicit.store.identity import digest, digest_prompts, identify
from implicit.store.planning import SHARD_ROWS, numbered_as, survey
from implicit.store.shards import Shard, write_shards

_log = logging.getLogger(__name__)
# Raise this when the same call on the same model comes to give other values, so that older shards are not served.
_METHOD = 2


@overload
def resumable(model: Model, folder: str | PathLike[str], shard_rows: int = ...) -> Model: ...
@overload
def resumable(model: Endpoint, folder: str | PathLike[str], shard_rows: int = ...) -> Endpoint: ...
def resumable(model: Model | Endpoint, folder: str | PathLike[str], shard_rows: int = SHARD_ROWS) -> Model | Endpoint:
    """`model`, keeping its activations, log-probabilities and texts in `folder`, a shard at a time.

    A repeated call computes only the shards that are missing. Each is filed under a digest of the model as it
    is at the call, the prompts and the arguments, so one folder can serve several models and edits.
    """
    if isinstance(model, Endpoint):
        return model.resumable(folder)
    plain = model._plain if isinstance(model, ResumableModel) else model
    return ResumableModel(plain, Path(folder).expanduser().absolute(), shard_rows)


class ResumableModel(Model):
    __slots__ = ("_folder", "_plain", "_shard_rows")

    def __init__(self, plain: Model, folder: Path, shard_rows: int) -> None:
        # All but the slots is shared, so an edit applied to either model is in both.
        self.__dict__ = plain.__dict__
        self._plain, self._folder, self._shard_rows = plain, folder, shard_rows

    def describe(self) -> dict[str, Any]:
        return self._plain.describe()

    def activations(
        self,
        prompts: Iterable[Prompt],
        layers: int | Iterable[int] | None = None,
        site: str = "resid_post",
        at: At = "last",
    ) -> Any:
        listed, chosen = list_prompts(prompts), self.resolve_layers(layers)

        def compute(rows: Indices) -> Tensors:
            values = self._plain.activations(
                [listed[row] for row in rows], None if layers is None else chosen, site, at
            )
            if at == "all":
                return {"values": torch.cat(values), "tokens": torch.tensor([len(tokens) for tokens in values])}
            return {"values": values}

        def split(stored: Tensors) -> Iterable[Tensor]:
            return stored["values"].clone().split(stored["tokens"].tolist()) if at == "all" else stored["values"]

        width = self.backend.network.config.get_text_config().hidden_size
        plan = survey(self, listed, at).divide(self, 4 * len(chosen) * width, rows=self._shard_rows)
        found = self._kept(["activations", layers is None, chosen, site, repr(at)], listed, plan, compute, split)
        return found if at == "all" else torch.stack(found)

    def logprobs(
        self, prompts: Iterable[Prompt], continuations: Iterable[str] | Iterable[Sequence[str]]
    ) -> Float[Tensor, "prompt continuation"]:
        listed = list_prompts(prompts)
        options = [list(row) for row in list_options(continuations, len(listed))]

        def compute(rows: Indices) -> Tensors:
            return {"values": self._plain.logprobs([listed[row] for row in rows], [options[row] for row in rows])}

        plan = survey(self, listed).divide(self, new_tokens=len(options[0]), rows=self._shard_rows)
        return torch.stack(self._kept(["logprobs", options], listed, plan, compute, lambda stored: stored["values"]))

    def complete(
        self,
        prompts: Iterable[Prompt],
        max_new_tokens: int = 64,
        temperature: float = 0.0,
        seed: int = 0,
        think: bool = True,
        stop: Sequence[str] = (),
    ) -> list[Completion]:
        listed, stop = list_prompts(prompts), list_stops(stop)
        sampler = Sampler.of(len(listed), max_new_tokens, temperature, seed)

        def compute(rows: Indices) -> Tensors:
            written = self._plain.sample(
                [listed[row] for row in rows], Sampler(temperature, sampler.draws[rows]), think, stop
            )
            text = json.dumps([astuple(completion) for completion in written])
            return {"json": torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)}

        def split(stored: Tensors) -> list[Completion]:
            return [Completion(*fields) for fields in json.loads(stored["json"].numpy().tobytes())]

        plan = survey(self, listed).divide(self, new_tokens=max_new_tokens, rows=self._shard_rows)
        return self._kept(["complete", max_new_tokens, temperature, seed, think, stop], listed, plan, compute, split)

    def _kept(
        self,
        arguments: list[Any],
        prompts: Sequence[Prompt],
        plan: Sequence[Indices],
        compute: Callable[[Indices], Tensors],
        split: Callable[[Tensors], Iterable[Any]],
    ) -> list[Any]:
        """A result for each prompt. `compute` makes a shard's content, and `split` takes it apart by prompt."""
        if self.describe()["user_hooks"]:
            _log.warning("Nothing is kept while the model has hooks of yours: what they do cannot be recorded.")
            return list(split(compute(np.arange(len(prompts)))))
        call = digest([_METHOD, version("implicit-gap"), identify(self), arguments, digest_prompts(prompts)])
        labels = [digest([call, rows.tolist()]) for rows in plan]
        shards = [Shard(self._folder / f"{label}.safetensors", label) for label in labels]

        def missing() -> Iterator[tuple[Shard, Tensors]]:
            for shard, rows in zip(shards, plan, strict=True):
                if not shard.recover():
                    with numbered_as(rows):
                        content = compute(rows)
                    yield shard, content

        with locks.claim(self._folder):
            write_shards(missing())
        results: list[Any] = [None] * len(prompts)
        for shard, rows in zip(shards, plan, strict=True):
            for row, result in zip(rows, split(shard.read()), strict=True):
                results[row] = result
        return results
