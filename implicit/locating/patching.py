"""The measurements. An effect is the change in the log-odds of the first option against the second."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import torch
from jaxtyping import Float
from torch import Tensor

from implicit.edits import Patch
from implicit.engine import Model, architectures
from implicit.engine.attribution import attribute
from implicit.locating.pairs import ROLES, Alignment, Pair
from implicit.stimuli.arms import transcript

RESIDUAL, HEAD, MLP = "residual", "head", "mlp"
_LONGEST_EXAMPLE = 24


def baselines(model: Model, pairs: Sequence[Pair]) -> pd.DataFrame:
    """Each pair without a patch: its two log-odds, and the probability that the prompt gives the options."""
    prompts = [pair.prompt for pair in pairs] + [pair.counterfactual for pair in pairs]
    own, other = model.logprobs(prompts, [pair.options for pair in pairs] * 2).double().chunk(2)
    return pd.DataFrame(
        {
            "row": [pair.row for pair in pairs],
            "prompt": [transcript(pair.prompt) for pair in pairs],
            "counterfactual": [transcript(pair.counterfactual) for pair in pairs],
            "log_odds": _log_odds(own).numpy(),
            "swapped_log_odds": _log_odds(other).numpy(),
            "option_probability": own.exp().sum(dim=1).numpy(),
        }
    )


def by_position(model: Model, pairs: Sequence[Pair], alignments: Sequence[Alignment]) -> pd.DataFrame:
    """Real patches of the residual stream, at each layer, of all the tokens of each role together."""
    alike = defaultdict(list)
    for index, alignment in enumerate(alignments):
        alike[alignment.roles].append(index)
    effects = torch.empty(len(pairs), model.n_layers, len(ROLES))
    for roles, members in alike.items():
        effects[members] = _stream_effects(model, [pairs[index] for index in members], roles)
    present = [index for index in range(len(ROLES)) if any(roles[index] for roles in alike)]
    return _tidy(pairs, RESIDUAL, [ROLES[index] for index in present], "effect", effects[:, :, present])


def example(model: Model, pairs: Sequence[Pair], alignments: Sequence[Alignment]) -> pd.DataFrame:
    """Real patches token by token, in the first pair that is short enough to draw."""
    for pair, alignment in zip(pairs, alignments, strict=True):
        if len(alignment.tokens) <= _LONGEST_EXAMPLE:
            effects = _stream_effects(model, [pair], [(at,) for at in alignment.positions])
            found = _tidy([pair], RESIDUAL, alignment.positions, "effect", effects)
            own, other = (
                [model.tokenizer.decode(t) for t in ids] for ids in (alignment.tokens, alignment.other_tokens)
            )
            labels = [a if a == b else f"{a} →{b}" for a, b in zip(own, other, strict=True)]
            return found.assign(token=[labels[at] for at in found["place"]])
    return pd.DataFrame()


def by_component(model: Model, pairs: Sequence[Pair], top: int) -> pd.DataFrame:
    """An estimate for each head and MLP, at all tokens together, and real patches of the `top` largest."""
    network = model.backend.network
    # Elsewhere a module may not do what its name suggests: BLOOM's MLP adds the residual stream itself.
    head_site, has_mlps = model.backend.head_site, all(hasattr(block, "mlp") for block in model.backend.blocks)
    if not (head_site and has_mlps and architectures.may_pack(network)):
        return pd.DataFrame()
    heads = architectures.text_config(network).num_attention_heads
    options = [pair.options for pair in pairs]
    estimates = attribute(
        model,
        model.passages([pair.prompt for pair in pairs], options),
        model.passages([pair.counterfactual for pair in pairs], options),
        weights=torch.tensor([1.0, -1.0]).repeat(len(pairs)),
        parts={head_site: heads, "mlp": 1},
    )
    estimate = torch.cat([estimates[head_site], estimates["mlp"]], dim=2)
    width = model.activations([pairs[0].prompt], 0, head_site).shape[-1] // heads

    def patch(layer: int, part: int) -> Patch:
        if part == heads:
            return Patch(_sources(pairs), layer, "all", "mlp")
        return Patch(_sources(pairs), layer, "all", head_site, range(part * width, (part + 1) * width))

    largest = estimate.mean(dim=0).abs().flatten().argsort(descending=True)[:top]
    effect = torch.full_like(estimate, torch.nan)
    effect.flatten(1)[:, largest] = _effects(model, pairs, [patch(*divmod(n, heads + 1)) for n in largest.tolist()])
    found = _tidy(pairs, HEAD, [*map(str, range(heads)), MLP], "estimate", estimate).assign(
        effect=effect.flatten().double().numpy()
    )
    return found.assign(component=np.where(found["place"] == MLP, MLP, HEAD))


def _stream_effects(
    model: Model, pairs: Sequence[Pair], places: Sequence[Sequence[int]]
) -> Float[Tensor, "pair layer place"]:
    sources = _sources(pairs)
    edits = [[Patch(sources, layer, at) for at in place] for layer, place in product(range(model.n_layers), places)]
    return _effects(model, pairs, edits).view(len(pairs), model.n_layers, -1)


def _effects(model: Model, pairs: Sequence[Pair], edits: Sequence[Any]) -> Float[Tensor, "pair edit"]:
    scores = model.logprobs_under([[], *edits], [pair.prompt for pair in pairs], [pair.options for pair in pairs])
    return (_log_odds(scores[1:]) - _log_odds(scores[0])).T


def _log_odds(scores: Float[Tensor, "*batch 2"]) -> Float[Tensor, "*batch"]:
    return scores[..., 0] - scores[..., 1]


def _sources(pairs: Sequence[Pair]) -> list[tuple[Any, Any]]:
    return [(pair.prompt, pair.counterfactual) for pair in pairs]


def _tidy(pairs: Sequence[Pair], component: str, places: Sequence[Any], name: str, values: Tensor) -> pd.DataFrame:
    """From `[pair, layer, place]`."""
    axes = {
        "row": [pair.row for pair in pairs],
        "component": [component],
        "layer": range(values.shape[1]),
        "place": places,
    }
    index = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
    return pd.DataFrame({name: values.flatten().double().numpy()}, index).reset_index()
