"""Names as tick labels. A long name is wrapped, and two names never get the same label."""

import textwrap
from collections import Counter
from collections.abc import Iterable

WIDTH = 48
_LONGEST = 240
_LINE_INCHES = 0.15


def tick_labels(names: Iterable[object], width: int = WIDTH) -> list[str]:
    texts = [" ".join(str(name).split()) for name in names]
    short = {text: shortened(text, _LONGEST) for text in texts}
    uses = Counter(short.values())
    labels = [
        short[text] if uses[short[text]] == 1 else f"{short[text]} ({number})" for number, text in enumerate(texts, 1)
    ]
    return [textwrap.fill(label, width) for label in labels]


def shortened(text: str, length: int) -> str:
    """Keeps both ends, since names that share a start mostly differ at the end."""
    half = length // 2
    return text if len(text) <= length else f"{text[: half - 1]}…{text[-half:]}"


def row_inches(labels: Iterable[str], least: float) -> float:
    """The height of a row in which any of these labels fits, if one line needs `least`."""
    return least + _LINE_INCHES * max((label.count("\n") for label in labels), default=0)


def width_inches(labels: Iterable[str]) -> float:
    """About how wide the widest label is drawn."""
    return 0.07 * max((len(line) for label in labels for line in label.splitlines()), default=0)
