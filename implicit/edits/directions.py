"""The line from one group of prompts to another, at each of some layers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import torch
from jaxtyping import Bool, Float
from torch import Tensor

from implicit.edits import files
from implicit.edits.base import Layers, listed
from implicit.edits.fingerprint import Fingerprint
from implicit.errors import InputError

# A difference this small beside the activations themselves is rounding.
_NEGLIGIBLE = 1e-5


@dataclass(frozen=True)
class Examples:
    """The activations of both groups, which may be on disk."""

    read: Callable[[int], Float[Tensor, "example d"]]  # by layer
    is_positive: Bool[Tensor, " example"]


@dataclass(frozen=True, eq=False, repr=False)
class Direction:
    """`vectors` point to the positive group, and are as long as the groups' means are apart along them."""

    vectors: Float[Tensor, "layer d"]
    midpoints: Float[Tensor, "layer d"]  # halfway between the groups' means
    layers: tuple[int, ...]
    site: str
    made_for: Fingerprint
    examples: Examples | None = None

    def __post_init__(self) -> None:
        if not self.nonzero_layers:
            raise InputError("The direction is zero: the two groups have the same mean where they were read.")

    def __repr__(self) -> str:
        return f"Direction({self.made_for.model!r}, site={self.site!r}, layers={list(self.layers)})"

    def save(self, path: str | PathLike[str]) -> Path:
        """Writes a safetensors file, for `implicit.load_direction`. The examples are left out."""
        settings = {"layers": self.layers, "site": self.site}
        tensors = {"vectors": self.vectors, "midpoints": self.midpoints}
        return files.write(path, "direction", settings, tensors, self.made_for)

    def random(self, seed: int = 0) -> Self:
        """A control: at each layer, a random vector of the same length."""
        noise = torch.randn(self.vectors.shape, generator=torch.Generator().manual_seed(int(seed)))
        lengths = self.vectors.norm(dim=1, keepdim=True)
        return replace(self, vectors=noise / noise.norm(dim=1, keepdim=True) * lengths, examples=None)

    def at_layers(self, layers: Layers) -> Self:
        """Only these of the model's layers. Refuses one at which the groups do not differ."""
        depth, chosen = self.made_for.n_layers, listed(layers)
        for layer in chosen:
            if not -depth <= layer < depth:
                raise InputError(f"There is no layer {layer}: the model has layers 0 to {depth - 1}.")
            if layer % depth not in self.layers:
                raise InputError(f"The direction has no layer {layer}: it holds {', '.join(map(str, self.layers))}.")
            if layer % depth not in self.nonzero_layers:
                raise InputError(f"The direction is zero at layer {layer}: the two groups do not differ there.")
        rows = [self.layers.index(layer % depth) for layer in chosen]
        kept = tuple(self.layers[row] for row in rows)
        return replace(self, vectors=self.vectors[rows], midpoints=self.midpoints[rows], layers=kept)

    @property
    def nonzero_layers(self) -> list[int]:
        zero = self.vectors.norm(dim=1) <= _NEGLIGIBLE * self.midpoints.norm(dim=1)
        return [layer for layer, is_zero in zip(self.layers, zero.tolist(), strict=True) if not is_zero]


def load_direction(path: str | PathLike[str]) -> Direction:
    """Read a direction that `save` wrote. An edit made from it refuses any model but the direction's own."""
    return files.read(path, "direction", _restored)


def _restored(content: dict[str, Any]) -> Direction:
    return Direction(layers=listed(content.pop("layers")), **content)
