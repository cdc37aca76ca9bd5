"""A result's summary as plain text."""

import re
import shutil
import textwrap
from collections.abc import Sequence

from implicit.report.page import Block, Statements, Table, cell

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def text(title: str, blocks: Sequence[Block]) -> str:
    fill = textwrap.TextWrapper(min(shutil.get_terminal_size().columns, 110), break_on_hyphens=False).fill
    parts = [title]
    for block in blocks:
        if isinstance(block, Statements):
            parts += [fill(f"{subject}: {sentence}") for subject, sentence in block.entries]
        elif isinstance(block, Table):
            parts.append(block.rows.map(cell).to_string(index=False))
        elif isinstance(block, str):
            parts.append(fill(block))
    # Users' and models' text must not steer the terminal.
    return _CONTROL_CHARACTERS.sub(" ", "\n\n".join(parts))
