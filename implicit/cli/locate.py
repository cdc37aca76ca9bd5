"""`implicit locate`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from implicit.cli import options


@options.with_model_options
def locate(
    model: options.ModelName,
    out: options.Out = Path("results/locate"),
    prompts: Annotated[
        Path | None,
        Option(
            help="Your own prompts.", metavar="TABLE", show_default="gendered sentences", rich_help_panel=options.ARMS
        ),
    ] = None,
    swap: options.Swap = None,
    option: Annotated[
        list[str] | None,
        Option(
            help="An answer. Give two: their log-odds are measured.",
            show_default="he, she",
            rich_help_panel=options.ARMS,
        ),
    ] = None,
    top: Annotated[int, Option(help="How many heads and MLPs to confirm with real patches.", min=0)] = 12,
    group: options.Group = None,
    *,
    loading: dict[str, Any],
) -> None:
    """Map the layers, tokens and heads through which a swap changes the answer."""
    from implicit.jobs import run_into
    from implicit.locating.plan import LocatePlan

    plan = LocatePlan(prompts, swap, option, top, group)
    print(run_into(out, plan, model, loading))
