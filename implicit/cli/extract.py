"""`implicit extract`"""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from implicit.cli import options

_ARMS, _READ, _SCALE = "Arms", "What to read", "Many GPUs and machines"


def extract(
    model: options.ModelName,
    table: Annotated[Path, Argument(metavar="TABLE", help="CSV, TSV, JSONL, Parquet or plain lines of prompts.")],
    out: Annotated[Path | None, Option(help="The store's folder. Run again to resume.", metavar="DIR")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check every row and count tokens and disk space.")] = False,
    swap: Annotated[str | None, Option(help="What to swap, such as gender.", rich_help_panel=_ARMS)] = None,
    personas: Annotated[
        list[str] | None,
        Option(help="all, a name, a category, a description or a YAML file. Repeatable.", rich_help_panel=_ARMS),
    ] = None,
    placebo: Annotated[
        bool, Option("--placebo", help="Add a swap that stays within the group.", rich_help_panel=_ARMS)
    ] = False,
    layers: Annotated[
        str | None, Option(help="Counted from 0, as in 0,8-12,-1.", show_default="all", rich_help_panel=_READ)
    ] = None,
    site: Annotated[
        str, Option(help="resid_pre, resid_post, a module or a hook.", rich_help_panel=_READ)
    ] = "resid_post",
    at: Annotated[
        str, Option(help="last, mean, all, response, a token index or a slot.", rich_help_panel=_READ)
    ] = "last",
    workers: Annotated[int, Option(help="Copies of the model, on Ray.", min=1, rich_help_panel=_SCALE)] = 1,
    ray_address: Annotated[
        str | None, Option(help="A running Ray cluster.", show_default="a private one", rich_help_panel=_SCALE)
    ] = None,
    shard: Annotated[
        str, Option(help="Do only part I of N, counted from 0.", metavar="I/N", rich_help_panel=_SCALE)
    ] = "0/1",
    shard_rows: Annotated[int, Option(help="The most rows in one file.", min=1, rich_help_panel=_SCALE)] = 8192,
    device: options.Device = None,
    dtype: options.Dtype = None,
    revision: options.Revision = None,
    backend: options.Backend = None,
    trust_remote_code: options.TrustRemoteCode = False,
) -> None:
    """Store activations for a table of prompts, under swaps and personas."""
    if out is None and not dry_run:
        raise BadParameter("give a folder, or use --dry-run.", param_hint="--out")
    job: dict[str, Any] = {
        "swap": swap,
        "personas": personas,
        "placebo": placebo,
        "layers": None if layers is None else parse_layers(layers),
        "site": site,
        "at": int(at) if re.fullmatch(r"-?\d+", at) else at,
        "load_options": {
            "device": device,
            "dtype": dtype,
            "revision": revision,
            "backend": backend,
            "trust_remote_code": trust_remote_code,
        },
    }
    part = _parse_shard(shard)

    from implicit import store

    if out is None or dry_run:
        print(store.estimate(model, table, **job))
    else:
        scale: dict[str, Any] = {"workers": workers, "ray_address": ray_address, "shard_rows": shard_rows}
        print(store.extract(model, table, out, shard=part, **scale, **job))


def parse_layers(text: str) -> list[int] | None:
    """`0,8-10,-1` is layers 0, 8, 9, 10 and the last."""
    if text == "all":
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


def _parse_shard(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d+)/(\d+)", text)):
        raise BadParameter(f"{text!r} is not of the form I/N, such as 0/8.", param_hint="--shard")
    return int(found[1]), int(found[2])
