"""The look that all figures share."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import ParamSpec

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

# Okabe and Ito's colours stay apart under every common form of colour blindness.
BLUE, SKY, VERMILION, ORANGE, GREEN, PURPLE = "#0072B2", "#56B4E9", "#D55E00", "#E69F00", "#009E73", "#CC79A7"
GREY, PALE = "#6b7178", "#eef0f3"

# For glyphs that the default font lacks, whichever of these the machine has.
_CJK_FONTS = {"Noto Sans CJK JP", "Noto Sans CJK SC", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic"}

_P = ParamSpec("_P")


def styled(draw: Callable[_P, Figure]) -> Callable[_P, Figure]:
    """Draws in the house style, and leaves the caller's matplotlib settings alone."""

    @wraps(draw)
    def wrapped(*args: _P.args, **kwargs: _P.kwargs) -> Figure:
        with matplotlib.rc_context(
            {
                "font.family": ["DejaVu Sans", *sorted(_CJK_FONTS & set(get_font_names()))],
                "font.size": 9,
                "axes.titlesize": 9.5,
                "axes.titlelocation": "left",
                "axes.spines.top": False,
                "axes.spines.right": False,
                "axes.edgecolor": GREY,
                "legend.frameon": False,
                "figure.constrained_layout.use": True,
                "text.parse_math": False,  # a dollar sign in a user's word is a dollar sign
            }
        ):
            return draw(*args, **kwargs)

    return wrapped


class NotebookFigure(Figure):
    """Shows in a notebook without pyplot, which would keep every figure alive."""

    def _repr_png_(self) -> bytes:
        return png(self, dpi=110)


def png(figure: Figure, dpi: int) -> bytes:
    image = BytesIO()
    figure.savefig(image, format="png", dpi=dpi)
    return image.getvalue()
