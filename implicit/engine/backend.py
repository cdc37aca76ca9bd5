"""Runs one batch through a transformers model, and reads activations or logits from it.

The other back ends inherit from this one. They change how the model is called (`_call`) and how a site is
found and hooked (`_find`, `_hook`); everything else is written once.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property, partial
from typing import Any, Self

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from implicit.engine import architectures
from implicit.engine.alarms import Alarms
from implicit.engine.batch import Batch, Packing
from implicit.engine.gpu.graphs import Recorder
from implicit.engine.gpu.support import without_cudnn_attention
from implicit.engine.gpu.transfers import sent
from implicit.engine.hooks import Visitor, bypassed, is_hooked, on_input, on_output
from implicit.engine.kernels import fast_products
from implicit.engine.shortcuts import Shortcuts
from implicit.engine.sites import PROBE, Site, by_token, laid_out_like, token_axis
from implicit.engine.unembedding import Unembedding
from implicit.errors import InputError

Rows = Int[Tensor, " read"]  # indices into a batch's flattened tokens

_RESIDUAL_SITES = ("resid_pre", "resid_post")
_CACHE_NAMES = ("past_key_values", "cache_params", "state")


class _AllRead(Exception):  # noqa: N818
    """Ends a forward pass once the deepest site has been read."""


class TransformersBackend:
    def __init__(self, network: Any) -> None:
        self.network = network
        self.source = network  # the library's own object
        self.blocks = architectures.find_blocks(network)
        self._token_axes: dict[Site, int] = {}
        self.alarms = Alarms()
        # These two last for one call: between calls, the model is the user's to change.
        self._unembedding = Unembedding()
        self._shortcuts: Shortcuts | None = None

    @classmethod
    def around(cls, network: Any) -> Self:
        return cls(network)

    @property
    def name(self) -> str:
        return "transformers"

    @property
    def user_hooks(self) -> list[str]:
        """Where the user has hooked the model through its library. Such a hook may index tokens by position."""
        return []

    @property
    def packs(self) -> bool:
        return architectures.packs_exactly(self.network) and not self.user_hooks

    @property
    def head_site(self) -> str:
        """The site that holds the attention heads' outputs, before they are mixed."""
        return architectures.head_site(self.network)

    @property
    def device(self) -> torch.device:
        device: torch.device = self.network.get_input_embeddings().weight.device
        return torch.device("cpu") if device.type == "meta" else device

    @property
    def can_replay(self) -> bool:
        """Whether a CUDA graph can stand for a pass. It would skip the Python in a hook or in a quantised layer."""
        return (
            self._shortcuts is not None
            and self.device.type == "cuda"
            and {weight.device for weight in self.network.parameters()} == {self.device}
            and not any(map(is_hooked, self.network.modules()))
            and not getattr(self.network, "is_quantized", False)
        )

    @cached_property
    def recorder(self) -> Recorder:
        return Recorder(self.device)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Holds the model ready for inference, and leaves it as it was found."""
        training = [module for module in self.network.modules() if module.training]
        outer = self._shortcuts
        try:
            for module in training:
                module.training = False
            self._shortcuts = self._find_shortcuts()
            with torch.no_grad(), without_cudnn_attention(), self.alarms.watching():
                yield
        finally:
            self._unembedding, self._shortcuts = Unembedding(), outer
            for module in training:
                module.training = True

    def sites(self, name: str, layers: Sequence[int]) -> list[Site]:
        """The site in each of the blocks, or the single site that a path from the top of the model names.

        Also learns how their values are laid out, which `read` relies on.
        """
        sites = [Site(name, layer) for layer in layers]
        if name in _RESIDUAL_SITES:
            return sites
        missing = [site for site in sites if self._find(site) is None]
        if 0 < len(missing) < len(sites):
            raise InputError(f"Layer {missing[0].layer} has no site {name!r}.")
        if missing:
            sites = [Site(name, None)]
        if not name or self._find(sites[0]) is None:
            known = ", ".join([*_RESIDUAL_SITES, *self._known_sites()])
            raise InputError(f"Unknown site {name!r}. A block has: {known}; or give a path from the top of the model.")

        def learn(site: Site, value: Tensor) -> None:
            self._token_axes[site] = token_axis(site, value)

        self._visit(Batch(PROBE), {site: partial(learn, site) for site in sites})
        return sites

    def read(self, batch: Batch, rows: Rows, sites: Sequence[Site]) -> Float[Tensor, "read layer d"]:
        rows = sent(rows, self.device)
        with ExitStack() as hooks:
            if sites[0].name == "resid_post":
                self._skip_unread(hooks, max(site.layer or 0 for site in sites), batch, rows)
            found = self.values(batch, sites, rows)
        if len({value.shape for value in found.values()}) > 1:
            raise InputError(f"Site {sites[0].name!r} differs in width from layer to layer. Read one layer at a time.")
        return torch.stack([found[site].to(self.device) for site in sites], dim=1)

    def values(self, batch: Batch, sites: Sequence[Site], rows: Rows | None = None) -> dict[Site, Tensor]:
        """Each site's vectors at `rows`, or at all the flattened tokens."""
        found: dict[Site, Tensor] = {}

        def keep(site: Site, value: Tensor) -> None:
            value = by_token(site, value, self._token_axes.get(site, 1), batch.tokens)
            found[site] = value.clone() if rows is None else value[rows.to(value.device)]

        self._visit(batch, {site: partial(keep, site) for site in sites})
        return found

    def logits(self, batch: Batch, rows: Rows) -> Float[Tensor, "read vocabulary"]:
        """Float32 logits at `rows`. Only the head is replaced, so the model's own cap or scale still applies."""
        head, rows = self._head(), sent(rows, self.device)
        if head is None:
            with self._edited(batch):
                every: Tensor = self._forward(batch).logits.flatten(0, 1)
            return every[rows.to(every.device)].float()
        hidden: list[Tensor] = []

        def divert(module: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
            hidden.append(inputs[0].flatten(0, 1)[rows.to(inputs[0].device)])
            return inputs[0][:, :0]

        def unembed(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
            return self._unembedding(head, hidden[0])[None]

        with ExitStack() as hooks:
            hooks.enter_context(head.register_forward_pre_hook(divert))
            hooks.enter_context(head.register_forward_hook(unembed, prepend=True))
            self._skip_unread(hooks, len(self.blocks) - 1, batch, rows)
            hooks.enter_context(self._edited(batch))
            logits: Tensor = self._forward(batch).logits
        if not hidden:
            raise InputError(f"{type(self.network).__name__} does not compute its logits with its output layer.")
        return logits[0]

    def log_softmax(self, batch: Batch, rows: Rows) -> Float[Tensor, "read vocabulary"]:
        return self.logits(batch, rows).log_softmax(dim=-1)

    def _head(self) -> Any:
        """The output layer, or None if it has to run as it is because the user has hooked it."""
        return self.network.get_output_embeddings()

    def _visit(self, batch: Batch, visitors: Mapping[Site, Visitor]) -> None:
        """Shows each site's value to its visitor, and runs the model no further than that takes."""
        waiting = dict(visitors)

        def arrive(site: Site, value: Any) -> None:
            if site in waiting:
                waiting.pop(site)(value)
            if not waiting:
                raise _AllRead

        with self._edited(batch), ExitStack() as hooks, suppress(_AllRead):
            for site in visitors:
                hooks.enter_context(self._hook(site, partial(arrive, site)))
            self._forward(batch)
            raise InputError(f"Site {next(iter(waiting)).name!r} is never called when the model runs.")

    @contextmanager
    def _edited(self, batch: Batch) -> Iterator[None]:
        """Hooks the batch's changes in for one pass. Enter it before hooking a reader, which then sees them."""

        def change(site: Site, value: Tensor) -> Tensor:
            axis = self._token_axes.get(site, 1)
            vectors = by_token(site, value, axis, batch.tokens)
            for apply in batch.changes[site]:
                vectors = apply(vectors)
            return laid_out_like(value, axis, vectors)

        with ExitStack() as hooks:
            for site in batch.changes:
                hooks.enter_context(self._hook(site, partial(change, site)))
            for layer in range(batch.first_layer):
                hooks.enter_context(bypassed(self.blocks[layer]))
            yield

    def _hook(self, site: Site, visit: Visitor) -> AbstractContextManager[Any]:
        is_input = site.name == "resid_pre" or site.name.endswith(".input")
        return (on_input if is_input else on_output)(self._find(site), visit)

    def _find(self, site: Site) -> Any:
        """The module that a site names, or None."""
        root = self.network if site.layer is None else self.blocks[site.layer]
        path = "" if site.name in _RESIDUAL_SITES else site.name.removesuffix(".input").removesuffix(".output")
        return self._submodule(root, path)

    def _submodule(self, root: Any, path: str) -> Any:
        with suppress(AttributeError):
            return root.get_submodule(path)

    def _known_sites(self) -> list[str]:
        return [name for name, _ in self.blocks[0].named_modules() if name]

    def _skip_unread(self, hooks: ExitStack, layer: int, batch: Batch, rows: Rows) -> None:
        """Runs the last block's MLP only where its output is read: no other token depends on it."""
        mlp: Any = getattr(self.blocks[layer], "mlp", None)
        if not self.packs or len(rows) in (0, batch.tokens.numel()):
            return
        # A hook of the caller's expects every token.
        if any(m._forward_hooks or m._forward_pre_hooks for m in mlp.modules()):
            return
        if any(site.layer == layer and site.name not in _RESIDUAL_SITES for site in batch.changes):
            return

        def select(module: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
            return inputs[0].flatten(0, 1)[None, rows.to(inputs[0].device)]

        def spread(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
            full = output.new_zeros(batch.tokens.numel(), output.shape[-1])
            return full.index_copy_(0, rows.to(output.device), output[0]).view(*batch.tokens.shape, -1)

        hooks.enter_context(mlp.register_forward_pre_hook(select))
        hooks.enter_context(mlp.register_forward_hook(spread))

    def _forward(self, batch: Batch) -> Any:
        inputs: dict[str, Any] = {"use_cache": batch.memory is not None, **(batch.memory or {})}
        with ExitStack() as kernels:
            if batch.packing:
                packing = batch.packing.on(self.device)
                inputs = {"position_ids": packing.positions, "past_key_values": packing.pool, "use_cache": True}
                if self._shortcuts and not torch.is_grad_enabled():
                    inputs |= kernels.enter_context(self._shortcuts.taken(packing))
                else:
                    inputs["attention_mask"] = self._masks(packing)
            if self.network.dtype == torch.float32:
                kernels.enter_context(fast_products(self.device))
            output = self._call(sent(batch.tokens, self.device), {"return_dict": True, **inputs})
        if batch.memory is not None:
            batch.memory.update({name: output[name] for name in _CACHE_NAMES if name in output})
        return output

    def _find_shortcuts(self) -> Shortcuts | None:
        return Shortcuts.of(self.network) if self.packs else None

    def _call(self, tokens: Tensor, inputs: dict[str, Any]) -> Any:
        return self.network(input_ids=tokens, **inputs)

    def _masks(self, packing: Packing) -> Tensor | dict[str, Tensor]:
        mask = partial(packing.mask, dtype=self.network.dtype)
        windows = architectures.attention_windows(self.network)
        return {kind: mask(window) for kind, window in windows.items()} if isinstance(windows, dict) else mask(windows)
