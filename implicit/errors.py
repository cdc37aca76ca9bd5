"""The error that users can act on."""


class InputError(ValueError):
    """Something given to the toolkit cannot be used. The message is one line and names the cause."""


class NoLogprobs(InputError):  # noqa: N818
    """An endpoint cannot score these options exactly, so the model must write its answers."""
