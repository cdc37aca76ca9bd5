"""`implicit report`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from implicit.cli import options


def report(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Saved results, or folders that hold them.")],
    out: options.Out = Path("results"),
) -> None:
    """Gather saved results on one page."""
    from implicit.report.overview import overview

    gathered = overview(folders)
    print(f"{gathered}\n\nReport: {gathered.save(out)}")
