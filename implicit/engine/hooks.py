"""Ways into a torch module's forward pass. Each is undone when its block ends."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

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
def bypassed(block: nn.Module) -> Iterator[None]:
    """Makes a block hand its input on. No hook can stop a module from running."""
    own = vars(block).get("forward")  # nnsight and accelerate put theirs here
    vars(block)["forward"] = lambda hidden_states, *args, **kwargs: hidden_states
    try:
        yield
    finally:
        del vars(block)["forward"]
        if own is not None:
            vars(block)["forward"] = own


def _visited(value: Any, visit: Visitor) -> Any:
    """A module's input or output after a visit to its tensor, which in a tuple comes first."""
    if isinstance(value, tuple | list):
        new = visit(value[0])
        return value if new is None else (new, *value[1:])
    new = visit(value)
    return value if new is None else new
