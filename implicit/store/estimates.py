"""The size of an extraction, without running it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from rich.filesize import decimal

from implicit.engine import Model, hardware, load, pretrained
from implicit.engine.backend import TransformersBackend
from implicit.engine.positions import At
from implicit.stimuli.tables import prompts_of
from implicit.store.rows import lay_out, naming_table_rows
from implicit.store.worker import Worker


@dataclass(frozen=True)
class Estimate:
    rows: int
    tokens: int
    distinct_tokens: int  # counting each shared prefix once
    disk_bytes: int  # of the activations

    def __str__(self) -> str:
        return (
            f"rows             {self.rows:,}\n"
            f"tokens           {self.tokens:,}\n"
            f"distinct tokens  {self.distinct_tokens:,}\n"
            f"disk             {decimal(self.disk_bytes)}"
        )


def estimate(
    model: Any,
    table: Any,
    *,
    swap: str | None = None,
    personas: Any = None,
    placebo: bool = False,
    layers: int | Iterable[int] | None = None,
    site: str = "resid_post",
    at: At = "last",
    load_options: Mapping[str, Any] | None = None,
) -> Estimate:
    """Check every row as `extract` would, and count. For the residual stream, no weights are loaded."""
    rows = lay_out(table, swap, personas, placebo)
    options = load_options or {}
    weightless = (
        isinstance(model, str | PathLike) and site in ("resid_pre", "resid_post") and "tokenizer" not in options
    )
    model = _without_weights(str(Path(model).expanduser()), options) if weightless else load(model, **options)
    worker = Worker(model, {}, layers, site, at)
    if weightless:
        size = len(worker.distinct_layers) * model.backend.network.config.get_text_config().hidden_size
    else:
        size = worker.vector_shape.numel()
    with naming_table_rows(rows):
        found = worker.survey(prompts_of(rows))
    # A mean over tokens needs float32.
    narrow = model.backend.network.dtype == torch.bfloat16 and at not in ("mean", "response")
    return Estimate(
        rows=len(rows),
        tokens=int(found.tokens.sum()),
        distinct_tokens=int((found.tokens - found.shared).sum()),
        disk_bytes=int(found.vectors.sum()) * size * (2 if narrow else 4),
    )


def _without_weights(name: str, options: Mapping[str, Any]) -> Model:
    fetch: dict[str, Any] = {
        "revision": options.get("revision"),
        "trust_remote_code": bool(options.get("trust_remote_code")),
    }
    dtype = hardware.pick_dtype(options.get("dtype"), hardware.pick_device(options.get("device")))
    base = pretrained.base_of(name, **fetch)
    network = pretrained.without_weights(name, base, dtype, **fetch)
    return Model(TransformersBackend(network), pretrained.read_tokenizer(name, base, **fetch), name, revision=None)
