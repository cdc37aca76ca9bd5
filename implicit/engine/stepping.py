"""One step of packed decoding: each text's newest token, run against the keys and values in the pool."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch
from jaxtyping import Int
from torch import Tensor

from implicit.engine.backend import TransformersBackend
from implicit.engine.batch import Batch, Change, KeyValuePool, Packing
from implicit.engine.editing import Editing
from implicit.engine.gpu.graphs import Replayed
from implicit.engine.sampling import Logits
from implicit.engine.sites import Site

Column = Int[Tensor, "text 1"]
Slots = Int[Tensor, "text position"]

_MOST_TEXTS_REPLAYED = 512  # beyond it, the GPU takes longer over a step than Python does


class Stepper:
    def __init__(self, backend: TransformersBackend, editing: Editing, pool: KeyValuePool) -> None:
        self._backend, self._editing, self._pool = backend, editing, pool

    def logits(self, tokens: Column, marks: Column, positions: Column, slots: Slots) -> Logits:
        """What follows each text, given its newest token with its mark and position, and the slots of all positions."""
        slots = slots[:, : int(positions.max()) + 1]
        changes = self._editing.unmarked(Batch(tokens + marks)).changes
        return _run(self._backend, self._pool, changes, tokens, positions, slots, slots.gather(1, positions))


class GraphStepper(Stepper):
    """Replays a CUDA graph. All texts must have one mark, and the pool's last slot must be spare.

    A graph has a fixed size, so the last text is repeated to fill it. The repeats write to the spare slot.
    """

    def __init__(self, backend: TransformersBackend, editing: Editing, pool: KeyValuePool) -> None:
        super().__init__(backend, editing, pool)
        self._graphs: dict[int, Replayed] = {}

    def logits(self, tokens: Column, marks: Column, positions: Column, slots: Slots) -> Logits:
        texts = len(tokens)
        if texts > _MOST_TEXTS_REPLAYED:
            return super().logits(tokens, marks, positions, slots)
        size = _graph_size(texts)
        filled = np.minimum(np.arange(size), texts - 1)
        tokens, positions, slots = (torch.from_numpy(each.numpy()[filled]) for each in (tokens, positions, slots))
        write = slots.gather(1, positions)
        write[texts:] = self._pool.size - 1
        if size not in self._graphs:
            changes = self._editing.unmarked(Batch(tokens + marks[0])).changes
            self._graphs[size] = Replayed(partial(_run, self._backend, self._pool, changes), self._backend.recorder)
        return self._graphs[size](tokens, positions, slots, write)[:texts]


def _graph_size(texts: int) -> int:
    """Up to 64 texts, a step is bound by reading the weights, and spare rows cost next to nothing."""
    return next(size for size in (4, 16, *range(64, _MOST_TEXTS_REPLAYED + 1, 64)) if size >= texts)


def _run(
    backend: TransformersBackend,
    pool: KeyValuePool,
    changes: Mapping[Site, Sequence[Change]],
    tokens: Column,
    positions: Column,
    slots: Slots,
    write: Column,
) -> Logits:
    column = torch.arange(slots.shape[1], device=slots.device)
    key_positions = column.minimum(positions)  # later slots are not written yet, so the newest stands in for them
    pool.read, pool.write = slots.gather(1, key_positions), write[:, 0]
    key_stops = (positions + 1) * (column <= positions)
    packing = Packing(positions, positions, key_positions, key_positions, key_stops, pool)
    return backend.logits(Batch(tokens, packing, changes=changes), torch.arange(len(tokens), device=slots.device))
