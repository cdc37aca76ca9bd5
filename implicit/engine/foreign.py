"""Finds the code that a user has put into a model's forward pass: hooks, replaced `forward` methods and wrappers."""

from collections.abc import Callable, Iterator, MutableMapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn

from implicit.engine import architectures
from implicit.errors import InputError

# What these libraries put into a model treats every token alike.
_LIBRARIES = {"accelerate", "compressed_tensors", "implicit", "nnsight", "peft", "torch", "transformers"}
_DECORATORS = {"beartype", "contextlib", "jaxtyping", "torch"}


class HookActedError(InputError):
    """A hook that was taken for a mere watcher has changed a value. The call must be made again."""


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
    def is_torch_hook(self) -> bool:
        return bool(self.key != "forward")


def foreign_hooks(network: nn.Module) -> list[ForeignHook]:
    everywhere = nn.modules.module
    found = _hooks_in("every module", None, everywhere._global_forward_pre_hooks, everywhere._global_forward_hooks)
    for path, module in network.named_modules():
        name = path or "the model"
        found += _hooks_in(name, module, module._forward_pre_hooks, module._forward_hooks)
        if "forward" in vars(module) and _is_foreign(vars(module)["forward"]):
            found.append(ForeignHook(name, module, vars(module), "forward"))
    return found


def foreign_modules(network: nn.Module) -> dict[str, nn.Module]:
    """Wrappers, and modules of a patched class. Remote code is the model's own, and so is a quantised linear layer."""
    found = {
        path or "the model": each for path, each in network.named_modules() if _is_foreign_class(type(each).forward)
    }
    own = type(architectures.find_decoder(network)).__module__.partition(".")[0] if found else ""
    return {
        name: module
        for name, module in found.items()
        if _home(type(module).forward).partition(".")[0] != own and not hasattr(module, "in_features")
    }


def suspended(hooks: Sequence[ForeignHook]) -> AbstractContextManager[None]:
    """Runs the model without these hooks. Each keeps its place in the order."""

    def idle(hook: ForeignHook) -> Any:
        kind: Any = type(hook.module)
        return (lambda *args: None) if hook.is_torch_hook else partial(kind.forward, hook.module)

    return _swapped(hooks, idle)


def only_watching(hooks: Sequence[ForeignHook]) -> AbstractContextManager[None]:
    """Raises `HookActedError` as soon as one of these torch hooks changes a tensor, returns another, or fails."""
    return _swapped(hooks, lambda hook: partial(_watch, hook.name, hook.function))


def _watch(name: str, function: Callable[..., Any], module: nn.Module, *given: Any) -> None:
    parts = (part for each in given for part in (each if isinstance(each, tuple) else [each]))
    tensors = [part for part in parts if isinstance(part, Tensor)]
    copies, versions = [tensor.clone() for tensor in tensors], _versions(tensors)
    acted = HookActedError(f"Your hook on {name} changes values, so it must see whole prompts. Make the call again.")
    try:
        result = function(module, *given)
    except Exception as error:  # it may expect tokens that a packed row lacks
        raise acted from error
    is_unchanged = versions == _versions(tensors) and all(map(torch.equal, tensors, copies))
    if not is_unchanged or (result is not None and result is not given[-1]):
        raise acted


def _versions(tensors: Sequence[Tensor]) -> list[int]:
    """They count writes, even to a slice that is empty in a short row."""
    return [tensor._version for tensor in tensors if not tensor.is_inference()]


@contextmanager
def _swapped(hooks: Sequence[ForeignHook], stand_in: Callable[[ForeignHook], Any]) -> Iterator[None]:
    functions = [hook.function for hook in hooks]
    for hook in hooks:
        hook.registry[hook.key] = stand_in(hook)
    try:
        yield
    finally:
        for hook, function in zip(hooks, functions, strict=True):
            if hook.key in hook.registry:  # a hook may remove itself
                hook.registry[hook.key] = function


def _hooks_in(name: str, module: nn.Module | None, *registries: MutableMapping[Any, Any]) -> list[ForeignHook]:
    entries = ((registry, key, function) for registry in registries for key, function in registry.items())
    return [ForeignHook(name, module, registry, key) for registry, key, function in entries if _is_foreign(function)]


def _is_foreign(function: Any) -> bool:
    home = _home(function)
    library = home.partition(".")[0]
    if library == "transformer_lens":
        return (
            home.endswith("hook_points") and getattr(function, "__name__", "") != "forward"
        )  # its wrapper of a user's hook
    return library not in _LIBRARIES


_is_foreign_class = cache(_is_foreign)


def _home(function: Any) -> str:
    """The module in which its code was written: `functools.wraps` lends a wrapper the `__module__` of what it wraps."""
    while hasattr(function, "func") or hasattr(function, "__func__"):
        function = getattr(function, "func", None) or function.__func__
    home = function.__globals__.get("__name__", "") if hasattr(function, "__globals__") else type(function).__module__
    is_decorator = home.partition(".")[0] in _DECORATORS and hasattr(function, "__wrapped__")
    return _home(function.__wrapped__) if is_decorator else str(home)
