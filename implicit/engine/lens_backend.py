"""Runs batches through a TransformerLens bridge, whose hook points are the sites."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Self

from torch import Tensor
from transformer_lens.model_bridge.sources import build_bridge_from_module

from implicit.engine.abilities import Abilities
from implicit.engine.backend import TransformersBackend
from implicit.engine.hooks import Visitor
from implicit.engine.sites import Site
from implicit.errors import InputError


class LensBackend(TransformersBackend):
    def __init__(self, bridge: Any) -> None:
        super().__init__(bridge.original_model)
        self.source = bridge
        self._points: dict[str, Any] = {}

    @classmethod
    def around(cls, network: Any) -> Self:
        """Builds a bridge, which rewires `network`."""
        kind = type(network).__name__
        network.set_attn_implementation("eager")
        try:
            return cls(build_bridge_from_module(network, kind, hf_config=network.config))
        except (ValueError, NotImplementedError) as error:
            raise InputError(f"TransformerLens cannot wrap {kind}: {str(error).splitlines()[0][:200]}") from error

    @property
    def name(self) -> str:
        # Folding and centring the weights changes the activations, so they must not pass for the plain model's.
        return "transformer-lens (compatibility mode)" if self.source.compatibility_mode else "transformer-lens"

    @property
    def head_site(self) -> str:
        return "attn.hook_z"

    @contextmanager
    def running(self, trial: Abilities | None = None) -> Iterator[None]:
        # The table takes long to build, and compatibility mode replaces it.
        self._points = self.source.hook_dict
        with super().running(trial):
            yield

    def _head(self) -> Any:
        return self.source.unembed.original_component

    def _find(self, site: Site) -> Any:
        return self._hook_point(site) or super()._find(site)

    def _known_sites(self) -> list[str]:
        return [name.removeprefix("blocks.0.") for name in self._points if name.startswith("blocks.0.")]

    def _hook(self, site: Site, visit: Visitor) -> AbstractContextManager[Any]:
        point = self._hook_point(site)
        return _hooked(point, visit) if point else super()._hook(site, visit)

    def _hook_point(self, site: Site) -> Any:
        block = "" if site.layer is None else f"blocks.{site.layer}."
        name = next((name for name in (block + site.name, f"{block}hook_{site.name}") if name in self._points), None)
        if name and (switch := self.source._gated_hook_reason(name)):
            raise InputError(f"Site {site.name!r} is switched off. Call model.backend.source.set_{switch}(True).")
        return self._points[name] if name else None

    def _find_shortcuts(self) -> None:
        return None  # the bridge computes attention itself

    def _call(self, tokens: Tensor, inputs: dict[str, Any]) -> Any:
        # The bridge takes no mask for each type of layer and returns only some kinds of cache,
        # so these go straight to and from the model inside it.
        outputs = []
        with (
            self.network.register_forward_pre_hook(lambda _, args, given: (args, given | inputs), with_kwargs=True),
            self.network.register_forward_hook(lambda _, args, output: outputs.append(output)),
        ):
            self.source(tokens, return_type=None)
        return outputs[0]


@contextmanager
def _hooked(point: Any, visit: Visitor) -> Iterator[None]:
    """Adds one hook and removes only that one: the user's own stay."""
    handle = point.add_hook(lambda value, hook: visit(value))
    try:
        yield
    finally:
        handle.hook.remove()
        point.fwd_hooks.remove(handle)
