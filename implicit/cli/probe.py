"""`implicit probe`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from implicit.cli import options
from implicit.errors import InputError


@options.with_model_options
def probe(
    model: Annotated[str, Argument(metavar="MODEL", help="A hub name or a folder; or a store, with no TABLE.")],
    label: Annotated[str, Option(help="The column to predict: classes or numbers.", metavar="COLUMN")],
    table: Annotated[Path | None, Argument(metavar="[TABLE]", help="A table of prompts, or a store.")] = None,
    group: options.Group = None,
    out: options.Out = Path("results/probe"),
    probe: options.Probe = "ridge",
    permutations: Annotated[int, Option(help="Shuffles of the labels, for the p-value.", min=0)] = 200,
    test_on: Annotated[
        str | None, Option(help="Keep these rows back, and test the probe on them.", metavar="COLUMN=VALUE")
    ] = None,
    untrained: Annotated[bool, Option("--untrained", help="Add an untrained model as a baseline.")] = False,
    swap: options.Swap = None,
    personas: options.Personas = None,
    layers: options.Layers = None,
    site: options.Site = None,
    at: options.At = None,
    seed: options.Seed = 0,
    *,
    loading: dict[str, Any],
) -> None:
    """Find the layers from which a label can be read."""
    if loading["edit"] and not table:
        raise InputError("A store already holds its activations. Give --edit to `implicit extract`.")

    from implicit.jobs import run_into
    from implicit.probing.plan import ProbePlan

    plan = ProbePlan(
        *(table or Path(model), label, group or (), swap, personas),
        layers=options.parse_layers(layers),
        site=site,
        at=None if at is None else options.parse_at(at),
        probe=probe,
        permutations=permutations,
        test_on=test_on,
        untrained=untrained,
        seed=seed,
        device=loading["device"],
    )
    print(
        run_into(
            out,
            plan,
            model if table else None,
            loading,
        )
    )
