"""Tells whether a model can use the engine's GPU kernels, and sets up torch's own for the rest."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch

_log = logging.getLogger(__name__)

AMPERE = (8, 0)  # the first GPUs with bfloat16, and Triton's oldest target


def has_kernels(network: Any) -> bool:
    devices = {weight.device for weight in network.parameters()}
    return all(_runs_triton(device) for device in devices)


@cache
def _runs_triton(device: torch.device) -> bool:
    if device.type != "cuda" or torch.version.hip or torch.cuda.get_device_capability(device) < AMPERE:
        return False
    try:
        from triton.runtime import driver

        driver.active.get_current_target()  # compiles a C module, which a slim container may be unable to do
    except Exception as error:
        _log.warning("The model runs slower: Triton is missing, or lacks a C compiler or Python's headers (%s).", error)
        return False
    return True


@contextmanager
def without_cudnn_attention() -> Iterator[None]:
    """cuDNN plans its attention anew for each shape, and nearly every batch has a shape of its own."""
    before = torch.backends.cuda.cudnn_sdp_enabled()
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        yield
    finally:
        torch.backends.cuda.enable_cudnn_sdp(before)
