"""Places in a model where a value can be read, and how that value is laid out."""

from dataclasses import dataclass
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor

from implicit.engine.hooks import Visitor
from implicit.errors import InputError

# Real batches can have as many tokens as the model has heads, so axes are told apart on a batch of odd sizes.
PROBE = torch.arange(3 * 11).view(3, 11)


@dataclass(frozen=True)
class Site:
    name: str
    layer: int | None  # None when the name is a path from the top of the model, not from a block


def token_axis(site: Site, value: Any) -> int:
    """The axis that runs over tokens in a site's value for `PROBE`; 0 if the rows are joined end to end."""
    shape = value.shape if isinstance(value, Tensor) and value.ndim else (0,)
    axes = [axis for axis, size in enumerate(shape) if size == PROBE.shape[1]]
    # An expert is handed its tokens in the router's order.
    if "experts" not in site.name.split(".")[:-1]:
        if shape[0] == PROBE.numel() and not axes:
            return 0
        if shape[0] == len(PROBE) and len(axes) == 1:
            return axes[0]
    reason = ": it has a value for each pair of tokens" if len(axes) > 1 else ""
    raise InputError(f"Site {site.name!r} does not hold one vector a token{reason}.")


def by_token(site: Site, value: Tensor, axis: int, tokens: Tensor) -> Float[Tensor, "token d"]:
    """One row for each of a batch's tokens. Further axes, such as heads, are joined into `d`."""
    value = value.movedim(axis, 1).flatten(0, 1) if axis else value
    if len(value) != tokens.numel():
        raise InputError(f"Site {site.name!r} does not hold one vector a token.")
    return value.reshape(len(value), -1)


def after_virtual_tokens(visit: Visitor, virtual: int, tokens: int, value: Any) -> Tensor | None:
    """Visits a value without the tokens that a soft prompt has put before each row's own."""
    if not isinstance(value, Tensor) or value.shape[1:2] != (virtual + tokens,):
        return visit(value)
    new = visit(value[:, virtual:])
    return None if new is None else torch.cat([value[:, :virtual], new], dim=1)


def laid_out_like(value: Tensor, axis: int, rows: Float[Tensor, "token d"]) -> Tensor:
    """Undoes `by_token`."""
    return rows.reshape(value.movedim(axis, 1).shape).movedim(1, axis) if axis else rows.reshape(value.shape)
