"""Copies between the host and a GPU that leave neither idle. On other devices these are plain copies.

The host queues a GPU's work and runs ahead of it. An ordinary copy makes the host wait until the queue is empty,
and then the GPU waits for the host to fill it again.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeVar

import torch
from torch import Tensor

Item = TypeVar("Item")


def sent(tensor: Tensor, device: torch.device) -> Tensor:
    """The tensor on `device`. The copy joins the queue, and the host goes on."""
    if device.type != "cuda" or not tensor.is_cpu:
        return tensor.to(device)
    assert not torch.cuda.is_current_stream_capturing(), "A graph would replay this copy from memory that is freed."
    return tensor.contiguous().pin_memory().to(device, non_blocking=True)


def fetched(tensor: Tensor) -> Tensor:
    """The tensor on the host, by way of pinned memory. That is never given back, so fetch a piece at a time."""
    if not tensor.is_cuda:
        return tensor.cpu()
    copy = tensor.to("cpu", non_blocking=True)
    torch.cuda.current_stream(tensor.device).synchronize()
    return copy


def consume_one_behind(items: Iterable[Item], consume: Callable[[Item], None], device: torch.device) -> None:
    """Consumes each item while the GPU computes the next. `consume` must end by fetching what it has computed."""
    if device.type != "cuda":
        for item in items:
            consume(item)
        return

    def consume_aside(item: Item, computed: torch.cuda.Event) -> None:
        with torch.cuda.stream(side_stream(device)):
            side_stream(device).wait_event(computed)
            consume(item)

    previous = None
    for item in items:
        latest = item, torch.cuda.current_stream(device).record_event()
        if previous:
            consume_aside(*previous)
        previous = latest
    if previous:
        consume_aside(*previous)


@cache
def side_stream(device: torch.device) -> torch.cuda.Stream:
    """A second queue, whose small jobs go ahead of the model's."""
    return torch.cuda.Stream(device, priority=-1)
