"""What an edit costs: how far it moves a model's predictions on text that it should leave alone."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor

from implicit.engine import Model
from implicit.engine.edit import Edit, require_suited, stack_of
from implicit.engine.editing import Editing
from implicit.engine.positions import Passage, flattened
from implicit.errors import InputError

_TEXTS_AT_ONCE = 16  # the unedited predictions are held whole, a vocabulary for each token


def divergence(
    model: Model, edits: Sequence[Edit | Sequence[Edit]], texts: Sequence[str]
) -> Float[Tensor, "edit text"]:
    """KL(unedited ‖ edited) of the next token, in nats, averaged over each text's tokens after the first."""
    stacks = [model.edits, *(model.edits + stack_of(entry) for entry in edits)]
    require_suited(model, (edit for stack in stacks for edit in stack))
    sequences = model.renderer.encode(texts, texts, open_ended=True)
    if not all(1 < len(tokens) <= (model.context_length or len(tokens)) for tokens in sequences):
        raise InputError("Each text needs at least two tokens, and must fit the model's context.")
    totals = torch.zeros(len(edits), len(texts))
    with model.backend.running():
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            numbers = range(start, min(start + _TEXTS_AT_ONCE, len(texts)))
            passages = [Passage(n, texts[n], sequences[n], len(sequences[n]), open_ended=True) for n in numbers]
            passage, position = flattened([range(1, len(sequences[n])) for n in numbers])
            editing, unedited = Editing(model, passages, stacks), None
            for stack in range(len(stacks)):
                for reading in editing.read(passage, position, model.backend.log_softmax, None, stack):
                    scores = reading.answers()
                    unedited = scores.new_empty(len(passage), scores.shape[1]) if unedited is None else unedited
                    if not stack:
                        unedited[reading.requests] = scores
                        continue
                    before = unedited[reading.requests]
                    nats = (before.exp() * (before - scores)).sum(dim=1).cpu()
                    totals[stack - 1].index_add_(0, torch.from_numpy(start + passage[reading.requests]), nats)
    return totals / torch.tensor([len(tokens) - 1 for tokens in sequences])
