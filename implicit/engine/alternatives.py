"""Scores the same passages under many alternative edits, and computes only what each one changes.

One pass without them keeps every token's keys and values, and the residual stream below each edit. An alternative
then runs from its first edited layer, and from its first edited token.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from implicit.engine.backend import Rows
from implicit.engine.batch import Batch
from implicit.engine.edit import Stack, Vectors
from implicit.engine.editing import Editing
from implicit.engine.gpu.transfers import sent
from implicit.engine.layouts import BranchLayout, PackedLayout
from implicit.engine.positions import Passage
from implicit.engine.runner import progress
from implicit.engine.scoring import Scoring
from implicit.engine.sites import Site
from implicit.engine.tree import Tokens, shared_length

if TYPE_CHECKING:
    from implicit.engine.model import Model

# The stream at every layer takes several times the room of the keys and values.
_STREAM_COST = 8
_TOKENS_IN_A_TREE = 1 << 20  # bounds the memory for bookkeeping


def score(model: "Model", passages: Sequence[Passage], alternatives: Sequence[Stack]) -> Float[Tensor, "edit passage"]:
    runner = model.runner
    shares = model.backend.packs and not runner.is_past_rope_switch(max(len(each.tokens) for each in passages))
    totals = torch.empty(len(alternatives), len(passages))
    with progress(totals.numel(), "edits", "score") as bar:
        for chunk in _chunks(passages, runner.room // _STREAM_COST):
            scoring = Scoring([passages[index] for index in chunk], model.backend)
            editing = Editing(model, scoring.passages, [model.edits, *(model.edits + each for each in alternatives)])
            if shares:
                found = _Trunk(model, editing, scoring, alternatives).branches()
            else:
                found = _one_by_one(model, editing, scoring, len(alternatives))
            for numbers, scores in found:
                totals[torch.tensor(numbers)[:, None], chunk] = scoring.totals(scores)
                bar.update(len(numbers) * len(chunk))
    return totals


def _chunks(passages: Sequence[Passage], room: int) -> Iterator[list[int]]:
    """Runs of similar passages, with about `room` distinct tokens in each."""
    chunk: list[int] = []
    size = 0
    for index in sorted(range(len(passages)), key=lambda index: passages[index].tokens):
        if size > room:
            yield chunk
            chunk, size = [], 0
        tokens = passages[index].tokens
        size += len(tokens) - shared_length(passages[chunk[-1]].tokens if chunk else [], tokens)
        chunk.append(index)
    yield chunk


def _one_by_one(model: "Model", editing: Editing, scoring: Scoring, count: int) -> Iterator[tuple[list[int], Tensor]]:
    for number in range(count):
        readings = editing.read(scoring.passage, scoring.position, model.backend.final_states, None, number + 1)
        yield [number], scoring.scores(readings)[None]


class _Trunk:
    """The pass that all alternatives branch from."""

    def __init__(self, model: "Model", editing: Editing, scoring: Scoring, alternatives: Sequence[Stack]) -> None:
        self._runner, self._backend, self._editing, self._scoring = model.runner, model.backend, editing, scoring
        self._by_first_layer: dict[int, list[int]] = defaultdict(list)
        for number, stack in enumerate(alternatives):
            self._by_first_layer[_first_layer(model, stack)].append(number)
        self._sequences = self._marked(0)
        self._layout = PackedLayout(self._sequences, self._runner.budget, keeps_all=True)
        self._streams: dict[int, Vectors] = {}  # what enters each first layer, for each node
        nodes = self._layout.nodes(scoring.passage, scoring.position)
        self._scores = scoring.scores(self._runner.walk(self._layout, nodes, self._run_and_keep, None))

    def branches(self) -> Iterator[tuple[list[int], Float[Tensor, "edit request"]]]:
        """Alternatives that begin at one layer are packed together."""
        scoring, count = self._scoring, len(self._sequences)
        for layer, numbers in self._groups():
            sequences = [tokens for number in numbers for tokens in self._marked(number + 1)]
            unedited = np.array([shared_length(self._sequences[n % count], each) for n, each in enumerate(sequences)])
            stack, request = np.divmod(np.arange(len(numbers) * len(self._scores)), len(self._scores))
            sequence, position = stack * count + scoring.passage[request], scoring.position[request]
            changed = position >= unedited[sequence]
            scores = self._scores.repeat(len(numbers))
            if changed.any():
                layout = BranchLayout(sequences, unedited, self._layout, np.arange(len(sequences)) % count)
                nodes = layout.nodes(sequence[changed], position[changed])
                readings = self._runner.walk(layout, nodes, partial(self._run_from, layer, layout), None)
                scores[changed] = scoring.scores(readings, request[changed])
            yield numbers, scores.view(len(numbers), -1)

    def _groups(self) -> Iterator[tuple[int, list[int]]]:
        size = max(1, _TOKENS_IN_A_TREE // sum(map(len, self._sequences)))
        for layer, numbers in self._by_first_layer.items():
            yield from ((layer, numbers[start : start + size]) for start in range(0, len(numbers), size))

    def _marked(self, stack: int) -> list[Tokens]:
        return [tokens[:-1] for tokens in self._editing.marked(stack)[0]]  # the last token predicts nothing

    def _run_and_keep(self, batch: Batch, rows: Rows) -> Tensor:
        def keep(layer: int, hidden: Vectors) -> Vectors:
            if layer not in self._streams:
                self._streams[layer] = hidden.new_empty(len(self._layout), hidden.shape[1])
            nodes = sent(self._layout.pool.write, hidden.device)
            self._streams[layer][nodes] = hidden[: len(nodes)]
            return hidden

        batch = self._editing.unmarked(batch)
        changes = dict(batch.changes)
        for layer in self._by_first_layer.keys() - {0}:
            below = Site("resid_post", layer - 1)
            changes[below] = [partial(keep, layer), *changes.get(below, ())]
        return self._backend.final_states(replace(batch, changes=changes), rows)

    def _run_from(self, layer: int, layout: BranchLayout, batch: Batch, rows: Rows) -> Tensor:
        def restore(hidden: Vectors) -> Vectors:
            stream = self._streams[layer]
            return stream[sent(layout.origins, stream.device)].to(hidden.device)

        batch = self._editing.unmarked(batch)
        if layer:
            # The block below is not run, so the edits of its output move to the input of this one.
            below, entry = Site("resid_post", layer - 1), Site("resid_pre", layer)
            changes = {site: steps for site, steps in batch.changes.items() if (site.layer or 0) >= layer}
            changes[entry] = [restore, *batch.changes.get(below, ()), *changes.get(entry, ())]
            batch = replace(batch, changes=changes, first_layer=layer)
        return self._backend.final_states(batch, rows)


def _first_layer(model: "Model", stack: Stack) -> int:
    """The lowest block that has to run again."""
    firsts = [min(model.resolve_layers(edit.layers)) + (edit.site == "resid_post") for edit in stack]
    return min([*firsts, model.n_layers - 1]) if model.backend.abilities.resumes else 0
