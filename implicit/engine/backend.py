"""Runs one batch through a transformers model, and reads activations or logits from it.

The other back ends inherit from this one. They change how the model is called (`_call`) and how a site is
found and hooked (`_find`, `_hook`); everything else is written once.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from implicit.engine import adapters, architectures
from implicit.engine.abilities import Abilities
from implicit.engine.alarms import Alarms
from implicit.engine.batch import Batch
from implicit.engine.examining import Examiner
from implicit.engine.foreign import foreign_hooks, suspended
from implicit.engine.gpu.graphs import Recorder
from implicit.engine.gpu.support import without_cudnn_attention
from implicit.engine.gpu.transfers import sent
from implicit.engine.hooks import Visitor, bypassed, evaluating, is_hooked, on_input, on_output
from implicit.engine.inputs import model_inputs
from implicit.engine.kernels import fast_products
from implicit.engine.shortcuts import Shortcuts
from implicit.engine.sites import PROBE, Site, after_virtual_tokens, by_token, laid_out_like, token_axis
from implicit.engine.unembedding import Unembedding
from implicit.errors import InputError

Rows = Int[Tensor, " read"]  # indices into a batch's flattened tokens

_RESIDUAL_SITES = ("resid_pre", "resid_post")
_CACHE_NAMES = ("past_key_values", "cache_params", "state")


def _at_rows(batch: Batch, rows: Rows, value: Float[Tensor, "row token d"]) -> Float[Tensor, "read d"]:
    own = value[:, -batch.tokens.shape[1] :]  # after any that a soft prompt has added
    return own.flatten(0, 1)[rows.to(value.device)]


class _AllRead(Exception):  # noqa: N818
    """Ends a forward pass once the deepest site has been read."""


@dataclass(frozen=True)
class _Call:
    """What holds while one call runs. Between calls, the model is the user's to change."""

    abilities: Abilities
    is_trial: bool
    shortcuts: Shortcuts | None
    unembedding: Unembedding
    virtual_tokens: int


