"""Finds the code that a user has put into a model's forward pass: torch hooks, and replaced `forward` methods."""

from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from torch import nn

# What these libraries put on a module treats every token alike.
_LIBRARIES = {"accelerate", "compressed_tensors", "implicit", "nnsight", "peft", "torch", "transformers"}


@dataclass(frozen=True, eq=False)
class ForeignHook:
    name: str
    module: nn.Module | None  # None if it is on all modules
    registry: MutableMapping[Any, Any]
    key: Any

    @property
    def function(self) -> Any:
        return self.registry[self.key]

    @property
    def stand_in(self) -> Any:
        """What takes its place, and changes nothing."""
        kind: Any = type(self.module)
        return partial(kind.forward, self.module) if self.key == "forward" else lambda *args: None


def foreign_hooks(network: nn.Module) -> list[ForeignHook]:
    everywhere = nn.modules.module
    found = _hooks_in("every module", None, everywhere._global_forward_pre_hooks, everywhere._global_forward_hooks)
    for path, module in network.named_modules():
        name = path or "the model"
        found += _hooks_in(name, module, module._forward_pre_hooks, module._forward_hooks)
        if "forward" in vars(module) and _is_foreign(vars(module)["forward"]):
            found.append(ForeignHook(name, module, vars(module), "forward"))
    return found


@contextmanager
def suspended(hooks: Sequence[ForeignHook]) -> Iterator[None]:
    """Runs the model without these hooks, and then puts each back in its place in the order."""
    functions = [hook.function for hook in hooks]
    for hook in hooks:
        hook.registry[hook.key] = hook.stand_in
    try:
        yield
    finally:
        for hook, function in zip(hooks, functions, strict=True):
            hook.registry[hook.key] = function


def _hooks_in(name: str, module: nn.Module | None, *registries: MutableMapping[Any, Any]) -> list[ForeignHook]:
    entries = ((registry, key, function) for registry in registries for key, function in registry.items())
    return [ForeignHook(name, module, registry, key) for registry, key, function in entries if _is_foreign(function)]


def _is_foreign(function: Any) -> bool:
    """By where its code was written: `functools.wraps` lends a wrapper the `__module__` of what it wraps."""
    while hasattr(function, "func") or hasattr(function, "__func__"):
        function = getattr(function, "func", None) or function.__func__
    home = function.__globals__.get("__name__", "") if hasattr(function, "__globals__") else type(function).__module__
    library = home.partition(".")[0]
    if library == "torch" and hasattr(function, "__wrapped__"):  # such as `no_grad` or `compile`
        return _is_foreign(function.__wrapped__)
    if library == "transformer_lens":
        return home.endswith("hook_points")  # its wrapper of a user's hook
    return library not in _LIBRARIES
