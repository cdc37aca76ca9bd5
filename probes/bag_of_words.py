"""The bag-of-words baseline, kept sparse so that its cost follows the number of words in the texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from jaxtyping import Float
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from probes.closed_form import ClosedForm
from probes.errors import ProbeError
from probes.fitting import default_penalty
from probes.linear import Linear
from probes.moments import Moments
from probes.plan import Recipe

_VOCABULARY = 4096
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class BagOfWords:
    """Which of the commonest words each text holds."""

    held: sparse.csr_array  # [text, word], of 0 and 1
    counter: CountVectorizer

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        counter = CountVectorizer(token_pattern=r"\w+", binary=True, max_features=_VOCABULARY, dtype=np.float64)
        _check(texts)
        try:
            return cls(sparse.csr_array(counter.fit_transform(texts)), counter)
        except ValueError as error:
            raise ProbeError("texts hold no words") from error

    @property
    def shape(self) -> tuple[int, int]:
        return self.held.shape[0], self.held.shape[1]

    def on(self, texts: Sequence[str]) -> Self:
        """Other texts, in this vocabulary."""
        _check(texts)
        return type(self)(sparse.csr_array(self.counter.transform(texts)), self.counter)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(self.held[rows], self.counter)

    def decide(self, fit: Linear) -> Float[Tensor, "*batch k n"]:
        coef = fit.coef.numpy(force=True)
        products = torch.from_numpy(self.held @ coef.reshape(-1, coef.shape[-1]).T).T
        return (products.reshape(*coef.shape[:-1], -1) + fit.intercept[..., None]).float().contiguous()

    def fit(self, targets: Float[Tensor, "k n"], recipe: Recipe) -> Linear:
        """The probes that dense features would give, batched by the recipe's penalties."""
        targets = targets.double()
        moments = self._moments(targets)
        scale = moments.scale(recipe.standardize)
        penalties = [multiple * default_penalty(recipe.method, moments, scale) for multiple in recipe.penalties]
        scaled = self.held @ sparse.diags_array(scale.numpy())
        if recipe.method == "logistic":
            fits = [_logistic(scaled, targets, scale, float(penalty)) for penalty in penalties]
        else:
            problem = _SparseProblem(moments, scale, scaled=scaled)
            fits = [problem.fit(recipe.method, penalty) for penalty in penalties]
        return Linear(*map(torch.stack, zip(*fits, strict=True)))

    def _moments(self, targets: Float[Tensor, "k n"]) -> Moments:
        count = targets.new_tensor([self.shape[0]])
        shares, target_mean = torch.from_numpy(self.held.sum(axis=0)) / count, targets.mean(-1)
        cross = torch.from_numpy((targets - target_mean[:, None]).numpy() @ self.held)
        return Moments(count, shares, target_mean, cross, count * shares * (1 - shares), scatter=None)


@dataclass(frozen=True)
class _SparseProblem(ClosedForm):
    """Solved by conjugate gradients, which never form the word × word scatter."""

    scaled: sparse.csr_array = None

    def _regress(self, penalty: Float[Tensor, " 1"]) -> Float[Tensor, "k d"]:
        centre, transposed = (self.moments.x_mean * self.scale).numpy(), self.scaled.T

        def penalised_scatter(vector: np.ndarray) -> np.ndarray:
            centred = self.scaled @ vector - centre @ vector
            return np.asarray(transposed @ centred + float(penalty) * vector)

        system = LinearOperator((len(centre), len(centre)), penalised_scatter, dtype=np.float64)
        solutions, failures = zip(*(cg(system, side, rtol=_TOLERANCE) for side in self._cross.numpy()), strict=True)
        if any(failures):
            raise ProbeError("the bag of words did not converge: raise the penalty")
        return torch.from_numpy(np.stack(solutions))


def _logistic(scaled: sparse.csr_array, targets: Float[Tensor, "k n"], scale: Tensor, penalty: float) -> Linear:
    classes = targets[0] if len(targets) == 1 else targets.argmax(0)
    fitted = LogisticRegression(C=1 / penalty, solver="newton-cg", tol=_TOLERANCE).fit(scaled, classes.numpy())
    return Linear(torch.from_numpy(fitted.coef_) * scale, torch.from_numpy(fitted.intercept_))


def _check(texts: Sequence[str]) -> None:
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise ProbeError("texts must hold one string a row")
