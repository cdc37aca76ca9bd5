"""Runs one batch through a transformers model, and reads activations or logits from it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import torch
from accelerate.utils import align_module_device
from jaxtyping import Float, Int
from torch import Tensor, nn

from implicit.engine import architectures
from implicit.engine.batch import Batch, Packing
from implicit.engine.kernels import fast_products
from implicit.errors import InputError

Rows = Int[Tensor, " read"]  # indices into a batch's flattened tokens

_RESIDUAL_SITES = ("resid_pre", "resid_post")
_CACHE_NAMES = ("past_key_values", "cache_params", "state")


class _AllRead(Exception):  # noqa: N818
    """Ends a forward pass once the deepest site has been read."""


class TransformersBackend:
    name = "transformers"

    def __init__(self, network: Any) -> None:
        self.network = network
        self.blocks = architectures.find_blocks(network)
        self._unembedding: tuple[Tensor, Tensor | None] | None = None

    @property
    def packs(self) -> bool:
        return architectures.packs_exactly(self.network)

    @property
    def device(self) -> torch.device:
        device: torch.device = self.network.get_input_embeddings().weight.device
        return torch.device("cpu") if device.type == "meta" else device

    @contextmanager
    def running(self) -> Iterator[None]:
        """Holds the model ready for inference, and leaves it as it was found."""
        training = [module for module in self.network.modules() if module.training]
        try:
            for module in training:
                module.training = False
            with torch.no_grad():
                yield
        finally:
            self._unembedding = None
            for module in training:
                module.training = True

    def read(self, batch: Batch, rows: Rows, layers: Sequence[int], site: str) -> Float[Tensor, "read layer d"]:
        found: dict[int, Tensor] = {}
        distinct = set(layers)

        def keep(layer: int, value: Any) -> None:
            value = value[0] if isinstance(value, tuple | list) else value
            if value.shape[:2] != batch.tokens.shape and value.shape[:-1] != (batch.tokens.numel(),):
                raise InputError(f"Site {site!r} does not hold one vector a token.")
            found[layer] = value.reshape(batch.tokens.numel(), -1)[rows.to(value.device)].to(self.device)
            if len(found) == len(distinct):
                raise _AllRead

        with ExitStack() as hooks, suppress(_AllRead):
            for layer in distinct:
                hooks.enter_context(self._watch(layer, site, partial(keep, layer)))
            if site == "resid_post":
                self._skip_unread(hooks, max(layers), batch, rows)
            self._forward(batch)
            raise InputError(f"Site {site!r} is never called when the model runs.")
        return torch.stack([found[layer] for layer in layers], dim=1)

    def logits(self, batch: Batch, rows: Rows) -> Float[Tensor, "read vocabulary"]:
        """Float32 logits at `rows`. Only the head is replaced, so the model's own cap or scale still applies."""
        head = self.network.get_output_embeddings()
        hidden: list[Tensor] = []

        def divert(module: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
            hidden.append(inputs[0].flatten(0, 1)[rows.to(inputs[0].device)])
            return inputs[0][:, :0]

        def unembed(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
            weight, bias = self._float32_head(head)
            with fast_products(weight.device):
                return nn.functional.linear(hidden[0].to(weight), weight, bias)[None]

        with ExitStack() as hooks:
            hooks.enter_context(head.register_forward_pre_hook(divert))
            hooks.enter_context(head.register_forward_hook(unembed, prepend=True))
            self._skip_unread(hooks, len(self.blocks) - 1, batch, rows)
            logits: Tensor = self._forward(batch).logits
        if not hidden:
            raise InputError(f"{type(self.network).__name__} does not compute its logits with its output layer.")
        return logits[0]

    def _float32_head(self, head: Any) -> tuple[Tensor, Tensor | None]:
        if self._unembedding is None:
            with align_module_device(head):
                if not head.weight.is_floating_point():
                    raise InputError("The model's output layer is quantised; leave it in floating point.")
                self._unembedding = head.weight.float(), None if head.bias is None else head.bias.float()
        return self._unembedding

    def _watch(self, layer: int, site: str, keep: Any) -> Any:
        block = self.blocks[layer]
        if site == "resid_pre":
            return block.register_forward_pre_hook(
                lambda _, args, kwargs: keep(args or kwargs["hidden_states"]), with_kwargs=True
            )
        modules = {**dict(block.named_modules()), "resid_post": block}
        if not site or site not in modules:
            known = ", ".join([*_RESIDUAL_SITES, *dict(block.named_children())])
            raise InputError(f"Unknown site {site!r}. This model has: {known}, and their submodules.")
        return modules[site].register_forward_hook(lambda _, args, output: keep(output))

    def _skip_unread(self, hooks: ExitStack, layer: int, batch: Batch, rows: Rows) -> None:
        """Runs the last block's MLP only where its output is read: no other token depends on it."""
        mlp: Any = getattr(self.blocks[layer], "mlp", None)
        # A hook of the caller's expects every token.
        if not self.packs or not len(rows) or any(m._forward_hooks or m._forward_pre_hooks for m in mlp.modules()):
            return

        def select(module: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
            return inputs[0].flatten(0, 1)[None, rows.to(inputs[0].device)]

        def spread(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
            full = output.new_zeros(batch.tokens.numel(), output.shape[-1])
            return full.index_copy_(0, rows.to(output.device), output[0]).unflatten(0, batch.tokens.shape)

        hooks.enter_context(mlp.register_forward_pre_hook(select))
        hooks.enter_context(mlp.register_forward_hook(spread))

    def _forward(self, batch: Batch) -> Any:
        inputs: dict[str, Any] = {"use_cache": batch.memory is not None, **(batch.memory or {})}
        if batch.packing:
            inputs = {
                "position_ids": batch.packing.positions.to(self.device),
                "attention_mask": self._masks(batch.packing),
                "past_key_values": batch.packing.pool,
                "use_cache": True,
            }
        with fast_products(self.device) if self.network.dtype == torch.float32 else ExitStack():
            output = self.network(input_ids=batch.tokens.to(self.device), return_dict=True, **inputs)
        if batch.memory is not None:
            batch.memory.update({name: output[name] for name in _CACHE_NAMES if name in output})
        return output

    def _masks(self, packing: Packing) -> Tensor | dict[str, Tensor]:
        def mask(window: int | None) -> Tensor:
            visible = packing.visible
            if window is not None:
                visible = visible & (packing.positions[:, :, None] - packing.key_positions[:, None, :] < window)
            dtype = self.network.dtype
            additive = torch.full(visible.shape, torch.finfo(dtype).min, dtype=dtype, device=self.device)
            return additive.masked_fill_(visible.to(self.device), 0)[:, None]

        windows = architectures.attention_windows(self.network)
        return {kind: mask(window) for kind, window in windows.items()} if isinstance(windows, dict) else mask(windows)
