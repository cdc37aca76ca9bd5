"""Attention straight from the pool of keys and values, for packed batches on a processor.

transformers would copy every row's keys, padded to the longest row, and then repeat them for each head that shares
them. Here rows of similar length are taken a few at a time, so that little is padded and the copies stay in the cache.
While many samples of one prompt are written, its keys are read once for all of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import torch
from einops import rearrange
from jaxtyping import Float, Int
from torch import Tensor
from torch.nn.functional import pad

from implicit.engine.batch import Packing, Store
from implicit.engine.kernels import attend

_KEYS_IN_A_TILE = 4096
_SCORES_IN_A_TILE = 1 << 15  # for each head
_KEYS_WORTH_A_TILE = 2048
_WIDTH_STEP = 16  # oneDNN compiles a kernel for each new shape


@dataclass(frozen=True)
class _Tile:
    """All its rows see the slots of the `stem`, and then their `own`."""

    rows: Int[Tensor, " row"]
    stem: Int[Tensor, " key"] | None
    own: Int[Tensor, "row key"]
    mask: Float[Tensor, "row head*token key"]


class TiledAttention:
    """For one pass. The heads of a *group* share their keys and values."""

    def __init__(self, packing: Packing) -> None:
        self._packing = packing
        self._slots = pad(packing.pool.read, (0, _WIDTH_STEP), mode="replicate")
        self._tiles: dict[int | None, list[_Tile]] = {}  # for each window

    def __call__(
        self,
        query: Float[Tensor, "row head token d"],
        keys: Store,
        values: Store,
        window: int | None,
        scale: float,
        cap: float | None,
    ) -> Float[Tensor, "row token head d"]:
        assert not cap
        heads, tokens, groups = query.shape[1], query.shape[2], keys.shape[1]
        if window not in self._tiles:
            self._tiles[window] = list(self._cut(self._packing.mask(window, query.dtype)[:, 0], heads // groups))
        query = rearrange(query, "row (group head) token d -> group row (head token) d", group=groups).contiguous()
        output = torch.empty_like(query)
        for tile in self._tiles[window]:
            own = [_gathered(store, tile.own) for store in (keys, values)]
            stem = None if tile.stem is None else [_gathered(store, tile.stem) for store in (keys, values)]
            output.index_copy_(1, tile.rows, attend(query.index_select(1, tile.rows), own, stem, tile.mask, scale))
        return rearrange(output, "group row (head token) d -> row token (group head) d", token=tokens).contiguous()

    def _cut(self, mask: Float[Tensor, "row token key"], heads: int) -> Iterator[_Tile]:
        mask = pad(mask, (0, _WIDTH_STEP), value=torch.finfo(mask.dtype).min)
        unseen = mask.amax(dim=1) < 0
        columns = unseen.argsort(dim=1, stable=True)  # those that a row sees come first
        slots, widths = self._slots.gather(1, columns), (~unseen).sum(dim=1)
        most_keys = min(_KEYS_IN_A_TILE, _SCORES_IN_A_TILE // mask.shape[1])
        for family, shared in _families(slots, widths) if mask.shape[1] == 1 else [(torch.arange(len(mask)), 0)]:
            waiting = family[widths[family].argsort(descending=True, stable=True)]
            while len(waiting):
                own = -((shared - int(widths[waiting[0]])) // _WIDTH_STEP) * _WIDTH_STEP
                rows, waiting = waiting.tensor_split([max(1, most_keys // own)])
                cut = mask[rows].take_along_dim(columns[rows, None, : shared + own], dim=2).repeat(1, heads, 1)
                stem = slots[rows[0], :shared] if shared else None
                yield _Tile(rows, stem, slots[rows, shared : shared + own], cut.float())


def _gathered(store: Store, slots: Int[Tensor, "*row key"]) -> Float[Tensor, "group *row key d"]:
    return store.index_select(0, slots.flatten()).view(*slots.shape, *store.shape[1:]).movedim(-2, 0)


def _families(slots: Int[Tensor, "row key"], widths: Int[Tensor, " row"]) -> Iterator[tuple[Tensor, int]]:
    """Runs of rows, such as the samples of a prompt, with how many leading keys they share; and last, the rest."""
    alike = (slots[1:] == slots[:-1]).cumprod(dim=1).sum(dim=1).minimum(widths[1:].minimum(widths[:-1]) - 1)
    alone, start = torch.ones(len(slots), dtype=torch.bool), 0
    for shared, run in groupby(alike.tolist()):
        stop = start + len(list(run))
        rows = torch.arange(start + int(not alone[start]), stop + 1)
        if (len(rows) - 1) * shared >= _KEYS_WORTH_A_TILE:
            alone[rows] = False
            yield rows, shared
        start = stop
    yield alone.nonzero()[:, 0], 0
