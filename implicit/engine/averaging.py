"""Turns readings of tokens into their means, on the model's device, so that only the means travel to the host."""

from collections.abc import Iterable

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import embedding_bag

from implicit.engine.gpu.transfers import consume_one_behind, fetched, sent
from implicit.engine.runner import Reading, require_finite
from implicit.engine.tree import Indices

# Many prompts may share a token, so a batch's means can be far larger than its readings.
_NUMBERS_IN_A_PIECE = 1 << 22


class Averaging:
    """Request `i` reads a token of `prompt[i]`, and counts towards mean number `target[i]`."""

    def __init__(self, prompt: Indices, target: Indices) -> None:
        self._prompt, self._target = prompt, target
        self._counts = np.bincount(target)
        self._means: Tensor | None = None

    def means(self, readings: Iterable[Reading], device: torch.device) -> Float[Tensor, "mean layer d"]:
        """From float32 readings on `device`."""
        consume_one_behind(readings, self._add, device)
        assert self._means is not None
        return self._means

    def _add(self, reading: Reading) -> None:
        if self._means is None:
            self._means = torch.zeros(len(self._counts), *reading.values.shape[1:])
        means, values = self._means.flatten(1), reading.values.flatten(1)
        require_finite(values.sum(dim=1).cpu()[reading.rows], self._prompt[reading.requests], "activations")

        order = np.argsort(self._target[reading.requests], kind="stable")
        target = self._target[reading.requests[order]]
        targets, starts = np.unique(target, return_index=True)
        bounds = np.append(starts, len(target))
        rows = sent(torch.from_numpy(reading.rows[order]), values.device)
        weights = sent(torch.from_numpy(1 / self._counts[target]).float(), values.device)

        size = max(_NUMBERS_IN_A_PIECE // values.shape[1], 1)
        for first in range(0, len(targets), size):
            edges = bounds[first : first + size + 1]
            piece = slice(edges[0], edges[-1])
            offsets = sent(torch.from_numpy(edges[:-1] - edges[0]), values.device)
            # Unlike `index_add_`, this adds in a fixed order on a GPU, so a call can be repeated bit for bit.
            sums = embedding_bag(rows[piece], values, offsets, mode="sum", per_sample_weights=weights[piece])
            means.index_add_(0, torch.from_numpy(targets[first : first + size]), fetched(sums))
