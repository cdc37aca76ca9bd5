"""The output layer: run only on the tokens that are read, and in float32. In bfloat16, logits near 20 step by 1/8."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import torch
from accelerate.utils import align_module_device
from jaxtyping import Float
from torch import Tensor, nn

from implicit.engine.gpu.support import AMPERE
from implicit.engine.hooks import on_input, replaced
from implicit.engine.kernels import fast_products

Hidden = Float[Tensor, "*read d"]


class Unembedding:
    """For one call, because it may hold a float32 copy of the weights.

    The head itself still runs, and so does what follows it. So an adapter on it applies, and the model's own cap or
    scale. Only the plain linear layers in it are replaced: a quantised one keeps its own precision.
    """

    def __init__(self, network: nn.Module, head: nn.Module, blocks: nn.Module) -> None:
        self._network, self._head, self._blocks = network, head, blocks
        self._copies: dict[nn.Module, tuple[Tensor, Tensor | None]] = {}
        self._body_output: Any = None

    @contextmanager
    def watched(self, visit: Callable[[Tensor], None]) -> Iterator[None]:
        """Within the block, `visit` is shown the head's input."""

        def remember(module: nn.Module, inputs: Any, output: Any) -> None:
            self._body_output = output

        with self._body.register_forward_hook(remember), on_input(self._head, visit):
            yield

    @contextmanager
    def alone(self, states: Hidden) -> Iterator[None]:
        """Within the block, any pass gives the logits of `states`. The blocks are skipped, if they were `watched`."""
        skipped = {} if self._body_output is None else {self._body: lambda *args, **kwargs: self._body_output}
        with replaced(skipped), self.fed(lambda hidden: states):
            yield

    @contextmanager
    def fed(self, feed: Callable[[Tensor], Hidden]) -> Iterator[None]:
        """Within the block, the head reads what `feed` makes of its input."""
        layers = {module: partial(self._in_float32, module) for module in self._head.modules() if self._is_main(module)}
        with on_input(self._head, lambda hidden: feed(hidden)[None]), replaced(layers):
            yield

    @cached_property
    def _body(self) -> nn.Module:
        """The outermost module that holds the blocks but not the head."""
        holding = (module for module in self._network.modules() if self._blocks in module.modules())
        return next(module for module in holding if self._head not in module.modules())

    def _is_main(self, module: nn.Module) -> bool:
        """Whether it is a plain layer from the model's width to its vocabulary, and not one of an adapter's factors."""
        shape = getattr(self._head, "weight", torch.empty(0)).shape
        is_plain = type(module) is nn.Linear and type(module.weight) is nn.Parameter
        return is_plain and module.weight.shape == shape and module.weight.is_floating_point()  # type: ignore[operator]

    def _in_float32(self, layer: Any, hidden: Hidden) -> Float[Tensor, "*read vocabulary"]:
        if _sums_in_float32(layer.weight, hidden):
            logits = torch.mm(hidden[0], layer.weight.T, out_dtype=torch.float32)[None]
            return logits if layer.bias is None else logits.add_(layer.bias)
        if layer not in self._copies:
            with align_module_device(layer):
                self._copies[layer] = layer.weight.float(), None if layer.bias is None else layer.bias.float()
        weight, bias = self._copies[layer]
        with fast_products(weight.device):
            return nn.functional.linear(hidden.to(weight), weight, bias)


def _sums_in_float32(weight: Tensor, hidden: Tensor) -> bool:
    """A GPU's tensor cores multiply 16-bit numbers exactly and add them in float32, so they need no copy."""
    return (
        weight.is_cuda
        and (weight.device, weight.dtype) == (hidden.device, hidden.dtype)
        and weight.dtype in (torch.bfloat16, torch.float16)
        and hidden.numel() > 0
        and not torch.is_grad_enabled()
        and torch.cuda.get_device_capability(weight.device) >= AMPERE
    )
