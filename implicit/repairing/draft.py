"""A low-rank edit while it is being trained."""

from collections.abc import Sequence

import torch
from jaxtyping import Bool, Float
from torch import Tensor

from implicit.edits import LowRank
from implicit.engine import Model
from implicit.engine.edit import Vectors

SHRINKAGE = 1.0


class Draft:
    """Reads whitened activations, and writes in units of each coordinate's spread.

    So one learning rate suits any layer and model, and a few loud directions do not drown the rest.
    """

    def __init__(self, layers: Sequence[int], sample: Float[Tensor, "token layer d"], rank: int, seed: int) -> None:
        self.layers = list(layers)
        self._mean, self._spread = sample.mean(dim=0), sample.std(dim=0).clamp(min=1e-6)
        standard = ((sample - self._mean) / self._spread).transpose(0, 1) / len(sample) ** 0.5
        _, sizes, self._axes = torch.linalg.svd(standard, full_matrices=False)
        self._damping = 1 - (1 + sizes.square() / SHRINKAGE).rsqrt()
        count, width = self._mean.shape
        start = torch.randn(count, width, rank, generator=torch.Generator().manual_seed(seed)) / width**0.5
        # With `up` at zero, training starts from the model as it is.
        self.parameters = [
            part.to(sample.device).requires_grad_()
            for part in (start, torch.zeros(count, rank), torch.zeros(count, rank, width))
        ]

    def change(self, index: int, reached: Bool[Tensor, " token"], hidden: Vectors) -> Vectors:
        down, bias, up = (part.to(hidden.device) for part in self._plain(index))
        code = (hidden.float() @ down + bias) * reached.to(hidden.device)[:, None]
        return (hidden + code @ up).to(hidden.dtype)

    def finished(self, model: Model) -> LowRank:
        down, bias, up = map(torch.stack, zip(*map(self._plain, range(len(self.layers))), strict=True))
        return LowRank(model, down, bias, up, self.layers)

    def _plain(self, index: int) -> tuple[Tensor, Tensor, Tensor]:
        """`down`, `bias` and `up` for activations as they are."""
        down, bias, up = (part[index] for part in self.parameters)
        axes, spread = self._axes[index], self._spread[index]
        down = (down - axes.T @ (self._damping[index, :, None] * (axes @ down))) / spread[:, None]
        return down, bias - self._mean[index] @ down, up * spread
