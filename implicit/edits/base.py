"""What all edits share: a place, the model they were made for, a digest and a file."""

import copy
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import Tensor

from implicit.edits import files
from implicit.edits.fingerprint import Fingerprint
from implicit.engine.edit import Vectors
from implicit.engine.gpu.transfers import sent
from implicit.engine.positions import At
from implicit.engine.rendering import Prompt
from implicit.errors import InputError

# Models park a huge activation on the first token, and break when it is disturbed.
ALL_BUT_FIRST = "from 1"

Layers = int | Iterable[int]


class Edit(ABC):
    """An immutable value.

    A new kind passes its tensors and JSON values to `__init__`, which makes them attributes, and defines `change`.
    Saving, loading and the digest follow from those.
    """

    _kinds: ClassVar[dict[str, type["Edit"]]] = {}

    # Whether `change` is only operations on tensors. A GPU then holds the edit's tensors, and may replay the change.
    runs_on_device = False

    layers: tuple[int, ...]
    at: At
    site: str
    made_for: Fingerprint | None

    def __init__(self, layers: Layers, at: At, site: str, made_for: Fingerprint | None, **content: Any) -> None:
        if isinstance(at, bool) or not isinstance(at, str | Integral):
            raise InputError(f"`at` is a position such as 'last', a slot's name or a token index, not {at!r}.")
        for name, value in content.items():
            if isinstance(value, Tensor):
                content[name] = value.detach().to("cpu", torch.float32, copy=True).contiguous()
                if not content[name].isfinite().all():
                    raise InputError(f"{type(self).__name__} has non-finite numbers in its {name}.")
        at = at if isinstance(at, str) else int(at)
        vars(self).update(content, layers=listed(layers), at=at, site=site, made_for=made_for)

    def __init_subclass__(cls) -> None:
        cls._kinds[cls.__name__] = cls

    @abstractmethod
    def change(self, index: int, hidden: Vectors, source: Vectors | None) -> Vectors:
        """New values for some tokens at layer `layers[index]`, each from its own row alone."""

    def counterfactual(self, prompt: Prompt) -> Prompt | None:
        """The prompt whose activations `change` is handed as `source`, if it needs one."""
        return None

    @property
    def is_idle(self) -> bool:
        return False

    def on(self, device: torch.device) -> Self:
        """A copy that holds its tensors on `device`."""
        moved = copy.copy(self)
        vars(moved).update({name: sent(tensor, device) for name, tensor in self._parts()[1].items()})
        return moved

    def describe(self) -> dict[str, Any]:
        """Its kind and short settings, and a digest of all its content."""
        settings, tensors = self._parts()
        hasher = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
        for name, tensor in sorted(tensors.items()):
            hasher.update(f"{name}{tuple(tensor.shape)}".encode() + tensor.numpy().tobytes())
        return self._brief() | {"digest": hasher.hexdigest()[:32]}

    def save(self, path: str | PathLike[str]) -> Path:
        """Writes a safetensors file, for `implicit.load_edit` or `--edit`."""
        return files.write(path, "edit", *self._parts(), self.made_for)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("An edit cannot be changed. Make another.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Edit) and self.describe() == other.describe()

    def __hash__(self) -> int:
        return hash(self.describe()["digest"])

    def __repr__(self) -> str:
        brief = self._brief()
        return f"{brief.pop('kind')}({', '.join(f'{name}={value!r}' for name, value in brief.items())})"

    def _brief(self) -> dict[str, Any]:
        return {name: value for name, value in self._parts()[0].items() if not isinstance(value, dict)}

    def _parts(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        held = {"kind": type(self).__name__, **vars(self), "layers": list(self.layers)}
        del held["made_for"]
        tensors = {name: value for name, value in held.items() if isinstance(value, Tensor)}
        return {name: value for name, value in held.items() if name not in tensors}, tensors


def listed(numbers: Layers, what: str = "layers") -> tuple[int, ...]:
    given = numbers.tolist() if hasattr(numbers, "tolist") else numbers
    given = list(given) if isinstance(given, Iterable) else [given]
    if not given or not all(isinstance(number, Integral) and not isinstance(number, bool) for number in given):
        raise InputError(f"`{what}` must be a whole number or a list of them, not {numbers!r}.")
    return tuple(map(int, given))


def load_edit(path: str | PathLike[str]) -> Edit:
    """Read an edit that `save` wrote. It is checked against a model when it is applied."""
    return files.read(path, "edit", _restored)


def _restored(content: dict[str, Any]) -> Edit:
    if (kind := content.pop("kind")) not in Edit._kinds:
        raise InputError(f"it is of an unknown kind, {kind!r}.")
    edit = object.__new__(Edit._kinds[kind])
    Edit.__init__(edit, **content)
    return edit
