"""Load a model, and get activations, log-probabilities and text from it."""

from implicit.engine.loading import load, load_renderer
from implicit.engine.model import Model

__all__ = ["Model", "load", "load_renderer"]