class TransformersBackend:
    def __init__(self, network: Any) -> None:
        self.network = network
        self.source = network  # the library's own object
        self.blocks = architectures.find_blocks(network)
        self.alarms = Alarms()
        self._examiner = Examiner(network)
        self._token_axes: dict[Site, int] = {}
        self._calls: list[_Call] = []

    @classmethod
    def around(cls, network: Any) -> Self:
        return cls(network)

    @property
    def name(self) -> str:
        return "transformers"

    @property
    def user_hooks(self) -> list[str]:
        """Where the user has hooked the model. Such a hook may find tokens by their position."""
        return self._examiner.hook_names()

    @property
    def abilities(self) -> Abilities:
        return self._calls[-1].abilities if self._calls else self._find_abilities()

    @property
    def packs(self) -> bool:
        return self.abilities.packs

    @property
    def head_site(self) -> str | None:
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
            self._calls[-1].shortcuts is not None
            and self.device.type == "cuda"
            and {weight.device for weight in self.network.parameters()} == {self.device}
            and not any(map(is_hooked, self.network.modules()))
            and not getattr(self.network, "is_quantized", False)
        )

    @cached_property
    def recorder(self) -> Recorder:
        return Recorder(self.device)

    @contextmanager
    def running(self, trial: Abilities | None = None) -> Iterator[None]:
        """Holds the model ready for inference, and leaves it as it was found. A `trial` assumes those abilities."""
        abilities, network = trial or self._find_abilities(), self.network
        shortcuts = self._find_shortcuts() if abilities.takes_shortcuts else None
        unembedding = Unembedding(network, self._head(), self.blocks)
        with ExitStack() as stack:
            for context in (evaluating(network), torch.no_grad(), without_cudnn_attention(), self.alarms.watching()):
                stack.enter_context(context)
            stack.enter_context(self._examiner.watchers_checked())
            self._calls.append(_Call(abilities, bool(trial), shortcuts, unembedding, adapters.virtual_tokens(network)))
            stack.callback(self._calls.pop)
            yield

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

        with suspended(foreign_hooks(self.network)):  # they may need longer prompts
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
        """Float32 logits at `rows`."""
        rows = sent(rows, self.device)
        with ExitStack() as hooks:
            self._skip_unread(hooks, len(self.blocks) - 1, batch, rows)
            hooks.enter_context(self._edited(batch))
            if not self.abilities.splits_head:
                return _at_rows(batch, rows, self._forward(batch).logits).float()
            hooks.enter_context(self._calls[-1].unembedding.fed(partial(_at_rows, batch, rows)))
            logits: Tensor = self._forward(batch).logits[0]
        return logits.float()

    def log_softmax(self, batch: Batch, rows: Rows) -> Float[Tensor, "read vocabulary"]:
        return self.logits(batch, rows).log_softmax(dim=-1)

    def final_states(self, batch: Batch, rows: Rows) -> Float[Tensor, "read d"]:
        """What `logits_from` needs for each of `rows`. As a rule it is far smaller than the logits."""
        if not self.abilities.splits_head:
            return self.logits(batch, rows)
        rows, found = sent(rows, self.device), []

        def keep(hidden: Tensor) -> None:
            found.append(_at_rows(batch, rows, hidden))
            raise _AllRead

        with ExitStack() as hooks, suppress(_AllRead):
            self._skip_unread(hooks, len(self.blocks) - 1, batch, rows)
            hooks.enter_context(self._edited(batch))
            hooks.enter_context(self._calls[-1].unembedding.watched(keep))
            self._forward(batch)
        return found[0]

    def logits_from(self, states: Float[Tensor, "read d"]) -> Float[Tensor, "read vocabulary"]:
        if not self.abilities.splits_head:
            return states
        with self._calls[-1].unembedding.alone(states):
            logits: Tensor = self._forward(Batch(PROBE[:1, :1])).logits[0]
        return logits.float()

    def _find_abilities(self) -> Abilities:
        return self._examiner.abilities(self)

    def _head(self) -> nn.Module:
        head: nn.Module = self.network.get_output_embeddings()
        return head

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
                hooks.enter_context(self._hook(site, self._on_own_tokens(batch, partial(arrive, site))))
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
                hooks.enter_context(self._hook(site, self._on_own_tokens(batch, partial(change, site))))
            for layer in range(batch.first_layer):
                hooks.enter_context(bypassed(self.blocks[layer]))
            yield

    def _on_own_tokens(self, batch: Batch, visit: Visitor) -> Visitor:
        virtual = self._calls[-1].virtual_tokens
        return partial(after_virtual_tokens, visit, virtual, batch.tokens.shape[1]) if virtual else visit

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
        if not self.packs or mlp is None or len(rows) in (0, batch.tokens.numel()):
            return
        if any(site.layer == layer and site.name not in _RESIDUAL_SITES for site in batch.changes):
            return

        def spread(output: Tensor) -> Tensor:
            full = output.new_zeros(batch.tokens.numel(), output.shape[-1])
            return full.index_copy_(0, rows.to(output.device), output.flatten(0, -2)).view(*batch.tokens.shape, -1)

        hooks.enter_context(on_input(mlp, lambda hidden: _at_rows(batch, rows, hidden)[None]))
        hooks.enter_context(on_output(mlp, spread))

    def _forward(self, batch: Batch) -> Any:
        products = fast_products(self.device) if self.network.dtype == torch.float32 else nullcontext()
        with model_inputs(self.network, batch, self._calls[-1].shortcuts, self.device) as inputs, products:
            output = self._call(sent(batch.tokens, self.device), {"return_dict": True, **inputs})
        if batch.memory is not None:
            batch.memory.update({name: output[name] for name in _CACHE_NAMES if name in output})
        return output

    def _find_shortcuts(self) -> Shortcuts | None:
        return Shortcuts.of(self.network)

    def _call(self, tokens: Tensor, inputs: dict[str, Any]) -> Any:
        return self.network(input_ids=tokens, **inputs)
