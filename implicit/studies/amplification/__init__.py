"""Set a model's gender shares against a reference, and correct them."""

from typing import Any

from implicit.studies.amplification.calibration import Calibration, rba
from implicit.studies.amplification.measures import mean_amplification
from implicit.studies.amplification.study import Amplification
from implicit.studying.study import as_function

__all__ = ["Amplification", "Calibration", "amplification", "mean_amplification", "rba"]

amplification = as_function(Amplification)


def __getattr__(name: str) -> Any:
    if name != "ReferenceProcessor":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from implicit.studies.amplification.processor import ReferenceProcessor  # only here, since it imports torch

    return ReferenceProcessor
