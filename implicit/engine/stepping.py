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
from implicit.engine.tree import Indices

# For each text: its newest token, that token's position, the slot to write it to, and then the slot of each position.
Step = Int[Tensor, "text 3+position"]

_MOST_TEXTS_REPLAYED = 512  # beyond it, the GPU takes longer over a step than Python does
_WRITE = 2


class Stepper:
    def __init__(self, backend: TransformersBackend, editing: Editing, pool: KeyValuePool) -> None:
        self._backend, self._editing, self._pool = backend, editing, pool

    def logits(self, tokens: Indices, marks: Indices, positions: Indices, slots: Indices) -> Logits:
        """What follows each text, given its newest token with its mark and position, and a row of slots."""
        step = _step(tokens, positions, slots[:, : positions.max() + 1])
        return _run(self._backend, self._pool, self._changes(tokens + marks), torch.from_numpy(step))

    def _changes(self, marked: Indices) -> Mapping[Site, Sequence[Change]]:
        return self._editing.unmarked(Batch(torch.from_numpy(marked)[:, None])).changes


class GraphStepper(Stepper):
    """Replays a CUDA graph. All texts must have one mark, and the pool's last slot must be spare.

    A graph has a fixed size, so the last text is repeated to fill it. The repeats write to the spare slot.
    """

    def __init__(self, backend: TransformersBackend, editing: Editing, pool: KeyValuePool) -> None:
        super().__init__(backend, editing, pool)
        self._graphs: dict[int, Replayed] = {}

    def logits(self, tokens: Indices, marks: Indices, positions: Indices, slots: Indices) -> Logits:
        texts = len(tokens)
        if texts > _MOST_TEXTS_REPLAYED:
            return super().logits(tokens, marks, positions, slots)
        size = _graph_size(texts)
        step = _step(tokens, positions, slots)[np.minimum(np.arange(size), texts - 1)]
        step[texts:, _WRITE] = self._pool.size - 1
        if size not in self._graphs:
            run = partial(_run, self._backend, self._pool, self._changes(np.full(size, marks[0])))
            self._graphs[size] = Replayed(run, self._backend.recorder)
        return self._graphs[size](torch.from_numpy(step))[:texts]


def _graph_size(texts: int) -> int:
    """Up to 64 texts, a step is bound by reading the weights, and spare rows cost next to nothing."""
    return next(size for size in (4, 16, *range(64, _MOST_TEXTS_REPLAYED + 1, 64)) if size >= texts)


def _step(tokens: Indices, positions: Indices, slots: Indices) -> Indices:
    """One table, so that it goes to a GPU in one copy."""
    return np.column_stack([tokens, positions, slots[np.arange(len(slots)), positions], slots])


def _run(
    backend: TransformersBackend, pool: KeyValuePool, changes: Mapping[Site, Sequence[Change]], step: Step
) -> Logits:
    tokens, positions, write, slots = (part.contiguous() for part in step.tensor_split([1, 2, 3], dim=1))
    column = torch.arange(slots.shape[1], device=step.device)
    key_positions = column.minimum(positions)  # later slots are not written yet, so the newest stands in for them
    pool.read, pool.write = slots.gather(1, key_positions), write[:, 0]
    key_stops = (positions + 1) * (column <= positions)
    packing = Packing(positions, positions, key_positions, key_positions, key_stops, pool)
    return backend.logits(Batch(tokens, packing, changes=changes), torch.arange(len(step), device=step.device))
