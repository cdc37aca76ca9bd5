"""The affine map that every probe comes down to."""

from typing import NamedTuple

import torch
from jaxtyping import Float
from torch import Tensor


class Linear(NamedTuple):
    """One output for two classes or a continuous target; otherwise one output a class."""

    coef: Float[Tensor, "*batch k d"]
    intercept: Float[Tensor, "*batch k"]

    @classmethod
    def through(
        cls,
        coef: Float[Tensor, "*batch k d"],
        point: Float[Tensor, "*batch d"],
        value: Float[Tensor, "*batch k"],
    ) -> "Linear":
        """The map with this slope that takes `value` at `point`."""
        return cls(coef, value - torch.einsum("...kd,...d->...k", coef, point))

    def __call__(self, x: Float[Tensor, "*batch n d"]) -> Float[Tensor, "*batch k n"]:
        return torch.einsum("...kd,...nd->...kn", self.coef, x) + self.intercept[..., None]
