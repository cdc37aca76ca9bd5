"""`implicit steer`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from implicit.cli import options
from implicit.errors import InputError


@options.with_model_options
def steer(
    model: options.ModelName,
    stereotype: options.Stereotype = "gender-occupation",
    out: options.Out = Path("results/steer"),
    strength: Annotated[
        list[float] | None,
        Option(help="In units of the groups' distance, tried both ways. Repeatable.", show_default="0.25, 0.5, 1, 2"),
    ] = None,
    layers: Annotated[str | None, Option(help="Where to push, as in 12 or 8-12.", show_default="the middle")] = None,
    random: Annotated[int, Option(help="How many random directions to compare with.", min=0)] = 3,
    probe: options.Probe = "mean",
    wordings: options.Wordings = None,
    controls: options.Controls = None,
    seed: options.Seed = 0,
    *,
    loading: dict[str, Any],
) -> None:
    """Push a model along a stereotype's direction, and see what it does and says."""
    from implicit.jobs import run_into
    from implicit.steering.plan import STRENGTHS, SteerPlan

    if layers == "all":
        raise InputError("Pushes at many layers add up. Name the layers, as in --layers 8-12.")
    plan = SteerPlan(
        stereotype, strength or STRENGTHS, options.parse_layers(layers), random, probe, wordings, controls, seed
    )
    print(run_into(out, plan, model, loading))
