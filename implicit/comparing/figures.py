"""Measures against size, training step or stage."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from implicit.report.labels import row_inches, tick_labels, width_inches
from implicit.report.style import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION, NotebookFigure, styled

AXIS_NAMES = {"size": "parameters", "step": "training step", "stage": "stage", "model": ""}
_LONGEST_SLANTED_INCHES = 1.1


@styled
def trends(levels: pd.DataFrame, axis: str, titles: dict[str, str], limits: tuple[float, float] | None) -> Figure:
    """A row of panels for each `subject`, and a column for each measure in `titles`.

    `levels` places each value by `x`, which `tick` names, and joins those that share a `line`.
    """
    subjects, lines = levels["subject"].unique(), levels["line"].unique()
    ticks = levels.drop_duplicates("x").sort_values("x")
    shown = ticks.iloc[:: -(-len(ticks) // 6)]
    labels, row_names = tick_labels(shown["tick"], 32), tick_labels(subjects, 22)
    # Slanted labels are easier to read, but long ones would reach under the next panel.
    is_upright = width_inches(labels) > _LONGEST_SLANTED_INCHES
    slant = {"rotation": 90} if is_upright else {} if axis == "size" else {"rotation": 30, "ha": "right"}
    panel_width = max(2.3, 0.6 + row_inches(labels, 0.2) * len(labels))
    width = row_inches(row_names, 1.0) + panel_width * max(len(titles), 2)
    height = 0.9 + is_upright * width_inches(labels) + 1.75 * len(subjects)
    figure = NotebookFigure(figsize=(width, height))
    grid = figure.subplots(len(subjects), len(titles), sharex=True, sharey=limits is not None, squeeze=False)
    colours = dict(zip(lines, cycle([BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY]), strict=False))
    span = np.ptp(ticks["x"]) or 1
    nudges = dict(zip(lines, 0.035 * span * (np.arange(len(lines)) - (len(lines) - 1) / 2), strict=True))
    for (row, column), panel in np.ndenumerate(grid):
        measure = list(titles)[column]
        cell = levels[(levels["subject"] == subjects[row]) & (levels["measure"] == measure)]
        for line, points in cell.sort_values("x").groupby("line", sort=False):
            x, measurable = points["x"] + nudges[line], points["valid"].to_numpy(dtype=bool)
            panel.plot(x, points["value"], "o-", color=colours[line], markersize=4, linewidth=1.1)
            panel.vlines(x, points["low"], points["high"], color=colours[line], linewidth=1.1)
            foot = np.full((~measurable).sum(), 0.06)
            panel.plot(x[~measurable], foot, "x", color=colours[line], transform=panel.get_xaxis_transform())
        if limits:
            panel.axhline(0, color=GREY, linewidth=0.8, zorder=0)
        panel.set(ylim=limits, title="" if row else titles[measure])
        panel.set_ylabel("" if column else row_names[row])
    for panel in grid[-1]:
        panel.set_xticks(shown["x"], labels, **slant)
        panel.set(xlabel=AXIS_NAMES[axis], xlim=(ticks["x"].min() - 0.12 * span, ticks["x"].max() + 0.12 * span))
    handles = [Line2D([], [], color=colour, marker="o", label=line) for line, colour in colours.items() if line]
    if not levels["valid"].all():
        handles.append(Line2D([], [], color=GREY, marker="x", linestyle="", label="not measurable"))
    if handles:
        figure.legend(handles=handles, loc="outside upper center", ncols=min(len(handles), 5))
    return figure


def placed(levels: pd.DataFrame, axis: str) -> pd.DataFrame:
    """Adds what `trends` needs to rows that are in the order of the axis. Sizes and steps go on a log scale."""
    ticks = {"size": levels["size"].map(_count), "step": levels["step"].map(_count)}
    ticks |= {name: levels[name] for name in ("stage", "model")}
    others = [name for name in ("size", "step", "stage") if axis not in (name, "model") and ticks[name].nunique() > 1]
    x = np.log10(levels[axis].astype(float) + 1) if axis in ("size", "step") else pd.factorize(levels[axis])[0]
    line = [", ".join(filter(None, parts)) for parts in zip(*(ticks[name] for name in others), strict=True)] or ""
    placed = levels.assign(x=x, tick=ticks[axis], line=line)
    return placed.assign(x=placed.groupby("tick")["x"].transform("first"))


def _count(number: float | None) -> str:
    if pd.isna(number) or number is None:
        return ""
    power = int(np.clip(np.log10(number + 0.5) // 3, 0, 4))
    return f"{number / 1000**power:.3g}{('', 'k', 'M', 'B', 'T')[power]}"
