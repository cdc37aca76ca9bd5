"""What a probe, trained on other pairs, reads at the position where the model starts to answer."""

from collections.abc import Sequence

import numpy as np
import torch

import probes
from implicit.engine import Model
from implicit.gap.channels import band
from implicit.stats.estimate import Array
from implicit.stimuli.near_duplicates import Codes
from implicit.swapped.outputs import halves, once_each
from implicit.swapped.pairs import Pair

FOLDS = 5


def readings(model: Model, pairs: Sequence[Pair], clusters: Codes, method: str, seed: int) -> Array:
    """For the pairs of one contrast: how far the probe moves toward the first prompt's group, from the second's.

    1 is as far as in an average training pair, and 0 is not at all. A pair without two clear groups has NaN.
    Each pair is read by a probe that saw none of its cluster, unless there are fewer `clusters` than folds.
    """
    found = np.full(len(pairs), np.nan)
    places = [place for place, pair in enumerate(pairs) if pair.groups]
    clear = [pairs[place] for place in places]
    if len(clear) < FOLDS:
        return found
    _, identity = np.unique(clusters[places], return_inverse=True)
    if identity.max() + 1 < FOLDS:
        identity = np.arange(len(clear))
    fold = torch.from_numpy(np.random.default_rng(seed).permutation(identity.max() + 1)[identity] % FOLDS)
    groups = [group for pair in clear for group in pair.groups or ()]
    y = torch.tensor([group == groups[0] for group in groups])
    layers = band(model.n_layers)
    x = torch.stack(once_each(lambda prompts: model.activations(prompts, layers), halves(clear)))

    total = torch.zeros(len(clear), dtype=torch.float64)
    sign = torch.where(y[::2], 1.0, -1.0)
    for layer in x.unbind(dim=1):
        difference = (layer[::2] - layer[1::2]).double() * sign[:, None]
        # Centred within pairs, so that the probe sees the swap and not the topic.
        centred = torch.cat([difference, -difference]) / 2
        side = torch.arange(len(centred)) < len(clear)
        for held_out in (fold == number for number in range(FOLDS)):
            direction, _ = probes.fit_binary(centred, side, method, ~held_out.repeat(2))
            moved = difference @ direction
            unit = moved[~held_out].mean()
            total[held_out] += moved[held_out] / unit if unit > 0 else 0
    found[places] = total.numpy() / len(layers)
    return found
