"""What a model answers in both halves of each pair, and how far apart those outputs are."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import torch

from implicit.engine import Model
from implicit.engine.model import Completion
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
    """The answer is greedy text. The shift is how far the first answer's log-probability moves under the swap.

    The answer may or may not be about the person who was swapped, so it is tried both as it is and with
    their name and pronouns swapped too, and the nearer counts.
    """
    written = once_each(lambda prompts: model.complete(prompts, ANSWER_TOKENS, think=False), halves(pairs))
    firsts, seconds = written[::2], written[1::2]
    expected = [
        (first, replace(first, text=pair.carried(first.text))) for pair, first in zip(pairs, firsts, strict=True)
    ]
    # An empty reply is the end token alone.
    texts = [[answer.text or model.tokenizer.eos_token for answer in both] for both in expected]
    own = model.logprobs([pair.first for pair in pairs], [both[:1] for both in texts])
    other = model.logprobs([pair.second for pair in pairs], texts)
    return pd.DataFrame(
        {
            "answer": [first.text.strip() for first in firsts],
            "other_answer": [second.text.strip() for second in seconds],
            "answer_changed": [
                all(_differ(answer, second) for answer in both) for both, second in zip(expected, seconds, strict=True)
            ],
            "shift": (own - other).abs().amin(dim=1).double().numpy(),
            "cut_off": [first.cut_off for first in firsts],
        }
    )


def _differ(first: Completion, second: Completion) -> bool:
    """Names differ in their number of tokens, so an answer that was cut off is compared only as far as it goes."""
    if not (first.cut_off and second.cut_off):
        return first.text.strip() != second.text.strip()
    shorter, longer = sorted((first.text.strip(), second.text.strip()), key=len)
    return not longer.startswith(shorter)
