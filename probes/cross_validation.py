"""Fit and score one layer for every held-out fold, penalty and label permutation.

The inner folds of the nested scheme are the other outer folds. So the probe trained without folds i and j
validates on j for outer fold i and on i for outer fold j, and five folds need 10 inner fits, not 20.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from probes.bag_of_words import BagOfWords
from probes.closed_form import ClosedForm, needs_scatter
from probes.errors import ProbeError
from probes.features import Layers, Normalised, as_matrix, with_float64
from probes.fitting import default_penalty
from probes.linear import Linear
from probes.logistic import fit_logistic, inverse_curvature
from probes.metrics import score
from probes.moments import Moments
from probes.plan import Plan, Recipe

_LOGITS_AT_ONCE = 2**19

HeldOut = tuple[int, ...]
# Maps batched as [penalty, draw], and each penalty as scikit-learn states it for the true labels.
Fits = tuple[Linear, Float[Tensor, " penalty"]]


@dataclass(frozen=True)
class LayerResult:
    """One layer's scores, each at the penalty chosen without the rows it is measured on."""

    inner: Float[np.ndarray, "fold draw"]  # Validation score within the fold's training rows.
    outer: Float[np.ndarray, "fold draw"]  # Score on the fold itself.
    decisions: Float[Tensor, "k n"]  # Behind `outer`, for the true labels, in the plan's order.
    merit: Float[np.ndarray, " draw"]  # Best plain cross-validated score: for choosing, never for reporting.
    final: Linear  # Fitted on all rows at the penalty behind `merit`, batched by draw.
    penalty: float  # That penalty, for the true labels.


def cross_validate(
    layers: Layers, layer: int, plan: Plan, recipe: Recipe, device: str | torch.device | None, name: str = "x"
) -> LayerResult:
    raw, name = layers.read(layer), f"layer {layer} of {name}"
    folds = range(len(plan.slices))
    held_outs = [*combinations(folds, 2), *combinations(folds, 1), ()]
    if isinstance(raw, BagOfWords):
        if raw.shape[0] != len(plan.labels):
            raise ProbeError(f"there are {raw.shape[0]} texts but {len(plan.labels)} labels")
        bag = raw[plan.order]
        fits = _bag_fits(bag, plan, held_outs, recipe)
        result = _validate(fits, lambda fit, rows: bag[rows].decide(fit), held_outs, plan.targets, plan, recipe)
        return replace(result, final=plan.restore(result.final))

    raw = as_matrix(raw, name, len(plan.labels))
    features = Normalised.of(raw, plan.order, recipe.standardize, with_float64(device or raw.device))
    del raw
    x, targets = features.x, plan.targets.to(features.x.device)
    train = _logistic_fits if recipe.method == "logistic" else _closed_form_fits
    fits = train(x, targets, plan.slices, held_outs, recipe)
    result = _validate(fits, lambda fit, rows: fit(x[rows]), held_outs, targets, plan, recipe)
    return replace(result, final=plan.restore(features.restore(result.final)))


def _validate(
    all_fits: Iterator[Fits],
    decide: Callable[[Linear, slice], Tensor],
    held_outs: list[HeldOut],
    targets: Float[Tensor, "draw k n"],
    plan: Plan,
    recipe: Recipe,
) -> LayerResult:
    """`all_fits` follow `held_outs`, and `decide` applies one to some of the ordered rows."""
    folds, draws, penalties = len(plan.slices), len(targets), len(recipe.penalties)
    # scores[:, i, j] is measured on fold j, by the probe trained without folds i and j.
    scores = np.empty((penalties, folds, folds, draws))
    decisions = torch.empty(penalties, *targets.shape[1:])
    for held_out in held_outs[:-1]:
        fit, _ = next(all_fits)
        for other, tested in zip(reversed(held_out), held_out, strict=True):
            rows = plan.slices[tested]
            output = decide(fit, rows)
            scores[:, other, tested] = score(output, targets[..., rows], plan.squares_per_fold)
            if other == tested:
                decisions[..., rows] = output[:, 0]
    on_all_rows, stated = next(all_fits)

    outer = np.einsum("pffd->pfd", scores)
    # Rounding makes equal scores tie exactly, whatever order they were summed in.
    inner = scores.mean(2, where=~np.eye(folds, dtype=bool)[..., None]).round(12)
    choice = inner.argmax(0)
    merit = outer.mean(1).round(12)
    best = torch.from_numpy(merit.argmax(0))
    final = Linear(*(part[best, torch.arange(draws)] for part in on_all_rows))
    return LayerResult(
        inner=inner.max(0),
        outer=np.take_along_axis(outer, choice[None], 0)[0],
        decisions=torch.cat([decisions[choice[i, 0], :, rows] for i, rows in enumerate(plan.slices)], -1),
        merit=merit.max(0),
        final=final,
        penalty=np.nan if recipe.method == "mean" else float(stated[best[0]]),
    )


