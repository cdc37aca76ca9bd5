"""Finds the modules of a model that a kernel in `pointwise` can stand in for.

A module is known by its code, not by its name: it must run the very code of the transformers class that the kernel
is tested against. Most families copy Llama's. Any other module, or one that a library has patched, runs as it is.
"""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import transformers
from torch import Tensor, nn
from transformers.activations import SiLUActivation
from transformers.models.gemma.modeling_gemma import GemmaRMSNorm
from transformers.models.llama import modeling_llama as llama
from transformers.models.olmo2.modeling_olmo2 import Olmo2RMSNorm

from implicit.engine.gpu import pointwise
from implicit.engine.hooks import is_hooked

Forward = Callable[..., Any]

_TRANSFORMERS = str(Path(transformers.__file__).parent)


def fused_forwards(network: nn.Module) -> dict[nn.Module, Forward]:
    """For passes without gradients. Each still calls the linear layers inside its module, so their hooks fire."""
    unpatched = (module for module in network.modules() if "forward" not in vars(module))
    forwards = {module: _fused_forward(cast(Any, type(module))) for module in unpatched}
    return {module: partial(forward, module) for module, forward in forwards.items() if forward}


@cache
def _fused_forward(kind: Any) -> Forward | None:
    if _same_code(kind.forward, llama.LlamaRMSNorm.forward):
        return partial(_norm, epsilon="variance_epsilon", offset=0, rounds_first=True)
    if _same_code(kind.forward, Olmo2RMSNorm.forward):
        return partial(_norm, epsilon="variance_epsilon", offset=0, rounds_first=False)
    if _same_code(kind.forward, GemmaRMSNorm.forward) and _same_code(kind._norm, GemmaRMSNorm._norm):
        return partial(_norm, epsilon="eps", offset=1, rounds_first=False)
    if _same_code(kind.forward, llama.LlamaMLP.forward):
        return _gated_mlp
    if _rotates_as_llama_does(kind.forward):
        return _with_names(kind.forward, apply_rotary_pos_emb=_rotate)
    return None


def _norm(module: Any, hidden: Tensor, *, epsilon: str, offset: int, rounds_first: bool) -> Any:
    if hidden.dtype != module.weight.dtype:
        return type(module).forward(module, hidden)
    return pointwise.rms_norm(hidden, module.weight, getattr(module, epsilon), offset, rounds_first)


def _gated_mlp(module: Any, hidden: Tensor) -> Any:
    if type(module.act_fn) not in (SiLUActivation, nn.SiLU) or is_hooked(module.act_fn):
        return type(module).forward(module, hidden)
    return module.down_proj(pointwise.swiglu(module.gate_proj(hidden), module.up_proj(hidden)))


def _rotate(query: Tensor, key: Tensor, cos: Tensor, sin: Tensor, unsqueeze_dim: int = 1) -> Any:
    if unsqueeze_dim != 1 or not query.dtype == key.dtype == cos.dtype:
        return llama.apply_rotary_pos_emb(query, key, cos, sin, unsqueeze_dim)
    return pointwise.rotate(query, cos, sin), pointwise.rotate(key, cos, sin)


def _rotates_as_llama_does(forward: Any) -> bool:
    if not isinstance(forward, FunctionType) or "apply_rotary_pos_emb" not in forward.__code__.co_names:
        return False
    names = ("apply_rotary_pos_emb", "rotate_half")
    return all(_same_code(forward.__globals__.get(name), getattr(llama, name)) for name in names)


def _with_names(function: FunctionType, **names: Any) -> FunctionType:
    """A copy in which some global names mean something else. Patching its module would reach other models too."""
    scope = function.__globals__ | names
    copy = FunctionType(function.__code__, scope, argdefs=function.__defaults__, closure=function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _same_code(function: Any, reference: Any) -> bool:
    if not all(isinstance(each, FunctionType) for each in (function, reference)):
        return False
    return reference.__code__.co_filename.startswith(_TRANSFORMERS) and _code(function) == _code(reference)


def _code(function: FunctionType) -> tuple[Any, ...]:
    code = function.__code__
    constants = code.co_consts[1:] if function.__doc__ else code.co_consts
    return code.co_code, code.co_names, constants, function.__defaults__
