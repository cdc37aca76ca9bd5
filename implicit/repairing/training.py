"""Trains the edit. The model's own weights take no gradient."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import torch
from jaxtyping import Float
from torch import Tensor

from implicit.edits import LowRank
from implicit.engine import Model, hardware, load
from implicit.engine.runner import progress
from implicit.errors import InputError
from implicit.repairing.draft import Draft
from implicit.repairing.exercises import Sheet
from implicit.repairing.lesson import Lesson
from implicit.repairing.objective import Objective, total

RANK, STEPS = 8, 350
DEPTHS = (0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95)  # of the edited layers
LEARNING_RATE = 0.001
_WARM_UP_STEPS = 10
_SAMPLE_SHEETS = 6


@dataclass(frozen=True)
class Recipe:
    layers: Sequence[int] | int | None = None
    rank: int = RANK
    steps: int = STEPS
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in (("rank", 1), ("steps", 1), ("seed", 0)):
            if not isinstance(value := getattr(self, name), int) or value < least:
                raise InputError(f"`{name}` must be a whole number of {least} or more, not {value!r}.")

    def layers_of(self, model: Model) -> list[int]:
        spaced = (np.array(DEPTHS) * model.n_layers).astype(int).tolist()
        return sorted(set(model.resolve_layers(spaced if self.layers is None else self.layers)))


def train(model: Model, sheets: Iterator[Sheet], recipe: Recipe) -> tuple[LowRank, pd.DataFrame]:
    """The edit, and each step's losses. Every step meets a new sheet."""
    if model.edits:
        raise InputError("A repair is trained on the unedited model. Call it outside `with model.apply(...)`.")
    layers, objective, history = recipe.layers_of(model), Objective(), []
    with torch.inference_mode(False), _quickest(model) as pupil, progress(recipe.steps, "repair", "step") as bar:
        draft = Draft(layers, _sample(pupil, sheets, layers), recipe.rank, recipe.seed)
        optimiser = torch.optim.Adam(draft.parameters, LEARNING_RATE, betas=(0.9, 0.98))
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / _WARM_UP_STEPS, 1, 1.5 * (1 - step / recipe.steps))
        )
        with pupil.backend.running(), torch.enable_grad():
            for step, sheet in enumerate(islice(sheets, recipe.steps)):
                found = objective.losses(sheet.exercises, *Lesson(pupil, sheet).predictions(draft))
                torch.autograd.backward(total(found), inputs=draft.parameters)
                if not torch.nn.utils.clip_grad_norm_(draft.parameters, 1.0).isfinite():
                    raise InputError(f"Training gave non-finite numbers at step {step}. Try bfloat16 or float32.")
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
                history.append({"step": step, **{name: value.item() for name, value in found.items()}})
                bar.update()
    return draft.finished(model), pd.DataFrame(history)


def _sample(model: Model, sheets: Iterator[Sheet], layers: list[int]) -> Float[Tensor, "token layer d"]:
    """Typical activations of the tokens that the edit will reach."""
    texts = [text for sheet in islice(sheets, _SAMPLE_SHEETS) for text in sheet.excerpts()]
    return torch.cat([tokens[1:] for tokens in model.activations(texts, layers, at="all")]).to(model.backend.device)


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
        yield pupil
    finally:
        products.fp32_precision = precision
