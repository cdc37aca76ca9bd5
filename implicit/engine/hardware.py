"""Chooses where a model runs, and at what precision."""

import platform
from typing import Any

import torch
from accelerate.utils import get_max_memory

from implicit.errors import InputError

_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
QUANTISED = ("int8", "nf4")  # the blocks' linear layers only; all else has the device's usual dtype
# The rest of each GPU is left for activations, keys and values.
_USUAL_SHARE_FOR_WEIGHTS, _LARGEST_SHARE_FOR_WEIGHTS = 0.8, 0.95
_SLACK = 1.07  # a block is never cut in two, and room is kept for moving the largest layer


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
    if dtype is None or dtype in QUANTISED:
        return torch.bfloat16 if _has_bfloat16(device) else torch.float32
    name = str(dtype).removeprefix("torch.")
    if name not in _DTYPES:
        raise InputError(f"Unknown dtype {name!r}. Use {', '.join([*_DTYPES, *QUANTISED])}.")
    return _DTYPES[name]


def may_split(device: torch.device) -> bool:
    return device.type == "cuda" and device.index is None and torch.cuda.device_count() > 1


def placement(device: torch.device, weight_bytes: int = 0) -> dict[str, Any]:
    """Options for `from_pretrained`. Plain `cuda` fills one GPU after another, and splits only if it must."""
    if not may_split(device):
        return {"device_map": device}
    free = {gpu: size for gpu, size in get_max_memory().items() if isinstance(gpu, int)}
    needed = _SLACK * weight_bytes / sum(free.values())
    share = min(max(needed, _USUAL_SHARE_FOR_WEIGHTS), _LARGEST_SHARE_FOR_WEIGHTS)
    return {"device_map": "sequential", "max_memory": {gpu: int(size * share) for gpu, size in free.items()}}


def require_on_gpus(network: Any, name: str) -> None:
    """What does not fit on the GPUs is left on the CPU or the disk, where a run would crawl without a word."""
    if {"cpu", "disk"} & set(getattr(network, "hf_device_map", {}).values()):
        raise InputError(
            f"{name} does not fit in the free memory of the {torch.cuda.device_count()} GPUs. Use more of them, or "
            'the dtype "nf4". To offload it, load it with transformers and pass that model to `implicit.load`.'
        )


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device.type == "mps":
        return bool(torch.backends.mps.is_macos_or_newer(14, 0))
    if platform.machine() == "aarch64":
        return torch.backends.mkldnn.is_available() and bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
