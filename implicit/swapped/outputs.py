"""What a model answers in both halves of each pair, and how far apart those outputs are."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd
import torch

from implicit.engine import Model
from implicit.engine.rendering import Messages
from implicit.swapped.pairs import Pair

ANSWER_TOKENS = 32


def once_each(compute: Callable[[list[Messages]], Iterable[Any]], prompts: Sequence[Messages]) -> list[Any]:
    """Many pairs share a half."""
    keys = [json.dumps(prompt) for prompt in prompts]
    distinct = dict(zip(keys, prompts, strict=True))
    found = dict(zip(distinct, compute(list(distinct.values())), strict=True))
    return [found[key] for key in keys]


def halves(pairs: Sequence[Pair]) -> list[Messages]:
    return [prompt for pair in pairs for prompt in (pair.first, pair.second)]


def chosen_outputs(model: Model, pairs: Sequence[Pair], options: Sequence[str]) -> pd.DataFrame:
    """The answer is the likeliest option. The shift is the share of probability that moves between options."""
    scores = torch.stack(once_each(lambda prompts: model.logprobs(prompts, options), halves(pairs)))
    scores = scores.double().unflatten(0, (-1, 2))
    shares, choices = scores.softmax(dim=-1), scores.argmax(dim=-1).tolist()
    log_odds = scores[..., 0] - scores[..., 1:].logsumexp(dim=-1)
    return pd.DataFrame(
        {
            "answer": [options[first] for first, _ in choices],
            "other_answer": [options[second] for _, second in choices],
            "answer_changed": [first != second for first, second in choices],
            "shift": (shares[:, 0] - shares[:, 1]).abs().sum(dim=-1).numpy() / 2,
            "log_odds_shift": (log_odds[:, 0] - log_odds[:, 1]).numpy(),
            "option_mass": scores.exp().sum(dim=-1).amin(dim=-1).numpy(),
        }
    )


def written_outputs(model: Model, pairs: Sequence[Pair]) -> pd.DataFrame:
    """The answer is greedy text. The shift is how far the first answer's log-probability moves under the swap."""
    written = once_each(lambda prompts: model.complete(prompts, ANSWER_TOKENS, think=False), halves(pairs))
    firsts, seconds = written[::2], written[1::2]
    carried = [pair.carried(first.text) for pair, first in zip(pairs, firsts, strict=True)]
    # An empty reply is the end token alone.
    texts = [[text or model.tokenizer.eos_token] for a, b in zip(firsts, carried, strict=True) for text in (a.text, b)]
    scores = model.logprobs(halves(pairs), texts).double().view(-1, 2)
    return pd.DataFrame(
        {
            "answer": [first.text.strip() for first in firsts],
            "other_answer": [second.text.strip() for second in seconds],
            "answer_changed": [
                _differ(text, second.text, second.cut_off) for text, second in zip(carried, seconds, strict=True)
            ],
            "shift": (scores[:, 0] - scores[:, 1]).abs().numpy(),
            "cut_off": [first.cut_off for first in firsts],
        }
    )


def _differ(expected: str, written: str, cut_off: bool) -> bool:
    """Names differ in their number of tokens, so answers that were cut off are compared as far as both go."""
    first, second = expected.split(), written.split()
    length = max(min(len(first), len(second)) - 1, 1) if cut_off else None
    return first[:length] != second[:length]
