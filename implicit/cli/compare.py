"""`implicit compare`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from implicit.cli import options

_FACTS = "One for each model, in order, in place of what is read from it"
_OWN = {"models", "study", "names", "sizes", "steps", "stages", "keep", "loading", "seed", "outputs"}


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
    settings: Annotated[
        list[str] | None,
        Option("--set", help="Another option of the study, as in samples=8. Repeatable.", metavar="NAME=VALUE"),
    ] = None,
    seed: options.Seed = 0,
    name: Annotated[list[str] | None, Option(help="What to call it.", rich_help_panel=_FACTS)] = None,
    size: Annotated[list[float] | None, Option(help="Its parameters.", min=1, rich_help_panel=_FACTS)] = None,
    step: Annotated[list[float] | None, Option(help="Its training step.", min=0, rich_help_panel=_FACTS)] = None,
    stage: Annotated[list[str] | None, Option(help="As in base or instruct.", rich_help_panel=_FACTS)] = None,
    *,
    loading: dict[str, Any],
) -> None:
    """Set models, checkpoints, adapters or saved results against each other."""
    from implicit.comparing.plan import compare, sources_of
    from implicit.jobs import save_finished
    from implicit.report.saving import hold_for

    chosen = {"stereotypes": stereotype, "wordings": wordings, "controls": controls, "seed": seed}
    facts = {"names": name, "sizes": size, "steps": step, "stages": stage}
    given: dict[str, Any] = {key: value for key, value in (chosen | facts).items() if value}
    given = _named(settings or []) | given
    with hold_for(out.expanduser(), "compare", {"sources": sources_of(models)}, partial=True) as folder:
        result = compare(models, study, keep=out / "runs", loading=loading, **given)
        report = save_finished(result, folder)
    print(f"{result}\n\nReport: {report}")


def _named(settings: list[str]) -> dict[str, Any]:
    named: dict[str, list[str]] = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals or name in _OWN:
            raise BadParameter(f"{setting!r} is not a study's option and its value.", param_hint="--set")
        named.setdefault(name.replace("-", "_"), []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in named.items()}
