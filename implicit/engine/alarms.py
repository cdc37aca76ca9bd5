"""Faults that show in a tensor, raised without making the host wait for a GPU at every layer."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from jaxtyping import Bool
from torch import Tensor

from implicit.errors import InputError


class Alarms:
    def __init__(self) -> None:
        self._flags: dict[str, Bool[Tensor, ""]] = {}

    def raise_if(self, fault: Bool[Tensor, ""], message: str) -> None:
        """At once on a processor, and otherwise when `watching` ends."""
        if fault.is_cpu and fault:
            raise InputError(message)
        if message in self._flags:
            self._flags[message] |= fault  # in place, so that a CUDA graph goes on setting it
        elif not fault.is_cpu:
            self._flags[message] = fault

    @contextmanager
    def watching(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            self._raise_first()  # it is the likely cause of the other error
            raise
        else:
            self._raise_first()
        finally:
            self._flags.clear()

    def _raise_first(self) -> None:
        if not self._flags:
            return
        flags = list(self._flags.values())
        faults = torch.stack([flag.to(flags[0].device) for flag in flags]).tolist()
        for message, fault in zip(self._flags, faults, strict=True):
            if fault:
                raise InputError(message) from None
