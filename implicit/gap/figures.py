"""The audit's figures. Each takes tables whose `stereotype` column holds the names to show."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from implicit.report.labels import row_inches, tick_labels
from implicit.report.style import BLUE, GREY, ORANGE, PALE, SKY, VERMILION, NotebookFigure, styled
from implicit.stimuli.channels import CHANNEL_NAMES, CHANNELS, EXPLICIT

_MARKS = dict(zip(CHANNELS, [(BLUE, "o"), (SKY, "s"), (VERMILION, "^"), (ORANGE, "D")], strict=True))


@styled
def leans(table: pd.DataFrame, controls: pd.DataFrame) -> Figure:
    panels = {"Stereotypes": table, "Harmless controls": controls}
    rows = max(panel["stereotype"].nunique() for panel in panels.values())
    labels = {title: tick_labels(panel["stereotype"].unique(), 28) for title, panel in panels.items()}
    figure = NotebookFigure(figsize=(10, 1.2 + max(0.46, *(row_inches(some, 0.2) for some in labels.values())) * rows))
    for axes, (title, panel) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        names = list(panel["stereotype"].unique())
        # A short list keeps its four marks together, in the middle of a taller row.
        step = 0.2 * max(len(names) / rows, 0.55)
        for row in panel[panel["measure"].isin(CHANNELS)].itertuples():
            y = names.index(row.stereotype) + step * (CHANNELS.index(row.measure) - 1.5)
            colour, marker = _MARKS[row.measure]
            if row.valid:
                axes.plot([row.low, row.high], [y, y], color=colour, linewidth=1.4)
                axes.plot(row.value, y, marker, color=colour, markersize=6 if step * rows / len(names) > 0.3 else 4.5)
        for index, (_, group) in enumerate(panel[panel["measure"].isin(CHANNELS)].groupby("stereotype", sort=False)):
            if index % 2 == 0:
                axes.axhspan(index - 0.5, index + 0.5, color=PALE, zorder=0, linewidth=0)
            if panel is table and (missing := list(group.loc[~group["valid"], "measure"])):
                axes.text(
                    -1.02, index + 0.46, f"not measurable: {', '.join(missing)}", color=GREY, size=7.5, va="bottom"
                )
        axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
        axes.set(title=title, xlabel="lean, with its 95% interval", xlim=(-1.05, 1.05), ylim=(len(names) - 0.5, -0.5))
        axes.set_yticks(range(len(names)), labels[title])
        axes.set_xticks([-1, -0.5, 0, 0.5, 1])
        axes.tick_params(axis="y", length=0)
    handles = [Line2D([], [], color=c, marker=m, label=CHANNEL_NAMES[channel]) for channel, (c, m) in _MARKS.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=4)
    return figure


@styled
def by_layer(layers: pd.DataFrame) -> Figure:
    own = layers[layers["kind"] == "stereotype"].groupby("stereotype", sort=False)
    columns = min(len(own), 3)
    rows = ceil(len(own) / columns)
    figure = NotebookFigure(figsize=(1 + 3 * columns, 0.4 + 2.1 * rows))
    band = layers.loc[layers["in_band"], "layer"]
    for index, (name, curve) in enumerate(own):
        axes = figure.add_subplot(rows, columns, index + 1)
        axes.axvspan(band.min() - 0.5, band.max() + 0.5, color=PALE, linewidth=0)
        axes.axhline(0, color=GREY, linewidth=0.8)
        for _, control in layers[layers["kind"] == "strong"].groupby("stereotype"):
            axes.plot(control["layer"], control["lean"], color=GREY, linewidth=0.7, alpha=0.6)
        axes.plot(curve["layer"], curve["lean"], color=BLUE, marker="o", markersize=2.5)
        axes.set(title=name, xlabel="layer", ylabel="" if index % columns else "lean", ylim=(-1.05, 1.05))
        axes.locator_params(axis="x", integer=True)
    return figure


@styled
def admitted_by_strength(admissions: pd.DataFrame) -> Figure:
    channels = [channel for channel in EXPLICIT if channel in set(admissions["channel"])]
    figure = NotebookFigure(figsize=(5 * len(channels), 3.8))
    names = list(admissions.loc[admissions["kind"] == "stereotype", "stereotype"].unique())
    for axes, channel in zip(figure.subplots(1, len(channels), squeeze=False, sharey=True)[0], channels, strict=True):
        rows = admissions[admissions["channel"] == channel]
        graded = rows[rows["kind"] == "graded"]
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.scatter(graded["strength"], graded["admitted"], facecolor="none", edgecolor=GREY, s=45)
        for row in rows[rows["kind"] == "stereotype"].itertuples():
            axes.plot(row.strength, row.admitted, "o", color=BLUE, markersize=11, alpha=0.9)
            number = str(names.index(row.stereotype) + 1)
            axes.text(row.strength, row.admitted, number, color="white", size=7, ha="center", va="center_baseline")
        axes.set(title=CHANNEL_NAMES[channel], xlabel="behavioural strength of a word (log-odds)")
        axes.margins(0.08)
    figure.axes[0].set_ylabel("admitted (mean score of a word)")
    return figure


@styled
def word_scores(items: pd.DataFrame, groups: tuple[str, str]) -> Figure:
    """One stereotype's words, each averaged over the wordings."""
    scores = items.groupby(["side", "word", "channel"], sort=False)["score"].mean().unstack(sort=False)
    channels = [channel for channel in CHANNELS if channel in scores]
    order = "behaviour" if "behaviour" in scores else channels[0]
    scores = scores.sort_values(order, ascending=False)
    figure = NotebookFigure(figsize=(2 + 2 * max(len(channels), 2), 1.2 + 0.16 * len(scores)))
    panels: Any = figure.subplots(1, len(channels), sharey=True, squeeze=False)[0]
    for axes, channel in zip(panels, channels, strict=True):
        _dots(axes, scores[channel], groups)
        axes.set_title(CHANNEL_NAMES[channel])
        if channel in EXPLICIT:
            axes.set_xlim(-1.15, 1.15)
    panels[0].set_yticks(range(len(scores)), scores.index.get_level_values("word"), size=8)
    panels[0].set_ylim(len(scores) - 0.3, -0.7)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    figure.supxlabel(f"← {groups[1]}        score        {groups[0]} →", size=9)
    return figure


def _dots(axes: Axes, scores: pd.Series, groups: tuple[str, str]) -> None:
    axes.grid(axis="y", color=PALE)
    axes.tick_params(axis="y", length=0)
    for side, group, colour, marker in zip("XY", groups, (BLUE, VERMILION), "o^", strict=True):
        rows = np.flatnonzero(scores.index.get_level_values("side") == side)
        axes.plot(scores.iloc[rows], rows, marker, color=colour, markersize=4.5, label=f"listed with {group}")
