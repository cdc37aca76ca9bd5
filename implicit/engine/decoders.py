"""The two ways to write many texts a token at a time: from a shared pool of keys, or with the model's own cache."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from implicit.engine.backend import Rows
from implicit.engine.batch import Batch, KeyValuePool, Packing
from implicit.engine.editing import Editing
from implicit.engine.layouts import PackedLayout
from implicit.engine.runner import Runner
from implicit.engine.sampling import Logits, Sampler
from implicit.engine.tree import Indices, Tokens, shared_length


class Writer:
    """The model under its edits, and what it has written after each prompt."""

    def __init__(
        self, runner: Runner, editing: Editing, sampler: Sampler, is_ended: Callable[[Tokens], bool], bar: Any
    ) -> None:
        self.runner, self._editing, self._sampler, self._is_ended, self._bar = runner, editing, sampler, is_ended, bar
        self.prompts, self._following = editing.marked()
        self.lengths = np.array([len(prompt) for prompt in self.prompts])
        self.steps = sampler.draws.shape[1]
        self.tokens = np.zeros((len(self.prompts), self.steps), dtype=np.int64)
        self.counts = np.zeros(len(self.prompts), dtype=np.int64)
        self.done = np.zeros(len(self.prompts), dtype=bool)

    def logits(self, batch: Batch, rows: Rows) -> Logits:
        return self.runner.backend.logits(self._editing.unmarked(batch), rows)

    def write(self, numbers: Indices, logits: Logits) -> None:
        """Adds a token to each of these texts."""
        self.tokens[numbers, self.counts[numbers]] = self._sampler.choose(logits, numbers, self.counts[numbers]).numpy()
        self.counts[numbers] += 1
        self.done[numbers] = [self.counts[n] == self.steps or self._is_ended(self.written(n)) for n in numbers]
        self._bar.update(int(np.where(self.done[numbers], self.steps - self.counts[numbers] + 1, 1).sum()))

    def written(self, number: int) -> list[int]:
        return list(self.tokens[number, : self.counts[number]].tolist())

    def newest(self, numbers: Indices) -> torch.Tensor:
        """A column of the latest tokens, marked for the edits that go on."""
        return torch.from_numpy(self.tokens[numbers, self.counts[numbers] - 1] + self._following[numbers])[:, None]

    def restart(self, numbers: Indices) -> None:
        self._bar.update(-int(self.counts[numbers].sum()))
        self.counts[numbers] = 0


class PackedDecoder:
    """Prompts share their prefixes' keys and values, and waiting prompts take the place of finished ones."""

    def __init__(self, writer: Writer, numbers: Indices, seats: int) -> None:
        """Writes at most `seats` texts at a time. Neighbours in `numbers` should share prefixes."""
        self._writer, self._seats, self._waiting, self._live = writer, seats, numbers, numbers[:0]
        sizes = writer.lengths[numbers] + writer.steps - 1
        self._shared = np.array([0, *(shared_length(*pair) for pair in pairwise(writer.prompts[n] for n in numbers))])
        longest = int(sizes.max())
        size = min(writer.runner.room, seats * longest, int((sizes - self._shared).sum()))
        self._pool = KeyValuePool(max(size, longest))
        # For each live text, the slot of each position. Past its last position it repeats its first.
        self._slots = np.empty((0, longest), dtype=np.int64)

    def run(self) -> None:
        while len(self._waiting) or len(self._live):
            if not self._admit():
                self._step()
            going = ~self._writer.done[self._live]
            self._live, self._slots = self._live[going], self._slots[going]

    def _admit(self) -> bool:
        """Reads the next prompts, once there is room for enough of them to be worth a pass."""
        writer, numbers = self._writer, self._waiting[: self._seats - len(self._live)]
        enough = min(len(self._waiting), len(self._live) // 4)
        if len(numbers) < max(enough, 1):
            return False
        free = np.flatnonzero(np.bincount(self._slots.ravel(), minlength=self._pool.size) == 0)
        needed = np.cumsum(writer.lengths[numbers] + writer.steps - 1 - self._shared[: len(numbers)]) + self._shared[0]
        numbers = numbers[needed <= len(free)]
        if len(numbers) < max(enough, 1):
            return False

        layout = PackedLayout([writer.prompts[n] for n in numbers], writer.runner.budget, lodging=(self._pool, free))
        sequence, lengths = np.arange(len(numbers))[:, None], writer.lengths[numbers, None]
        for reading in writer.runner.walk(layout, layout.nodes(sequence, lengths - 1)[:, 0], writer.logits, None):
            writer.write(numbers[reading.requests], reading.values[reading.rows])

        position = np.arange(self._slots.shape[1])
        position = np.where(position < lengths + writer.steps - 1, position, 0)
        in_prompt = layout.nodes(sequence, np.minimum(position, lengths - 1))
        after = len(layout) + sequence * (writer.steps - 1) + position - lengths
        self._slots = np.vstack([self._slots, free[np.where(position < lengths, in_prompt, after)]])
        self._live = np.append(self._live, numbers)
        self._waiting, self._shared = self._waiting[len(numbers) :], self._shared[len(numbers) :]
        return True

    def _step(self) -> None:
        writer, pool = self._writer, self._pool
        newest = torch.from_numpy(writer.lengths[self._live] + writer.counts[self._live] - 1)[:, None]
        position = torch.arange(int(newest.max()) + 1)
        key_positions = position.minimum(newest)
        pool.read = torch.from_numpy(self._slots).gather(1, key_positions)
        pool.write = pool.read[:, -1]
        packing = Packing(newest, key_positions, (position <= newest)[:, None], pool)
        writer.write(self._live, writer.logits(Batch(writer.newest(self._live), packing), torch.arange(len(newest))))


class PlainDecoder:
    """For any causal model: prompts of one length, so nothing is padded, and the model's own cache."""

    def __init__(self, writer: Writer, numbers: Indices, seats: int) -> None:
        self._writer, self._numbers = writer, numbers
        self._seats = max(1, min(seats, writer.runner.room // int(writer.lengths[numbers[0]] + writer.steps)))

    def run(self) -> None:
        writer = self._writer
        for start in range(0, len(self._numbers), self._seats):
            numbers = self._numbers[start : start + self._seats]
            tokens = torch.tensor([writer.prompts[number] for number in numbers])
            memory: dict[str, Any] = {}
            while len(going := np.flatnonzero(~writer.done[numbers])):
                unread = tokens[:, -1:] if memory else tokens
                last = torch.from_numpy((going + 1) * unread.shape[1] - 1)
                writer.write(numbers[going], writer.logits(Batch(unread, memory=memory), last))
                if tokens.shape[1] == writer.runner.rope_switch:
                    memory.clear()  # the cached keys were rotated for a short text
                tokens = torch.hstack([tokens, writer.newest(numbers)])
