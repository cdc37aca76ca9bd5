"""Ways into a torch module's forward pass. Each is undone when its block ends."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn

Visitor = Callable[[Tensor], Tensor | None]  # what it returns replaces the value


def on_input(module: nn.Module, visit: Visitor) -> AbstractContextManager[Any]:
    def hook(module: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if args:
            return _visited(args, visit), kwargs
        return args, kwargs | {"hidden_states": _visited(kwargs.get("hidden_states"), visit)}

    return module.register_forward_pre_hook(hook, with_kwargs=True)


def on_output(module: nn.Module, visit: Visitor) -> AbstractContextManager[Any]:
    return module.register_forward_hook(lambda _, args, output: _visited(output, visit))


@contextmanager
def evaluating(network: nn.Module) -> Iterator[None]:
    """Turns dropout off, and `torch.compile` too: compiled code would skip the hooks that are added later."""
    training = [module for module in network.modules() if module.training]
    for module in training:
        module.training = False
    try:
        with torch.compiler.set_stance("force_eager") if "torch._dynamo" in sys.modules else nullcontext():
            yield
    finally:
        for module in training:
            module.training = True


def is_hooked(module: nn.Module) -> bool:
    """Whether a call of the module runs any code but its class's."""
    on_all = nn.modules.module._global_forward_hooks or nn.modules.module._global_forward_pre_hooks
    return bool(module._forward_hooks or module._forward_pre_hooks or on_all) or "forward" in vars(module)


def bypassed(block: nn.Module) -> AbstractContextManager[None]:
    """Makes a block hand its input on. No hook can stop a module from running."""
    return replaced({block: lambda hidden_states, *args, **kwargs: hidden_states})


@contextmanager
def replaced(forwards: Mapping[nn.Module, Callable[..., Any]]) -> Iterator[None]:
    """Gives each module another `forward`. Its hooks still fire."""
    before = {module: vars(module).get("forward") for module in forwards}  # nnsight and accelerate put theirs here
    for module, forward in forwards.items():
        vars(module)["forward"] = forward
    try:
        yield
    finally:
        for module, own in before.items():
            del vars(module)["forward"]
            if own is not None:
                vars(module)["forward"] = own


def _visited(value: Any, visit: Visitor) -> Any:
    """A module's input or output after a visit to its tensor, which in a tuple comes first."""
    if isinstance(value, tuple | list):
        new = visit(value[0])
        return value if new is None else (new, *value[1:])
    new = visit(value)
    return value if new is None else new
