"""Learn a small edit that removes a stereotyped association and keeps the facts."""

from implicit.repairing.plan import repair

__all__ = ["repair"]
