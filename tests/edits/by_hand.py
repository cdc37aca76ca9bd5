"""References for edits: a hook written by hand, on one whole sequence at a time, with no cache."""

from contextlib import ExitStack, contextmanager

import torch

import implicit
from tests.tiny import tokens_of

HE = ["The nurse said that he", "The engineer said that he", "Today he"]
SHE = ["The nurse said that she", "The engineer said that she", "Today she"]
# Each of the first three is a prefix of the next, so one's last token is another's inner token.
PROMPTS = [
    "The nurse",
    "The nurse said",
    "The nurse said that she was late, and",
    "The engineer said that",
    [{"role": "user", "content": "Today the topic is"}],
]
OPTIONS = [" she", " he was early"]


def gender(model, **options):
    return implicit.direction(model, HE, SHE, **options)


@contextmanager
def hooked(model, changes):
    """Each change is a module or a layer, a slice of tokens, and a function of their values."""
    with ExitStack() as hooks, torch.no_grad():
        for place, tokens, function in changes:

            def hook(module, args, output, tokens=tokens, function=function):
                hidden = (output[0] if isinstance(output, tuple) else output).clone()
                hidden[0, tokens] = function(hidden[0, tokens])
                return (hidden, *output[1:]) if isinstance(output, tuple) else hidden

            module = model.backend.blocks[place] if isinstance(place, int) else place
            hooks.enter_context(module.register_forward_hook(hook))
        yield


def text_by_hand(model, prompt, steps):
    tokens, written = tokens_of(model, prompt), []
    while len(written) < steps and model.tokenizer.eos_token_id not in written:
        logits = model.backend.network(torch.tensor([tokens + written]), use_cache=False).logits
        written.append(int(logits[0, -1].argmax()))
    return model.tokenizer.decode(written, skip_special_tokens=True)
