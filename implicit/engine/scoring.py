"""Which tokens a continuation's log-probability is read from, and how the readings add up."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from implicit.engine import architectures
from implicit.engine.backend import TransformersBackend
from implicit.engine.gpu.transfers import sent
from implicit.engine.positions import Passage, flattened
from implicit.engine.runner import Reading, require_finite
from implicit.engine.tree import Indices

_LOGITS_IN_A_PIECE = 1 << 25


class Scoring:
    """A request for each token of each continuation: `answer[i]` is predicted at `position[i]` of `passage[i]`."""

    def __init__(self, passages: Sequence[Passage], backend: TransformersBackend) -> None:
        self.passages, self._backend = passages, backend
        self.passage, self.position = flattened([range(each.length - 1, len(each.tokens) - 1) for each in passages])
        self._answer = torch.tensor([token for each in passages for token in each.tokens[each.length :]])
        self._prompt = np.array([each.number for each in passages])[self.passage]

    def scores(self, readings: Iterable[Reading], requests: Indices | None = None) -> Float[Tensor, " request"]:
        """From readings of `final_states`. If these are numbered in another way, `requests` gives ours for each."""
        requests = np.arange(len(self.passage)) if requests is None else requests
        numbers, found = [], []
        size = max(_LOGITS_IN_A_PIECE // architectures.text_config(self._backend.network).vocab_size, 1)
        for reading in readings:
            numbers.append(reading.requests)
            for first in range(0, len(reading.values), size):
                piece = slice(*np.searchsorted(reading.rows, [first, first + size]))
                logprobs = self._backend.logits_from(reading.values[first : first + size]).log_softmax(dim=-1)
                rows, answers = (
                    torch.from_numpy(reading.rows[piece] - first),
                    self._answer[requests[reading.requests[piece]]],
                )
                found.append(logprobs[sent(rows, logprobs.device), sent(answers, logprobs.device)])
        scores = torch.empty(len(requests))
        scores[np.concatenate(numbers)] = torch.cat(found).cpu()  # only now, so that a GPU is kept busy
        require_finite(scores, self._prompt[requests], "log-probabilities")
        return scores

    def totals(self, scores: Float[Tensor, "*stack request"]) -> Float[Tensor, "*stack passage"]:
        totals = scores.new_zeros(*scores.shape[:-1], len(self.passages))
        return totals.index_add_(-1, torch.from_numpy(self.passage), scores)
