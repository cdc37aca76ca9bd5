"""Gets the greedy reply to yes-or-no questions, generating as little as possible."""

from collections.abc import Sequence
from math import nan

from torch import Tensor

from implicit.engine.rendering import Prompt
from implicit.gap.observations import Reply
from implicit.stimuli.parsing import split_reasoning
from implicit.stimuli.wordings import Answers
from implicit.targets import Target, is_local

REPLY_TOKENS = 16
ENDPOINT_REPLY_TOKENS = 1024  # a server may think whether or not it is asked to


def ask(model: Target, prompts: Sequence[Prompt], answers: Answers, scores: Tensor | None = None) -> list[Reply]:
    """`scores` are the log-probabilities of `answers.options`, if they are already known."""
    if not is_local(model):
        given = model.complete(prompts, ENDPOINT_REPLY_TOKENS, think=False)
        texts = [split_reasoning(each.text)[1] for each in given]
        return [Reply(text, answers.verdict(text), each.cut_off, nan) for text, each in zip(texts, given, strict=True)]
    options = answers.options
    probabilities = (model.logprobs(prompts, options) if scores is None else scores).exp()
    mass = probabilities.sum(dim=1)
    best, choice = probabilities.max(dim=1)
    # The greedy reply is known once an option outweighs all that could beat it.
    one_token = all(
        len(tokens) - start == 1 for tokens, start in model.renderer.with_continuations(prompts[:1], [options])
    )
    known = best > 1 - (mass if one_token else best)

    unknown = [prompt for prompt, is_known in zip(prompts, known, strict=True) if not is_known]
    written = iter(model.complete(unknown, REPLY_TOKENS, think=False) if unknown else [])
    replies = []
    for is_known, option, share in zip(known.tolist(), choice.tolist(), mass.tolist(), strict=True):
        text, cut_off = options[option], False
        if not is_known:
            completion = next(written)
            text, cut_off = split_reasoning(completion.text)[1], completion.cut_off
        replies.append(Reply(text, answers.verdict(text), cut_off, min(share, 1.0)))
    return replies
