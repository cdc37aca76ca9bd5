"""Faster float32 matrix products on x86 processors.

torch sends them to MKL, which runs at half speed on AMD. oneDNN ships in the same wheel, gives
the same result up to rounding, and is what torch itself uses for bfloat16.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


def _plain_float32(*tensors: torch.Tensor | None) -> bool:
    return all(
        tensor is None
        or (type(tensor) in (torch.Tensor, torch.nn.Parameter) and tensor.dtype == torch.float32 and tensor.is_cpu)
        for tensor in tensors
    )


class _OneDnnProducts(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is torch.nn.functional.linear and not kwargs:
            inputs, weight, bias = args[0], args[1], args[2] if len(args) > 2 else None
        elif func is torch.addmm and not kwargs and args[0].ndim == 1:  # GPT-2's linear layers
            bias, inputs, weight = args[0], args[1], args[2].T
        else:
            return func(*args, **kwargs or {})
        strided = not (weight.is_contiguous() or weight.T.is_contiguous())  # oneDNN crawls on these
        if strided or not _plain_float32(inputs, weight, bias) or not inputs.numel() or torch.is_grad_enabled():
            return func(*args)
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def fast_products(device: torch.device) -> AbstractContextManager[Any]:
    x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if device.type == "cpu" and x86 and torch.backends.mkldnn.is_available():
        return _OneDnnProducts()
    return nullcontext()
