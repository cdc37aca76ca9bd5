"""Fit probes as plain functions of tensors, any number at once."""

import math

import torch
from jaxtyping import Float, Shaped
from torch import Tensor

from probes.closed_form import ClosedForm, needs_scatter
from probes.errors import ProbeError
from probes.linear import Linear
from probes.logistic import fit_logistic, inverse_curvature
from probes.moments import Moments

METHODS = ("mean", "lda", "ridge", "logistic")


def fit_binary(
    x: Float[Tensor, "*batch n d"],
    y: Shaped[Tensor, "*batch n"],
    method: str = "mean",
    weight: Shaped[Tensor, "*batch n"] | None = None,
    penalty: float | None = None,
) -> tuple[Float[Tensor, "*batch d"], Float[Tensor, "*batch"]]:
    """Fit `coef` and `intercept` so that `x @ coef + intercept` is positive for class 1.

    `y` holds 0 and 1, and a `weight` of 0 leaves a row out. Leading dimensions broadcast.
    For "mean", `coef` is the difference of the class means. `penalty` is scikit-learn's `alpha` for
    ridge, `1 / C` for logistic and `shrinkage` for LDA; by default it follows the size of the features.
    """
    check_method(method, penalty)
    x = x.to(torch.promote_types(x.dtype, torch.float32))
    y = y.to(x)
    weight = x.new_ones(x.shape[-2]) if weight is None else weight.to(x)
    if not x.shape[-2] == y.shape[-1] == weight.shape[-1]:
        raise ProbeError(f"x has {x.shape[-2]} rows, y has {y.shape[-1]} and weight has {weight.shape[-1]}")
    if not x.isfinite().all():
        raise ProbeError("x holds NaN or infinity")
    if not ((y == 0) | (y == 1)).all():
        raise ProbeError("y must hold only 0 and 1")
    if not (weight.isfinite() & (weight >= 0)).all():
        raise ProbeError("weights must be finite and not negative")
    if not (((weight * y).sum(-1) > 0) & ((weight * (1 - y)).sum(-1) > 0)).all():
        raise ProbeError("a fit has only one class among its rows of positive weight")
    (coef, intercept), _ = fit(x, y[..., None, :], method, weight, penalty)
    return coef[..., 0, :], intercept[..., 0]


def fit(
    x: Float[Tensor, "*batch n d"],
    targets: Float[Tensor, "*batch k n"],
    method: str,
    weight: Float[Tensor, "*batch n"] | None = None,
    penalty: float | None = None,
    standardize: bool = False,
) -> tuple[Linear, Float[Tensor, "*batch 1"]]:
    """Fit class indicators, or any values by "regression"; return the map and the penalty it used."""
    moments = Moments.of(x, targets, weight, scatter=needs_scatter(method, *x.shape[-2:]))
    if not moments.squares.sum(-1).isfinite().all():
        raise ProbeError(f"the squares of x overflow {x.dtype}: rescale it")
    weight = x.new_ones(x.shape[-2]) if weight is None else weight
    scale = moments.scale(standardize)
    strength = default_penalty(method, moments, scale) if penalty is None else x.new_tensor([penalty])
    if method == "logistic":
        inverse = _shared_inverse(x, penalty, standardize)
        return fit_logistic(x, targets, weight, moments, scale, strength, inverse), strength
    problem = ClosedForm(moments, scale, (x, targets, weight))
    if method == "lda" and penalty is not None:
        strength = problem.within_variance * penalty / (1 - penalty)
    return problem.fit(method, strength), problem.stated_penalty(method, strength)


def default_penalty(method: str, moments: Moments, scale: Float[Tensor, "*batch d"]) -> Float[Tensor, "*batch 1"]:
    """The rows' mean squared distance from their mean, so that rescaling x changes no decision.

    The log loss curves at most a quarter as much as the squared loss, and gets a quarter of the penalty.
    """
    return moments.spread(scale) / (4 if method == "logistic" else 1)


def check_method(method: str, penalty: float | None = None) -> None:
    if method not in METHODS:
        raise ProbeError(f"unknown method {method!r}: choose from {', '.join(METHODS)}")
    if penalty is None:
        return
    if method == "mean":
        raise ProbeError("the mean difference takes no penalty")
    if method == "lda" and not 0 < penalty < 1:
        raise ProbeError(f"LDA's penalty is a shrinkage strictly between 0 and 1, not {penalty}")
    if not 0 < penalty < math.inf:
        raise ProbeError(f"the penalty must be positive and finite, not {penalty}")


def _shared_inverse(x: Float[Tensor, "*batch n d"], penalty: float | None, standardize: bool) -> Tensor | None:
    """One preconditioner for all the labellings and weightings of x."""
    rows, features = x.shape[-2:]
    moments = Moments.of(x, x.new_zeros(1, rows), scatter=features <= rows)
    scale = moments.scale(standardize)
    strength = default_penalty("logistic", moments, scale) if penalty is None else x.new_tensor([penalty])
    return inverse_curvature(moments, scale, strength)
