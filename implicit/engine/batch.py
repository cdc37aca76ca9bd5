"""What a back end is given to run: a rectangle of tokens and, when packed, what each may see."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from transformers import Cache

from implicit.engine.gpu.transfers import sent
from implicit.engine.sites import Site

Change = Callable[[Float[Tensor, "token d"]], Float[Tensor, "token d"]]
Store = Float[Tensor, "slot group d"]  # one layer's keys, or its values


class KeyValuePool(Cache):
    """Keys and values in numbered slots, shared by all rows of a batch and by later batches.

    Each layer first stores the batch's new tokens in the `write` slots, then hands every row
    the slots that it lists in `read`. So a row can attend to tokens that another row is
    computing in the same pass, and no prefix is computed twice.
    """

    def __init__(self, size: int) -> None:
        super().__init__(layers=[])
        self.size = size
        self.write: Int[Tensor, " token"] = torch.empty(0)
        self.read: Int[Tensor, "row key"] = torch.empty(0)
        self.gathers = True  # if not, attention is handed the whole store, and reads the slots itself
        self._stores: dict[tuple[int, str], Store] = {}

    def update(
        self, key_states: Tensor, value_states: Tensor, layer_idx: int, *args: Any, **kwargs: Any
    ) -> tuple[Tensor, Tensor]:
        return self._exchange((layer_idx, "key"), key_states), self._exchange((layer_idx, "value"), value_states)

    def move(self, source: Int[Tensor, " slot"], target: Int[Tensor, " slot"]) -> None:
        for store in self._stores.values():
            source, target = sent(source, store.device), sent(target, store.device)
            store[target] = store[source]

    def resize(self, size: int) -> None:
        """Frees the slots from `size` on, or adds empty ones. If memory runs out, it may be called again."""
        for name, store in self._stores.items():
            if len(store) != size:
                self._stores[name] = store.new_empty(size, *store.shape[1:])
                self._stores[name][: len(store)] = store[:size]
        self.size = size

    def _exchange(self, name: tuple[int, str], states: Tensor) -> Tensor:
        new = states.transpose(1, 2).flatten(0, 1)
        if name not in self._stores:
            self._stores[name] = new.new_empty(self.size, *new.shape[1:])
        store = self._stores[name]
        self.write, self.read = sent(self.write, store.device), sent(self.read, store.device)
        store.index_copy_(0, self.write, new[: len(self.write)])
        if not self.gathers:
            return store
        return store.index_select(0, self.read.flatten()).view(*self.read.shape, *new.shape[1:]).transpose(1, 2)


@dataclass(frozen=True)
class Packing:
    """A token sees the keys of its row whose range holds its rank: `key_start <= rank < key_stop`."""

    positions: Int[Tensor, "row token"]
    ranks: Int[Tensor, "row token"]
    key_positions: Int[Tensor, "row key"]
    key_starts: Int[Tensor, "row key"]
    key_stops: Int[Tensor, "row key"]
    pool: KeyValuePool

    def on(self, device: torch.device) -> "Packing":
        tensors = self.positions, self.ranks, self.key_positions, self.key_starts, self.key_stops
        positions, ranks, key_positions, key_starts, key_stops = (sent(each, device).contiguous() for each in tensors)
        return Packing(positions, ranks, key_positions, key_starts, key_stops, self.pool)

    def mask(self, window: int | None, dtype: torch.dtype) -> Float[Tensor, "row 1 token key"]:
        """What to add to the attention scores of a layer that looks back `window` tokens."""
        ranks = self.ranks[:, :, None]
        visible = (self.key_starts[:, None] <= ranks) & (ranks < self.key_stops[:, None])
        if window is not None:
            visible &= self.key_positions[:, None] > self.positions[:, :, None] - window
        additive = torch.full(visible.shape, torch.finfo(dtype).min, dtype=dtype, device=visible.device)
        return additive.masked_fill_(visible, 0)[:, None]


@dataclass(frozen=True)
class Batch:
    """Without `packing`, each row is one sequence, padded on the right.

    A causal model never looks to the right, so that padding needs no mask.
    """

    tokens: Int[Tensor, "row token"]
    packing: Packing | None = None
    # The model's own cache, for unpacked decoding. Running the batch fills it in.
    memory: dict[str, Any] | None = None
    # For unpacked rows that are padded on the left: which of their tokens are not padding, those in `memory` included.
    is_real: Bool[Tensor, "row seen"] | None = None
    # What edits do to the flattened tokens at each site, in order.
    changes: Mapping[Site, Sequence[Change]] = field(default_factory=dict)
    # The blocks below it are not run, so a change must supply its input.
    first_layer: int = 0
