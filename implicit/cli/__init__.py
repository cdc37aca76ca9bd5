"""The `implicit` command. Commands import the library when they run, so that `--help` is quick."""

import gc
import sys
import warnings

import typer

from implicit.cli import audit, compare, extract, listing, locate, probe, rba, repair, report, steer, studies
from implicit.errors import InputError

app = typer.Typer(
    cls=studies.Commands,
    help="Measure what a language model holds inside, what it does, and what it admits.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("audit")(audit.audit)
app.command("extract")(extract.extract)
app.command("probe")(probe.probe)
app.command("steer")(steer.steer)
app.command("locate")(locate.locate)
app.command("repair")(repair.repair)
app.command("compare")(compare.compare)
app.command("report")(report.report)
app.command("rba")(rba.rba)
app.command("list")(listing.list_bundled)
studies.announce(app)


def main() -> None:
    gc.set_threshold(100_000)  # imports and tables make millions of objects that live on
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
