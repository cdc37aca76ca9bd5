"""Everything about a cross-validation that does not depend on the features."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from probes.errors import ProbeError
from probes.fitting import check_method
from probes.folds import assign_folds, permute, tied_rows
from probes.intervals import interval
from probes.labels import Labels, group_codes
from probes.linear import Linear

PENALTIES = (3.0, 0.3, 0.03)


@dataclass(frozen=True)
class Recipe:
    """How to fit. `penalties` are multiples of the method's default, strongest first."""

    method: str
    penalties: tuple[float, ...]
    standardize: bool

    @classmethod
    def of(cls, method: str, penalties: Sequence[float], standardize: bool, labels: Labels) -> "Recipe":
        check_method(method)
        if len(penalties) == 0 or not all(0 < penalty < math.inf for penalty in penalties):
            raise ProbeError(f"penalties must be one or more positive numbers, not {list(penalties)}")
        if labels.classes is None:
            if method != "ridge":
                raise ProbeError(f"y is continuous, which needs method 'ridge', not {method!r}")
            method = "regression"
        return cls(method, (1.0,) if method == "mean" else tuple(sorted(penalties, reverse=True)), standardize)


@dataclass(frozen=True)
class Plan:
    """Folds and permuted labels. `groups` and `fold` follow the caller's rows; `targets` follow `order`.

    Draw 0 of `targets` holds the true labels. A continuous target is standardised, for float32's sake.
    """

    labels: Labels
    groups: Int[np.ndarray, " n"]
    fold: Int[np.ndarray, " n"]
    order: Int[np.ndarray, " n"]
    targets: Float[Tensor, "draw k n"]

    @classmethod
    def of(cls, labels: Labels, groups: Any, folds: int, permutations: int, seed: int) -> "Plan":
        rng = np.random.default_rng(seed)
        codes = group_codes(groups, len(labels))
        fold = assign_folds(labels, codes, folds, rng)
        order = np.argsort(fold, kind="stable")
        draws = permute(labels, codes, fold, permutations, rng, tied_rows(labels, groups))[:, order]
        if labels.classes is None:
            draws = (draws - labels.values.mean()) / labels.values.std()
        return cls(labels, codes, fold, order, labels.targets(np.ascontiguousarray(draws), torch.float32))

    @property
    def continuous(self) -> bool:
        return self.labels.classes is None

    @property
    def metric(self) -> str:
        return "r2" if self.continuous else "auroc"

    @cached_property
    def slices(self) -> list[slice]:
        """Where each fold lies among the ordered rows."""
        ends = np.bincount(self.fold).cumsum().tolist()
        return [slice(start, end) for start, end in zip([0, *ends[:-1]], ends, strict=True)]

    @property
    def squares_per_fold(self) -> float | None:
        """An equal share of the target's sum of squares, so that the folds' mean R² is the pooled R²."""
        return len(self.labels) / len(self.slices) if self.continuous else None

    def interval(self, decisions: Float[Tensor, "k n"]) -> tuple[float, float]:
        """For held-out decisions on the ordered rows."""
        groups, fold = self.groups[self.order], self.fold[self.order]
        return interval(decisions, self.targets[0], groups, fold, self.continuous)

    def restore(self, fit: Linear) -> Linear:
        """The same map, in the target's own unit."""
        if not self.continuous:
            return fit
        mean, deviation = float(self.labels.values.mean()), float(self.labels.values.std())
        return Linear(fit.coef * deviation, fit.intercept * deviation + mean)
