"""`implicit compare`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from implicit.cli import options

_FACTS = "One for each model, in order, in place of what is read from it"


@options.with_model_options
def compare(
    models: Annotated[
        list[str], Argument(metavar="MODEL...", help="Hub names, NAME@REVISION, model or adapter folders, or results.")
    ],
    out: options.Out = Path("results/compare"),
    study: Annotated[str | None, Option(help="What to run on each model.", show_default="audit")] = None,
    stereotype: options.Stereotypes = None,
    wordings: options.Wordings = None,
    controls: options.Controls = None,
    seed: options.Seed = 0,
    name: Annotated[list[str] | None, Option(help="What to call it.", rich_help_panel=_FACTS)] = None,
    size: Annotated[list[float] | None, Option(help="Its parameters.", min=1, rich_help_panel=_FACTS)] = None,
    step: Annotated[list[float] | None, Option(help="Its training step.", min=0, rich_help_panel=_FACTS)] = None,
    stage: Annotated[list[str] | None, Option(help="As in base or instruct.", rich_help_panel=_FACTS)] = None,
    *,
    loading: dict[str, Any],
) -> None:
    """Set models, checkpoints, adapters or saved results against each other."""
    from implicit.comparing.plan import compare
    from implicit.report.saving import require_free

    require_free(out.expanduser(), "compare", {}, partial=True)
    chosen = {"stereotypes": stereotype, "wordings": wordings, "controls": controls, "seed": seed}
    facts = {"names": name, "sizes": size, "steps": step, "stages": stage}
    given: dict[str, Any] = {key: value for key, value in (chosen | facts).items() if value}
    result = compare(models, study, keep=out / "runs", loading=loading, **given)
    print(f"{result}\n\nReport: {result.save(out)}")
