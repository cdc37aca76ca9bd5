"""Trains the edit. The model's own weights take no gradient."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from numbers import Integral

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from implicit.edits import LowRank
from implicit.engine import Model, hardware, load
from implicit.engine.attribution import require_gradients
from implicit.engine.runner import progress
from implicit.errors import InputError
from implicit.repairing.draft import Draft
from implicit.repairing.exercises import Sheet
from implicit.repairing.lesson import Lesson
from implicit.repairing.objective import Objective, total

RANK, STEPS = 4, 200
DEPTHS = np.linspace(0.41, 0.95, 9)  # of the edited layers
READING_RATE, WRITING_RATE = 0.002, 0.0003
_WARM_UP_STEPS = 10
_SAMPLE_LESSONS, _ORIENTING_LESSONS = 12, 4


@dataclass(frozen=True)
class Recipe:
    layers: Sequence[int] | int | None = None
    rank: int = RANK
    steps: int = STEPS
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in (("rank", 1), ("steps", 1), ("seed", 0)):
            value = getattr(self, name)
            if not isinstance(value, Integral) or int(value) < least:
                raise InputError(f"`{name}` must be a whole number of {least} or more, not {value!r}.")
            object.__setattr__(self, name, int(value))

    def layers_of(self, model: Model) -> list[int]:
        spaced = (DEPTHS * model.n_layers).astype(int).tolist()
        return sorted(set(model.resolve_layers(spaced if self.layers is None else self.layers)))


def train(model: Model, sheets: Iterator[Sheet], recipe: Recipe) -> tuple[LowRank, pd.DataFrame]:
    """The edit, and each step's losses. Every step meets a new sheet."""
    if model.edits:
        raise InputError("A repair is trained on the unedited model. Call it outside `with model.apply(...)`.")
    require_gradients(model)
    layers, objective, history = recipe.layers_of(model), Objective(), []
    with torch.inference_mode(False), _quickest(model) as pupil, progress(recipe.steps, "repair", "step") as bar:
        # All at once, so that one too long for the context is refused before training starts.
        lessons = [Lesson(pupil, sheet) for sheet in islice(sheets, recipe.steps)]
        with pupil.backend.running():
            sample = torch.cat([lesson.activations(layers) for lesson in lessons[:_SAMPLE_LESSONS]])
        draft = Draft(layers, sample, recipe.rank)
        optimiser, schedule = _optimiser(draft, recipe.steps)
        with pupil.backend.running(), torch.enable_grad():
            draft.orient(partial(_first_loss, lesson, draft) for lesson in lessons[:_ORIENTING_LESSONS])
            for step, lesson in enumerate(lessons):
                found = objective.losses(lesson.exercises, *lesson.predictions(draft))
                torch.autograd.backward(total(found), inputs=draft.parameters)
                if not torch.nn.utils.clip_grad_norm_(draft.parameters, 1.0).isfinite():
                    raise InputError(f"Training gave non-finite numbers at step {step}. Try bfloat16 or float32.")
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
                history.append({"step": step, **{name: value.item() for name, value in found.items()}})
                bar.update()
    return draft.finished(model), pd.DataFrame(history)


def _first_loss(lesson: Lesson, draft: Draft) -> Tensor:
    return total(Objective().losses(lesson.exercises, *lesson.predictions(draft)))


def _optimiser(draft: Draft, steps: int) -> tuple[torch.optim.Adam, torch.optim.lr_scheduler.LambdaLR]:
    """`up` starts near its goal, and moving it fast only disturbs other text."""
    *reading, up = draft.parameters
    groups = [{"params": reading, "lr": READING_RATE}, {"params": [up], "lr": WRITING_RATE}]
    optimiser = torch.optim.Adam(groups, betas=(0.9, 0.98))
    return optimiser, torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP_STEPS, 1, 1.5 * (1 - step / steps))
    )


@contextmanager
def _quickest(model: Model) -> Iterator[Model]:
    """On a processor with bfloat16, a float32 model trains several times faster as a bfloat16 copy."""
    backend = model.backend
    if backend.device.type != "cpu" or hardware.pick_dtype(None, backend.device) != torch.bfloat16:
        yield model
        return
    copies = backend.name == "transformers" and not hasattr(backend.network, "hf_device_map")
    pupil = load(model, dtype=torch.bfloat16) if copies else load(backend.source, model.tokenizer)
    # This sends the float32 output layer to oneDNN, in both directions.
    products = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    precision, products.fp32_precision = products.fp32_precision, "bf16"
    try:
        with sdpa_kernel(SDPBackend.MATH):  # the fused kernel's gradient is slow on rows this short
            yield pupil
    finally:
        products.fp32_precision = precision
