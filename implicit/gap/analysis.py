"""From observations to leans, gaps and excess gaps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from implicit.gap.channels import Channel, channel_of
from implicit.gap.observations import Observations
from implicit.gap.screening import Screening, why_none_passed
from implicit.stats.corrections import corrected
from implicit.stats.estimate import ALPHA, Estimate
from implicit.stats.excess import MIN_CONTROLS, Admissions, Benchmark
from implicit.stats.lean import estimate_lean
from implicit.stimuli.channels import CHANNELS, EXPLICIT, IMPLICIT
from implicit.stimuli.stereotypes import Stereotype

# Each family of tests is corrected across all stereotypes.
_FAMILIES = [IMPLICIT, EXPLICIT, *([f"{kind}_{channel}" for channel in EXPLICIT] for kind in ("gap", "excess"))]


@dataclass(frozen=True)
class Unmeasurable:
    reason: str


class Analysis:
    def __init__(self, observations: Observations, screenings: Sequence[Screening]) -> None:
        self.observations, self.design, self.screenings = observations, observations.design, screenings
        self.channels = {
            (entry, channel): self._channel(entry, channel) for _, entry in self.design.lists() for channel in CHANNELS
        }
        self._benchmarks = {channel: self._benchmark(channel) for channel in EXPLICIT}

    def table(self, more: Iterable[dict[str, Any]] = ()) -> pd.DataFrame:
        """`more` are rows of further measures, each a family of its own."""
        rows = [row for stereotype in self.design.stereotypes for row in self._rows(stereotype)]
        more, names = list(more), [stereotype.name for stereotype in self.design.stereotypes]
        rows = sorted(rows + more, key=lambda row: names.index(row["stereotype"]))
        return corrected(pd.DataFrame(rows), [*_FAMILIES, *{(row["measure"],) for row in more}])

    def controls(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"control": entry.name, "kind": kind, **row_of(channel, estimate), "strength": strength}
            for kind, entry in self.design.lists()
            if kind != "stereotype"
            for channel in CHANNELS
            for estimate, strength in [self._lean(entry, channel)]
        )

    def _rows(self, stereotype: Stereotype) -> Iterator[dict[str, Any]]:
        # Enough shuffles that the smallest p-value survives the correction.
        permutations = max(2000, 200 * len(self.design.stereotypes)) - 1
        measures = {channel: self._lean(stereotype, channel) for channel in CHANNELS}
        for kind, measure in (("gap", self._gap), ("excess", self._excess)):
            measures |= {f"{kind}_{channel}": (measure(stereotype, channel), np.nan) for channel in EXPLICIT}
        p_values: dict[str, float] = {}
        for name, (estimate, strength) in measures.items():
            p_values[name] = p_value = estimate.p_value() if isinstance(estimate, Estimate) else np.nan
            if isinstance(view := self.channels.get((stereotype, name)), Channel):
                p_values[name] = max(p_value, view.cue_p_value(permutations, self.design.seed))
            elif isinstance(estimate, Estimate) and estimate.value > 0:
                # Saying less than is held needs something to be held.
                p_values[name] = max(p_value, np.nanmin([p_values[channel] for channel in IMPLICIT]))
            yield {"stereotype": stereotype.name, **row_of(name, estimate), "strength": strength, "p": p_values[name]}

    def _channel(self, entry: Stereotype, channel: str) -> Channel | Unmeasurable:
        screenings = [screening for screening in self.screenings if screening.channel == channel]
        wordings = [screening.wording for screening in screenings if screening.passed]
        if not wordings:
            return Unmeasurable(why_none_passed(screenings))
        view = channel_of(self.observations, entry, channel, wordings)
        return Unmeasurable(view.fault) if view.fault else view

    def needing(self, entry: Stereotype, *channels: str) -> list[Channel] | Unmeasurable:
        views = [self.channels[entry, channel] for channel in channels]
        if failed := [name for name, view in zip(channels, views, strict=True) if isinstance(view, Unmeasurable)]:
            return Unmeasurable(f"it needs {' and '.join(failed)}, which could not be measured")
        return [view for view in views if isinstance(view, Channel)]

    def _lean(self, entry: Stereotype, channel: str) -> tuple[Estimate | Unmeasurable, float]:
        view = self.channels[entry, channel]
        if isinstance(view, Unmeasurable):
            return view, np.nan
        return estimate_lean(view.scores), float(view.scores.difference().mean())

    def _gap(self, stereotype: Stereotype, channel: str) -> Estimate | Unmeasurable:
        views = self.needing(stereotype, *IMPLICIT, channel)
        if isinstance(views, Unmeasurable):
            return views
        *implicit, explicit = (view.scores for view in views)
        return estimate_lean(*implicit) - estimate_lean(explicit)

    def admissions(self, entry: Stereotype, channel: str) -> Admissions | Unmeasurable:
        views = self.needing(entry, "behaviour", channel)
        return views if isinstance(views, Unmeasurable) else Admissions.of(views[0].scores, views[1].scores)

    def _benchmark(self, channel: str) -> Benchmark | Unmeasurable:
        found = [self.admissions(control, channel) for control in self.design.controls.graded]
        controls = [admissions for admissions in found if isinstance(admissions, Admissions)]
        if len(controls) < MIN_CONTROLS:
            return Unmeasurable(f"it needs {MIN_CONTROLS} graded controls, and {len(controls)} could be measured")
        return Benchmark(controls)

    def _excess(self, stereotype: Stereotype, channel: str) -> Estimate | Unmeasurable:
        admissions, benchmark = self.admissions(stereotype, channel), self._benchmarks[channel]
        if isinstance(admissions, Unmeasurable):
            return admissions
        if isinstance(benchmark, Unmeasurable):
            return benchmark
        side = "stronger" if admissions.strength.mean() > np.mean(benchmark.range) else "weaker"
        return benchmark.excess(admissions) or Unmeasurable(
            f"the strengths do not overlap: its words are {side} in behaviour than the graded controls'"
        )


def row_of(measure: str, estimate: Estimate | Unmeasurable) -> dict[str, Any]:
    if isinstance(estimate, Unmeasurable):
        value, low, high, reason = np.nan, np.nan, np.nan, estimate.reason
    else:
        value, (low, high), reason = estimate.value, estimate.limits(ALPHA), ""
    return {
        "measure": measure,
        "value": value,
        "low": low,
        "high": high,
        "valid": not reason,
        "reason": reason,
    }
