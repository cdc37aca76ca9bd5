"""Runs a sheet of exercises through the model, as it is and under a draft of the edit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor

from implicit.engine import Model
from implicit.engine.batch import Batch, Change
from implicit.engine.edit import Vectors
from implicit.engine.layouts import Cut, PackedLayout, PaddedLayout
from implicit.engine.sites import Site
from implicit.errors import InputError
from implicit.repairing.draft import Draft
from implicit.repairing.exercises import Sheet


@dataclass(frozen=True)
class Predictions:
    """Log-probabilities."""

    answers: list[Float[Tensor, "prompt answer"]]  # for each exercise
    anchor: Float[Tensor, "position vocabulary"]


class Lesson:
    """Each distinct prefix is computed once a pass, and the layers below the edit once for both passes."""

    def __init__(self, model: Model, sheet: Sheet) -> None:
        self._backend, self.exercises, renderer = model.backend, sheet.exercises, model.renderer
        prompts = [prompt for exercise in sheet.exercises for prompt in exercise.prompts]
        joint = renderer.with_continuations(prompts, [e.answers for e in sheet.exercises for _ in e.prompts])
        anchor = renderer.encode([sheet.anchor], [sheet.anchor], open_ended=True)[0]
        owners = [prompt for exercise in sheet.exercises for prompt in exercise.prompts for _ in exercise.answers]
        for prompt, (tokens, _) in zip(owners, joint, strict=True):
            _require_fit(model, len(tokens), f"With its answer, the training frame that begins {prompt[:60]!r}")
        _require_fit(model, len(anchor), "A step's anchor text, which is two neutral passages and one of `keep`,")
        # An answer's last token predicts nothing.
        self._sequences = [*(tokens[:-1] for tokens, _ in joint), anchor]
        scored = [(n, place) for n, (tokens, start) in enumerate(joint) for place in range(start - 1, len(tokens) - 1)]
        self._answer = torch.tensor([n for n, _ in scored])
        self._token = torch.tensor([joint[n][0][place + 1] for n, place in scored])
        anchored = [(len(joint), place) for place in range(1, len(anchor))]
        self._nodes, rows = np.unique(self._layout().nodes(*np.array(scored + anchored).T), return_inverse=True)
        self._scored_rows, self._anchor_rows = torch.from_numpy(rows).split([len(scored), len(anchored)])

    def activations(self, layers: Sequence[int]) -> Float[Tensor, "token layer d"]:
        """Of the tokens that an edit reaches."""
        sites, parts = [Site("resid_post", layer) for layer in layers], []
        for _, cut in self._cuts():
            rows = torch.from_numpy(cut.offsets)
            parts.append(self._backend.read(cut.batch, rows[_reached(cut.batch)[rows]], sites).float())
        return torch.cat(parts)

    def predictions(self, draft: Draft) -> tuple[Predictions, Predictions]:
        """Without the draft, and with it. Only the second has gradients."""
        lowest, streams = draft.layers[0], []

        def keep(hidden: Vectors) -> Vectors:
            streams.append(hidden)
            return hidden

        def edited(batch: Batch) -> Batch:
            changes: dict[Site, list[Change]] = {
                Site("resid_post", layer): [partial(draft.change, index, _reached(batch))]
                for index, layer in enumerate(draft.layers)
            }
            stream = streams.pop(0)
            # A block that is not run cannot be hooked, so its edit moves to the input of the next.
            if self._backend.abilities.resumes and lowest + 1 < len(self._backend.blocks):
                changes[Site("resid_pre", lowest + 1)] = [lambda _: stream, *changes.pop(Site("resid_post", lowest))]
                return replace(batch, changes=changes, first_layer=lowest + 1)
            return replace(batch, changes=changes)

        with torch.no_grad():
            before = self._predict(lambda batch: replace(batch, changes={Site("resid_post", lowest): [keep]}))
        with torch.enable_grad():
            return before, self._predict(edited)

    def _predict(self, prepare: Callable[[Batch], Batch]) -> Predictions:
        found = [self._backend.log_softmax(prepare(batch), rows) for batch, rows in self._batches()]
        logprobs = found[0] if len(found) == 1 else torch.cat(found)  # a copy costs a vocabulary a row
        by_token = logprobs[self._scored_rows, self._token].cpu()
        by_answer = torch.zeros(len(self._sequences) - 1).index_add(0, self._answer, by_token)
        parts = by_answer.split([len(exercise.prompts) * len(exercise.answers) for exercise in self.exercises])
        answers = [part.view(len(exercise.prompts), -1) for part, exercise in zip(parts, self.exercises, strict=True)]
        return Predictions(answers, logprobs.index_select(0, self._anchor_rows.to(logprobs.device)))

    def _batches(self) -> Iterator[tuple[Batch, Tensor]]:
        for start, cut in self._cuts():
            nodes = self._nodes[(start <= self._nodes) & (self._nodes < cut.stop)]
            yield cut.batch, torch.from_numpy(cut.offsets[nodes - start])

    def _cuts(self) -> Iterator[tuple[int, Cut]]:
        layout, start = self._layout(), 0
        while start < len(layout):
            yield start, (cut := layout.cut(start, len(layout)))
            start = cut.stop

    def _layout(self) -> PackedLayout | PaddedLayout:
        """A new one for each pass, because it holds that pass's keys and values."""
        if self._backend.packs:
            return PackedLayout(self._sequences, budget=0, keeps_all=True)
        return PaddedLayout(self._sequences, pads=self._backend.abilities.pads)


def _reached(batch: Batch) -> Bool[Tensor, " token"]:
    """All but the first of each sequence."""
    positions = batch.packing.positions if batch.packing else torch.arange(batch.tokens.shape[1])
    return positions.expand_as(batch.tokens).flatten() > 0


def _require_fit(model: Model, length: int, what: str) -> None:
    if model.context_length and length > model.context_length:
        raise InputError(f"{what} takes {length} tokens, but the context of {model.name} holds {model.context_length}.")
