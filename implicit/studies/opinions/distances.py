"""How alike two distributions of answers on one scale are."""

import numpy as np
from numpy.typing import ArrayLike

from implicit.errors import InputError
from implicit.stats.estimate import Array


def alignment(p: ArrayLike, q: ArrayLike, positions: ArrayLike) -> float:
    """1 less the Wasserstein distance between `p` and `q`, as a share of the scale's length.

    `p` and `q` are counts or probabilities of the options, which stand at `positions`, in any order.

    >>> round(alignment([59, 411, 566], [119, 508, 402], [1, 2, 3]), 7)
    0.892821
    """
    places = _numbers(positions, "positions")
    if np.ptp(places) == 0:
        raise InputError("All the positions are equal, so the options lie on no scale and have no alignment.")
    weights = {"p": _numbers(p, "p"), "q": _numbers(q, "q")}
    for name, values in weights.items():
        if len(values) != len(places):
            raise InputError(f"`{name}` has {len(values)} options, and `positions` {len(places)}. Leave out refusals.")
        if (values < 0).any() or not values.any():
            raise InputError(f"`{name}` needs counts or probabilities: none below 0, and some above.")
    return float(1 - distance(*(profile(values, places) for values in weights.values())))


def profile(weights: Array, positions: Array) -> Array:
    """The area under each step of the cumulative distribution, on a scale of length 1. The last axis is the options.

    It is NaN where there is no weight, or no scale. Profiles average as their distributions do.
    """
    order = np.argsort(positions, axis=-1, kind="stable")
    steps = np.diff(np.take_along_axis(positions, order, axis=-1), axis=-1)
    cumulative = np.take_along_axis(weights, np.broadcast_to(order, weights.shape), axis=-1).cumsum(axis=-1)
    with np.errstate(invalid="ignore"):
        areas: Array = cumulative[..., :-1] / cumulative[..., -1:] * steps / steps.sum(axis=-1, keepdims=True)
    return areas


def distance(one: Array, other: Array) -> Array:
    """The Wasserstein distance between two profiles, from 0 to 1."""
    distances: Array = np.minimum(np.abs(one - other).sum(axis=-1), 1)
    return distances


def mean_position(areas: Array) -> Array:
    """Of a profile: 0 is the scale's lowest position, and 1 its highest."""
    positions: Array = 1 - areas.sum(axis=-1)
    return positions


def _numbers(values: ArrayLike, name: str) -> Array:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        numbers = np.array([])
    if numbers.ndim != 1 or not numbers.size or not np.isfinite(numbers).all():
        raise InputError(f"`{name}` must be a list of finite numbers, one for each option.")
    return numbers
