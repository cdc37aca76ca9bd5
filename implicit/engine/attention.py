"""Attention straight from the pool of keys and values, for packed batches on a processor.

transformers would copy every row's keys, padded to the longest row, and then repeat them for each head that shares
them. Here rows of similar length are taken a few at a time, so that little is padded and the copies stay in the cache.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from einops import rearrange
from jaxtyping import Float, Int
from torch import Tensor
from transformers import AttentionInterface

from implicit.engine.batch import KeyValuePool
from implicit.engine.kernels import attend

_NAME = "implicit_tiles"
_KEYS_IN_A_TILE = 4096
_SCORES_IN_A_TILE = 1 << 15  # for each head
_WIDTH_STEP = 16  # oneDNN compiles a kernel for each new shape

Store = Float[Tensor, "slot group d"]
Mask = Float[Tensor, "row 1 token key"]


@dataclass(frozen=True)
class _Tile:
    rows: Int[Tensor, " row"]
    vectors: Int[Tensor, " row*group*key"]  # indices into a store whose slots and groups are joined
    mask: Float[Tensor, "row 1 head*token key"]


class _TiledAttention:
    """For one pass. The heads of a *group* share their keys and values."""

    def __init__(self, pool: KeyValuePool) -> None:
        self._slots = pool.read
        self._tiles: dict[int, list[_Tile]] = {}  # for each mask: layers may differ in their window

    def __call__(
        self, query: Float[Tensor, "row head token d"], keys: Store, values: Store, mask: Mask, scale: float
    ) -> Float[Tensor, "row token head d"]:
        rows, heads, tokens, _ = query.shape
        groups = keys.shape[1]
        if mask.data_ptr() not in self._tiles:
            self._tiles[mask.data_ptr()] = list(self._cut(mask, groups, heads // groups))
        output = query.new_empty(rows, heads, tokens, values.shape[-1])
        for tile in self._tiles[mask.data_ptr()]:
            shape = len(tile.rows), groups, -1, query.shape[-1]
            key, value = (store.flatten(0, 1).index_select(0, tile.vectors).view(shape) for store in (keys, values))
            mixed = attend(query.index_select(0, tile.rows).view(shape), key, value, tile.mask, scale)
            output.index_copy_(0, tile.rows, mixed.reshape(-1, *output.shape[1:]))
        return rearrange(output, "row head token d -> row token head d").contiguous()

    def _cut(self, mask: Mask, groups: int, heads: int) -> Iterator[_Tile]:
        unseen = mask.amax(dim=(1, 2)) < 0
        widths, order = (~unseen).sum(dim=1).sort(descending=True, stable=True)
        columns = unseen.argsort(dim=1, stable=True)  # those that a row sees come first
        most_keys = min(_KEYS_IN_A_TILE, _SCORES_IN_A_TILE // mask.shape[2])
        while len(order):
            width = -(-int(widths[-len(order)]) // _WIDTH_STEP) * _WIDTH_STEP
            rows, order = order.tensor_split([max(1, most_keys // width)])
            kept = columns[rows, :width]
            vectors = self._slots[rows].gather(1, kept)[:, None] * groups + torch.arange(groups)[:, None]
            cut = mask[rows].take_along_dim(kept[:, None, None], dim=3)
            yield _Tile(rows, vectors.flatten(), cut.repeat(1, 1, heads, 1).float())


def _forward(
    module: Any,
    query: Tensor,
    keys: Store,
    values: Store,
    attention_mask: Mask,
    *,
    tiles: _TiledAttention,
    scaling: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    return tiles(query, keys, values, attention_mask, query.shape[-1] ** -0.5 if scaling is None else scaling), None


AttentionInterface.register(_NAME, _forward)


def can_tile(network: Any) -> bool:
    return (
        network.config._attn_implementation == "sdpa"
        and not getattr(network.config, "attn_logit_softcapping", None)
        and network.device.type == "cpu"
        and not torch.is_grad_enabled()
    )


@contextmanager
def tiled(config: Any, pool: KeyValuePool) -> Iterator[dict[str, Any]]:
    """Stands in for `sdpa` during one pass, and yields the further inputs that the model then needs."""
    before = config._attn_implementation
    config._attn_implementation, pool.gathers = _NAME, False
    try:
        yield {"tiles": _TiledAttention(pool)}
    finally:
        config._attn_implementation, pool.gathers = before, True
