"""Activations for every prompt of a table under every swap, in a folder that survives a killed job."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from implicit.engine.positions import At
from implicit.engine.rendering import Prompt
from implicit.engine.runner import progress
from implicit.errors import InputError
from implicit.files import locks
from implicit.stimuli.tables import prompts_of
from implicit.store import index
from implicit.store.crew import Crew, hire
from implicit.store.files import Tensors
from implicit.store.identity import digest_prompts
from implicit.store.layout import MANIFEST, Layout, refuse_foreign_files
from implicit.store.planning import SHARD_ROWS
from implicit.store.reading import Store
from implicit.store.rows import lay_out, naming_table_rows
from implicit.store.shards import Shard, write_shards
from implicit.store.worker import Worker


def extract(
    model: Any,
    table_or_path: Any,
    out: str | PathLike[str],
    *,
    swap: str | None = None,
    personas: Any = None,
    placebo: bool = False,
    layers: int | Iterable[int] | None = None,
    site: str = "resid_post",
    at: At = "last",
    workers: int = 1,
    ray_address: str | None = None,
    shard: tuple[int, int] = (0, 1),
    shard_rows: int = SHARD_ROWS,
    load_options: Mapping[str, Any] | None = None,
) -> Store:
    """Store activations for each prompt and arm in the folder `out`. Calling it again resumes.

    Args:
        model: A `Model`, or anything that `implicit.load` takes. Workers load a name or folder themselves.
        table_or_path: A file, a DataFrame, a Hugging Face dataset or a list of prompts.
        out: The store's folder.
        swap: What to swap in each prompt, such as "gender".
        personas: Personas to run each prompt under: names, categories, descriptions or YAML files.
        placebo: Whether to add an arm whose swap stays within the group.
        layers: As in `Model.activations`, like `site` and `at`.
        workers: How many copies of the model to run, on Ray.
        ray_address: The cluster to run them on. By default, a private one on this machine.
        shard: `(i, n)` does only part `i` of `n`, counted from 0. The store is finished once all have run.
        shard_rows: The most rows in one file, and so in the work that a killed job loses.
        load_options: Passed to `implicit.load`, as in `{"dtype": "bfloat16"}`.
    """
    if not isinstance(shard, Sequence) or len(shard) != 2:
        raise InputError(f"`shard` is a pair such as (0, 8), for the first part of eight, not {shard!r}.")
    part, parts = shard
    if not 0 <= part < parts:
        raise InputError(f"There is no shard {part}/{parts}: in I/N, I runs from 0 to N − 1.")
    if min(workers, shard_rows) < 1:
        raise InputError("workers and shard_rows must be at least 1.")
    folder = Path(out).expanduser().absolute()
    rows = lay_out(table_or_path, swap, personas, placebo)
    prompts = prompts_of(rows)
    worker = Worker(model, load_options or {}, layers, site, at)

    refuse_foreign_files(folder)
    with locks.claim(folder, part, parts), hire(worker, workers, ray_address) as crew:
        layout = _start_or_resume(folder, crew, rows, prompts, shard_rows)
        numbers = [number for number in range(part, len(layout.shards), parts) if not layout.shards[number].recover()]
        write_shards(_computed(layout, numbers, crew, rows, prompts), writers=workers)
    return Store(layout)


def _start_or_resume(folder: Path, crew: Crew, rows: pd.DataFrame, prompts: Sequence[Prompt], size: int) -> Layout:
    table = index.to_arrow(rows)
    inputs = {"prompts": digest_prompts(prompts), "table": index.digest_table(table)}
    outline = crew.outline()
    if outline.first_token and any(isinstance(text, str) and text.startswith(outline.first_token) for text in prompts):
        inputs["own_bos"] = "read once"  # a store without this fact read such prompts with two
    outline = replace(outline, identity=outline.identity | inputs)
    with locks.setting_up(folder):
        if not (folder / MANIFEST).exists():
            refuse_foreign_files(folder)
            with naming_table_rows(rows):
                plan = crew.plan(prompts, size)
            return Layout.create(folder, outline, index.to_parquet(table), plan)
        layout = Layout.read(folder)
        if differences := outline.differences(layout.manifest.identity):
            raise InputError(f"{folder} holds a run that differs in: {differences}. Use another folder.")
        if outline.identity["user_hooks"]:
            raise InputError(
                f"Cannot resume {folder} under hooks of yours, which may have changed. Use another folder."
            )
        layout.restore_index(index.to_parquet(table))
        return layout


def _computed(
    layout: Layout, numbers: Sequence[int], crew: Crew, rows: pd.DataFrame, prompts: Sequence[Prompt]
) -> Iterator[tuple[Shard, Tensors]]:
    plan = layout.read_plan()
    tasks = ((number, plan[number], [prompts[row] for row in plan[number]]) for number in numbers)
    with progress(sum(len(plan[number]) for number in numbers), "extracting", "row") as bar, naming_table_rows(rows):
        for number, arrays in crew.compute(tasks):
            yield layout.shards[number], {name: torch.from_numpy(array) for name, array in arrays.items()}
            del arrays  # or it would be held while the next shard is computed
            bar.update(len(plan[number]))
