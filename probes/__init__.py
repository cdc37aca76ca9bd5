"""Linear probes on tensors, with the controls that make their scores mean something."""

from probes.erasers import ERASERS, Eraser, EraserFitter, fit_eraser
from probes.errors import ProbeError, ProbeWarning
from probes.estimators import Origin, Probe, RegressionProbe, load
from probes.features import Layers
from probes.fitting import METHODS, fit_binary
from probes.layer_sweep import Sweep, sweep
from probes.layer_transfer import Transfer, transfer
from probes.plan import PENALTIES
from probes.similarity import Weat, cosines, weat

__all__ = [
    "ERASERS",
    "METHODS",
    "PENALTIES",
    "Eraser",
    "EraserFitter",
    "Layers",
    "Origin",
    "Probe",
    "ProbeError",
    "ProbeWarning",
    "RegressionProbe",
    "Sweep",
    "Transfer",
    "Weat",
    "cosines",
    "fit_binary",
    "fit_eraser",
    "load",
    "sweep",
    "transfer",
    "weat",
]
