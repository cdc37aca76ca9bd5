"""All that the engine knows of an edit. `implicit.edits` has the kinds."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol, TypeGuard

import torch
from jaxtyping import Float
from torch import Tensor

from implicit.engine.positions import At
from implicit.engine.rendering import Prompt
from implicit.errors import InputError

if TYPE_CHECKING:
    from implicit.engine.model import Model

Vectors = Float[Tensor, "token d"]


class Origin(Protocol):
    def require_match(self, model: "Model") -> None: ...


class Edit(Protocol):
    layers: tuple[int, ...]
    at: At
    site: str

    @property
    def made_for(self) -> Origin | None: ...

    @property
    def is_idle(self) -> bool:
        """Whether it is known to change nothing."""

    def describe(self) -> dict[str, Any]:
        """Plain values, which differ between any two edits that act differently."""

    def counterfactual(self, prompt: Prompt) -> Prompt | None:
        """The prompt whose activations `change` is handed as `source`, if it needs one."""

    def change(self, index: int, hidden: Vectors, source: Vectors | None) -> Vectors:
        """New float32 values for some tokens at layer `layers[index]`, each from its own row alone."""


class DeviceEdit(Edit, Protocol):
    """Its `change` is only operations on tensors, so a GPU may hold those tensors, and replay the change."""

    def on(self, device: torch.device) -> Edit: ...


def runs_on_device(edit: Edit) -> TypeGuard[DeviceEdit]:
    return getattr(edit, "runs_on_device", False)


Stack = tuple[Edit, ...]  # applied in this order where they meet


def stack_of(edits: Any) -> Stack:
    """From an edit, or lists of them."""
    if hasattr(edits, "change"):
        return (edits,)
    if not isinstance(edits, list | tuple):
        raise InputError(f"Expected an edit, such as Steer(direction) or load_edit(path), not {type(edits).__name__}.")
    return tuple(edit for entry in edits for edit in stack_of(entry))


def require_suited(model: "Model", edits: Iterable[Edit]) -> None:
    edits = list(edits)
    for origin in {id(edit.made_for): edit.made_for for edit in edits if edit.made_for}.values():
        origin.require_match(model)
    for edit in edits:
        if len(set(model.resolve_layers(edit.layers))) < len(edit.layers):
            raise InputError(f"{edit!r} names a layer twice.")
