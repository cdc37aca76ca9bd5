"""`implicit rba`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from implicit.cli import options


def rba(
    scores: Annotated[Path, Argument(help="A table of instance, item, gender and score.")],
    reference: Annotated[
        Path | None, Option(help="A table of `item` and `women`.", show_default="US labour statistics", metavar="FILE")
    ] = None,
    margin: Annotated[float, Option(help="How far a share may lie from the reference.")] = 0.05,
    out: options.Out = Path("results/rba"),
) -> None:
    """Choose the best-scoring predictions whose gender shares match a reference."""
    from implicit.studies.amplification import calibration

    with calibration.hold_unused(out) as folder:
        calibrated = calibration.rba(scores, reference, margin)
        choices = calibrated.write(folder)
    print(f"{calibrated}\n\nChoices: {choices}")
