"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_MODEL = "Model"

ModelName = Annotated[str, Argument(metavar="MODEL", help="A hub name or a folder.")]
Out = Annotated[Path, Option(help="The folder to write to.", metavar="DIR")]
Seed = Annotated[int, Option(help="Seeds every random choice.", min=0)]
Device = Annotated[
    str | None, Option(help="cpu, cuda, cuda:N or mps.", show_default="the best at hand", rich_help_panel=_MODEL)
]
Dtype = Annotated[
    str | None,
    Option(help="float32, bfloat16 or float16.", show_default="bfloat16 if in hardware", rich_help_panel=_MODEL),
]
Revision = Annotated[str | None, Option(help="A hub branch, tag or commit.", rich_help_panel=_MODEL)]
TrustRemoteCode = Annotated[
    bool, Option("--trust-remote-code", help="Run the model's own code.", rich_help_panel=_MODEL)
]
Backend = Annotated[
    str | None,
    Option(help="transformers, transformer-lens or nnsight.", show_default="transformers", rich_help_panel=_MODEL),
]
