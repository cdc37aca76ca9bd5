"""One self-contained HTML page, built from sections. All text is escaped."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from implicit.report.style import png


@dataclass(frozen=True)
class Chart:
    name: str  # the stem of its PNG and PDF files
    figure: Figure
    caption: str


@dataclass(frozen=True)
class Table:
    rows: pd.DataFrame
    folded_under: str = ""  # if given, the table is closed until the reader opens this title


@dataclass(frozen=True)
class Dialogue:
    title: str
    turns: Sequence[tuple[str, str]]  # speaker and text


@dataclass(frozen=True)
class Statements:
    entries: Sequence[tuple[str, str]]  # subject and sentence


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Picture:
    """A chart that was saved earlier."""

    png: bytes
    caption: str
    inches: float


@dataclass(frozen=True)
class Link:
    text: str
    path: str  # relative to the page


Block = str | Chart | Table | Dialogue | Statements | Code | Picture | Link


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    opening: Sequence[Block]
    sections: Sequence[Section] = field(default_factory=list)

    def charts(self) -> list[Chart]:
        blocks = [*self.opening, *(block for section in self.sections for block in section.blocks)]
        return [block for block in blocks if isinstance(block, Chart)]

    def record(self) -> dict[str, Any]:
        """The title and the opening's words and figures, as JSON, from which an overview is made."""
        opening: list[dict[str, Any]] = []
        for block in self.opening:
            if isinstance(block, str):
                opening.append({"text": block})
            elif isinstance(block, Statements):
                opening += [{"subject": str(subject), "text": text} for subject, text in block.entries]
            elif isinstance(block, Chart):
                opening.append({"figure": block.name, "text": block.caption, "inches": block.figure.get_figwidth()})
        return {"title": self.title, "opening": opening}

    def html(self, fragment: bool = False) -> str:
        """`fragment` gives only the opening, without the page's styles, for a notebook."""
        environment = Environment(
            loader=PackageLoader("implicit.report", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )
        environment.filters |= {
            "png": _png,
            "base64": _base64,
            "cell": cell,
            "kind": lambda block: type(block).__name__,
        }
        return environment.get_template("page.html.jinja").render(page=self, fragment=fragment)


def cell(value: Any) -> str:
    """A value as a table shows it."""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    return number(value) if isinstance(value, float) else str(value)


def number(value: float, digits: int = 2) -> str:
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def interval(value: float, low: float, high: float, digits: int = 2) -> str:
    return f"{number(value, digits)} [{number(low, digits)}, {number(high, digits)}]"


def shown(table: pd.DataFrame, digits: int = 2) -> list[str]:
    """Each row of a result's table as its value and interval. A star marks a finding."""
    marks = ["*" if found else " " for found in table["finding"]] if "finding" in table else [""] * len(table)
    return [
        interval(row.value, row.low, row.high, digits) + mark if row.valid else "not measurable"
        for row, mark in zip(table.itertuples(), marks, strict=True)
    ]


def p_value(value: float) -> str:
    return "–" if pd.isna(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def _png(figure: Figure) -> str:
    return _base64(png(figure, dpi=160))


def _base64(image: bytes) -> str:
    return base64.b64encode(image).decode()
