"""Chooses each next token."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from implicit.engine.gpu.transfers import sent
from implicit.engine.runner import require_finite
from implicit.engine.tree import Indices
from implicit.errors import InputError

Logits = Float[Tensor, "sequence vocabulary"]


@dataclass(frozen=True)
class Sampler:
    """Each prompt owns its random numbers, so its text does not depend on how prompts are batched."""

    temperature: float
    draws: Float[Tensor, "prompt step"]

    @classmethod
    def of(cls, prompts: int, steps: int, temperature: float, seed: int) -> "Sampler":
        if not isinstance(steps, Integral) or steps < 1:
            raise InputError(f"max_new_tokens must be a whole number, at least 1, not {steps!r}.")
        if not isinstance(temperature, Real) or not 0 <= temperature < np.inf:
            raise InputError(f"temperature must be a number, at least 0, not {temperature!r}.")
        if not isinstance(seed, Integral) or not -(1 << 63) <= seed < 1 << 64:
            raise InputError(f"seed must be a whole number that fits in 64 bits, not {seed!r}.")
        return cls(temperature, torch.rand(prompts, steps, generator=torch.Generator().manual_seed(int(seed))))

    def choose(self, logits: Logits, prompts: Indices, steps: Indices) -> Int[Tensor, " sequence"]:
        """Overwrites `logits`."""
        top = logits.amax(dim=-1)
        if self.temperature < torch.finfo(logits.dtype).tiny:  # it would divide by zero
            chosen = logits.argmax(dim=-1)
        else:
            cumulative = logits.sub_(top[:, None]).div_(self.temperature).exp_().cumsum_(dim=-1)
            share = 1 - sent(self.draws[prompts, steps, None], logits.device)  # above 0: an impossible token never wins
            chosen = torch.searchsorted(cumulative, share * cumulative[:, -1:])[:, 0]
        chosen = chosen.where(top.isfinite(), -1).cpu()  # one copy, so one wait for a GPU
        if (chosen < 0).any():
            require_finite(top, prompts, "logits")
        return chosen
