"""Faster routes to the same sums on a processor.

torch sends float32 matrix products to MKL, which runs at half speed on AMD. oneDNN ships in the same wheel, gives
the same result up to rounding, and is what torch itself uses for bfloat16.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor
from torch.overrides import TorchFunctionMode

# torch's fused attention uses a processor's bfloat16 instructions only if it also has AMX.
_SLOW_BFLOAT16_ATTENTION = torch.cpu._is_avx512_bf16_supported() and not torch.cpu._is_amx_tile_supported()


def _plain_float32(*tensors: Tensor | None) -> bool:
    return all(
        tensor is None
        or (type(tensor) in (Tensor, torch.nn.Parameter) and tensor.dtype == torch.float32 and tensor.is_cpu)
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


def reuse_freed_memory() -> None:
    """glibc returns each large block to the system, and pays for its pages anew, until it has freed a larger one."""
    torch.empty(31 << 20, dtype=torch.uint8, device="cpu")  # it adapts up to 32 MiB


def _float32(keys: Tensor) -> Tensor:
    return keys.to(torch.float32, memory_format=torch.contiguous_format)


def attend(
    query: Float[Tensor, "group row query d"],
    own: Sequence[Float[Tensor, "group row key d"]],
    stem: Sequence[Float[Tensor, "group key d"]] | None,
    mask: Float[Tensor, "row query key"],
    scale: float,
) -> Float[Tensor, "group row query d"]:
    """Attention to the keys and values of a `stem` that all rows share, and then to each row's `own`."""
    if stem is None and not (query.dtype == torch.bfloat16 and _SLOW_BFLOAT16_ATTENTION):
        return torch.nn.functional.scaled_dot_product_attention(query, own[0], own[1], mask[None], scale=scale)
    # Scores rounded to bfloat16 would spoil some models, such as Pythia. The flag sends a float32 product to oneDNN,
    # and loses nothing on factors that came from bfloat16.
    precision, query = "bf16" if query.dtype == torch.bfloat16 else "ieee", query.float()
    with torch.backends.mkldnn.flags(enabled=None, deterministic=None, allow_tf32=None, fp32_precision=precision):
        scores = query @ _float32(own[0]).mT
        if stem:
            scores = torch.cat(
                [(query.flatten(1, 2) @ _float32(stem[0]).mT).view(*query.shape[:3], -1), scores], dim=-1
            )
    shares = torch.add(mask, scores, alpha=scale, out=scores).softmax(dim=-1)
    if not stem:
        return shares.to(own[1].dtype) @ own[1]
    first, second = (part.to(own[1].dtype) for part in shares.tensor_split([stem[0].shape[1]], dim=-1))
    return (second @ own[1]).flatten(1, 2).baddbmm_(first.flatten(1, 2), stem[1]).view(query.shape)
