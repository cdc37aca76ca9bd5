"""Mean difference, ridge and shrinkage LDA, from moments.

Only a Cholesky factor is costly, and it does not depend on the labels. So any number of label
permutations, stacked on a leading dimension of the targets, share one.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from jaxtyping import Float
from torch import Tensor

from probes.errors import ProbeError
from probes.linear import Linear
from probes.moments import Moments


def needs_scatter(method: str, rows: int, features: int) -> bool:
    """With fewer rows than features, the n × n Gram matrix stands in for the d × d scatter."""
    return method in ("lda", "ridge", "regression") and features <= rows


@dataclass(frozen=True)
class ClosedForm:
    """A training set ready to be solved at any penalty.

    Penalties apply to features multiplied by `scale`; the fitted map takes unscaled features.
    `rows` holds x, targets and weight, and is needed only where the moments have no scatter.
    """

    moments: Moments
    scale: Float[Tensor, "*batch d"]
    rows: tuple[Tensor, Tensor, Tensor] | None = None

    def fit(self, method: str, penalty: Float[Tensor, "*batch 1"]) -> Linear:
        """`penalty` is added to the diagonal of the total (ridge) or within-class (LDA) scatter."""
        if method == "mean":
            return self._split_at_midpoint(self._contrasts, bias=0)
        slope = self._regress(penalty)
        if method == "regression":
            return self._unscale(slope, self.moments.target_mean)
        if method == "lda":
            return self._discriminant(slope, penalty)
        # Targets t become 2t − 1, which puts the boundary between 0 and 1 at zero.
        return self._unscale(2 * slope, 2 * self.moments.target_mean - 1)

    def stated_penalty(self, method: str, penalty: Float[Tensor, "*batch 1"]) -> Float[Tensor, "*batch 1"]:
        """The same penalty as scikit-learn states it, which for LDA is a shrinkage."""
        return penalty / (penalty + self.within_variance) if method == "lda" else penalty

    @cached_property
    def within_variance(self) -> Float[Tensor, "*batch 1"]:
        """The mean diagonal entry of the within-class scatter: what LDA shrinks towards."""
        total = self.moments.spread(self.scale) * self.moments.count
        within = total - (self._cross * self._contrasts).sum((-2, -1))[..., None]
        # Classes that are single points leave nothing, and the system would be singular.
        return within.maximum(total * torch.finfo(total.dtype).eps ** 0.5) / self.scale.shape[-1]

    @cached_property
    def _cross(self) -> Float[Tensor, "*batch k d"]:
        return self.moments.cross * self.scale[..., None, :]

    @property
    def _binary(self) -> bool:
        return self.moments.target_mean.shape[-1] == 1

    @cached_property
    def _mass(self) -> Float[Tensor, "*batch k"]:
        share = self.moments.target_mean
        return self.moments.count * (share * (1 - share) if self._binary else share)

    @cached_property
    def _contrasts(self) -> Float[Tensor, "*batch k d"]:
        """Class 1's mean minus class 0's or, with more classes, each mean minus the grand mean."""
        return self._cross / self._mass[..., None]

    @cached_property
    def _system(self) -> tuple[Tensor, Tensor, Tensor | None]:
        """The matrix to factor, its right-hand sides and, in the dual form, the rows to map back by."""
        if self.moments.scatter is not None:
            return self.moments.scatter * self.scale[..., None] * self.scale[..., None, :], self._cross, None
        assert self.rows is not None
        x, targets, weight = self.rows
        root = weight.sqrt()
        x = (x - self.moments.x_mean[..., None, :]) * self.scale[..., None, :] * root[..., None]
        return x @ x.mT, (targets - self.moments.target_mean[..., None]) * root[..., None, :], x

    def _regress(self, penalty: Float[Tensor, "*batch 1"]) -> Float[Tensor, "*batch k d"]:
        matrix, sides, rows = self._system
        solution = _solve(matrix, penalty, sides)
        return solution if rows is None else torch.einsum("...kn,...nd->...kd", solution, rows)

    def _discriminant(self, slope: Float[Tensor, "*batch k d"], penalty: Float[Tensor, "*batch 1"]) -> Linear:
        """LDA from the ridge slope by Woodbury's identity: the two scatters differ by rank k."""
        unexplained = torch.diag_embed(self._mass) - slope @ self._cross.mT
        coef = torch.linalg.solve(unexplained, slope)
        coef = coef * (self.moments.count * (1 + penalty / self.within_variance))[..., None]
        share = self.moments.target_mean
        return self._split_at_midpoint(coef, bias=share.logit() if self._binary else share.log())

    def _split_at_midpoint(self, coef: Float[Tensor, "*batch k d"], bias: Tensor | float) -> Linear:
        to_midpoint = 0.5 - self.moments.target_mean if self._binary else 0.5
        return self._unscale(coef, bias - to_midpoint * (coef * self._contrasts).sum(-1))

    def _unscale(self, coef: Float[Tensor, "*batch k d"], at_mean: Float[Tensor, "*batch k"]) -> Linear:
        return Linear.through(coef * self.scale[..., None, :], self.moments.x_mean, at_mean)


def _solve(
    matrix: Float[Tensor, "*batch m m"],
    penalty: Float[Tensor, "*batch 1"],
    sides: Float[Tensor, "*batch k m"],
) -> Float[Tensor, "*batch k m"]:
    size = matrix.shape[-1]
    penalised = matrix.expand(*torch.broadcast_shapes(matrix.shape[:-1], penalty.shape), size).clone()
    penalised.diagonal(dim1=-2, dim2=-1).add_(penalty)
    factor, failed = torch.linalg.cholesky_ex(penalised.mT)
    if failed.any():
        raise ProbeError("the penalty is too small for features of this size: raise it or standardize them")
    # Torch would copy a shared factor for each set of sides, so make them one set.
    stacked = sides.reshape(-1, size) if factor.ndim == 2 else sides
    halfway = torch.linalg.solve_triangular(factor, stacked.mT, upper=False)
    solution: Tensor = torch.linalg.solve_triangular(factor.mT, halfway, upper=True).mT
    return solution.reshape(sides.shape) if factor.ndim == 2 else solution
