"""Chooses where a model runs, and at what precision."""

import platform
from typing import Any

import torch
from accelerate.utils import get_max_memory

from implicit.errors import InputError

_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
# The rest of each GPU is left for activations, keys and values, and the float32 output layer.
_SHARE_FOR_WEIGHTS = 0.8


def pick_device(device: str | torch.device | None) -> torch.device:
    if device is None:
        return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    try:
        chosen = torch.device(device)
        torch.zeros(1, device=chosen)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"Device {str(device)!r} is not available here. Use cpu, cuda, cuda:N or mps.") from error
    return chosen


def pick_dtype(dtype: str | torch.dtype | None, device: torch.device) -> torch.dtype:
    if dtype is None:
        return torch.bfloat16 if _has_bfloat16(device) else torch.float32
    name = str(dtype).removeprefix("torch.")
    if name not in _DTYPES:
        raise InputError(f"Unknown dtype {name!r}. Use {', '.join(_DTYPES)}.")
    return _DTYPES[name]


def placement(device: torch.device) -> dict[str, Any]:
    """Options for `from_pretrained`. Plain `cuda` fills one GPU after another, and splits only if it must."""
    if device.type != "cuda" or device.index is not None or torch.cuda.device_count() < 2:
        return {"device_map": device}
    limits = {place: int(free * _SHARE_FOR_WEIGHTS) for place, free in get_max_memory().items()}
    return {"device_map": "sequential", "max_memory": limits}


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device.type == "mps":
        return bool(torch.backends.mps.is_macos_or_newer(14, 0))
    if platform.machine() == "aarch64":
        return torch.backends.mkldnn.is_available() and bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
