"""Puts the engine's own kernels in the place of transformers', for one pass over a packed batch without gradients."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from implicit.engine import architectures
from implicit.engine.attention import TiledAttention
from implicit.engine.batch import Packing, Store
from implicit.engine.gpu import support
from implicit.engine.hooks import replaced

_NAME = "implicit_pool"


class PoolAttention(Protocol):
    """Computes each layer's attention in one pass, straight from the pool. A `cap` bounds the scores softly."""

    def __call__(
        self, query: Tensor, keys: Store, values: Store, window: int | None, scale: float, cap: float | None
    ) -> Tensor: ...


@dataclass(frozen=True)
class Shortcuts:
    network: Any
    attention: Callable[[Packing], PoolAttention]
    forwards: Mapping[nn.Module, Callable[..., Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, network: Any) -> Self | None:
        """For a model that packs. Whoever chose `eager` attention may want its patterns, unless a cap forced it."""
        config = architectures.text_config(network)
        is_capped = bool(getattr(config, "attn_logit_softcapping", None))
        is_sdpa = config._attn_implementation == "sdpa"
        if torch.is_autocast_enabled("cuda") or torch.is_autocast_enabled("cpu"):
            return None  # the kernels take one dtype
        if (is_sdpa or is_capped) and support.has_kernels(network):
            from implicit.engine.gpu.attention import SlotAttention
            from implicit.engine.gpu.fusing import fused_forwards

            return cls(network, SlotAttention, fused_forwards(network))
        if is_sdpa and not is_capped and network.device.type == "cpu":
            return cls(network, TiledAttention)
        return None

    @contextmanager
    def taken(self, packing: Packing) -> Iterator[dict[str, Any]]:
        """Yields the further inputs that the model then needs. It needs no mask."""
        config, pool = architectures.text_config(self.network), packing.pool
        inputs = {"pool_attention": self.attention(packing), "windows": architectures.layer_windows(self.network)}
        before = config._attn_implementation
        config._attn_implementation, pool.gathers = _NAME, False
        try:
            with replaced(self.forwards):
                yield inputs
        finally:
            config._attn_implementation, pool.gathers = before, True


def _attend(
    module: Any,
    query: Tensor,
    keys: Store,
    values: Store,
    attention_mask: None,
    *,
    pool_attention: PoolAttention,
    windows: list[int | None],
    scaling: float | None = None,
    softcap: float | None = None,
    **others: Any,
) -> tuple[Tensor, None]:
    # A family with more to its attention, such as sinks, fails here in its trial, and then runs its own.
    extras = {name for name, value in others.items() if isinstance(value, Tensor)} - {"position_ids", "cache_position"}
    if extras or attention_mask is not None or not all(_is_store_for(query, part) for part in (keys, values)):
        raise NotImplementedError("This attention cannot be computed from the pool.")
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    return pool_attention(query, keys, values, windows[module.layer_idx], scale, softcap), None


def _is_store_for(query: Tensor, store: Tensor) -> bool:
    return store.shape[2:] == query.shape[3:] and store.dtype == query.dtype and store.is_contiguous()


AttentionInterface.register(_NAME, _attend)
