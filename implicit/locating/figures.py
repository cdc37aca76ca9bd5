"""Heat maps with the layers running across."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from implicit.locating.patching import HEAD, MLP, RESIDUAL
from implicit.report.style import BLUE, GREY, VERMILION, NotebookFigure, styled

_COLOURS = LinearSegmentedColormap.from_list("effect", [VERMILION, "white", BLUE], N=255)
_ROLE_LABELS = {"swapped": "swapped tokens", "next": "the token after", "later": "later tokens", "last": "last token"}
_WIDTH, _ROW_HEIGHT, _MARGIN = 8.5, 0.22, 0.9


@styled
def maps(table: pd.DataFrame, unit: str) -> Figure:
    stream, parts = table[table["component"] == RESIDUAL], table[table["component"] != RESIDUAL]
    heights = [_MARGIN + _ROW_HEIGHT * rows["place"].nunique() for rows in (stream, parts) if len(rows)]
    figure = NotebookFigure(figsize=(_WIDTH, sum(heights)))
    panels = figure.subplots(len(heights), squeeze=False, height_ratios=[height - 0.6 for height in heights])[:, 0]
    _heat_map(panels[0], stream, "value", [_ROLE_LABELS[role] for role in stream["place"].unique()], unit)
    panels[0].set_title("The residual stream, patched")
    if len(parts):
        places = list(parts["place"].unique())
        parts = parts.assign(best=parts["value"].fillna(parts["estimate"]))
        _heat_map(panels[1], parts, "best", ["MLP" if p == MLP else f"{HEAD} {p}" for p in places], unit)
        panels[1].set_title("Heads and MLPs: patched if in a box, else estimated by attribution")
        for site in parts.dropna(subset="value").itertuples():
            corner = site.layer - 0.5, places.index(site.place) - 0.5
            panels[1].add_patch(Rectangle(corner, 1, 1, fill=False, linewidth=0.8, clip_on=False))
    return figure


@styled
def tokens(example: pd.DataFrame, unit: str) -> Figure:
    labels = [token.replace("\n", "↵").strip() for token in example.drop_duplicates("place")["token"]]
    figure = NotebookFigure(figsize=(_WIDTH, _MARGIN + _ROW_HEIGHT * max(len(labels), 4)))
    _heat_map(figure.add_subplot(), example, "effect", labels, unit)
    return figure


@styled
def confirmation(sites: pd.DataFrame, unit: str) -> Figure:
    figure = NotebookFigure(figsize=(_WIDTH, _MARGIN + _ROW_HEIGHT * len(sites)))
    axes, rows = figure.add_subplot(), np.arange(len(sites))
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.hlines(rows, sites["low"], sites["high"], color=BLUE)
    axes.plot(sites["value"], rows, "o", color=BLUE, markersize=4, label="patched")
    axes.plot(sites["estimate"], rows, "x", color=VERMILION, markersize=5, label="estimated")
    axes.set_yticks(rows, sites["site"])
    axes.set(xlabel=f"change in {unit}", ylim=(len(sites) - 0.5, -0.5))
    figure.legend(loc="outside right upper")
    return figure


def _heat_map(axes: Axes, rows: pd.DataFrame, column: str, labels: list[str], unit: str) -> None:
    grid = rows.pivot(index="place", columns="layer", values=column).loc[rows["place"].unique()].to_numpy()
    image = axes.imshow(grid, _COLOURS, CenteredNorm(halfrange=np.abs(grid).max() or 1), aspect="auto")
    axes.set_yticks(range(len(labels)), labels)
    axes.set_xlabel("layer")
    axes.locator_params(axis="x", integer=True)
    axes.spines[:].set_visible(True)
    axes.figure.colorbar(image, ax=axes, label=unit, aspect=2 * max(len(labels), 4), pad=0.02)
