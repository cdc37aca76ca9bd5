"""Which of the engine's quicker routes give a model's own results."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Abilities:
    """Without any, the model is shown one whole prompt at a time, and runs as it would on its own."""

    pads: bool = False  # a token does not depend on those after it, so rows may be batched, padded or cut short
    caches: bool = False  # its own cache serves for decoding
    pads_left: bool = False  # so prompts of unequal length may be decoded together
    packs: bool = False  # it follows the engine's positions, masks and pool of keys
    takes_shortcuts: bool = False  # and it does so on the engine's own kernels
    resumes: bool = False  # it can start at a later block, given the residual stream there
    splits_head: bool = False  # its output layer may run apart, on the tokens that are read

    def under_hooks(self, reach_head: bool) -> Self:
        """What is left when a user's hook, which may find tokens by their position, is on the model."""
        return type(self)(caches=self.caches, splits_head=self.splits_head and not reach_head)
