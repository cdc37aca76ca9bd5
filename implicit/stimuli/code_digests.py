"""A digest of a function, which changes with its code and with the plain values that it reads."""

import dis
import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from implicit.stimuli.digests import digest

_STORES = {"STORE_ATTR", "STORE_DEREF", "STORE_GLOBAL"}
_FILLS = {"STORE_SUBSCR", "add", "append", "extend", "setdefault", "update"}


def digest_code(function: Any) -> str:
    """Equal for equal source, in any file or process. It cannot see a file or a model that the function consults."""
    return digest([_described(function, ())])


def _described(value: Any, within: tuple[Any, ...]) -> Any:
    if any(value is outer for outer in within):
        return "itself"
    within = (*within, value)
    if isinstance(value, str | bytes | int | float | None):
        return repr(value)
    if isinstance(value, re.Pattern):
        return repr(value.pattern), value.flags
    if isinstance(value, Mapping):
        return [_described(entry, within) for entry in value.items()]
    if isinstance(value, list | tuple):
        return [_described(entry, within) for entry in value]
    if isinstance(value, set | frozenset):
        return sorted(digest([_described(entry, within)]) for entry in value)
    if isinstance(value, CodeType):
        return value.co_code.hex(), value.co_names, _described(value.co_consts, within)
    if isinstance(value, partial):
        return _described([value.func, value.args, value.keywords], within)
    if inspect.ismethod(value) and inspect.isfunction(value.__func__):
        return _function(value.__func__, getattr(value.__self__, "__dict__", {}), within)
    if inspect.isfunction(value):
        return _function(value, {}, within)
    if callable(value) and len(within) == 1 and inspect.isfunction(type(value).__call__):
        return _described(value.__call__, within)
    return _described(value.__wrapped__, within) if hasattr(value, "cache_info") else type(value).__name__


def _function(function: FunctionType, attributes: Mapping[str, Any], within: tuple[Any, ...]) -> Any:
    steps = list(_instructions(function.__code__))
    names = {step.argval for step in steps if step.opname.startswith("LOAD_") and isinstance(step.argval, str)}
    # What a function changes as it runs, such as a counter or a cache, is no part of what it is.
    names -= {step.argval for step in steps if step.opname in _STORES}
    fills = bool(_FILLS & {*names, *(step.opname for step in steps)})
    scope = {**function.__globals__, **attributes, **_enclosed(function)}
    read = {}
    for name in sorted(names & scope.keys()):
        value = scope[name]
        is_imported = inspect.isfunction(value) and value.__globals__ is not function.__globals__
        if is_imported and name in function.__globals__:
            read[name] = value.__qualname__
        elif not (fills and isinstance(value, list | dict | set)):
            read[name] = value
    return _described([function.__code__, function.__defaults__, function.__kwdefaults__, read], within)


def _enclosed(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            values[name] = cell.cell_contents
    return values


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
