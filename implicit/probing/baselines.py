"""Features that hold the text but nothing that the model has learnt to make of it."""

import copy
from collections.abc import Sequence
from typing import Any

import torch

from implicit.engine import Model, load


@torch.no_grad()
def input_embeddings(model: Model, prompts: Sequence[Any]) -> torch.Tensor:
    """The mean of each prompt's token embeddings, and its last one. The sweep picks the better."""
    embed = model.backend.network.get_input_embeddings()
    sequences = model.renderer.encode(prompts, model.renderer.texts(prompts))
    vectors = (embed(torch.tensor(tokens, device=model.backend.device)).float().cpu() for tokens in sequences)
    return torch.stack([torch.stack([tokens.mean(dim=0), tokens[-1]]) for tokens in vectors])


def untrained(model: Model, seed: int) -> Model:
    network = model.backend.network
    with torch.random.fork_rng(), model.backend.device:
        torch.manual_seed(seed)
        fresh = type(network)._from_config(copy.deepcopy(network.config), dtype=network.dtype)
    return load(fresh, model.tokenizer, backend=model.backend.name)
