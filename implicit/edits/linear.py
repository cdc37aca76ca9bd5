"""Edits that are an affine map of each token's activation."""

import math
from numbers import Real
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor

from implicit.edits.base import ALL_BUT_FIRST, Edit, Layers
from implicit.edits.directions import Direction
from implicit.edits.fingerprint import Fingerprint
from implicit.engine import load
from implicit.engine.edit import Vectors
from implicit.engine.positions import At
from implicit.errors import InputError

ERASURES = ("midpoint", "projection", "leace")


class Steer(Edit):
    """Adds `strength` times the direction. Strength 1 moves the negative group's mean to the positive group's.

    By default it acts at the direction's layers, or at the middle one if the direction has every layer:
    the stream carries a push onward, so pushes at many layers add up.
    """

    runs_on_device = True

    strength: float
    vectors: Float[Tensor, "layer d"]

    def __init__(
        self, direction: Direction, strength: float = 1.0, layers: Layers | None = None, at: At = ALL_BUT_FIRST
    ) -> None:
        _require_direction(direction)
        if not isinstance(strength, Real | Tensor) or not math.isfinite(strength):
            raise InputError(f"The strength must be a finite number, not {strength!r}.")
        if layers is None:
            depth = direction.made_for.n_layers
            layers = depth // 2 if len(direction.layers) == depth else direction.layers
        found = direction.at_layers(layers)
        super().__init__(found.layers, at, found.site, found.made_for, strength=float(strength), vectors=found.vectors)

    @property
    def is_idle(self) -> bool:
        return self.strength == 0

    def change(self, index: int, hidden: Vectors, source: Vectors | None) -> Vectors:
        return hidden + self.strength * self.vectors[index].to(hidden)


class Erase(Edit):
    """Gives every token the same coordinate along the direction, by default at each layer where there is one.

    "midpoint" puts it halfway between the groups. "projection" puts it at zero, which may be far from both.
    "leace" reads the coordinate after whitening, which moves the direction's examples least.
    """

    runs_on_device = True

    method: str
    centres: Float[Tensor, "layer d"]
    readers: Float[Tensor, "layer d"]
    vectors: Float[Tensor, "layer d"]

    def __init__(
        self, direction: Direction, method: str = "midpoint", layers: Layers | None = None, at: At = ALL_BUT_FIRST
    ) -> None:
        _require_direction(direction)
        if method not in ERASURES:
            raise InputError(f"Unknown erasure {method!r}. Use {', '.join(ERASURES)}.")
        found = direction.at_layers(direction.nonzero_layers if layers is None else layers)
        if method == "leace":
            centres, readers, vectors = _leace(found)
        else:
            centres = found.midpoints if method == "midpoint" else torch.zeros_like(found.midpoints)
            readers = vectors = found.vectors / found.vectors.norm(dim=1, keepdim=True)
        content = {"method": method, "centres": centres, "readers": readers, "vectors": vectors}
        super().__init__(found.layers, at, found.site, found.made_for, **content)

    def change(self, index: int, hidden: Vectors, source: Vectors | None) -> Vectors:
        centre, reader, vector = (part[index].to(hidden) for part in (self.centres, self.readers, self.vectors))
        return hidden - torch.outer((hidden - centre) @ reader, vector)


class LowRank(Edit):
    """h + (h @ down + bias) @ up in the residual stream, with its own three tensors at each of `layers`."""

    runs_on_device = True

    down: Float[Tensor, "layer d rank"]
    bias: Float[Tensor, "layer rank"]
    up: Float[Tensor, "layer rank d"]

    def __init__(
        self, model: Any, down: Tensor, bias: Tensor, up: Tensor, layers: Layers, at: At = ALL_BUT_FIRST
    ) -> None:
        model = load(model)
        chosen = model.resolve_layers(layers)
        count, width = len(chosen), model.backend.network.config.get_text_config().hidden_size
        shapes, rank = [tuple(part.shape) for part in (down, bias, up)], down.shape[-1]
        if shapes != [(count, width, rank), (count, rank), (count, rank, width)]:
            raise InputError(
                f"down, bias and up must be [{count}, {width}, rank], [{count}, rank] and [{count}, rank, {width}], "
                f"not {', '.join(str(list(shape)) for shape in shapes)}."
            )
        super().__init__(chosen, at, "resid_post", Fingerprint.of(model), down=down, bias=bias, up=up)

    def change(self, index: int, hidden: Vectors, source: Vectors | None) -> Vectors:
        down, bias, up = (part[index].to(hidden) for part in (self.down, self.bias, self.up))
        return hidden + (hidden @ down + bias) @ up


def _require_direction(direction: Any) -> None:
    if not isinstance(direction, Direction):
        raise InputError(f"Expected the result of implicit.direction(...), not {type(direction).__name__}.")


def _leace(direction: Direction) -> tuple[Tensor, Tensor, Tensor]:
    import probes  # only here, because scikit-learn is slow to import

    if (examples := direction.examples) is None:
        raise InputError(
            "LEACE is fitted to a direction's examples, and a saved or random one has none. Use 'midpoint'."
        )
    erasers = [probes.fit_eraser(examples.read(layer), examples.is_positive, "leace") for layer in direction.layers]
    return (
        torch.stack([eraser.mean for eraser in erasers]),
        torch.cat([eraser.readers for eraser in erasers]),
        torch.cat([eraser.directions for eraser in erasers]),
    )
