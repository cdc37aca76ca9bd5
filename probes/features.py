"""Features from any container, a layer at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from probes.errors import ProbeError
from probes.linear import Linear

_CHUNK_ROWS = 2048
_SAFE_SIZE = 1e12


@dataclass(frozen=True)
class Layers:
    """Activations too large to hold at once: `read(layer)` gives one layer as [n, d].

    Each of `indices` is read once, in order, and names that layer in the results.
    """

    read: Callable[[int], Any]
    indices: Sequence[int]

    @classmethod
    def of(cls, x: Any) -> "Layers":
        """Accept [n, layer, d] or [n, d]. Anything with a `shape` is sliced, not loaded whole."""
        if isinstance(x, Layers):
            if not 0 < len(x.indices) == len(set(x.indices)):
                raise ProbeError(f"Layers needs one or more distinct indices, not {list(x.indices)}")
            return x
        if not hasattr(x, "shape"):
            x = _as_tensor(x, "x")
        if len(x.shape) == 2:
            return cls(lambda _: x, [0])
        if len(x.shape) != 3 or 0 in x.shape:
            raise ProbeError(f"x must be a non-empty [n, layer, d] or [n, d], not {list(x.shape)}")
        return cls(lambda layer: x[:, layer], range(x.shape[1]))


@dataclass(frozen=True)
class Normalised:
    """A layer as (x − centre) / size, which float32 holds well however large or offset x is.

    Every fit centres and scales by its own training rows, and so cancels this map. Where fits will not
    standardise, size is 1.
    """

    x: Float[Tensor, "n d"]
    centre: Float[Tensor, " d"]
    size: Float[Tensor, " d"]

    @classmethod
    def of(cls, raw: Tensor, order: Int[np.ndarray, " n"], standardize: bool, device: torch.device) -> "Normalised":
        """Rows come out in `order`. They are converted in chunks, so that only one copy is made."""
        wide = torch.float64 if raw.dtype == torch.float64 or not raw.is_floating_point() else torch.float32
        sample = raw[:: max(1, len(raw) // 16)].to(device, torch.float64)
        centre = sample.median(0).values
        low, high = (bound.to(centre) for bound in (raw.amin(0), raw.amax(0)))
        size = torch.maximum(high - centre, centre - low)
        if not standardize and size.any() and not 1 / _SAFE_SIZE < size.max() < _SAFE_SIZE:
            raise ProbeError(f"features of size {size.max():.0e} do not fit float32: standardize them")
        size = torch.where((size > 0) & standardize, size, 1)
        x = torch.empty(raw.shape, dtype=torch.float32, device=device)
        for rows, out in zip(torch.as_tensor(order).split(_CHUNK_ROWS), x.split(_CHUNK_ROWS), strict=True):
            out.copy_(raw[rows].to(device, wide).sub_(centre.to(wide)).div_(size.to(wide)))
        return cls(x, centre, size)

    def restore(self, fit: Linear) -> Linear:
        """The same map, for rows that were not normalised."""
        return Linear.through(fit.coef.double() / self.size, self.centre, fit.intercept.double())


def as_matrix(x: Any, name: str = "x", rows: int | None = None) -> Tensor:
    """Check that x is a finite [n, d] matrix with a row for each label. Avoids a copy where it can."""
    matrix = _as_tensor(x, name)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise ProbeError(f"{name} must be a non-empty [n, d] matrix, not {list(matrix.shape)}")
    if rows is not None and len(matrix) != rows:
        raise ProbeError(f"{name} has {len(matrix)} rows but there are {rows} labels")
    finite = matrix.amin(1).isfinite() & matrix.amax(1).isfinite()
    if not finite.all():
        raise ProbeError(f"{name} holds NaN or infinity, first in row {int((~finite).nonzero()[0])}")
    return matrix


def with_float64(device: str | torch.device) -> torch.device:
    """The device to compute on. MPS has no float64, which the solvers need."""
    chosen = torch.device(device)
    return torch.device("cpu") if chosen.type == "mps" else chosen


def _as_tensor(x: Any, name: str) -> Tensor:
    if isinstance(x, Tensor):
        return x.detach().to(with_float64(x.device))
    try:
        array = np.asarray(x.toarray() if hasattr(x, "toarray") else x)
        if array.dtype not in (np.float16, np.float32, np.float64):
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ProbeError(f"{name} must be a rectangular array of numbers") from error
    shareable = array.flags.writeable and min(array.strides, default=0) >= 0
    return torch.from_numpy(array if shareable else array.copy())
