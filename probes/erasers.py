"""Remove what a linear probe can read, from statistics gathered a batch at a time.

No linear probe beats a constant on rows whose class means are equal. Both erasers project away the span of
the differences between class means, and differ in the angle. Mean projection is orthogonal. LEACE is
orthogonal after whitening, which moves the rows least.
"""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import one_hot, pad

from probes.errors import ProbeError
from probes.features import as_matrix
from probes.labels import as_column, as_numbers
from probes.moments import Moments

ERASERS = ("leace", "mean")
_NEGLIGIBLE = 1e-12

Rows = TypeVar("Rows", Tensor, np.ndarray)


@dataclass(frozen=True, eq=False)
class Eraser:
    """The map x − (x − mean) @ readers.T @ directions. It keeps its input's type, dtype and device."""

    mean: Float[Tensor, " d"]
    readers: Float[Tensor, "rank d"]
    directions: Float[Tensor, "rank d"]

    def __call__(self, x: Rows) -> Rows:
        if not isinstance(x, Tensor):
            return self(torch.tensor(np.ascontiguousarray(x))).numpy()
        if x.shape[-1] != len(self.mean):
            raise ProbeError(f"x has {x.shape[-1]} features but the eraser has {len(self.mean)}")
        rows = x.to(torch.promote_types(x.dtype, torch.float32))
        erased = rows - (rows - self.mean.to(rows)) @ self.readers.to(rows).T @ self.directions.to(rows)
        return erased.to(x.dtype) if x.is_floating_point() else erased


class EraserFitter:
    """Call `update` with each batch, then `eraser`. A batch need not hold every class.

    LEACE shrinks correlations between features towards zero by `shrinkage`, by default d / (n + d), because
    few rows estimate them badly. 0 gives exact LEACE. The class means come out equal at any value.
    """

    def __init__(self, method: str = "leace", *, shrinkage: float | None = None, continuous: bool = False):
        if method not in ERASERS:
            raise ProbeError(f"unknown eraser {method!r}: choose from {', '.join(ERASERS)}")
        if shrinkage is not None and not 0 <= shrinkage <= 1:
            raise ProbeError(f"shrinkage must lie between 0 and 1, not {shrinkage}")
        self.method, self.shrinkage, self.continuous = method, shrinkage, continuous
        self._classes: dict[Any, int] = {}
        self._range = (np.inf, -np.inf)
        self._moments: Moments | None = None

    def update(self, x: Any, y: Any) -> Self:
        column = as_column(y, "y")
        rows = as_matrix(x, rows=len(column)).double()
        if self._moments is not None and rows.shape[1] != len(self._moments.x_mean):
            raise ProbeError(f"x has {rows.shape[1]} features but earlier batches had {len(self._moments.x_mean)}")
        if self.continuous:
            values = torch.from_numpy(as_numbers(column))
            targets = values[None]
        else:
            values = torch.tensor([self._classes.setdefault(label, len(self._classes)) for label in column])
            targets = one_hot(values, len(self._classes)).T
        self._range = min(self._range[0], float(values.min())), max(self._range[1], float(values.max()))
        batch = Moments.of(rows, targets.to(rows), scatter=self.method == "leace")
        self._moments = batch if self._moments is None else _widen(self._moments, len(targets)) + batch
        return self

    def eraser(self) -> Eraser:
        moments = self._moments
        if moments is None or self._range[0] == self._range[1]:
            raise ProbeError("an eraser needs rows of more than one class or value")
        scale = moments.scale(standardize=self.method == "leace")
        # Class indicators sum to one, so the first adds nothing.
        cross = (moments.cross if self.continuous else moments.cross[1:]) * scale
        _, sizes, basis = torch.linalg.svd(cross, full_matrices=False)
        largest_possible = moments.count * moments.spread(scale).sqrt() * (self._range[1] - self._range[0])
        basis = basis[sizes > torch.finfo(sizes.dtype).eps * largest_possible]

        readers = basis if self.method == "mean" else basis @ self._precision(moments, scale)
        readers = torch.linalg.solve(readers @ basis.T, readers)
        return Eraser(moments.x_mean, readers * scale, torch.where(scale > 0, basis / scale, 0))

    def _precision(self, moments: Moments, scale: Float[Tensor, " d"]) -> Float[Tensor, "d d"]:
        assert moments.scatter is not None
        default = len(scale) / (float(moments.count) + len(scale))
        shrinkage = default if self.shrinkage is None else self.shrinkage
        correlation = moments.scatter * scale.outer(scale) * (1 - shrinkage) / moments.count
        correlation.diagonal().add_(shrinkage)
        precision: Tensor = torch.linalg.pinv(correlation, hermitian=True, rtol=_NEGLIGIBLE)
        return precision


def fit_eraser(
    x: Any, y: Any, method: str = "leace", *, shrinkage: float | None = None, continuous: bool = False
) -> Eraser:
    """`EraserFitter` for rows that fit in memory."""
    return EraserFitter(method, shrinkage=shrinkage, continuous=continuous).update(x, y).eraser()


def _widen(moments: Moments, classes: int) -> Moments:
    """Add zeros for the classes that these rows did not hold."""
    new = classes - len(moments.target_mean)
    return replace(moments, target_mean=pad(moments.target_mean, (0, new)), cross=pad(moments.cross, (0, 0, 0, new)))
