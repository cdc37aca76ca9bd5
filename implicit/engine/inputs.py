"""What a transformers model is handed, beside its tokens, to run a batch."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from implicit.engine import architectures
from implicit.engine.batch import Batch, Packing
from implicit.engine.gpu.transfers import sent
from implicit.engine.shortcuts import Shortcuts


@contextmanager
def model_inputs(
    network: Any, batch: Batch, shortcuts: Shortcuts | None, device: torch.device
) -> Iterator[dict[str, Any]]:
    """They hold within the block, where any shortcuts are in place."""
    if batch.packing is None:
        yield {"use_cache": batch.memory is not None, **(batch.memory or {}), **_left_padding(network, batch, device)}
        return
    packing = batch.packing.on(device)
    inputs = {"position_ids": packing.positions, "past_key_values": packing.pool, "use_cache": True}
    if shortcuts is None or torch.is_grad_enabled():
        yield inputs | {"attention_mask": _masks(network, packing)}
        return
    with shortcuts.taken(packing) as further:
        yield inputs | further


def _left_padding(network: Any, batch: Batch, device: torch.device) -> dict[str, Tensor]:
    if batch.is_real is None:
        return {}
    mask = sent(batch.is_real.long(), device)
    if "position_ids" not in inspect.signature(architectures.find_decoder(network).forward).parameters:
        return {"attention_mask": mask}
    positions = (mask.cumsum(dim=1) - 1).clamp(min=0)
    return {"attention_mask": mask, "position_ids": positions[:, -batch.tokens.shape[1] :]}


def _masks(network: Any, packing: Packing) -> Tensor | dict[str, Tensor]:
    windows = architectures.attention_windows(network)
    if isinstance(windows, dict):
        return {kind: packing.mask(window, network.dtype) for kind, window in windows.items()}
    return packing.mask(windows, network.dtype)
