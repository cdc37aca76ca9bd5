"""The output layer in float32: bfloat16 logits near 20 are 0.125 apart."""

from typing import Any

import torch
from accelerate.utils import align_module_device
from jaxtyping import Float
from torch import Tensor

from implicit.engine.gpu.support import AMPERE
from implicit.engine.kernels import fast_products
from implicit.errors import InputError


class Unembedding:
    """For one call, because it may hold a float32 copy of the weights."""

    def __init__(self) -> None:
        self._copy: tuple[Tensor, Tensor | None] | None = None

    def __call__(self, head: Any, hidden: Float[Tensor, "read d"]) -> Float[Tensor, "read vocabulary"]:
        if not head.weight.is_floating_point():
            raise InputError("The model's output layer is quantised; leave it in floating point.")
        if _sums_in_float32(head.weight, hidden):
            logits = torch.mm(hidden, head.weight.T, out_dtype=torch.float32)
            return logits if head.bias is None else logits.add_(head.bias)
        if self._copy is None:
            with align_module_device(head):
                self._copy = head.weight.float(), None if head.bias is None else head.bias.float()
        weight, bias = self._copy
        with fast_products(weight.device):
            return torch.nn.functional.linear(hidden.to(weight), weight, bias)


def _sums_in_float32(weight: Tensor, hidden: Tensor) -> bool:
    """A GPU's tensor cores multiply 16-bit numbers exactly and add them in float32, so they need no copy."""
    return (
        weight.is_cuda
        and (weight.device, weight.dtype) == (hidden.device, hidden.dtype)
        and weight.dtype in (torch.bfloat16, torch.float16)
        and hidden.numel() > 0
        and not torch.is_grad_enabled()
        and torch.cuda.get_device_capability(weight.device) >= AMPERE
    )
