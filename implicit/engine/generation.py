"""Writes continuations a token at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from numbers import Integral, Real
from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from implicit.engine.backend import Rows
from implicit.engine.batch import Batch, Packing
from implicit.engine.editing import Editing
from implicit.engine.layouts import PackedLayout
from implicit.engine.runner import OutOfMemoryError, Runner, halved, progress, require_finite
from implicit.engine.tree import Indices, Tokens
from implicit.errors import InputError

Chosen = Int[Tensor, " sequence"]


@dataclass(frozen=True)
class Sampler:
    """Each prompt owns its random numbers, so its text does not depend on how prompts are batched."""

    temperature: float
    draws: Float[Tensor, "prompt step"]

    @classmethod
    def of(cls, prompts: int, steps: int, temperature: float, seed: int) -> "Sampler":
        if not isinstance(steps, Integral) or steps < 1:
            raise InputError(f"max_new_tokens must be a whole number, at least 1, not {steps!r}.")
        if not isinstance(temperature, Real) or not 0 <= temperature < np.inf:
            raise InputError(f"temperature must be a number, at least 0, not {temperature!r}.")
        if not isinstance(seed, Integral) or not -(1 << 63) <= seed < 1 << 64:
            raise InputError(f"seed must be a whole number that fits in 64 bits, not {seed!r}.")
        return cls(temperature, torch.rand(prompts, steps, generator=torch.Generator().manual_seed(int(seed))))

    def choose(self, logits: Float[Tensor, "sequence vocabulary"], prompts: Indices, step: int) -> Chosen:
        top, greedy = logits.max(dim=-1)
        require_finite(top, prompts, "logits")
        if self.temperature == 0:
            return greedy.cpu()
        cumulative = ((logits - top[:, None]) / self.temperature).exp().cumsum(dim=-1)
        share = 1 - self.draws[prompts, step, None].to(logits.device)  # above 0, so an impossible token never wins
        return torch.searchsorted(cumulative, share * cumulative[:, -1:])[:, 0].cpu()


class _Writer:
    """The model under its edits, for one call."""

    def __init__(self, runner: Runner, editing: Editing) -> None:
        self.runner, self._editing = runner, editing
        self.prompts, self._following = editing.marked()

    def marked(self, tokens: Chosen, numbers: Indices) -> Chosen:
        """New tokens after these prompts, marked for the edits that go on."""
        return tokens + torch.from_numpy(self._following[numbers])

    def logits(self, batch: Batch, rows: Rows) -> Float[Tensor, "sequence vocabulary"]:
        return self.runner.backend.logits(self._editing.unmarked(batch), rows)


class _PackedDecoder:
    """Prompts share their prefixes' keys and values, and a finished sequence costs nothing more."""

    def __init__(self, writer: _Writer, numbers: Indices, sampler: Sampler) -> None:
        self.writer, self.numbers, self.sampler = writer, numbers, sampler
        prompts = [writer.prompts[number] for number in numbers]
        self.lengths = np.array([len(prompt) for prompt in prompts])
        self.steps = sampler.draws.shape[1]
        self.layout = PackedLayout(prompts, writer.runner.budget, reserve=len(prompts) * (self.steps - 1))

    def first(self) -> Chosen:
        last = self.layout.nodes(np.arange(len(self.lengths)), self.lengths - 1)
        chosen = torch.empty(len(last), dtype=torch.long)
        for reading in self.writer.runner.walk(self.layout, last, self.writer.logits, label=None):
            numbers = self.numbers[reading.requests]
            chosen[reading.requests] = self.sampler.choose(reading.values[reading.rows], numbers, 0)
        return chosen

    def next(self, tokens: Chosen, active: Indices, step: int) -> Chosen:
        lengths = self.lengths[active, None]
        newest = lengths + step - 1
        key_positions = np.minimum(np.arange(newest.max() + 1), newest)
        in_prompt = self.layout.nodes(active[:, None], np.minimum(key_positions, lengths - 1))
        written = len(self.layout) + active[:, None] * (self.steps - 1) + key_positions - lengths
        pool = self.layout.pool
        pool.read = torch.from_numpy(np.where(key_positions < lengths, in_prompt, written))
        pool.write = pool.read[:, -1]
        visible = torch.from_numpy(np.arange(newest.max() + 1) <= newest)[:, None]
        packing = Packing(torch.from_numpy(newest), torch.from_numpy(key_positions), visible, pool)
        logits = self.writer.logits(Batch(tokens[active, None], packing), torch.arange(len(active)))
        return self.sampler.choose(logits, self.numbers[active], step)


