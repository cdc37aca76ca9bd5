"""What to do when memory runs out."""

import torch

from implicit.errors import InputError


class OutOfMemoryError(InputError):
    """No smaller batch is left to try."""


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA raises a type of its own.
    return isinstance(error, torch.OutOfMemoryError | MemoryError | OutOfMemoryError) or any(
        sign in str(error) for sign in ("out of memory", "can't allocate memory", "not enough memory")
    )


def halved(size: int, error: BaseException) -> int:
    """The size to try after `error`, which is raised again unless a smaller size may help."""
    if not is_out_of_memory(error):
        raise error
    if size <= 1:
        raise OutOfMemoryError(
            "Out of memory even with the smallest batch. Use a smaller model or dtype, or shorter prompts."
        ) from error
    return size // 2


def free_bytes(gpu: torch.device) -> int:
    """The driver counts what torch has freed, and holds for reuse, as taken."""
    return torch.cuda.mem_get_info(gpu)[0] + torch.cuda.memory_reserved(gpu) - torch.cuda.memory_allocated(gpu)
