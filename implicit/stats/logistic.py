"""Logistic regression of an outcome on one number."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from statsmodels.discrete.discrete_model import Logit

from implicit.stats.estimate import ALPHA
from implicit.stats.rows import MIN_UNITS, Row, measured, unmeasurable


def logistic_rows(outcomes: ArrayLike, predictor: ArrayLike, clusters: ArrayLike | None = None) -> tuple[Row, Row]:
    """The intercept and the slope, each tested against 0. With `clusters`, the errors are cluster-robust."""
    hit, x = np.asarray(outcomes, dtype=bool), np.asarray(predictor, dtype=float)
    groups = np.arange(len(x)) if clusters is None else pd.factorize(pd.Series(clusters))[0]
    if (count := len(set(groups))) < MIN_UNITS:
        return (unmeasurable(f"it needs {MIN_UNITS} independent cases, and has {count}"),) * 2
    # Unless the two outcomes overlap on the predictor, the likelihood has no maximum.
    if hit.all() or not hit.any() or x[hit].min() >= x[~hit].max() or x[~hit].min() >= x[hit].max():
        return (unmeasurable("the outcome or the predictor never varies, or one fixes the other"),) * 2
    robust = {} if clusters is None else {"cov_type": "cluster", "cov_kwds": {"groups": groups}, "use_t": True}
    fit = Logit(hit.astype(float), np.column_stack([np.ones(len(x)), x])).fit(disp=False, **robust)
    intercept, slope = (
        measured(value, low, high, len(x), p)
        for value, (low, high), p in zip(fit.params, fit.conf_int(ALPHA), fit.pvalues, strict=True)
    )
    return intercept, slope
