"""The error that users can act on."""


class InputError(ValueError):
    """Something given to the toolkit cannot be used. The message is one line and names the cause."""
