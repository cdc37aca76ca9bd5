"""Carries edits through packing.

A token's id is extended with a *mark*, which says what is done to that token. Sequences share a prefix only while
their marks agree too, so a token that is edited in one prompt and not in another is computed once for each.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from implicit.engine import positions
from implicit.engine.alarms import Alarms
from implicit.engine.batch import Batch
from implicit.engine.counterfactuals import Counterfactuals, Sources
from implicit.engine.edit import Edit, Stack, Vectors, runs_on_device
from implicit.engine.gpu.transfers import sent
from implicit.engine.positions import Passage
from implicit.engine.runner import Reader, Reading
from implicit.engine.sites import Site
from implicit.engine.tree import Indices, Tokens
from implicit.errors import InputError

if TYPE_CHECKING:
    from implicit.engine.model import Model

_log = logging.getLogger(__name__)

_ID_BITS = 32
_NO_SOURCE = -1


@dataclass(eq=False)
class _Step:
    """An edit at its place in a stack."""

    edit: Edit
    depth: int  # how many edits precede it
    layers: list[int]
    spans: list[slice]  # in each passage
    alarms: Alarms
    sources: Sources | None = None
    source_rows: list[list[int]] = field(default_factory=list)  # for each token of each span
    _on_device: dict[torch.device, Edit] = field(default_factory=dict)

    @cached_property
    def _name(self) -> str:
        return repr(self.edit)

    def change(self, index: int, rows: Tensor, source_rows: Tensor, hidden: Vectors) -> Vectors:
        layer, device = self.layers[index], hidden.device
        if device not in self._on_device:
            self._on_device[device] = self.edit.on(device) if runs_on_device(self.edit) else self.edit
        rows = rows.to(device)
        before = hidden[rows].float()
        source = sent(self.sources.at(layer, source_rows), device).float() if self.sources else None
        after = self._on_device[device].change(index, before, source).to(hidden.dtype)
        # A norm layer turns a vector whose square overflows into zeros, and the logits would look sound.
        overflows = _is_within_range(before) & ~_is_within_range(after)
        self.alarms.raise_if(overflows, f"{self._name} gives non-finite activations at layer {layer}. Weaken it.")
        return hidden.index_copy(0, rows, after)


def _is_within_range(vectors: Vectors) -> Tensor:
    return vectors.float().square().sum() < torch.inf


class Editing:
    """The edits of one call: one stack of them, or several to be tried in turn. Use it while the back end runs."""

    def __init__(self, model: "Model", passages: Sequence[Passage], stacks: Sequence[Stack]) -> None:
        self._model, self._passages = model, passages
        self._counterfactuals = Counterfactuals(model.renderer)
        self._spans: dict[positions.At, list[slice]] = {}
        self._sources: dict[tuple[str | int, ...], Sources] = {}
        self._steps: dict[tuple[int, ...], _Step] = {}
        # A mark is an index into this list. Its entry holds steps, each with the row of its source.
        self._meanings: list[tuple[tuple[_Step, int], ...]] = [()]
        self._marks: dict[tuple[int, _Step, int], int] = {}
        self._stacks = [[self._step(stack[: depth + 1]) for depth in range(len(stack))] for stack in stacks]
        self._find_sites()
        self._warn_of_first_token()
        for sources in self._sources.values():
            self._read_sources(sources)

    def marked(self, stack: int = 0) -> tuple[Sequence[Tokens], Indices]:
        """Each passage's marked tokens, and what to add to the id of a token that is written after it."""
        steps = [step for step in self._stacks[stack] if not step.edit.is_idle]
        following = np.zeros(len(self._passages), dtype=np.int64)
        if not steps:
            return [passage.tokens for passage in self._passages], following
        sequences = []
        for number, passage in enumerate(self._passages):
            marks = [0] * (len(passage.tokens) + 1)
            for step in steps:
                span = step.spans[number]
                if step.sources:
                    pairs = zip(marks[span], step.source_rows[number], strict=False)
                    marks[span] = [self._extended(mark, step, row) for mark, row in pairs]
                else:
                    extended = {mark: self._extended(mark, step, _NO_SOURCE) for mark in dict.fromkeys(marks[span])}
                    marks[span] = [extended[mark] for mark in marks[span]]
            following[number] = marks.pop() << _ID_BITS
            sequences.append([token + (mark << _ID_BITS) for token, mark in zip(passage.tokens, marks, strict=True)])
        return sequences, following

    def unmarked(self, batch: Batch) -> Batch:
        """The batch with plain ids, and with the changes that its marks ask for."""
        if not self._steps:
            return batch
        found: dict[_Step, list[tuple[int, int]]] = defaultdict(list)
        for row, mark in enumerate((batch.tokens >> _ID_BITS).flatten().tolist()):
            for step, source_row in self._meanings[mark]:
                found[step].append((row, source_row))
        changes = defaultdict(list)
        for step in sorted(found, key=lambda step: step.depth):
            rows, source_rows = torch.from_numpy(np.array(found[step])).T
            rows = sent(rows, self._model.backend.device)
            for index, layer in enumerate(step.layers):
                changes[Site(step.edit.site, layer)].append(partial(step.change, index, rows, source_rows))
        return replace(batch, tokens=batch.tokens & ((1 << _ID_BITS) - 1), changes=dict(changes))

    def can_replay(self, mark: int) -> bool:
        """Whether a CUDA graph can stand for the changes to a token, given what `marked` adds to its id."""
        return all(runs_on_device(step.edit) for step, _ in self._meanings[mark >> _ID_BITS])

    def read(
        self, passage: Indices, position: Indices, reader: Reader, label: str | None, stack: int = 0
    ) -> Iterator[Reading]:
        """As `Runner.read`, under one of the stacks. No token after the last that is read is computed."""
        needed = np.zeros(len(self._passages), dtype=np.int64)
        np.maximum.at(needed, passage, position + 1)
        runner = self._model.runner
        sequences = runner.shortened(self.marked(stack)[0], needed.tolist())
        return runner.read(sequences, passage, position, lambda batch, rows: reader(self.unmarked(batch), rows), label)

    def _step(self, stack: Stack) -> _Step:
        """The last edit of `stack`. Stacks that begin alike share their first steps."""
        key = tuple(map(id, stack))
        if key in self._steps:
            return self._steps[key]
        edit, renderer = stack[-1], self._model.renderer
        if edit.at not in self._spans:
            self._spans[edit.at] = [positions.to_edit(edit.at, passage, renderer) for passage in self._passages]
        layers = self._model.resolve_layers(edit.layers)
        step = _Step(edit, len(stack) - 1, layers, self._spans[edit.at], self._model.backend.alarms)
        if self._counterfactuals.needed_by(edit, self._passages[0]):
            earlier = (self._steps[key[:depth]] for depth in range(1, len(key)))
            under = tuple(other.edit for other in earlier if not other.sources)
            step.sources = self._sources.setdefault((edit.site, *map(id, under)), Sources(edit.site, under))
            step.sources.layers |= dict.fromkeys(step.layers)
            # What follows a prompt has no counterpart.
            step.spans = [
                slice(span.start, passage.length if span.stop is None else span.stop)
                for span, passage in zip(step.spans, self._passages, strict=True)
            ]
            step.source_rows = [
                step.sources.request(*self._counterfactuals.aligned(edit, passage, span))
                for span, passage in zip(step.spans, self._passages, strict=True)
            ]
        self._steps[key] = step
        return step

    def _extended(self, mark: int, step: _Step, source_row: int) -> int:
        extended = self._marks.setdefault((mark, step, source_row), len(self._meanings))
        if extended == len(self._meanings):
            self._meanings.append((*self._meanings[mark], (step, source_row)))
        return extended

    def _find_sites(self) -> None:
        layers: dict[str, set[int]] = defaultdict(set)
        for step in self._steps.values():
            layers[step.edit.site].update(step.layers)
        for name, some in layers.items():
            if self._model.backend.sites(name, sorted(some))[0].layer is None:
                raise InputError(f"Site {name!r} is not within a block. An edit takes a site and its layers apart.")

    def _warn_of_first_token(self) -> None:
        if any(p.length == 1 for p in self._passages) and any(spans[0].start == 1 for spans in self._spans.values()):
            _log.warning("Edits skip the first token, so they cannot change what follows a prompt of one token.")
        unasked = {step.edit.at for step in self._steps.values() if not step.sources} - {0, "from 0", "all"}
        for at in unasked:
            if any(span.start == 0 for span in self._spans[at]):
                _log.warning("at=%r edits the first token of a prompt, which holds a huge activation.", at)

    def _read_sources(self, sources: Sources) -> None:
        if sources.passages:
            reader = partial(self._model.backend.read, sites=[Site(sources.site, layer) for layer in sources.layers])
            editing = Editing(self._model, list(sources.passages), [sources.under])
            sources.fill(editing.read(*sources.requests(), reader, "counterfactuals"))
