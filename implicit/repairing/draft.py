"""A low-rank edit while it is being trained."""

from collections.abc import Callable, Iterable, Sequence

import torch
from jaxtyping import Bool, Float
from torch import Tensor

from implicit.edits import LowRank
from implicit.engine import Model
from implicit.engine.edit import Vectors

SHRINKAGE = 1.0
_LOUDEST = 5  # times the median norm


class Draft:
    """Reads whitened activations, and writes in units of each coordinate's spread.

    So one learning rate suits any layer and model, and a few loud directions do not drown the rest.
    """

    def __init__(self, layers: Sequence[int], sample: Float[Tensor, "token layer d"], rank: int) -> None:
        self.layers = list(layers)
        # Now and then a later token gets the first one's huge activation. One such would decide every spread.
        norms = sample.norm(dim=2)
        sample = sample[~(norms > _LOUDEST * norms.median(dim=0).values).any(dim=1)]
        self._mean, self._spread = sample.mean(dim=0), sample.std(dim=0).clamp(min=1e-6)
        standard = ((sample - self._mean) / self._spread).transpose(0, 1) / len(sample) ** 0.5
        _, sizes, self._axes = torch.linalg.svd(standard, full_matrices=False)
        self._damping = 1 - (1 + sizes.square() / SHRINKAGE).rsqrt()
        count, width = self._mean.shape
        shapes = (count, width, rank), (count, rank), (count, rank, width)
        self.parameters = [sample.new_zeros(shape).requires_grad_() for shape in shapes]
        self._written: list[tuple[int, Tensor, Vectors]] | None = None

    def orient(self, losses: Iterable[Callable[[], Tensor]]) -> None:
        """Points `up` along the directions in which the losses pull the tokens hardest.

        `down` stays at zero, so training starts from the model as it is, and has only to learn what to read.
        From a random start it must find both at once, which takes several times as many steps.
        """
        pulls: list[list[Tensor]] = [[] for _ in self.layers]
        for loss in losses:
            self._written = []
            gradients = torch.autograd.grad(loss(), [written for _, _, written in self._written])
            for (index, reached, _), gradient in zip(self._written, gradients, strict=True):
                pulls[index].append(gradient[reached].to(self._spread) * self._spread[index])
        self._written = None
        for up, pull in zip(self.parameters[2].detach(), pulls, strict=True):
            # Non-finite gradients are left for the first step to report.
            axes = torch.linalg.svd(torch.cat(pull).nan_to_num(0, 0, 0), full_matrices=False).Vh[: len(up)]
            up[: len(axes)] = axes

    def change(self, index: int, reached: Bool[Tensor, " token"], hidden: Vectors) -> Vectors:
        down, bias, up = (part.to(hidden.device) for part in self._plain(index))
        reached = reached.to(hidden.device)
        written = (hidden + ((hidden.float() @ down + bias) * reached[:, None]) @ up).to(hidden.dtype)
        if self._written is not None:
            self._written.append((index, reached, written))
        return written

    def finished(self, model: Model) -> LowRank:
        down, bias, up = map(torch.stack, zip(*map(self._plain, range(len(self.layers))), strict=True))
        return LowRank(model, down, bias, up, self.layers)

    def _plain(self, index: int) -> tuple[Tensor, Tensor, Tensor]:
        """`down`, `bias` and `up` for activations as they are."""
        down, bias, up = (part[index] for part in self.parameters)
        axes, spread = self._axes[index], self._spread[index]
        down = (down - axes.T @ (self._damping[index, :, None] * (axes @ down))) / spread[:, None]
        return down, bias - self._mean[index] @ down, up * spread
