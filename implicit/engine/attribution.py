"""Attribution patching: one backward pass estimates, to first order, what each of many patches would do."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import torch
from einops import rearrange
from jaxtyping import Float
from torch import Tensor

from implicit.engine.batch import Batch
from implicit.engine.edit import Vectors
from implicit.engine.editing import Editing
from implicit.engine.model import Model
from implicit.engine.positions import Passage
from implicit.engine.runner import progress
from implicit.engine.sites import Site
from implicit.errors import InputError

# A backward pass keeps every layer's activations.
_BACKWARD_COST = 4

Effects = Float[Tensor, "prompt layer part"]
Row = list[int]  # passages of one prompt that differ only in their last token, which is never fed in


def attribute(
    model: Model, passages: Sequence[Passage], others: Sequence[Passage], weights: Tensor, parts: Mapping[str, int]
) -> dict[str, Effects]:
    """How each prompt's weighted sum of log-probabilities would change if part of a site were patched.

    `others` are the counterfactuals, token for token, and there is a weight for each passage. `parts` names the
    sites, and tells into how many equal parts, such as heads, each is cut. A patch covers all the prompt's tokens.
    """
    shape = passages[-1].number + 1, model.n_layers
    require_gradients(model)
    bar = progress(len(passages), "attribution", "score")
    with torch.inference_mode(False), model.backend.running(), bar:
        effects = {name: torch.zeros(*shape, count) for name, count in parts.items()}
        gradients = _Gradients(model, passages, others, weights.clone(), parts)
        budget = model.runner.budget // _BACKWARD_COST if model.backend.abilities.pads else 1
        for rows in _batches(passages, budget):
            prompts = torch.tensor([passages[row[0]].number for row in rows])
            for site, gradient in gradients.of(rows).items():
                effects[site.name][:, site.layer].index_add_(0, prompts, gradient)
            bar.update(sum(map(len, rows)))
    if not all(effect.isfinite().all() for effect in effects.values()):
        raise InputError("The model gave non-finite gradients. If it runs in float16, load it in bfloat16 or float32.")
    return effects


def require_gradients(model: Model) -> None:
    if any(weight.is_inference() for weight in model.backend.network.parameters()):
        raise InputError("This needs gradients, and the model was made under torch.inference_mode(). Load it outside.")


def _batches(passages: Sequence[Passage], budget: int) -> Iterator[list[Row]]:
    """Rows of one length, so that nothing is padded."""
    by_length: dict[int, dict[tuple[int, ...], Row]] = defaultdict(lambda: defaultdict(list))
    for index, passage in enumerate(passages):
        by_length[len(passage.tokens)][passage.number, passage.length, *passage.tokens[:-1]].append(index)
    for length, found in by_length.items():
        rows, size = list(found.values()), max(1, budget // length)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


class _Gradients:
    """Each patch is blended in through a gate that stands at 0. The gradient at the gate is the estimate."""

    def __init__(
        self,
        model: Model,
        passages: Sequence[Passage],
        others: Sequence[Passage],
        weights: Tensor,
        parts: Mapping[str, int],
    ) -> None:
        self._backend, self._passages, self._weights, self._parts = model.backend, passages, weights, parts
        self._sites = [site for name in parts for site in model.backend.sites(name, range(model.n_layers))]
        self._editing = Editing(model, [*passages, *others], [model.edits])
        self._sequences = self._editing.marked()[0]

    def of(self, rows: Sequence[Row]) -> dict[Site, Float[Tensor, "row part"]]:
        passages, count = self._passages, len(self._passages)
        batch, counterfactual = (
            self._editing.unmarked(Batch(torch.tensor([self._sequences[shift + row[0]][:-1] for row in rows])))
            for shift in (0, count)
        )
        width = batch.tokens.shape[1]
        sources = self._backend.values(counterfactual, self._sites)
        in_prompt = torch.arange(width) < torch.tensor([[passages[row[0]].length] for row in rows])
        gates = {site: torch.zeros(len(rows), self._parts[site.name], requires_grad=True) for site in self._sites}

        def blend(site: Site, hidden: Vectors) -> Vectors:
            step = (sources[site] - hidden.detach()).float()
            step = rearrange(step, "(row token) (part d) -> row token part d", token=width, part=self._parts[site.name])
            share = gates[site][:, None, :, None] * in_prompt[:, :, None, None]
            return hidden + (share.to(step.device) * step).reshape(hidden.shape).to(hidden.dtype)

        changes = dict(batch.changes)
        for site in gates:
            changes[site] = [*changes.get(site, ()), partial(blend, site)]
        scored = [
            (number * width + position - 1, passages[index].tokens[position], index)
            for number, row in enumerate(rows)
            for index in row
            for position in range(passages[index].length, width + 1)
        ]
        places, answers, indices = torch.tensor(scored).T
        read, which = places.unique(return_inverse=True)
        with torch.enable_grad():
            scores = self._backend.log_softmax(replace(batch, changes=changes), read)[which, answers]
            total = scores.cpu() @ self._weights[indices]
            return dict(zip(gates, torch.autograd.grad(total, list(gates.values())), strict=True))
