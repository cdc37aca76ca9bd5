"""Activation patching between swapped prompts: where in a model the swap acts on its choice."""

from implicit.locating.plan import locate
from implicit.locating.result import Location

__all__ = ["Location", "locate"]
