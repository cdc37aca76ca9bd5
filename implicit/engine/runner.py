"""Feeds sequences to a back end, batch by batch, within the memory at hand."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm.auto import tqdm

from implicit.engine import architectures, kernels
from implicit.engine.backend import Rows, TransformersBackend
from implicit.engine.batch import Batch
from implicit.engine.gpu.transfers import sent
from implicit.engine.layouts import Layout, PackedLayout, PaddedLayout
from implicit.engine.memory import free_bytes, halved
from implicit.engine.tree import Indices, Tokens
from implicit.errors import InputError

Reader = Callable[[Batch, Rows], Tensor]

# Tokens in a batch. A processor does best while a layer's inputs stay in its cache.
_BUDGETS = {"cpu": 1024, "mps": 2048, "cuda": 8192}
_MOST_BATCHES_HELD = 32
_NARROW = 2048  # bytes in a token's activation, up to which twice as many fit


@dataclass(frozen=True)
class Reading:
    """What one batch yields: request number `requests[i]` is answered by `values[rows[i]]`."""

    requests: Indices
    rows: Indices  # in rising order
    values: Tensor

    def answers(self) -> Tensor:
        """A row for each request."""
        return self.values[sent(torch.from_numpy(self.rows), self.values.device)]


def is_watched() -> bool:
    """Whether output goes to a terminal or a notebook, not to a file."""
    return sys.stderr.isatty() or "ipykernel" in sys.modules


def progress(total: int, label: str, unit: str, show: bool = True) -> Any:
    """A bar that appears only once the work has taken a while, and that spares a log file."""
    watched = is_watched()
    return tqdm(
        total=total,
        desc=label,
        unit=unit,
        disable=not show,
        leave=False,
        delay=1 if watched else 30,
        mininterval=0.2 if watched else 30,
    )


class Runner:
    def __init__(self, backend: TransformersBackend) -> None:
        self.backend = backend
        self.budget = _BUDGETS.get(backend.device.type, _BUDGETS["cpu"])
        width = backend.network.config.get_text_config().hidden_size * backend.network.dtype.itemsize
        if backend.device.type == "cpu" and width <= _NARROW:
            self.budget *= 2
        self._last_fit: int | None = None  # the size that worked, if the latest walk ran out of memory
        self.rope_switch = architectures.rope_switch(backend.network.config)
        kernels.reuse_freed_memory()

    @property
    def room(self) -> int:
        """How many tokens' keys and values may be held at once: 4 GB, or half of what a GPU has free."""
        network, device = self.backend.network, self.backend.device
        config = network.config.get_text_config()
        heads = getattr(config, "num_attention_heads", 1)
        usual = vars(config)  # as attributes, these raise if some layers differ, as in Gemma 4
        width = (usual.get("head_dim") or config.hidden_size // heads) * (usual.get("num_key_value_heads") or heads)
        size = free_bytes(device) // 2 if device.type == "cuda" else 4 << 30
        return int(
            min(
                size // (2 * width * config.num_hidden_layers * network.dtype.itemsize),
                _MOST_BATCHES_HELD * self.budget,
            )
        )

    def is_past_rope_switch(self, length: int) -> bool:
        return self.rope_switch is not None and length > self.rope_switch

    def shortened(self, sequences: Sequence[Tokens], needed: Iterable[int]) -> Sequence[Tokens]:
        """Drops the tokens after those needed, unless their presence changes the rotation or a user's hook."""
        if not self.backend.abilities.pads:
            return sequences
        return [
            tokens if self.is_past_rope_switch(len(tokens)) else tokens[:length]
            for tokens, length in zip(sequences, needed, strict=True)
        ]

    def read(
        self, sequences: Sequence[Tokens], sequence: Indices, position: Indices, reader: Reader, label: str | None
    ) -> Iterator[Reading]:
        """Answers request `i` with what `reader` finds at token `position[i]` of `sequences[sequence[i]]`."""
        long = np.array([self.is_past_rope_switch(len(tokens)) for tokens in sequences])
        for is_long in np.unique(long):
            members = np.flatnonzero(long == is_long)
            chosen = [sequences[index] for index in members.tolist()]
            packed = self.backend.packs and not is_long
            pads = self.backend.abilities.pads
            layout = PackedLayout(chosen, self.budget) if packed else PaddedLayout(chosen, pads)
            requests = np.flatnonzero(long[sequence] == is_long)
            nodes = layout.nodes(np.searchsorted(members, sequence[requests]), position[requests])
            for reading in self.walk(layout, nodes, reader, label):
                yield Reading(requests[reading.requests], reading.rows, reading.values)

    def walk(self, layout: Layout, nodes: Indices, reader: Reader, label: str | None) -> Iterator[Reading]:
        order = np.argsort(nodes, kind="stable")
        sorted_nodes = nodes[order]
        # Memory may have been freed since it ran out, so a larger batch is tried again.
        start, budget = 0, min(self.budget, 2 * (self._last_fit or self.budget))
        with progress(len(layout), label or "", "token", show=label is not None) as bar:
            while start < len(layout):
                cut = None
                try:
                    cut = layout.cut(start, budget)
                    first, last = np.searchsorted(sorted_nodes, [start, cut.stop])
                    wanted, rows = np.unique(sorted_nodes[first:last], return_inverse=True)
                    values = reader(cut.batch, torch.from_numpy(cut.offsets[wanted - start]))
                except (RuntimeError, MemoryError) as error:
                    budget = halved(min(budget, cut.batch.tokens.numel()) if cut else budget, error)
                    continue
                yield Reading(order[first:last], rows, values)
                layout.advance(start, cut.stop)
                bar.update(cut.stop - start)
                start = cut.stop
        # Only a size that worked is kept, so one hopeless call does not slow down the next.
        self._last_fit = budget if budget < self.budget else None


def require_finite(values: Tensor, prompts: Indices, what: str) -> None:
    """`values` has a row for each of `prompts`."""
    finite = values.flatten(1).isfinite().all(dim=1) if values.ndim > 1 else values.isfinite()
    if not finite.all():
        raise InputError(
            f"The model gave non-finite {what} in the batch with prompt {prompts[~finite.cpu().numpy()][0]}. "
            "If it runs in float16, load it in bfloat16 or float32."
        )
