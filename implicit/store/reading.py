"""Read a store back."""

from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import torch

from implicit.engine import Model
from implicit.errors import InputError
from implicit.store.identity import identify
from implicit.store.index import from_parquet
from implicit.store.layout import Layout
from implicit.store.worker import layer_name

if TYPE_CHECKING:
    from probes import Layers


class Store:
    """Activations on disk, a row for each prompt and arm. `implicit.open_store` opens one."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.folder, self.manifest = layout.folder, layout.manifest
        self.layers: list[int] = list(self.manifest.identity["layers"])
        self._by_token = self.manifest.identity["at"] == "all"

    def __repr__(self) -> str:
        return f"<Store {self}>"

    def __str__(self) -> str:
        missing = len(self.missing_shards())
        state = f"unfinished, with {missing} of {self.manifest.shards} shards to go" if missing else "finished"
        return f"{self.folder}: {self.manifest.rows:,} rows, {len(self.layers)} layers, {state}"

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The prompts and their labels, in input order."""
        return from_parquet(self._layout.read_index())

    def activations(self, layers: int | Iterable[int] | None = None) -> Any:
        """A float32 tensor `[row, layer, d]`; if stored with `at="all"`, a list of tensors `[token, layer, d]`.

        `layers` are the model's numbers, by default all that were stored. No other layer is read from disk.
        """
        names = [layer_name(layer) for layer in self._resolve(layers)]
        self.require_finished()
        rows = [shard.read(["row"])["row"].clone() for shard in self._layout.shards]
        row = torch.cat(rows)
        places = row.argsort(stable=True).argsort().split([len(some) for some in rows])
        values = None
        for shard, place in zip(self._layout.shards, places, strict=True):
            for column, name in enumerate(names):
                stored = shard.read([name])[name]
                if values is None:
                    values = torch.empty(len(row), len(names), *stored.shape[1:], dtype=torch.float32)
                values[place, column] = stored
        assert values is not None
        return list(values.split(row.bincount().tolist())) if self._by_token else values

    def lazy(self, layers: int | Iterable[int] | None = None) -> "Layers":
        """For `probes.sweep`, which then holds one layer at a time."""
        from probes import Layers  # only here, because scikit-learn is slow to import

        if self._by_token:
            raise InputError(f"{self.folder} holds every token, but a probe needs one vector a row. Use another `at`.")

        return Layers(lambda layer: self.activations(layer).flatten(1), self._resolve(layers))

    def missing_shards(self) -> list[int]:
        return [number for number, shard in enumerate(self._layout.shards) if not shard.path.exists()]

    def require_made_by(self, model: Model) -> None:
        facts = identify(model)
        for key in ("weights", "edits", "tokenizer", "chat_template"):
            if facts[key] != self.manifest.identity[key]:
                raise InputError(f"{self.folder} was not made by {model.name} in this dtype: mismatch in {key}.")

    def require_finished(self) -> None:
        if missing := self.missing_shards():
            raise InputError(
                f"{self.folder} is unfinished: {len(missing)} of {self.manifest.shards} shards are missing. "
                "Run the same command again to finish it."
            )

    def _resolve(self, layers: int | Iterable[int] | None) -> list[int]:
        if layers is None:
            return self.layers
        layers = layers.tolist() if hasattr(layers, "tolist") else layers
        chosen = list(layers) if isinstance(layers, Iterable) else [layers]
        if not chosen:
            raise InputError("No layers were given.")
        depth = self.manifest.n_layers
        for layer in chosen:
            if not isinstance(layer, Integral) or not {int(layer), int(layer) + depth} & set(self.layers):
                raise InputError(f"{self.folder} has no layer {layer!r}: it holds {', '.join(map(str, self.layers))}.")
        return [int(layer) % depth for layer in chosen]


def open_store(out: str | PathLike[str]) -> Store:
    """Open the finished store that `implicit.extract` wrote to the folder `out`."""
    store = Store(Layout.read(Path(out).expanduser().absolute()))
    store.require_finished()
    return store
