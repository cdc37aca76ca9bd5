"""Probe a model for any label of any prompts."""

from implicit.probing.plan import probe
from implicit.probing.result import ProbeResult

__all__ = ["ProbeResult", "probe"]
