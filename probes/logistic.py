"""Many logistic regressions at once, by preconditioned conjugate gradients (Polak–Ribière).

Problems that share their rows (folds, permutations) advance together, so a step costs two
matrix products for all of them. Logits are linear along a step, so the line search never touches x.
"""

import warnings

import torch
from jaxtyping import Float
from torch import Tensor

from probes.errors import ProbeWarning
from probes.linear import Linear
from probes.moments import Moments

_MAX_STEPS = 5000
_MAX_LINE_STEPS = 30
_TYPICAL_CURVATURE = 0.1  # Of the log loss at a row: 0.25 on the boundary, 0 far from it.
_TOLERANCE = {torch.float32: 1e-4, torch.float64: 1e-9}


def fit_logistic(
    x: Float[Tensor, "*batch n d"],
    targets: Float[Tensor, "*batch k n"],
    weight: Float[Tensor, "*batch n"],
    moments: Moments,
    scale: Float[Tensor, "*batch d"],
    penalty: Float[Tensor, "*batch 1"],
    inverse: Float[Tensor, "*batch d d"] | None,
) -> Linear:
    """Minimise the weighted sum of log losses plus `penalty` / 2 × |coef / scale|².

    `moments` describe the weighted rows. One target is a binary problem and more are multinomial.
    `inverse`, from `inverse_curvature`, shortens the way to the optimum and does not move it.
    """
    batch = torch.broadcast_shapes(x.shape[:-2], targets.shape[:-2], weight.shape[:-1], penalty.shape[:-1])
    weight, penalty = weight[..., None, :], penalty[..., None]
    centre, factor = moments.x_mean[..., None, :], scale[..., None, :]

    # Parameters are the slope on centred, scaled features, then the logit at the centre.
    def as_linear(parameters: Tensor) -> Linear:
        return Linear.through(parameters[..., :-1] * factor, moments.x_mean, parameters[..., -1])

    def gradient_at(parameters: Tensor, probability: Tensor) -> Tensor:
        residual = (probability - targets) * weight
        total = residual.sum(-1, keepdim=True)
        slope = (torch.einsum("...kn,...nd->...kd", residual, x) - total * centre) * factor
        return torch.cat([slope + penalty * parameters[..., :-1], total], -1)

    diagonal = (moments.squares * scale * scale)[..., None, :] * _TYPICAL_CURVATURE + penalty
    diagonal = torch.cat([diagonal, (moments.count[..., None] * _TYPICAL_CURVATURE).expand_as(diagonal[..., :1])], -1)

    def descent_from(gradient: Tensor) -> Tensor:
        descent = gradient / diagonal
        if inverse is not None:
            descent[..., :-1] = torch.einsum("...kd,...de->...ke", gradient[..., :-1], inverse)
        return -descent

    parameters = x.new_zeros(*batch, targets.shape[-2], x.shape[-1] + 1)
    logits = x.new_zeros(*batch, *targets.shape[-2:])
    probability = _probability(logits)
    gradient = gradient_at(parameters, probability)
    direction = descent_from(gradient)
    size = -_dot(gradient, direction)
    # The floor stops a problem that starts at its optimum from chasing rounding error.
    goal = _TOLERANCE[x.dtype] ** 2 * _dot(gradient, gradient / diagonal).clamp_min(1)

    for _ in range(_MAX_STEPS):
        active = _dot(gradient, gradient / diagonal) > goal
        if not active.any():
            break
        direction = direction * active
        change = as_linear(direction)(x)
        step, probability = _line_search(
            logits,
            change,
            probability,
            weight,
            slope=_dot(gradient, direction),
            stiffness=penalty * _dot(direction[..., :-1], direction[..., :-1]),
        )
        parameters.addcmul_(step, direction)
        logits.addcmul_(step, change)

        previous, gradient = gradient, gradient_at(parameters, probability)
        descent = descent_from(gradient)
        momentum = torch.where(active, _dot(previous - gradient, descent) / size, 0).clamp_min(0)
        size = -_dot(gradient, descent)
        uphill = momentum * _dot(gradient, direction) >= size
        direction = descent.addcmul_(momentum * ~uphill, direction)
    else:
        message = f"logistic regression did not converge in {_MAX_STEPS} steps: raise the penalty"
        warnings.warn(message, ProbeWarning, stacklevel=2)
    return as_linear(parameters)


def inverse_curvature(
    all_rows: Moments, scale: Float[Tensor, "*batch d"], penalty: Float[Tensor, "*batch 1"]
) -> Float[Tensor, "*batch d d"] | None:
    """A guess at the inverse Hessian that serves every problem on these rows, if they have a scatter."""
    if all_rows.scatter is None:
        return None
    curvature = all_rows.scatter * scale[..., None] * scale[..., None, :] * _TYPICAL_CURVATURE
    # The share of the diagonal keeps the matrix invertible whatever the penalty.
    ridge = torch.diag_embed(penalty + 1e-3 * curvature.diagonal(dim1=-2, dim2=-1))
    return torch.cholesky_inverse(torch.linalg.cholesky((curvature + ridge).mT))


def _line_search(
    logits: Tensor, change: Tensor, start: Tensor, weight: Tensor, slope: Tensor, stiffness: Tensor
) -> tuple[Tensor, Tensor]:
    """The step along `change` that about minimises the loss, and the probabilities there.

    Newton's method on the derivative, which starts at `slope`; it bisects when a step leaves the bracket.
    `stiffness` is the penalty's share of the second derivative.
    """
    weighted = weight * change
    step, low, high = torch.zeros_like(slope), torch.zeros_like(slope), torch.full_like(slope, torch.inf)
    probability, derivative, searching = start, slope, slope < 0
    for _ in range(_MAX_LINE_STEPS):
        moved = probability * change
        mean_change = moved.sum(-2, keepdim=True)
        curvature = _dot(moved, weighted) - _dot(mean_change * weight, mean_change)
        newton = step - derivative / (curvature.clamp_min(0) + stiffness)
        fallback = torch.where(high.isinf(), 2 * low + 1, (low + high) / 2)
        step = torch.where(searching, torch.where((low < newton) & (newton < high), newton, fallback), step)

        probability = _probability(logits.addcmul(step, change))
        derivative = slope + _dot(probability - start, weighted) + step * stiffness
        searching = searching & (derivative.abs() > -0.1 * slope)
        if not searching.any():
            break
        low, high = torch.where(derivative < 0, step, low), torch.where(derivative < 0, high, step)
    return step, probability


def _probability(logits: Float[Tensor, "*batch k n"]) -> Float[Tensor, "*batch k n"]:
    return logits.sigmoid() if logits.shape[-2] == 1 else logits.softmax(-2)


def _dot(a: Float[Tensor, "*batch k m"], b: Float[Tensor, "*batch k m"]) -> Float[Tensor, "*batch 1 1"]:
    return (a * b).sum((-2, -1), keepdim=True)
