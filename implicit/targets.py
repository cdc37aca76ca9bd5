"""What a study or a judge talks to: a loaded model, or an endpoint named as `MODEL@URL`."""

import re
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from implicit.errors import InputError

if TYPE_CHECKING:
    from implicit.engine import Model
    from implicit.engine.endpoint import Endpoint

    Target: TypeAlias = Model | Endpoint
else:
    Target = Any  # both import torch, which the analysis of saved outputs does without

_AT_URL = re.compile(r"(.+?)@(https?://.+)", re.IGNORECASE)


def endpoint_of(source: Any) -> "Endpoint | None":
    """The endpoint that `source` is or names, if any. Nothing is sent to it."""
    if source is None or (isinstance(source, str) and not _AT_URL.fullmatch(source)):
        return None
    from implicit.engine.endpoint import Endpoint

    if isinstance(source, str) and (named := _AT_URL.fullmatch(source)):
        return Endpoint(named[1], named[2])
    return source if isinstance(source, Endpoint) else None


def load_target(source: Any, **options: Any) -> Target:
    """As `implicit.load`, and also takes an endpoint."""
    from implicit.engine import load

    if (endpoint := endpoint_of(source)) is None:
        return load(source, **options)
    if given := [name for name, value in options.items() if value]:
        raise InputError(f"--{given[0].replace('_', '-')} needs local weights, and {endpoint.name} is an endpoint.")
    return endpoint


def is_local(target: Any) -> "TypeGuard[Model]":
    return hasattr(target, "backend")


def require_local(target: Target, purpose: str) -> "Model":
    if not is_local(target):
        raise InputError(f"{purpose} needs local weights, and {target.name} is an endpoint.")
    return target


def source_of(target: Any) -> str:
    """A model, an endpoint or a judge as a command names it."""
    return f"{target.name}@{target.url}" if hasattr(target, "url") else str(target.name)
