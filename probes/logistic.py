"""Many logistic regressions at once, by preconditioned conjugate gradients.

Problems that share their rows (folds, penalties, permutations) advance together, so a step costs two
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
_TOLERANCE = {torch.float32: 1e-4, torch.float64: 1e-9}


def fit_logistic(
    x: Float[Tensor, "*batch n d"],
    targets: Float[Tensor, "*batch k n"],
    weight: Float[Tensor, "*batch n"],
    moments: Moments,
    scale: Float[Tensor, "*batch d"],
    penalty: Float[Tensor, "*batch 1"],
) -> Linear:
    """Minimise the weighted sum of log losses plus `penalty` / 2 × |coef / scale|².

    `moments` describe the weighted rows. One target is a binary problem and more are multinomial.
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

    diagonal = (moments.squares * scale * scale)[..., None, :] / 4 + penalty
    diagonal = torch.cat([diagonal, (moments.count[..., None] / 4).expand_as(diagonal[..., :1])], -1)

    parameters = x.new_zeros(*batch, targets.shape[-2], x.shape[-1] + 1)
    logits = x.new_zeros(*batch, *targets.shape[-2:])
    probability = _probability(logits)
    gradient = gradient_at(parameters, probability)
    direction = -gradient / diagonal
    size = -_dot(gradient, direction)
    # The floor stops a problem that starts at its optimum from chasing rounding error.
    goal = _TOLERANCE[x.dtype] ** 2 * size.clamp_min(1)

    for _ in range(_MAX_STEPS):
        active = size > goal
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
        descent = -gradient / diagonal
        momentum = (_dot(previous - gradient, descent) / size.maximum(goal)).clamp_min(0)  # Polak–Ribière
        size = -_dot(gradient, descent)
        uphill = momentum * _dot(gradient, direction) >= size
        direction = descent.addcmul_(momentum * ~uphill, direction)
    else:
        message = f"logistic regression did not converge in {_MAX_STEPS} steps: raise the penalty"
        warnings.warn(message, ProbeWarning, stacklevel=2)
    return as_linear(parameters)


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
