"""Weights in 8 or 4 bits, by bitsandbytes."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import BitsAndBytesConfig

from implicit.engine import architectures
from implicit.errors import require_extra

_BITS = {"int8": 8, "nf4": 4.5}  # nf4 has a float32 scale for every 64 weights


def options(dtype: Any, precision: torch.dtype) -> dict[str, Any]:
    """What `from_pretrained` needs to quantise to `dtype`, and to compute in `precision`."""
    if dtype not in _BITS:
        return {}
    require_extra("bitsandbytes", f"The dtype {dtype}")
    if dtype == "int8":
        return {"quantization_config": BitsAndBytesConfig(load_in_8bit=True)}
    config = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=precision)
    return {"quantization_config": config}


def keep_weights_fixed(network: nn.Module) -> None:
    """On some processors, a 4-bit layer would round its scales again at its first pass, and lose its gradient."""
    for module in network.modules():
        if "support_avx512bf16_for_cpu" in vars(module):
            vars(module)["support_avx512bf16_for_cpu"] = False


def dtype_name(network: Any) -> str:
    """The `dtype` that loads the model as it is now."""
    config = getattr(network.config, "quantization_config", None)
    if getattr(config, "load_in_8bit", False):
        return "int8"
    if getattr(config, "load_in_4bit", False) and getattr(config, "bnb_4bit_quant_type", None) == "nf4":
        return "nf4"
    return str(network.dtype).removeprefix("torch.")


def weight_bytes(network: Any, dtype: Any) -> int:
    """About what an unquantised model would take, once loaded in `dtype`."""
    size = sum(weight.nbytes for weight in network.parameters())
    if dtype in _BITS:
        modules = architectures.find_blocks(network).modules()
        weights = [module.weight for module in modules if isinstance(module, nn.Linear)]
        size -= sum(weight.nbytes - weight.numel() * _BITS[dtype] / 8 for weight in weights)
    return int(size)


def scales(network: nn.Module) -> dict[str, Tensor]:
    """What a quantised model saves beside its parameters and buffers. Its weights mean nothing without them."""
    if not getattr(network, "is_quantized", False):
        return {}
    named = (*network.named_parameters(remove_duplicate=False), *network.named_buffers(remove_duplicate=False))
    known = {name for name, _ in named}
    saved = network.state_dict()
    return {name: saved[name] for name in sorted(saved.keys() - known) if isinstance(saved[name], Tensor)}
