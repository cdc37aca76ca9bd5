"""Attention straight from the pool of keys and values, for packed batches on a GPU.

It is FlashAttention's running softmax (Dao et al., 2022), with keys looked up by slot and the mask worked out on the
way. So no key is copied, no mask is stored, and one compiled kernel serves every shape of batch.
"""

from dataclasses import dataclass

import torch
import triton
import triton.language as tl
from einops import reduce
from jaxtyping import Float, Int
from torch import Tensor

from implicit.engine.batch import Packing, Store

_BYTES_IN_A_BLOCK = 1 << 14  # five blocks fit the shared memory of any GPU since Ampere
_SMALLEST_BLOCK, _LARGEST_BLOCK = 16, 64
_NO_WINDOW = 1 << 30


@dataclass(frozen=True)
class _Plan:
    """A *tile* is a few tokens of one row. They see no key outside the columns from `first` to `last`."""

    packing: Packing
    first: Int[Tensor, "row tile"]
    last: Int[Tensor, "row tile"]


class SlotAttention:
    """For one pass. The heads of a *group* share their keys and values."""

    def __init__(self, packing: Packing) -> None:
        self._packing = packing
        self._plans: dict[tuple[torch.device, int, int], _Plan] = {}

    def __call__(
        self,
        query: Float[Tensor, "row head token d"],
        keys: Store,
        values: Store,
        window: int | None,
        scale: float,
        cap: float | None,
    ) -> Float[Tensor, "row token head d"]:
        query = query.transpose(1, 2).contiguous()
        tokens, heads, d = query.shape[1:]
        groups = keys.shape[1]
        lanes = triton.next_power_of_2(heads // groups)
        padded_d = max(triton.next_power_of_2(d), _SMALLEST_BLOCK)
        block = min(max(_BYTES_IN_A_BLOCK // (padded_d * query.itemsize), _SMALLEST_BLOCK), _LARGEST_BLOCK)
        tile = max((block if tokens > 1 else _SMALLEST_BLOCK) // lanes, 1)

        kind = query.device, window or _NO_WINDOW, tile
        if kind not in self._plans:
            self._plans[kind] = _plan(self._packing.on(query.device), window or _NO_WINDOW, tile)
        plan = self._plans[kind]
        packing = plan.packing
        output = torch.empty_like(query)
        with torch.cuda.device_of(query):
            _attend[plan.first.numel(), groups](
                *(query, keys, values, output, packing.pool.read.contiguous(), plan.first, plan.last),
                *(packing.ranks, packing.positions, packing.key_starts, packing.key_stops, packing.key_positions),
                *(tokens, packing.key_starts.shape[1], window or _NO_WINDOW, scale),
                cap=cap or 0,
                groups=groups,
                heads=heads // groups,
                lanes=lanes,
                tile=tile,
                block=block,
                d=d,
                padded_d=padded_d,
                num_stages=2,
            )
        return output


def _plan(packing: Packing, window: int, tile: int) -> _Plan:
    tokens, width = packing.ranks.shape[1], packing.key_starts.shape[1]
    token = torch.arange(triton.cdiv(tokens, tile) * tile, device=packing.ranks.device).clamp(max=tokens - 1)

    def over_tile(values: Tensor, reduction: str) -> Int[Tensor, "row tile 1"]:
        return reduce(values[:, token], "row (tile token) -> row tile 1", reduction, token=tile)

    may_see = packing.key_starts[:, None] <= over_tile(packing.ranks, "max")
    may_see &= packing.key_stops[:, None] > over_tile(packing.ranks, "min")
    may_see &= packing.key_positions[:, None] > over_tile(packing.positions, "min") - window
    column = torch.arange(width, dtype=torch.int32, device=token.device)
    return _Plan(packing, column.where(may_see, width).amin(dim=2), column.where(may_see, 0).amax(dim=2))


@triton.jit(do_not_specialize=["tokens", "width", "window"])
def _attend(
    queries: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    output: tl.tensor,
    slots: tl.tensor,
    firsts: tl.tensor,
    lasts: tl.tensor,
    ranks: tl.tensor,
    positions: tl.tensor,
    key_starts: tl.tensor,
    key_stops: tl.tensor,
    key_positions: tl.tensor,
    tokens: tl.tensor,
    width: tl.tensor,
    window: tl.tensor,
    scale: tl.tensor,
    cap: tl.constexpr,
    groups: tl.constexpr,
    heads: tl.constexpr,
    lanes: tl.constexpr,
    tile: tl.constexpr,
    block: tl.constexpr,
    d: tl.constexpr,
    padded_d: tl.constexpr,
) -> None:
    """One tile of tokens and one group of `heads`, against a `block` of keys at a time.

    Triton's sizes are powers of two, so there are `lanes` for the heads. Spare ones repeat the last token or head.
    """
    number, group = tl.program_id(0), tl.program_id(1)
    tiles = tl.cdiv(tokens, tile)
    row = (number // tiles).to(tl.int64)
    token = number % tiles * tile + tl.arange(0, tile * lanes) // lanes
    head = tl.arange(0, tile * lanes) % lanes
    is_real = (token < tokens) & (head < heads)
    token = row * tokens + tl.minimum(token, tokens - 1)
    head = group * heads + tl.minimum(head, heads - 1)
    feature = tl.arange(0, padded_d)[None, :]

    in_queries = (token * groups * heads + head)[:, None] * d + feature
    query = tl.load(queries + in_queries, mask=feature < d, other=0.0)
    rank = tl.load(ranks + token).to(tl.int32)[:, None]
    position = tl.load(positions + token).to(tl.int32)[:, None]

    top = tl.full([tile * lanes], -1e30, tl.float32)
    total = tl.zeros([tile * lanes], tl.float32)
    mixture = tl.zeros([tile * lanes, padded_d], tl.float32)
    last = tl.load(lasts + number)
    for start in range(tl.load(firsts + number), last + 1, block):
        column = start + tl.arange(0, block)
        listed = row * width + tl.minimum(column, last)
        in_pool = (tl.load(slots + listed) * groups + group)[:, None] * d + feature
        key = tl.load(keys + in_pool, mask=feature < d, other=0.0)
        value = tl.load(values + in_pool, mask=feature < d, other=0.0)

        scores = tl.dot(query, tl.trans(key), input_precision="ieee") * scale
        if cap > 0:
            scores = cap * (2 * tl.sigmoid(2 * scores / cap) - 1)  # tanh
        sees = (column <= last)[None, :] & (tl.load(key_starts + listed).to(tl.int32)[None, :] <= rank)
        sees &= rank < tl.load(key_stops + listed).to(tl.int32)[None, :]
        sees &= position - tl.load(key_positions + listed).to(tl.int32)[None, :] < window
        scores = tl.where(sees, scores, float("-inf"))

        new_top = tl.maximum(top, tl.max(scores, axis=1))
        fading = tl.exp(top - new_top)
        shares = tl.exp(scores - new_top[:, None])
        total = total * fading + tl.sum(shares, axis=1)
        mixture = tl.dot(shares.to(value.dtype), value, mixture * fading[:, None], input_precision="ieee")
        top = new_top
    tl.store(output + in_queries, mixture / total[:, None], mask=is_real[:, None] & (feature < d))
