"""Probes as scikit-learn estimators."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from jaxtyping import Float, Shaped
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from probes import storage
from probes.errors import ProbeError
from probes.features import as_matrix
from probes.fitting import check_method, fit
from probes.labels import Labels, as_column, favoured
from probes.linear import Linear


@dataclass(frozen=True)
class Origin:
    """Where the activations that a probe reads come from."""

    model: str | None = None
    site: str | None = None
    layer: int | None = None
    at: str | int | None = None  # the token: "last", "mean", an index, a slot's name


class _LinearProbe(BaseEstimator):  # type: ignore[misc]
    penalty: float | None
    standardize: bool | None
    coef_: np.ndarray
    intercept_: np.ndarray

    def save(
        self,
        path: str | Path,
        *,
        model: str | None = None,
        site: str | None = None,
        layer: int | None = None,
        at: str | int | None = None,
    ) -> None:
        """Write a safetensors file. What is not given keeps its value in `origin_`."""
        check_is_fitted(self)
        layer = None if layer is None else int(layer)
        given: dict[str, Any] = {"model": model, "site": site, "layer": layer, "at": at}
        origin = replace(self.origin_, **{name: value for name, value in given.items() if value is not None})
        details = {
            "parameters": self.get_params(),
            "classes": self.classes_.tolist() if isinstance(self, Probe) else None,
            "penalty": self.penalty_,
            "origin": {"model": origin.model, "site": origin.site, "layer": origin.layer},
            "at": origin.at,  # beside the origin, whose keys the format fixes
        }
        storage.write(path, self._linear, details)

    def adopt(self, linear: Linear, classes: np.ndarray | None, penalty: float | None, origin: Origin) -> Self:
        """Become the fitted probe for a map that was solved elsewhere."""
        coef, intercept = (part.numpy(force=True).copy() for part in linear)
        self.coef_, self.intercept_ = (coef[0], intercept[0]) if classes is None else (coef, intercept)
        if classes is not None:
            self.classes_ = classes
        self.penalty_, self.origin_, self.n_features_in_ = penalty, origin, coef.shape[-1]
        return self

    @property
    def direction(self) -> Float[np.ndarray, "*k d"]:
        """The unit vector towards the second class or a higher target; with more classes, one a class."""
        coef = self._linear.coef.squeeze(0).numpy()
        length = np.hypot.reduce(coef, axis=-1, keepdims=True, initial=0)
        return np.asarray(coef / np.where(length > 0, length, 1))

    @property
    def _linear(self) -> Linear:
        check_is_fitted(self)
        return Linear(torch.tensor(np.atleast_2d(self.coef_)), torch.tensor(np.atleast_1d(self.intercept_)))

    def _fit(self, x: Any, labels: Labels, method: str) -> Self:
        matrix = as_matrix(x, rows=len(labels)).double()
        targets = labels.targets(labels.values, torch.float64).to(matrix.device)
        picks_penalty = self.penalty is None and method != "mean"
        standardize = picks_penalty if self.standardize is None else self.standardize
        linear, penalty = fit(matrix, targets, method, None, self.penalty, standardize)
        return self.adopt(linear, labels.classes, None if method == "mean" else float(penalty), Origin())

    def _decide(self, x: Any) -> Float[np.ndarray, " n *k"]:
        linear, matrix = self._linear, as_matrix(x).double()
        if matrix.shape[1] != self.n_features_in_:
            raise ProbeError(f"x has {matrix.shape[1]} features but the probe has {self.n_features_in_}")
        return Linear(*(part.to(matrix.device) for part in linear))(matrix).T.squeeze(1).numpy(force=True)


class Probe(ClassifierMixin, _LinearProbe):  # type: ignore[misc]
    """A linear classifier of two or more classes, solved in float64 on the device that holds x.

    `penalty` is scikit-learn's `alpha` for "ridge", `1 / C` for "logistic" and `shrinkage` for "lda".
    Left at None, the probe picks one and standardises the features, so that a huge one cannot drown the
    rest. A given penalty, like "mean", works on the features as they are. `standardize` overrides either.
    """

    def __init__(self, method: str = "ridge", penalty: float | None = None, standardize: bool | None = None):
        self.method = method
        self.penalty = penalty
        self.standardize = standardize

    def fit(self, x: Any, y: Any) -> Self:
        check_method(self.method, self.penalty)
        return self._fit(x, Labels.of(y, continuous=False), self.method)

    def decision_function(self, x: Any) -> Float[np.ndarray, " n *k"]:
        """With two classes, positive for `classes_[1]`; with more, a column a class."""
        return self._decide(x)

    def predict(self, x: Any) -> Shaped[np.ndarray, " n"]:
        decisions = self._decide(x)
        return favoured(self.classes_, decisions)

    @available_if(lambda probe: probe.method in ("lda", "logistic"))  # type: ignore[untyped-decorator]
    def predict_proba(self, x: Any) -> Float[np.ndarray, "n k"]:
        logits = self._decide(x)
        return np.asarray(expit(np.stack([-logits, logits], 1)) if logits.ndim == 1 else softmax(logits, 1))

    def score(self, x: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, as for any scikit-learn classifier."""
        return float(accuracy_score(as_column(y, "y"), self.predict(x), sample_weight=sample_weight))


class RegressionProbe(RegressorMixin, _LinearProbe):  # type: ignore[misc]
    """Ridge regression of a continuous target. The arguments are those of `Probe`."""

    def __init__(self, penalty: float | None = None, standardize: bool | None = None):
        self.penalty = penalty
        self.standardize = standardize

    def fit(self, x: Any, y: Any) -> Self:
        check_method("ridge", self.penalty)
        return self._fit(x, Labels.of(y, continuous=True), "regression")

    def predict(self, x: Any) -> Float[np.ndarray, " n"]:
        return self._decide(x)

    def score(self, x: Any, y: Any, sample_weight: Any = None) -> float:
        """R², as for any scikit-learn regressor."""
        return float(r2_score(as_column(y, "y"), self.predict(x), sample_weight=sample_weight))


def load(path: str | Path) -> Probe | RegressionProbe:
    """Read a probe that `save` wrote."""
    linear, details = storage.read(path)
    classes = None if details["classes"] is None else np.array(details["classes"])
    probe = (RegressionProbe if classes is None else Probe)(**details["parameters"])
    return probe.adopt(linear, classes, details["penalty"], Origin(**details["origin"], at=details.get("at")))