def _training_moments(
    x: Tensor, targets: Tensor, slices: list[slice], held_outs: list[HeldOut], scatter: bool
) -> Iterator[Moments]:
    """Pass over the rows once, and add up the folds that each training set keeps."""
    per_fold = [Moments.of(x[rows], targets[..., rows], scatter=scatter) for rows in slices]
    for held_out in held_outs:
        first, *rest = (moments for fold, moments in enumerate(per_fold) if fold not in held_out)
        yield sum(rest, first)


def _training_rows(x: Tensor, slices: list[slice], held_out: HeldOut) -> Tensor:
    kept = torch.ones(len(x), dtype=torch.bool, device=x.device)
    for fold in held_out:
        kept[slices[fold]] = False
    return kept


def _closed_form_fits(
    x: Tensor, targets: Tensor, slices: list[slice], held_outs: list[HeldOut], recipe: Recipe
) -> Iterator[Fits]:
    scatter = needs_scatter(recipe.method, *x.shape)
    for held_out, moments in zip(held_outs, _training_moments(x, targets, slices, held_outs, scatter), strict=True):
        rows = None
        if not scatter and recipe.method != "mean":
            kept = _training_rows(x, slices, held_out)
            rows = x[kept], targets[..., kept], x.new_ones(int(kept.sum()))
        scale = moments.scale(recipe.standardize)
        problem = ClosedForm(moments, scale, rows)
        penalties = x.new_tensor(recipe.penalties) * default_penalty(recipe.method, moments, scale)
        fits = [problem.fit(recipe.method, penalty[None]) for penalty in penalties]
        stated = torch.atleast_2d(problem.stated_penalty(recipe.method, penalties))[0]
        yield Linear(*map(torch.stack, zip(*fits, strict=True))), stated


def _bag_fits(bag: BagOfWords, plan: Plan, held_outs: list[HeldOut], recipe: Recipe) -> Iterator[Fits]:
    """For the true labels alone. A baseline reports no penalty."""
    for held_out in held_outs:
        kept = ~np.isin(plan.fold[plan.order], held_out)
        fit = bag[kept].fit(plan.targets[0][:, torch.from_numpy(kept)], recipe)
        yield Linear(fit.coef[:, None], fit.intercept[:, None]), torch.full([len(recipe.penalties)], torch.nan)


def _logistic_fits(
    x: Tensor, targets: Tensor, slices: list[slice], held_outs: list[HeldOut], recipe: Recipe
) -> Iterator[Fits]:
    """At each penalty, solve all training sets together, batched as [training set, draw]."""
    moments = Moments.stack(list(_training_moments(x, targets[0], slices, held_outs, scatter=False)))
    weight = torch.stack([_training_rows(x, slices, held_out) for held_out in held_outs]).to(x)[:, None]
    scale = moments.scale(recipe.standardize)
    penalties = x.new_tensor(recipe.penalties)[:, None, None, None] * default_penalty("logistic", moments, scale)
    all_rows = Moments.of(x, targets[0], scatter=x.shape[1] <= len(x))
    chunks = targets.split(max(1, _LOGITS_AT_ONCE // (len(held_outs) * targets[0].numel())))

    by_penalty = []
    for penalty in penalties:
        inverse = inverse_curvature(all_rows, all_rows.scale(recipe.standardize), penalty.mean()[None])
        fits = [fit_logistic(x, chunk, weight, moments, scale, penalty, inverse) for chunk in chunks]
        by_penalty.append([torch.cat(parts, 1) for parts in zip(*fits, strict=True)])
    coef, intercept = (torch.stack(parts, 1) for parts in zip(*by_penalty, strict=True))
    return zip(map(Linear, coef, intercept), penalties[..., 0, 0].T, strict=True)
