"""`implicit list`"""

from rich.console import Console
from rich.table import Column, Table


def list_bundled() -> None:
    """Show the bundled stereotypes and controls."""
    from implicit.stimuli.stereotypes import CORE, bundled_stereotypes, load_controls

    controls = load_controls()
    kinds = [
        *((entry, "core" if entry.name in CORE else "--all") for entry in bundled_stereotypes()),
        *((entry, "strong control") for entry in controls.strong),
        *((entry, "graded control") for entry in controls.graded),
    ]
    table = Table(Column("name", no_wrap=True), "set", "groups", "words", box=None, pad_edge=False)
    for entry, kind in kinds:
        table.add_row(entry.name, kind, f"{entry.a.label} / {entry.b.label}", f"{entry.x[0]}… / {entry.y[0]}…")
    Console().print(table)
