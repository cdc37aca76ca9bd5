"""Edits: values that say how to change a model's activations, and where. `model.apply` puts them to work."""

from implicit.edits.base import Edit, load_edit
from implicit.edits.directions import Direction, load_direction
from implicit.edits.finding import direction, stereotype_direction, store_direction
from implicit.edits.linear import Erase, LowRank, Steer
from implicit.edits.patch import Patch

__all__ = [
    "Direction",
    "Edit",
    "Erase",
    "LowRank",
    "Patch",
    "Steer",
    "direction",
    "load_direction",
    "load_edit",
    "stereotype_direction",
    "store_direction",
]
