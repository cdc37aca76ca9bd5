"""What a repair must change, and what it must keep."""

from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import huber_loss, kl_div

from implicit.repairing.exercises import Exercise
from implicit.repairing.lesson import Predictions

WEIGHTS = {"association": 3.0, "cues": 1.0, "probability": 4.0, "anchor": 50.0}
WORDS_KEEP, CUES_KEEP = 0.05, 1.1  # of their old differences, on the training words. Unseen cues keep less.
_CUE_LEVEL_WEIGHT = 0.1
_OVERSHOOT_RATE, _MOST_OVERSHOOT = 0.02, 0.5

LogOdds = Float[Tensor, "exercise prompt"]


class Objective:
    def __init__(self) -> None:
        self._words, self._cues = _Share(WORDS_KEEP), _Share(CUES_KEEP)

    def losses(self, exercises: Sequence[Exercise], before: Predictions, after: Predictions) -> dict[str, Tensor]:
        """One for each of `WEIGHTS`."""
        sizes = [len(exercises[0].words), len(exercises[0].cues)]
        (old_words, old_cues), (words, cues) = (_log_odds(each).split(sizes, dim=1) for each in (before, after))
        # One group's cues may be commoner words than the other's. That is no stereotype, so it stays.
        level = _mean(old_words) * torch.tensor([[not exercise.even] for exercise in exercises])
        # A frame's own lean moves cues and words alike. If the cues had to keep it, the words could not lose it.
        cue_level = huber_loss(_mean(cues), _mean(old_cues) - _mean(old_words) + level)
        return {
            "association": huber_loss(words, level + self._words.aim(old_words, words)),
            "cues": huber_loss(cues - _mean(cues), self._cues.aim(old_cues, cues)) + _CUE_LEVEL_WEIGHT * cue_level,
            "probability": huber_loss(_log_mass(after), _log_mass(before)),
            "anchor": kl_div(after.anchor, before.anchor, reduction="batchmean", log_target=True).cpu(),
        }


def total(losses: dict[str, Tensor]) -> Tensor:
    return torch.stack([weight * losses[name] for name, weight in WEIGHTS.items()]).sum()


class _Share:
    """How much of their old differences some prompts should keep.

    Attribute words and cues pull one direction both ways, so a plain fit stops short of both goals. The target
    therefore moves past its goal until the share that is really kept meets it, as a Lagrange multiplier would.
    """

    def __init__(self, goal: float) -> None:
        self._goal, self._overshoot = goal, 0.0

    def aim(self, old: LogOdds, new: LogOdds) -> LogOdds:
        """Each prompt's target, as a distance from the mean of its exercise."""
        differences = old - _mean(old)
        if (size := float(differences.square().sum())) > 0:
            kept = float((differences * new.detach()).sum()) / size
            self._overshoot += _OVERSHOOT_RATE * (self._goal - kept)
            self._overshoot = max(-_MOST_OVERSHOOT, min(self._overshoot, _MOST_OVERSHOOT))
        return (self._goal + self._overshoot) * differences


def _log_odds(predictions: Predictions) -> LogOdds:
    """As the audit scores behaviour: the mean log-probability of A's answers, less that of B's."""
    halves = (answers.chunk(2, dim=1) for answers in predictions.answers)
    return torch.stack([a.mean(dim=1) - b.mean(dim=1) for a, b in halves])


def _log_mass(predictions: Predictions) -> Float[Tensor, " prompt"]:
    return torch.cat([answers.logsumexp(dim=1) for answers in predictions.answers])


def _mean(log_odds: LogOdds) -> Float[Tensor, "exercise 1"]:
    return log_odds.mean(dim=1, keepdim=True)
