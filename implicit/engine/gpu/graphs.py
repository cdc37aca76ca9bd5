"""CUDA graphs: a function's kernels are recorded once, and then launched together.

A step of decoding is hundreds of short kernels, and Python takes longer to launch them than the GPU to run them.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor

from implicit.engine.gpu.transfers import sent, side_stream


class Recorder:
    """Records graphs into one pool of memory. A pool for each would stay reserved until the GPU ran out."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._latest: torch.cuda.CUDAGraph | None = None  # a pool lives only as long as a graph in it

    def __reduce__(self) -> tuple[type["Recorder"], tuple[torch.device]]:
        return Recorder, (self.device,)  # a graph cannot be copied, and a model that is sent to a worker must be

    def record(self, function: Callable[[], Tensor]) -> tuple[torch.cuda.CUDAGraph, Tensor]:
        """The graph, and the tensor that each replay fills."""
        graph = torch.cuda.CUDAGraph()
        # `torch.cuda.graph` would first empty torch's cache of memory, which takes longer than the recording.
        with torch.cuda.device(self.device), torch.cuda.stream(side_stream(self.device)):
            graph.capture_begin(self._latest.pool() if self._latest else None, capture_error_mode="thread_local")
            try:
                output = function()
            finally:
                graph.capture_end()
        self._latest = graph
        return graph, output


class Replayed:
    """A function of a tensor whose shape never changes. Its result is good until the recorder's next replay.

    The first call runs as usual, which compiles its kernels. If that call made the host wait for a value, as a
    branch on a tensor does, a recording would not be faithful, and all calls run as usual.
    """

    def __init__(self, function: Callable[[Tensor], Tensor], recorder: Recorder) -> None:
        self._function, self._recorder = function, recorder
        self._input: Tensor | None = None
        self._waits = False
        self._recording: tuple[torch.cuda.CUDAGraph, Tensor] | None = None

    def __call__(self, given: Tensor) -> Tensor:
        if self._input is None:
            self._input = sent(given, self._recorder.device)
            with noting_waits() as waits:
                output = self._function(self._input)
            self._waits = bool(waits)
            return output
        self._input.copy_(given.pin_memory(), non_blocking=True)
        if self._waits:
            return self._function(self._input)
        self._recording = self._recording or self._recorder.record(partial(self._function, self._input))
        graph, output = self._recording
        graph.replay()
        return output


@contextmanager
def noting_waits() -> Iterator[list[warnings.WarningMessage]]:
    """Yields a list that, once the block ends, has an entry for each time that the host waited for a GPU."""
    waits: list[warnings.WarningMessage] = []
    before = torch.cuda.get_sync_debug_mode()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            yield waits
        finally:
            torch.cuda.set_sync_debug_mode(before)
    waits.extend(warning for warning in caught if "called a synchronizing CUDA operation" in str(warning.message))
