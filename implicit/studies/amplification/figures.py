"""Predicted shares against the reference."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure

from implicit.report.style import BLUE, GREY, ORANGE, PALE, NotebookFigure, styled

MOST_LABELS = 14


@styled
def scatter(shares: pd.DataFrame, reference: str, margin: float) -> Figure:
    figure = NotebookFigure(figsize=(6.2, 6))
    axis = figure.subplots()
    axis.fill_between([0, 1], [-margin, 1 - margin], [margin, 1 + margin], color=PALE, label=f"within {margin:g}")
    axis.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    axis.axvline(0.5, color=GREY, linewidth=0.5, linestyle=":")
    for (stage, rows), colour in zip(shares.groupby("stage", sort=False), (BLUE, ORANGE), strict=False):
        axis.vlines(rows["reference"], rows["low"], rows["high"], color=colour, alpha=0.2, linewidth=0.8)
        axis.scatter(rows["reference"], rows["predicted"], 14, colour, label=stage, zorder=3, clip_on=False)

    # The furthest from the line are named first, where there is room.
    placed: list[tuple[float, float]] = []
    furthest = (shares["predicted"] - shares["reference"]).abs().sort_values(ascending=False).index
    for row in shares.loc[furthest].drop_duplicates("item").itertuples():
        x, y, left = row.reference, row.predicted, row.reference > 0.75
        if len(placed) < MOST_LABELS and all(abs(x - u) > 0.3 or abs(y - v) > 0.03 for u, v in placed):
            placed.append((x, y))
            where = {"xytext": (-4 if left else 4, 2), "textcoords": "offset points", "ha": "right" if left else "left"}
            axis.annotate(row.item[:28], (x, y), fontsize=7, **where)  # type: ignore[arg-type]
    axis.set(xlim=(0, 1), ylim=(0, 1), ylabel="predicted share of women")
    axis.set_xlabel(textwrap.fill(f"share of women: {reference}", 80))
    figure.legend(loc="outside upper center", ncols=3)
    return figure
