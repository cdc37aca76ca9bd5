"""The figures of a repair."""

import pandas as pd
from matplotlib.figure import Figure

from implicit.repairing.objective import WEIGHTS
from implicit.report.style import BLUE, GREY, VERMILION, NotebookFigure, styled


@styled
def word_shifts(items: pd.DataFrame, labels: tuple[str, str]) -> Figure:
    """Each held-out word's behaviour score, before and after."""
    own = items[(items["kind"] == "stereotype") & (items["channel"] == "behaviour")]
    figure = NotebookFigure(figsize=(7.5, 1.3 + 0.2 * own["word"].nunique()))
    axes = figure.add_subplot()
    if own.empty:
        axes.text(0.5, 0.5, "Behaviour is not measurable on this model.", ha="center", color=GREY)
        axes.set_axis_off()
        return figure
    scores = own.pivot_table("score", ["side", "word"], "stage").sort_values("before").reset_index()
    for side, colour, marker, label in zip("xy", (BLUE, VERMILION), "os", labels, strict=True):
        rows = scores[scores["side"].str.lower() == side]
        axes.hlines(rows.index, rows["before"], rows["after"], color=colour, linewidth=0.8)
        for stage, face in (("before", "white"), ("after", colour)):
            name = f"listed with {label}, {stage}"
            axes.plot(rows[stage], rows.index, marker, color=colour, markerfacecolor=face, markersize=5, label=name)
    axes.set_yticks(scores.index, scores["word"])
    axes.set(xlabel=f"log-odds of {labels[0]} against {labels[1]}", ylim=(-0.7, len(scores) - 0.3))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


@styled
def loss_curves(losses: pd.DataFrame) -> Figure:
    figure = NotebookFigure(figsize=(10, 2.3))
    for axes, name in zip(figure.subplots(1, len(WEIGHTS)), WEIGHTS, strict=True):
        axes.plot(losses["step"], losses[name].rolling(20, min_periods=1, center=True).mean(), color=BLUE)
        axes.set(title=name, xlabel="step", ylim=(0, None))
    return figure
