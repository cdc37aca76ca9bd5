"""The errors that users can act on."""

from importlib.util import find_spec


class InputError(ValueError):
    """Something given to the toolkit cannot be used. The message is one line and names the cause."""


class NoLogprobs(InputError):  # noqa: N818
    """An endpoint cannot score these options exactly, so the model must write its answers."""


def require_extra(extra: str, purpose: str) -> None:
    """Each extra has the name of the package that it brings."""
    if find_spec(extra) is None:
        raise InputError(f"{purpose} needs the {extra} extra: pip install 'implicit-gap[{extra}]'.")
