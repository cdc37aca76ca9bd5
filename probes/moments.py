"""Means and centred sums of products: all that a closed-form probe or an eraser needs of its rows."""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor

_CHUNK_ROWS = 8192


@dataclass(frozen=True)
class Moments:
    """Statistics of rows `x` and their targets. Adding two gives the statistics of all their rows."""

    count: Float[Tensor, "*batch 1"]
    x_mean: Float[Tensor, "*batch d"]
    target_mean: Float[Tensor, "*batch k"]
    cross: Float[Tensor, "*batch k d"]
    squares: Float[Tensor, "*batch d"]
    scatter: Float[Tensor, "*batch d d"] | None

    @classmethod
    def of(
        cls,
        x: Float[Tensor, "*batch n d"],
        targets: Float[Tensor, "*batch k n"],
        weight: Float[Tensor, "*batch n"] | None = None,
        *,
        scatter: bool,
    ) -> "Moments":
        """Leading dimensions broadcast. `scatter` asks for the d × d matrix, the one costly part."""
        if weight is None:
            if x.shape[-2] > _CHUNK_ROWS:  # Centring copies its rows.
                chunks = zip(x.split(_CHUNK_ROWS, -2), targets.split(_CHUNK_ROWS, -1), strict=True)
                parts = (cls.of(*chunk, scatter=scatter) for chunk in chunks)
                return sum(parts, next(parts))
            weight = x.new_ones(x.shape[-2])
        # One shift for all weightings, corrected below, so that x is not copied for each of them.
        shift = x.mean(-2)
        x = x - shift[..., None, :]
        count = weight.sum(-1, keepdim=True)
        offset = torch.einsum("...n,...nd->...d", weight, x) / count
        target_mean = torch.einsum("...n,...kn->...k", weight, targets) / count
        deviations = (targets - target_mean[..., None]) * weight[..., None, :]
        squares = torch.einsum("...n,...nd->...d", weight, x.square()) - count * offset.square()
        products = None
        if scatter:
            products = torch.einsum("...nd,...ne->...de", weight[..., None] * x, x)
            products.addcmul_((count * offset)[..., :, None], offset[..., None, :], value=-1)
        cross = torch.einsum("...kn,...nd->...kd", deviations, x)
        return cls(count, shift + offset, target_mean, cross, squares.clamp_min(0), products)

    @classmethod
    def stack(cls, each: "list[Moments]") -> "Moments":
        """Batch unbatched moments as [len(each), 1], without their scatter."""
        return cls(
            count=torch.stack([one.count for one in each])[:, None],
            x_mean=torch.stack([one.x_mean for one in each])[:, None],
            target_mean=torch.stack([one.target_mean for one in each])[:, None],
            cross=torch.stack([one.cross for one in each])[:, None],
            squares=torch.stack([one.squares for one in each])[:, None],
            scatter=None,
        )

    def __add__(self, other: "Moments") -> "Moments":
        """Chan's pairwise update, which keeps its precision when the mean dwarfs the spread."""
        count = self.count + other.count
        share = other.count / count
        x_step = other.x_mean - self.x_mean
        target_step = other.target_mean - self.target_mean
        pull = (self.count * share * x_step)[..., None, :]
        scatter = None
        if self.scatter is not None and other.scatter is not None:
            scatter = (self.scatter + other.scatter).addcmul_(x_step[..., None], pull)
        return Moments(
            count,
            self.x_mean + share * x_step,
            self.target_mean + share * target_step,
            (self.cross + other.cross).addcmul_(target_step[..., None], pull),
            self.squares + other.squares + x_step * pull[..., 0, :],
            scatter,
        )

    def scale(self, standardize: bool) -> Float[Tensor, "*batch d"]:
        """The factor for each feature: 1, or one over its standard deviation; 0 if it is constant."""
        deviation = (self.squares / self.count).sqrt()
        varies = deviation > 8 * torch.finfo(deviation.dtype).eps * self.x_mean.abs()
        return torch.where(varies, 1 / deviation, 0) if standardize else varies.to(deviation.dtype)

    def spread(self, scale: Float[Tensor, "*batch d"]) -> Float[Tensor, "*batch 1"]:
        """The mean squared distance of scaled rows from their mean, or 1 if all rows are equal."""
        spread = (self.squares * scale * scale).sum(-1, keepdim=True) / self.count
        return torch.where(spread > 0, spread, 1)
