"""Activations and answers on disk: extract them, resume a killed run, read them back."""

from implicit.store.estimates import Estimate, estimate
from implicit.store.extraction import extract
from implicit.store.reading import Store, open_store
from implicit.store.resuming import resumable

__all__ = ["Estimate", "Store", "estimate", "extract", "open_store", "resumable"]
