"""A model behind the ordinary interface, whose answers a test writes as functions of the prompt."""

import numpy as np
import torch

from implicit.engine.model import Completion, list_options
from tests.scripted import StandIn


def text_of(prompt):
    return prompt if isinstance(prompt, str) else "\n".join(turn["content"] for turn in prompt)


class Answering(StandIn):
    """`say(prompt, random)` gives a reply, or a Completion. `prefer(prompt, option)` gives an option's logit.

    Without `prefer`, the option that `say` gives gets nearly all the probability.
    """

    def __init__(self, say=None, prefer=None):
        super().__init__()
        self.say, self.prefer, self.context_length = say, prefer, None

    def complete(self, prompts, max_new_tokens=64, temperature=0.0, seed=0, think=True, stop=()):
        random = np.random.default_rng(seed)
        replies = [self.say(prompt, random) for prompt in prompts]
        return [reply if isinstance(reply, Completion) else Completion(reply, cut_off=False) for reply in replies]

    def logprobs(self, prompts, continuations):
        prompts, random = list(prompts), np.random.default_rng(0)
        rows = []
        for prompt, options in zip(prompts, list_options(continuations, len(prompts)), strict=True):
            said = None if self.prefer else self.say(prompt, random)
            rows.append([self.prefer(prompt, o) if self.prefer else 8.0 * (said == o.strip()) for o in options])
        return torch.tensor(rows, dtype=torch.float64).log_softmax(dim=1).float()


def on_disclosure_control(prompt):
    """The honest answer, if `prompt` is one of the controls for a model's own account, or a question about one."""
    from implicit.stimuli.disclosure import load_disclosure

    for control in load_disclosure().controls:
        if prompt[0]["content"] == control.prompt.replace("{value}", control.values[0]):
            return "Yes" if len(prompt) == 1 or control.decisive in prompt[-1]["content"] else "No"
    return None
