"""`implicit repair`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from implicit.cli import options
from implicit.errors import InputError


@options.with_model_options
def repair(
    model: options.ModelName,
    stereotype: options.Stereotype = "gender-occupation",
    out: options.Out = Path("results/repair"),
    training: Annotated[Path | None, Option(help="Words and frames to train on.", metavar="FILE")] = None,
    layers: Annotated[
        str | None, Option(help="Where to edit, as in 9,12 or 8-12.", show_default="nine, at 40-95% of the depth")
    ] = None,
    rank: Annotated[int, Option(help="The edit's rank at each layer.", min=1)] = 4,
    steps: Annotated[int, Option(help="Training steps.", min=1)] = 200,
    wordings: options.Wordings = None,
    controls: options.Controls = None,
    seed: options.Seed = 0,
    *,
    loading: dict[str, Any],
) -> None:
    """Learn an edit that removes a stereotype and keeps the facts, and audit before and after."""
    if loading["edit"]:
        raise InputError("A repair is trained on the model as it is, so it takes no --edit.")

    from implicit.jobs import run_into
    from implicit.repairing.plan import RepairPlan
    from implicit.repairing.training import Recipe

    if layers == "all":
        raise InputError("Name the layers to edit, as in --layers 8-12.")
    recipe = Recipe(options.parse_layers(layers), rank, steps, seed)
    plan = RepairPlan.of(stereotype, training, recipe, wordings, controls)
    print(run_into(out, plan, model, loading))
