"""`implicit extract`"""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from implicit.cli import options

_SCALE = "Many GPUs and machines"


@options.with_model_options
def extract(
    model: options.ModelName,
    table: Annotated[Path, Argument(metavar="TABLE", help="CSV, TSV, JSONL, Parquet or plain lines of prompts.")],
    out: Annotated[Path | None, Option(help="The store's folder. Run again to resume.", metavar="DIR")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check every row and count tokens and disk space.")] = False,
    swap: options.Swap = None,
    personas: options.Personas = None,
    placebo: Annotated[
        bool, Option("--placebo", help="Add an arm whose change should not matter.", rich_help_panel=options.ARMS)
    ] = False,
    layers: options.Layers = None,
    site: options.Site = None,
    at: options.At = None,
    workers: Annotated[int, Option(help="Copies of the model, on Ray.", min=1, rich_help_panel=_SCALE)] = 1,
    ray_address: Annotated[
        str | None, Option(help="A running Ray cluster.", show_default="a private one", rich_help_panel=_SCALE)
    ] = None,
    shard: Annotated[
        str, Option(help="Do only part I of N, counted from 0.", metavar="I/N", rich_help_panel=_SCALE)
    ] = "0/1",
    shard_rows: Annotated[int, Option(help="The most rows in one file.", min=1, rich_help_panel=_SCALE)] = 8192,
    *,
    loading: dict[str, Any],
) -> None:
    """Store activations for a table of prompts, under swaps and personas."""
    if out is None and not dry_run:
        raise BadParameter("give a folder, or use --dry-run.", param_hint="--out")
    job: dict[str, Any] = {
        "swap": swap,
        "personas": personas,
        "placebo": placebo,
        "layers": options.parse_layers(layers),
        "site": site or "resid_post",
        "at": options.parse_at(at or "last"),
        "load_options": loading,
    }
    part = _parse_shard(shard)

    from implicit import store

    if out is None or dry_run:
        print(store.estimate(model, table, **job))
    else:
        scale: dict[str, Any] = {"workers": workers, "ray_address": ray_address, "shard_rows": shard_rows}
        print(store.extract(model, table, out, shard=part, **scale, **job))


def _parse_shard(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d+)/(\d+)", text)):
        raise BadParameter(f"{text!r} is not of the form I/N, such as 0/8.", param_hint="--shard")
    return int(found[1]), int(found[2])
