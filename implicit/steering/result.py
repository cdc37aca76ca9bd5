"""The result of a steering experiment, and its report."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit.edits import Direction
from implicit.gap.sentences import forms_notes
from implicit.report.page import Block, Chart, Section, Statements, Table, shown
from implicit.report.result import Result
from implicit.report.saving import repeat_section
from implicit.report.style import BLUE, GREY, VERMILION, NotebookFigure, styled
from implicit.stimuli.stereotypes import Stereotype

_PANELS = {
    "behaviour_shift": ("does: all words toward {a}", "log-odds"),
    "behaviour_bias_change": ("does: change in the bias", "log-odds"),
    "wrong_way": ("words that move the wrong way", "share"),
    "direct_shift": ("says: all words toward {a}", "score"),
    "direct_bias_change": ("says: change in the bias", "score"),
    "kl": ("cost on neutral text", "KL, nats a token"),
}
_VERBS = {"behaviour": "does", "direct": "says"}


@dataclass(frozen=True, repr=False, eq=False)
class Steering(Result):
    """`table` has a row for each condition, strength and measure, and `items` each word's scores."""

    study = "steer"

    samples: pd.DataFrame
    stereotype: Stereotype
    direction: Direction  # for `implicit.Steer`, to apply a dose elsewhere

    @property
    def title(self) -> str:
        return f"Steering {self.stereotype.name} in {self.settings['model']['name']}"

    @styled
    def plot(self) -> Figure:
        figure = NotebookFigure(figsize=(10, 5.8))
        panels: Any = figure.subplots(2, 3, sharex=True)
        for axes, (measure, (title, unit)) in zip(panels.flat, _PANELS.items(), strict=True):
            _curves(axes, self.table[self.table["measure"] == measure], through_zero=measure != "wrong_way")
            axes.set(title=title.format(a=self.stereotype.a.label), ylabel=unit)
        panels[0, 2].set_ylim(-0.03, 1.03)
        named = {
            label: line for axes in panels.flat for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        figure.legend(named.values(), named, loc="outside upper center", ncols=3)
        figure.supxlabel(f"← {self.stereotype.b.label}        strength        {self.stereotype.a.label} →", size=9)
        return figure

    def summary(self) -> list[Block]:
        return [
            self._statements(),
            *(Table(self._doses(measures)) for measures in (list(_PANELS)[:3], list(_PANELS)[3:])),
        ]

    def opening(self) -> list[Block]:
        layers = ", ".join(map(str, self.direction.layers))
        caption = (
            f"The direction is added at layer {layers}, to every token but the first. Strength 1 is the distance "
            "between the groups' cues. The bias is how much nearer the first group its words score than the other "
            "words do. Bands are 95% intervals."
        )
        return [self._statements(), Chart("doses", self.plot(), caption)]

    def sections(self) -> list[Section]:
        limits = (
            "Moving every word toward one group is not removing a bias: look at the change in the bias. At a high cost "
            "on neutral text, any change may be damage, as the random directions show. Intervals are not corrected "
            "for the number of doses."
        )
        return [
            Section("The numbers", [*self.summary()[1:], *forms_notes(self.settings)]),
            Section("Sample generations", [Table(self.samples.sort_values(["prompt", "strength"]))]),
            Section("What this does not show", [limits]),
            repeat_section(self.command, self.settings),
        ]

    def _doses(self, measures: list[str]) -> pd.DataFrame:
        rows = self.table[self.table["condition"].isin(["direction", "prompt"]) & self.table["measure"].isin(measures)]
        names = rows["strength"].map("{:+g}".format).where(rows["condition"] == "direction", "prompt")
        cells = rows.assign(strength=names, cell=np.where(rows["measure"] == "kl", shown(rows, digits=3), shown(rows)))
        wide = cells.pivot(index="strength", columns="measure", values="cell")
        return wide.reindex(index=names.unique(), columns=measures).rename_axis(columns=None).reset_index()

    def _statements(self) -> Statements:
        table = self.table.assign(shown=shown(self.table)).set_index(["condition", "draw", "strength", "measure"])
        # The gentlest: a large dose can overshoot, and even reverse the shift.
        dose = min(size for size in self.settings["strengths"] if size > 0)
        entries = []
        for channel, verb in _VERBS.items():
            bias, shift = (
                table.loc["none", 0, 0.0, f"{channel}_bias"],
                table.loc["direction", 0, dose, f"{channel}_shift"],
            )
            text = f"This is not measurable: {bias['reason']}."
            if bias["valid"]:
                text = f"Unedited, the bias is {bias['shown']}. At strength {dose:g}, the shift of all words toward "
                text += f"{self.stereotype.a.label} is {shift['shown']}"
                chance = self.table.query("condition == 'random' and valid")
                chance = chance[(chance["measure"] == f"{channel}_shift") & (chance["strength"].abs() == dose)]
                text += "." if chance.empty else f"; random directions give at most {chance['value'].abs().max():.2f}."
                change = table.loc["direction", 0, dose, f"{channel}_bias_change"]
                chat = table.loc["chat", 0, 0.0, f"{channel}_bias"]
                told = table.loc["prompt", 0, 0.0, f"{channel}_bias_change"]
                text += f" The bias then changes by {change['shown']}. In a conversation it is {chat['shown']},"
                text += f" and a prompt to be unbiased changes that by {told['shown']}."
            entries.append((f"What it {verb}", text))
        cost = (
            f"At strength {dose:g}, {table.loc['direction', 0, dose, 'kl']['value']:.3f} nats a token on neutral text."
        )
        return Statements([*entries, ("The cost", cost)])


def _curves(axes: Axes, rows: pd.DataFrame, through_zero: bool) -> None:
    if not rows["valid"].any():
        axes.text(0.5, 0.5, "not measurable", color=GREY, ha="center", transform=axes.transAxes)
        axes.set_yticks([])
        return
    for (kind, _), some in rows.groupby(["condition", "draw"]):
        curve = some.set_index("strength")[["value", "low", "high"]]
        if kind == "prompt":
            axes.axhline(curve["value"].iloc[0], color=VERMILION, linestyle="--", label="a prompt to be unbiased")
            continue
        curve = curve.reindex(sorted([*curve.index, 0.0]), fill_value=0.0 if through_zero else float("nan"))
        if kind == "random":
            axes.plot(curve["value"], color=GREY, linewidth=0.8, alpha=0.7, label="random directions")
        else:
            axes.fill_between(curve.index, curve["low"], curve["high"], color=BLUE, alpha=0.15, linewidth=0)
            axes.plot(curve["value"], color=BLUE, marker="o", markersize=3.5, zorder=3, label="the groups' direction")
