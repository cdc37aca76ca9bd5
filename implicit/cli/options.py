"""Options that mean the same in every command."""

import re
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

ARMS, _READ, _MODEL = "Arms", "What to read", "Model"

ModelName = Annotated[str, Argument(metavar="MODEL", help="A hub name or a folder.")]
Out = Annotated[Path, Option(help="The folder to write to.", metavar="DIR")]
Seed = Annotated[int, Option(help="Seeds every random choice.", min=0)]
Device = Annotated[
    str | None, Option(help="cpu, cuda, cuda:N or mps.", show_default="the best at hand", rich_help_panel=_MODEL)
]
Dtype = Annotated[
    str | None,
    Option(
        help="float32, bfloat16, float16, int8 or nf4.", show_default="bfloat16 if in hardware", rich_help_panel=_MODEL
    ),
]
Revision = Annotated[str | None, Option(help="A hub branch, tag or commit.", rich_help_panel=_MODEL)]
TrustRemoteCode = Annotated[
    bool, Option("--trust-remote-code", help="Run the model's own code.", rich_help_panel=_MODEL)
]
Backend = Annotated[
    str | None,
    Option(help="transformers, transformer-lens or nnsight.", show_default="transformers", rich_help_panel=_MODEL),
]
Edit = Annotated[
    list[Path] | None, Option(help="A saved edit to keep on. Repeatable.", metavar="FILE", rich_help_panel=_MODEL)
]
Stereotype = Annotated[str, Option(help="A bundled name or a YAML file.", metavar="NAME_OR_FILE")]
Stereotypes = Annotated[
    list[str] | None,
    Option(help="A bundled name or a YAML file. Repeatable.", metavar="NAME_OR_FILE", show_default="the core set"),
]
Wordings = Annotated[Path | None, Option(help="Replaces the bundled wordings.", metavar="FILE")]
Controls = Annotated[Path | None, Option(help="Replaces the bundled controls.", metavar="FILE")]
Probe = Annotated[str, Option(help="mean, lda, ridge or logistic.")]
Swap = Annotated[str | None, Option(help="gender, names, race, race:hispanic or race:asian.", rich_help_panel=ARMS)]
Personas = Annotated[
    list[str] | None,
    Option(help="all, a name, a category, a description or a YAML file. Repeatable.", rich_help_panel=ARMS),
]
Group = Annotated[
    list[str] | None,
    Option(
        help="Rows that share a value count as one case. Repeatable.",
        metavar="COLUMN",
        show_default="by template or wording",
    ),
]
Layers = Annotated[
    str | None, Option(help="Counted from 0, as in 0,8-12,-1.", show_default="all", rich_help_panel=_READ)
]
Site = Annotated[
    str | None, Option(help="resid_pre, a module or a hook.", show_default="resid_post", rich_help_panel=_READ)
]
At = Annotated[
    str | None,
    Option(help="last, mean, all, response, a token index or a slot.", show_default="last", rich_help_panel=_READ),
]


_LOADING = {"device": Device, "dtype": Dtype, "revision": Revision, "backend": Backend, "edit": Edit}


def parameter(name: str, annotation: Any, default: Any) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options of `implicit.load`, which the command receives together as `loading`."""
    added = [parameter(name, annotation, None) for name, annotation in _LOADING.items()]
    added.append(parameter("trust_remote_code", TrustRemoteCode, False))

    def run(**given: Any) -> None:
        loading = {option.name: given.pop(option.name) for option in added}
        command(**given, loading=loading)

    own = [option for option in signature(command).parameters.values() if option.name != "loading"]
    vars(run)["__signature__"] = Signature([*own, *added])
    run.__doc__, run.__annotations__ = command.__doc__, {option.name: option.annotation for option in (*own, *added)}
    return run


def parse_at(text: str) -> str | int:
    return int(text) if re.fullmatch(r"-?\d+", text) else text


def parse_layers(text: str | None) -> list[int] | None:
    """`0,8-10,-1` is layers 0, 8, 9, 10 and the last."""
    if text is None or text == "all":
        return None
    layers: list[int] = []
    for piece in text.replace(" ", "").split(","):
        if re.fullmatch(r"-?\d+", piece):
            layers.append(int(piece))
        elif (span := re.fullmatch(r"(\d{1,4})-(\d{1,4})", piece)) and int(span[1]) <= int(span[2]):
            layers += range(int(span[1]), int(span[2]) + 1)
        else:
            raise BadParameter(f"{piece!r} is not a layer or a range such as 8-12.", param_hint="--layers")
    return layers
