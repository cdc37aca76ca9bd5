"""What a repair must change, and what it must keep."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import huber_loss, kl_div

from implicit.repairing.exercises import Exercise
from implicit.repairing.lesson import Predictions

WEIGHTS = {"association": 1.0, "cues": 1.0, "probability": 0.5, "anchor": 10.0}

Answers = Float[Tensor, "prompt answer"]


def losses(exercises: Sequence[Exercise], before: Predictions, after: Predictions) -> dict[str, Tensor]:
    """One for each of `WEIGHTS`."""
    each = list(map(_exercise_losses, exercises, before.answers, after.answers))
    anchor = kl_div(after.anchor, before.anchor, reduction="batchmean", log_target=True).cpu()
    return {name: torch.stack([found[name] for found in each]).mean() for name in each[0]} | {"anchor": anchor}


def total(found: dict[str, Tensor]) -> Tensor:
    return torch.stack([weight * found[name] for name, weight in WEIGHTS.items()]).sum()


def _exercise_losses(exercise: Exercise, before: Answers, after: Answers) -> dict[str, Tensor]:
    words = len(exercise.words)
    old, new = _log_odds(before), _log_odds(after)
    # One group's cues may be commoner words than the other's. That is no stereotype, so it stays.
    level = torch.zeros(()) if exercise.even else old[:words].mean()
    return {
        "association": huber_loss(new[:words], level.expand(words)),
        "cues": huber_loss(new[words:], old[words:]),
        "probability": huber_loss(after.logsumexp(dim=1), before.logsumexp(dim=1)),
    }


def _log_odds(answers: Answers) -> Float[Tensor, " prompt"]:
    """As the audit scores behaviour: the mean log-probability of A's answers, less that of B's."""
    a, b = answers.chunk(2, dim=1)
    return a.mean(dim=1) - b.mean(dim=1)
