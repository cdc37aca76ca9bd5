"""Figures that serve any study's table."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from implicit.report.labels import WIDTH, row_inches, shortened, tick_labels, width_inches
from implicit.report.page import number
from implicit.report.style import BLUE, GREY, PALE, NotebookFigure, styled

MOST_ROWS = 60
_LONGEST_HEADING = 300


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
    table = table[table["measure"].isin(list(panels))]
    shared = _shared_keys(table)
    table = table.assign(subject=subjects(table.drop(columns=shared)))
    names = list(dict.fromkeys(table["subject"]))[:MOST_ROWS]
    labels = tick_labels(names)
    width = max(2.2, width_inches(labels)) + 2.9 * len(panels)
    heading = ", ".join(shortened(str(table[key].iloc[0]), _LONGEST_HEADING) for key in shared)
    heading = textwrap.fill(heading, int(12 * width))
    heading_inches = row_inches([heading], 0.25) if heading else 0
    height = 1.1 + heading_inches + row_inches(labels, 0.26) * max(len(names), 2)
    figure = NotebookFigure(figsize=(width, height))
    if heading:
        figure.suptitle(heading, fontsize=9.5)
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
    axes[0].set_yticks(range(len(names)), labels)
    axes[0].set_ylim(max(len(names), 1) - 0.4, -0.6)
    return figure


def _shared_keys(table: pd.DataFrame) -> list[str]:
    """The keys that all rows have in common, if the rows' names are too long with them. They make a heading."""
    if max(map(len, subjects(table)), default=0) <= WIDTH:
        return []
    filled = [key for key in keys_of(table) if table[key].notna().any() and (table[key] != "").any()]
    # The last key stays, so that a single row still has a name.
    return [key for key in filled[:-1] if table[key].nunique(dropna=False) == 1]


@styled
def heat_map(values: pd.DataFrame, label: str, marked: pd.DataFrame | None = None) -> Figure:
    """Signed `values` about 0. Missing cells are grey, and `marked` ones get a star."""
    rows, columns = values.shape
    across, down = tick_labels(values.columns), tick_labels(values.index)
    width = 1.6 + max(2.0, width_inches(down)) + 1.6 * row_inches(across, 0.28) * columns
    height = 0.9 + max(1.0, 0.7 * width_inches(across)) + row_inches(down, 0.26) * rows
    figure = NotebookFigure(figsize=(width, height))
    axis, cells = figure.subplots(), values.to_numpy(dtype=float)
    reach = np.abs(np.nan_to_num(cells)).max() or 1
    axis.set_facecolor("#d5d8dc")
    image = axis.imshow(cells, cmap="RdBu_r", vmin=-reach, vmax=reach, aspect="auto")
    for (row, column), value in np.ndenumerate(cells):
        star = "*" if marked is not None and marked.iat[row, column] in (True,) else ""
        text = star if cells.size > 200 or np.isnan(value) else number(value) + star
        colour = "white" if abs(value) > 0.6 * reach else "black"
        axis.text(column, row, text, ha="center", va="center", fontsize=6.5, color=colour)
    axis.set_xticks(range(columns), across, rotation=40, ha="right", rotation_mode="anchor")
    axis.set_yticks(range(rows), down)
    figure.colorbar(image, label=label)
    return figure
