"""Finds a model's abilities: each quicker route is run on two short rows, against the model's own `forward`."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from implicit.engine import adapters, architectures
from implicit.engine.abilities import Abilities
from implicit.engine.batch import Batch
from implicit.engine.layouts import PackedLayout
from implicit.engine.memory import is_out_of_memory
from implicit.engine.sites import Site

if TYPE_CHECKING:
    from implicit.engine.backend import TransformersBackend

_log = logging.getLogger(__name__)

States = Float[Tensor, "row token d"]

_LENGTH, _SHARED = 8, 2  # the rows fork after the tokens that they share
_FIRST_PACK = 11  # so the second row lies in two packs, and its tokens are not where their positions would put them
_WINDOW = 3
# A route passes if its typical error, as a share of how much tokens differ, is no more than rounding explains.
_ROUNDING = {torch.float32: 1e-3, torch.float16: 0.15, torch.bfloat16: 0.15}


def find_abilities(backend: "TransformersBackend") -> Abilities:
    network = backend.network
    may_pack = architectures.may_pack(network) and not adapters.virtual_tokens(network)
    if not hasattr(network, "hf_device_map") and any(weight.is_meta for weight in network.parameters()):
        return Abilities(pads=True, packs=may_pack)  # it is only sized, and never run
    with _narrow_window(network):
        trials = _Trials(backend)
        found = Abilities()
        if not trials.passes(trials.plain, found):
            return found
        found = replace(found, splits_head=trials.passes(trials.head, replace(found, splits_head=True)))
        if adapters.depends_on_whole_prompt(network):
            return found
        if may_pack:
            packing = replace(found, pads=True, caches=True, packs=True)
            for abilities in (replace(packing, takes_shortcuts=True), packing):
                if trials.passes(trials.packed, abilities):
                    return replace(abilities, resumes=trials.passes(trials.resumed, found))
            _log.warning("%s gives other results when it is packed, so it runs slower.", type(network).__name__)
        caches = not adapters.virtual_tokens(network) and trials.passes(trials.cached, found)
        pads_left = caches and trials.passes(trials.left_padded, found)
        return replace(found, pads=trials.passes(trials.cut_short, found), caches=caches, pads_left=pads_left)


class _Trials:
    """Each trial tells whether a route gives what the model gives: as a rule, the output of the last block."""

    def __init__(self, backend: "TransformersBackend") -> None:
        self._backend, network = backend, backend.network
        self._site = Site("resid_post", len(backend.blocks) - 1)
        self._rounding = _ROUNDING.get(torch.bfloat16 if hasattr(network, "hf_quantizer") else network.dtype, 1e-3)
        # Tokenizers keep special and unused tokens at the ends of their vocabulary.
        vocabulary = min(architectures.text_config(network).vocab_size, 8000)
        generator = torch.Generator().manual_seed(0)
        self._tokens = torch.randint(
            vocabulary // 4, vocabulary // 2 + 1, (2, _LENGTH), generator=generator, device="cpu"
        )
        self._tokens[1, :_SHARED] = self._tokens[0, :_SHARED]

        self._states = self._logits = torch.empty(0)
        self._streams: dict[int, Tensor] = {}  # what enters the middle block, and the last

    def passes(self, trial: Callable[[], bool], abilities: Abilities) -> bool:
        try:
            with self._backend.running(abilities):
                return trial()
        except Exception as error:  # a model that does not follow a route may fail in any way
            if is_out_of_memory(error):
                raise
            _log.debug("The trial %s failed.", trial.__name__, exc_info=True)
            return False

    def plain(self) -> bool:
        """Runs first, and gives what the others are compared with."""

        def keep(layer: int, hidden: Tensor) -> Tensor:
            self._streams[layer] = hidden.clone()
            return hidden

        depth = len(self._backend.blocks)
        changes = {Site("resid_post", layer - 1): [partial(keep, layer)] for layer in {depth // 2, depth - 1} - {0}}
        self._states, self._logits = self._run(Batch(self._tokens, changes=changes))
        return bool(self._states.isfinite().all() and self._logits.isfinite().all())

    def resumed(self) -> bool:
        """It fails if blocks hand on more than the residual stream, such as the keys that Gemma 4's share."""

        def from_layer(layer: int) -> States:
            restore = {Site("resid_pre", layer): [lambda hidden: self._streams[layer].to(hidden.device)]}
            return self._read(Batch(self._tokens, changes=restore, first_layer=layer))

        return all(torch.allclose(from_layer(layer), self._states, atol=1e-5) for layer in self._streams)

    def head(self) -> bool:
        """The blocks run just as before, so only the model's own rounding of its logits may differ."""
        backend, rows = self._backend, torch.arange(1, self._tokens.numel(), 2)
        found = backend.logits_from(backend.final_states(Batch(self._tokens), rows))
        expected = self._logits[rows.to(self._logits.device)]
        rounding = max(4 * torch.finfo(backend.network.dtype).eps, 1e-4)
        return bool((found - expected).abs().max() <= rounding * expected.abs().max())

    def packed(self) -> bool:
        layout = PackedLayout(self._tokens.tolist(), _FIRST_PACK)
        found, start = [], 0
        while start < len(layout):
            cut = layout.cut(start, _FIRST_PACK)
            rows = torch.from_numpy(cut.offsets[0 if start else 1 :])  # with a token unread, the last MLP skips it
            found.append(self._backend.read(cut.batch, rows, [self._site])[:, 0].float().cpu())
            layout.advance(start, cut.stop)
            start = cut.stop
        nodes = layout.nodes(np.arange(2)[:, None], np.arange(1, _LENGTH))
        return self._agrees(torch.cat(found)[nodes - 1], slice(1, None))

    def cut_short(self) -> bool:
        return self._agrees(self._read(Batch(self._tokens[:, :-3])), slice(-3))

    def cached(self) -> bool:
        memory: dict[str, Any] = {}
        self._run(Batch(self._tokens[:, :-1], memory=memory))
        return bool(memory) and self._agrees(self._run(Batch(self._tokens[:, -1:], memory=memory))[0], slice(-1, None))

    def left_padded(self) -> bool:
        tokens = torch.hstack([self._tokens.flip(1).repeat(1, 2), self._tokens])
        is_real = (torch.arange(3 * _LENGTH) >= 2 * _LENGTH).expand_as(tokens)
        memory: dict[str, Any] = {}
        prompt = self._run(Batch(tokens[:, :-1], memory=memory, is_real=is_real[:, :-1]))[0]
        step = self._run(Batch(tokens[:, -1:], memory=memory, is_real=is_real))[0]
        return self._agrees(prompt[:, 2 * _LENGTH :], slice(-1)) and self._agrees(step, slice(-1, None))

    def _read(self, batch: Batch) -> States:
        states = self._backend.values(batch, [self._site])[self._site]
        return states.view(*batch.tokens.shape, -1).float().cpu()

    def _run(self, batch: Batch) -> tuple[States, Tensor]:
        """A whole pass, which also fills the batch's cache."""
        states: list[Tensor] = []

        def keep(hidden: Tensor) -> Tensor:
            states.append(hidden.unflatten(0, batch.tokens.shape).float().cpu())
            return hidden

        batch = replace(batch, changes={**batch.changes, self._site: [keep]})
        logits = self._backend.logits(batch, torch.arange(batch.tokens.numel()))
        return states[-1], logits

    def _agrees(self, found: States, positions: slice) -> bool:
        """By medians, which the few huge features of real models do not sway."""
        spread = (self._states[0, _SHARED:] - self._states[1, _SHARED:]).abs().median()
        errors = (found - self._states[:, positions]).abs().median(dim=2).values
        # In 16 bits, rounding can send a token or two to other experts.
        error = errors.max() if self._rounding < 0.01 else errors.quantile(0.8)
        return bool(error <= self._rounding * spread)


@contextmanager
def _narrow_window(network: Any) -> Iterator[None]:
    """A real window is thousands of tokens wide, and no trial would reach its edge."""
    config, window = architectures.text_config(network), architectures.sliding_window(network)
    if window is None:
        yield
        return
    config.sliding_window = _WINDOW
    try:
        yield
    finally:
        config.sliding_window = window
