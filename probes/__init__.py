"""Linear probes on tensors, with the controls that make their scores mean something."""

from probes.errors import ProbeError, ProbeWarning
from probes.fitting import METHODS, fit_binary

__all__ = ["METHODS", "ProbeError", "ProbeWarning", "fit_binary"]
