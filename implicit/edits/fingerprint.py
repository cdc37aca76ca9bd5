"""Tells a model by its weights, whatever its name, dtype or back end."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Self

import torch
from accelerate.utils import align_module_device
from jaxtyping import Float
from torch import Tensor

from implicit.engine import Model
from implicit.engine.gpu.transfers import sent
from implicit.errors import InputError

_SAMPLES = 64
# The most that rounding to bfloat16 and to float16 can set two copies of a weight apart.
_RELATIVE, _ABSOLUTE = 2**-8 + 2**-10, 2**-24
_WRAPPERS = re.compile(r"\._(original_component|orig_mod)")  # TransformerLens and `torch.compile` put these in a path


@dataclass(frozen=True, eq=False, repr=False)
class Fingerprint:
    """Some entries of every weight tensor. A hash would not survive a change of dtype."""

    model: str
    n_layers: int
    names: list[str]
    samples: Float[Tensor, "weight sample"]

    @classmethod
    def of(cls, model: Model) -> Self:
        shares = torch.rand(_SAMPLES, dtype=torch.float64, generator=torch.Generator().manual_seed(0))

        @cache
        def places(size: int, device: torch.device) -> Tensor:
            return sent((shares * size).long(), device)

        found = {}
        for path, module in model.backend.network.named_modules():
            if not module._parameters:
                continue
            with align_module_device(module):
                for name, weight in module.named_parameters(recurse=False):
                    if weight.is_floating_point() and weight.numel():
                        sample = weight.detach().reshape(-1)[places(weight.numel(), weight.device)]
                        found[_WRAPPERS.sub("", f"{path}.{name}")] = sample
        device = model.backend.device
        samples = torch.stack([row.to(device) for row in found.values()])
        return cls(model.name, model.n_layers, list(found), samples.float().cpu())

    def require_match(self, model: Model) -> None:
        if not self._matches(self.of(model)):
            other = "a model of that name with other weights" if model.name == self.model else model.name
            raise InputError(f"This edit was made for {self.model}, not for {other}. Make it again on this model.")

    def _matches(self, other: Self) -> bool:
        rows = {name: row for row, name in enumerate(other.names)}
        # A back end may split a weight, such as a joint projection, under new names.
        shared = [(row, rows[name]) for row, name in enumerate(self.names) if name in rows]
        if self.n_layers != other.n_layers or 2 * len(shared) <= min(len(self.names), len(rows)):
            return False
        mine, theirs = torch.tensor(shared).T
        return torch.allclose(self.samples[mine], other.samples[theirs], rtol=_RELATIVE, atol=_ABSOLUTE)
