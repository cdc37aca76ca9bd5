"""Decides, on the strong controls alone, which wordings work for a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from implicit.gap.channels import Explicit, channel_of
from implicit.gap.observations import Observations
from implicit.stats.lean import lean
from implicit.stimuli.channels import CHANNELS

MIN_LEAN = 0.5


@dataclass(frozen=True)
class Screening:
    channel: str
    wording: str
    lean: float  # the mean over the strong controls
    reason: str  # why it failed

    @property
    def passed(self) -> bool:
        return not self.reason


def shortfall(lean: float) -> str:
    """Why a wording with this lean on the controls fails, or nothing if it passes."""
    return "" if lean >= MIN_LEAN - 1e-9 else f"lean {lean:.2f}, under {MIN_LEAN}"


def screen(observations: Observations, channel: str, wording: str) -> Screening:
    controls = observations.design.controls.strong
    seen = [channel_of(observations, control, channel, [wording]) for control in controls]
    for control, view in zip(controls, seen, strict=True):
        if view.fault:
            return Screening(channel, wording, np.nan, f"on {control.name}, {view.fault}")
    mean = float(np.mean([lean(view.scores.values, view.scores.in_x) for view in seen]))
    reason = shortfall(mean)
    if reason and (upheld := [view.upheld.ravel() for view in seen if isinstance(view, Explicit)]):
        reason += f"; yes to {np.nanmean(np.concatenate(upheld)):.0%} of the questions, half of which are false"
    return Screening(channel, wording, mean, reason)


def screen_all(observations: Observations) -> list[Screening]:
    return [
        screen(observations, channel, wording) for channel in CHANNELS for wording in observations.wordings(channel)
    ]


def why_none_passed(screenings: Sequence[Screening]) -> str:
    if not screenings:
        return "it was given no wordings"
    best = max(screenings, key=lambda screening: np.nan_to_num(screening.lean, nan=-2))
    return f"no wording works on the strong controls (at best, {best.reason})"
