class ProbeError(ValueError):
    """Input that cannot be analysed. The message is one line and names the cause."""


class ProbeWarning(UserWarning):
    """The analysis ran, but its result needs care."""
