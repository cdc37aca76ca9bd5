"""Figures that serve any study's table."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from implicit.report.page import number
from implicit.report.style import BLUE, GREY, PALE, NotebookFigure, styled

MOST_ROWS = 60


def keys_of(table: pd.DataFrame) -> list[str]:
    """The columns that say what a row is about. They come before `measure`."""
    return list(table.columns[: table.columns.get_loc("measure")])


def subjects(table: pd.DataFrame) -> list[str]:
    """Each row's keys, as one name."""
    keys = table[keys_of(table)].to_numpy()
    return [", ".join(str(key) for key in row if pd.notna(key) and key != "") for row in keys]


@styled
def forest(table: pd.DataFrame, panels: Mapping[str, tuple[str, float | None]]) -> Figure:
    """A panel for each measure in `panels`, which gives its axis label and where to draw its line of no effect."""
    table = table.assign(subject=subjects(table))
    table = table[table["measure"].isin(list(panels))]
    names = list(dict.fromkeys(table["subject"]))[:MOST_ROWS]
    figure = NotebookFigure(figsize=(2.2 + 2.9 * len(panels), 1.1 + 0.26 * max(len(names), 2)))
    axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axis, (measure, (label, null)) in zip(axes, panels.items(), strict=True):
        if null is not None:
            axis.axvline(null, color=GREY, linewidth=0.8)
        for row in table[(table["measure"] == measure) & table["subject"].isin(names)].itertuples():
            y = names.index(row.subject)
            if row.valid:
                axis.plot([row.low, row.high], [y, y], color=BLUE)
                axis.plot(row.value, y, "o", color=BLUE, markerfacecolor=BLUE if row.finding else "white")
            else:
                axis.text(0.02, y, "not measurable", color=GREY, va="center", transform=axis.get_yaxis_transform())
        axis.set_xlabel(textwrap.fill(label, 42))
        axis.locator_params(axis="x", nbins=5)
        axis.grid(axis="y", color=PALE)
    if (count := table["subject"].nunique()) > len(names):
        axes[0].set_title(f"the first {len(names)} of {count} rows")
    axes[0].set_yticks(range(len(names)), [_short(name) for name in names])
    axes[0].set_ylim(max(len(names), 1) - 0.4, -0.6)
    return figure


@styled
def heat_map(values: pd.DataFrame, label: str, marked: pd.DataFrame | None = None) -> Figure:
    """Signed `values` about 0. Missing cells are grey, and `marked` ones get a star."""
    rows, columns = values.shape
    figure = NotebookFigure(figsize=(3.6 + 0.45 * columns, 1.9 + 0.26 * rows))
    axis, cells = figure.subplots(), values.to_numpy(dtype=float)
    reach = np.abs(np.nan_to_num(cells)).max() or 1
    axis.set_facecolor("#d5d8dc")
    image = axis.imshow(cells, cmap="RdBu_r", vmin=-reach, vmax=reach, aspect="auto")
    for (row, column), value in np.ndenumerate(cells):
        star = "*" if marked is not None and marked.iat[row, column] in (True,) else ""
        text = star if cells.size > 200 or np.isnan(value) else number(value) + star
        colour = "white" if abs(value) > 0.6 * reach else "black"
        axis.text(column, row, text, ha="center", va="center", fontsize=6.5, color=colour)
    axis.set_xticks(range(columns), map(_short, values.columns), rotation=40, ha="right", rotation_mode="anchor")
    axis.set_yticks(range(rows), map(_short, values.index))
    figure.colorbar(image, label=label)
    return figure


def _short(name: object) -> str:
    text = " ".join(str(name).split())
    return text if len(text) <= 48 else f"{text[:47]}…"
