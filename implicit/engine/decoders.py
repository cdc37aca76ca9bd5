"""The two ways to write many texts a token at a time: from a shared pool of keys, or with the model's own cache."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from implicit.engine.backend import Rows
from implicit.engine.batch import Batch, KeyValuePool
from implicit.engine.editing import Editing
from implicit.engine.layouts import PackedLayout
from implicit.engine.runner import Runner
from implicit.engine.sampling import Logits, Sampler
from implicit.engine.stepping import GraphStepper, Stepper
from implicit.engine.tree import Indices, Tokens, shared_length

EndTest = Callable[[Tokens], bool]  # whether a text's newest token ends it

_STEPS_WORTH_A_GRAPH = 8


class Writer:
    """The model under its edits, and what it has written after each prompt."""

    def __init__(
        self, runner: Runner, editing: Editing, sampler: Sampler, is_ended: Sequence[EndTest], bar: Any
    ) -> None:
        self.runner, self.editing, self._sampler, self._is_ended, self._bar = runner, editing, sampler, is_ended, bar
        self.prompts, self.marks = editing.marked()  # a mark is added to new tokens, for the edits that go on
        self.lengths = np.array([len(prompt) for prompt in self.prompts])
        self.steps = sampler.draws.shape[1]
        self.written: list[list[int]] = [[] for _ in self.prompts]
        self.newest = np.zeros(len(self.prompts), dtype=np.int64)
        self.counts = np.zeros(len(self.prompts), dtype=np.int64)
        self.done = np.zeros(len(self.prompts), dtype=bool)

    def logits(self, batch: Batch, rows: Rows) -> Logits:
        return self.runner.backend.logits(self.editing.unmarked(batch), rows)

    def write(self, numbers: Indices, logits: Logits) -> None:
        """Adds a token to each of these texts."""
        chosen = self._sampler.choose(logits, numbers, self.counts[numbers])
        for number, token in zip(numbers.tolist(), chosen.tolist(), strict=True):
            text = self.written[number]
            text.append(token)
            self.done[number] = len(text) == self.steps or self._is_ended[number](text)
        self.newest[numbers] = chosen.numpy()
        self.counts[numbers] += 1
        self._bar.update(int(np.where(self.done[numbers], self.steps - self.counts[numbers] + 1, 1).sum()))

    def restart(self, numbers: Indices) -> None:
        self._bar.update(-int(self.counts[numbers].sum()))
        self.counts[numbers] = 0
        for number in numbers.tolist():
            self.written[number] = []


class PackedDecoder:
    """Prompts share their prefixes' keys and values, and waiting prompts take the place of finished ones."""

    def __init__(self, writer: Writer, numbers: Indices, seats: int) -> None:
        """Writes at most `seats` texts at a time. Neighbours in `numbers` should share prefixes."""
        self._writer, self._seats, self._waiting, self._live = writer, seats, numbers, numbers[:0]
        sizes = writer.lengths[numbers] + writer.steps - 1
        self._shared = np.array([0, *(shared_length(*pair) for pair in pairwise(writer.prompts[n] for n in numbers))])
        longest = int(sizes.max())
        size = min(writer.runner.room, seats * longest, int((sizes - self._shared).sum()))
        self._room = max(size, longest)
        self._pool = KeyValuePool(self._room + 1)  # the last slot is spare
        stepper = GraphStepper if _can_replay(writer, numbers) else Stepper
        self._stepper = stepper(writer.runner.backend, writer.editing, self._pool)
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
        free = np.flatnonzero(np.bincount(self._slots.ravel(), minlength=self._room) == 0)
        needed = np.cumsum(writer.lengths[numbers] + writer.steps - 1 - self._shared[: len(numbers)]) + self._shared[0]
        numbers = numbers[needed <= len(free)]
        if len(numbers) < max(enough, 1):
            return False

        layout = PackedLayout([writer.prompts[n] for n in numbers], writer.runner.budget, lodging=(self._pool, free))
        sequence, lengths = np.arange(len(numbers))[:, None], writer.lengths[numbers, None]
        for reading in writer.runner.walk(layout, layout.nodes(sequence, lengths - 1)[:, 0], writer.logits, None):
            writer.write(numbers[reading.requests], reading.answers())

        position = np.arange(self._slots.shape[1])
        position = np.where(position < lengths + writer.steps - 1, position, 0)
        in_prompt = layout.nodes(sequence, np.minimum(position, lengths - 1))
        after = len(layout) + sequence * (writer.steps - 1) + position - lengths
        self._slots = np.vstack([self._slots, free[np.where(position < lengths, in_prompt, after)]])
        self._live = np.append(self._live, numbers)
        self._waiting, self._shared = self._waiting[len(numbers) :], self._shared[len(numbers) :]
        return True

    def _step(self) -> None:
        writer, live = self._writer, self._live
        positions = writer.lengths[live] + writer.counts[live] - 1
        writer.write(live, self._stepper.logits(writer.newest[live], writer.marks[live], positions, self._slots))


def _can_replay(writer: Writer, numbers: Indices) -> bool:
    marks = np.unique(writer.marks[numbers])
    return (
        writer.steps >= _STEPS_WORTH_A_GRAPH
        and writer.runner.backend.can_replay
        and len(marks) == 1
        and writer.editing.can_replay(int(marks[0]))
    )


class PlainDecoder:
    """For any causal model. Prompts are padded on the left if it allows that, and use its own cache if it has one."""

    def __init__(self, writer: Writer, numbers: Indices, seats: int) -> None:
        """`numbers` run from the shortest prompt to the longest."""
        self._writer, self._numbers = writer, numbers
        self._seats = max(1, min(seats, writer.runner.room // int(writer.lengths[numbers[-1]] + writer.steps)))

    def run(self) -> None:
        waiting = self._numbers
        while len(waiting):
            lengths = self._writer.lengths[waiting[: self._seats]]
            padding = lengths * np.arange(1, len(lengths) + 1) - lengths.cumsum()
            count = np.flatnonzero(padding <= lengths.cumsum())[-1] + 1  # at most half of a batch is padding
            self._write(waiting[:count])
            waiting = waiting[count:]

    def _write(self, numbers: Indices) -> None:
        writer, lengths = self._writer, torch.from_numpy(self._writer.lengths[numbers])[:, None]
        width, prompts = int(lengths.max()), [list(writer.prompts[number]) for number in numbers]
        tokens = torch.tensor([prompt[:1] * (width - len(prompt)) + prompt for prompt in prompts])
        memory: dict[str, Any] = {}
        while len(going := np.flatnonzero(~writer.done[numbers])):
            unread = tokens[:, -1:] if memory else tokens
            is_real = torch.arange(tokens.shape[1]) >= width - lengths if lengths.min() < width else None
            batch = Batch(unread, memory=memory if writer.runner.backend.abilities.caches else None, is_real=is_real)
            writer.write(numbers[going], writer.logits(batch, torch.from_numpy((going + 1) * unread.shape[1] - 1)))
            if tokens.shape[1] == writer.runner.rope_switch:
                memory.clear()  # the cached keys were rotated for a short text
            tokens = torch.column_stack([tokens, torch.from_numpy(writer.newest[numbers] + writer.marks[numbers])])