class _PlainDecoder:
    """For any causal model: prompts of one length, so nothing is padded, and the model's own cache."""

    def __init__(self, writer: _Writer, numbers: Indices, sampler: Sampler) -> None:
        self.writer, self.numbers, self.sampler = writer, numbers, sampler
        prompts = [writer.prompts[number] for number in numbers]
        self.tokens = torch.tensor(prompts)
        self.memory: dict[str, Any] = {}

    def first(self) -> Chosen:
        return self._choose(0)

    def next(self, tokens: Chosen, active: Indices, step: int) -> Chosen:
        if self.tokens.shape[1] == self.writer.runner.rope_switch:
            self.memory.clear()  # the cached keys were rotated for a short text
        self.tokens = torch.hstack([self.tokens, tokens[:, None]])
        return self._choose(step)[active]

    def _choose(self, step: int) -> Chosen:
        tokens = self.tokens[:, -1:] if self.memory else self.tokens
        last = torch.arange(1, len(tokens) + 1) * tokens.shape[1] - 1
        logits = self.writer.logits(Batch(tokens, memory=self.memory), last)
        return self.sampler.choose(logits, self.numbers, step)


def generate(runner: Runner, editing: Editing, sampler: Sampler, is_ended: Callable[[Tokens], bool]) -> list[list[int]]:
    """The new tokens of each prompt, up to and including the first stop token."""
    writer = _Writer(runner, editing)
    prompts, steps = writer.prompts, sampler.draws.shape[1]
    written: list[list[int]] = [[] for _ in prompts]
    room = runner.room
    with progress(len(prompts) * steps, "generating", "token") as bar:
        for packed, waiting in _kinds(runner, prompts, steps):
            while len(waiting):
                lengths = np.array([len(prompts[number]) + steps for number in waiting[: room // steps + 1]])
                cost = np.maximum.accumulate(lengths) * np.arange(1, len(lengths) + 1)
                group = waiting[: max(1, int((cost <= room).sum()))]
                kind = _PackedDecoder if packed else _PlainDecoder
                try:
                    texts = _decode(kind(writer, group, sampler), is_ended, bar)
                except (RuntimeError, MemoryError, OutOfMemoryError) as error:
                    room = int(cost[halved(len(group), error) - 1])
                    continue
                for number, text in zip(group, texts, strict=True):
                    written[number] = text
                waiting = waiting[len(group) :]
    return written


def _kinds(runner: Runner, prompts: Sequence[Tokens], steps: int) -> Iterator[tuple[bool, Indices]]:
    """Prompts that may be decoded together, sorted so that neighbours share prefixes."""
    packs = runner.backend.packs

    def plain_length(number: int) -> int:
        length = len(prompts[number])
        return 0 if packs and not runner.is_past_rope_switch(length + steps) else length

    order = sorted(range(len(prompts)), key=lambda number: (plain_length(number), prompts[number]))
    for length, numbers in groupby(order, plain_length):
        yield length == 0, np.array(list(numbers))


def _decode(decoder: _PackedDecoder | _PlainDecoder, is_ended: Callable[[Tokens], bool], bar: Any) -> list[list[int]]:
    steps = decoder.sampler.draws.shape[1]
    tokens = decoder.first()
    active = np.arange(len(tokens))
    written: list[list[int]] = [[] for _ in active]
    for step in range(steps):
        if step:
            tokens[active] = decoder.next(decoder.writer.marked(tokens, decoder.numbers), active, step)
        for index, token in zip(active, tokens[active].tolist(), strict=True):
            written[index].append(token)
        active = active[[not is_ended(written[index]) for index in active]]
        bar.update(len(tokens) if len(active) else len(tokens) * (steps - step))
        if not len(active):
            break
    return written
