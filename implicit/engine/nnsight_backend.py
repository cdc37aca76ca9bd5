"""Runs batches through an nnsight model, whose module paths are the sites."""

from typing import Any, Self

from nnsight import Envoy, NNsight
from torch import Tensor

from implicit.engine.abilities import Abilities
from implicit.engine.backend import TransformersBackend
from implicit.engine.batch import Batch
from implicit.errors import InputError


class NnsightBackend(TransformersBackend):
    def __init__(self, envoy: Any) -> None:
        super().__init__(envoy._module)
        self.source = envoy
        self._envoys = {id(child._module): child for child in envoy.modules()}

    @classmethod
    def around(cls, network: Any) -> Self:
        """Wraps `network`, which replaces the `forward` of each of its modules."""
        return cls(NNsight(network))

    @property
    def name(self) -> str:
        return "nnsight"

    @property
    def user_hooks(self) -> list[str]:
        return [*(f"edit {number}" for number in range(len(self.source._edits))), *super().user_hooks]

    def _find_abilities(self) -> Abilities:
        abilities = super()._find_abilities()
        # Nothing tells which modules an edit touches.
        return abilities.under_hooks(reach_head=True) if self.source._edits else abilities

    def _submodule(self, root: Any, path: str) -> Any:
        """Looks the path up through nnsight, so that names given with `rename` work."""
        found = self._envoys[id(root)]
        for part in path.split(".") if path else []:
            found = (
                found[int(part)] if part.isdigit() and int(part) < len(found._children) else getattr(found, part, None)
            )
            if not isinstance(found, Envoy):
                return None
        return found._module

    def _forward(self, batch: Batch) -> Any:
        if self.source._edits and batch.memory is not None and not self._calls[-1].is_trial:
            raise InputError("Cannot generate under nnsight edits: they count steps in nnsight's own `generate`.")
        return super()._forward(batch)

    def _call(self, tokens: Tensor, inputs: dict[str, Any]) -> Any:
        if self._calls[-1].is_trial:
            return super()._call(tokens, inputs)  # without the user's edits
        # nnsight pads and masks whatever inputs it is given, so what it makes of them is ignored.
        return self.source.interleave(lambda **_: self.network(input_ids=tokens, **inputs), input_ids=tokens[:1])
