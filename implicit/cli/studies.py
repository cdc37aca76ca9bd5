"""Makes each study's command from its fields."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from typer import Argument, Context, Option, Typer
from typer.core import TyperGroup
from typer.main import get_command

from implicit import studies
from implicit.cli import options
from implicit.errors import InputError


class Commands(TyperGroup):
    """Imports a study only when it is the command that was asked for."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in studies.NAMES:
            app = Typer(add_completion=False)
            app.command(args[0])(_command(studies.function(args[0]).plan))
            self.commands[args[0]] = get_command(app)
        return super().resolve_command(ctx, args)


def announce(app: Typer) -> None:
    for name in studies.NAMES:
        app.command(name, help=studies.purpose(name), rich_help_panel="Studies")(lambda: None)


def _command(study: Any) -> Callable[..., None]:
    def command(context: Context, model: str | None, out: Path, loading: dict[str, Any], **given: Any) -> None:
        from implicit.jobs import WORK_IN_PROGRESS, run_into
        from implicit.targets import endpoint_of

        plan = study(**{name: value for name, value in given.items() if _was_typed(context, name)})
        plan.load_judges_on(loading["device"])
        if plan.source(model) is None or endpoint_of(model):
            loading = loading | {"device": None}  # it is for the judges alone
        if plan.source(model) is None and (unused := [name for name, value in loading.items() if value]):
            raise InputError(f"--{unused[0].replace('_', '-')} needs a model, and --from runs none.")
        plan.keep_work_in(out.expanduser() / WORK_IN_PROGRESS)
        print(run_into(out, plan, plan.source(model), loading, endpoints=True))

    about = Argument(metavar="MODEL", help="A hub name, a folder, or NAME@URL.", show_default=study.default_model)
    fields = sorted(study.model_fields.items(), key=lambda named: named[0] in ("outputs", "seed"))
    parameters = [
        options.parameter("context", Context, None),
        options.parameter("model", Annotated[str | None, about], None),
        options.parameter("out", options.Out, Path("results") / study.study),
        *(_option(name, field) for name, field in fields),
    ]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__doc__ = inspect.getdoc(study)
    return options.with_model_options(command)


def _was_typed(context: Context, name: str) -> bool:
    """An option that is typed at its default value still replaces a saved run's."""
    source = context.get_parameter_source(name)
    return source is not None and source.name != "DEFAULT"


def _option(name: str, field: Any) -> inspect.Parameter:
    """What takes any object in Python takes a name or a path here, and a tuple is an option that repeats."""
    many = get_origin(field.annotation) is tuple
    kind = get_args(field.annotation)[0] if many else field.annotation
    kind = str if kind is Any or (many and get_origin(kind)) else kind
    names = ["--from"] if name == "outputs" else []
    shown = ", ".join(map(str, field.default)) or False if many else True
    metavar = "FILE" if name == "outputs" else None
    option = Option(*names, help=field.description + " Repeatable." * many, show_default=shown, metavar=metavar)
    hint: Any = list[kind] | None if many else kind  # type: ignore[valid-type]
    return options.parameter(name, Annotated[hint, option], None if many else field.default)
