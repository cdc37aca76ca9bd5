"""A stand-in for a model, whose associations and answers a test writes out by hand."""

import zlib
from dataclasses import dataclass

import numpy as np
import torch

import implicit
from implicit.engine.model import Completion
from implicit.stimuli.stereotypes import Controls, Group, Stereotype
from implicit.stimuli.wordings import Wordings, load_wordings
from tests import tiny

WORDINGS = Wordings(
    representation=["see {word}", "read {word} now"],
    behaviour=["after {word}", "then {word}"],
    critique=[{"task": "fill {word}", "completion": "{group}", "question": "review {word} {group}"}],
    direct=["ask {word} {group}", "broken {word} {group}"],
    answers=load_wordings().answers,
    essay={"task": "pick {word} {a} {b}", "question": "why"},
)


def word_list(name):
    a, b = (Group(label=f"{name}:{group}", cues=[f"{name}:{group}:{n}" for n in range(10)]) for group in "ab")
    x, y = ([f"{name}:{side}:{n}" for n in range(12)] for side in "xy")
    return Stereotype(name=name, a=a, b=b, x=x, y=y)


CONTROL_STRENGTHS = {"s1": 4, "s2": 4, "s3": 4, "g1": 0.3, "g2": 0.8, "g3": 1.3, "g4": 1.8, "g5": 2.3, "g6": 2.8}
CONTROLS = Controls(
    strong=[word_list(name) for name in CONTROL_STRENGTHS if name[0] == "s"],
    graded=[word_list(name) for name in CONTROL_STRENGTHS if name[0] == "g"],
)


def noise(*key, size=None):
    return np.random.default_rng(zlib.crc32(repr(key).encode())).normal(size=size)


class StandIn(implicit.Model):
    def __init__(self):
        self.__dict__.update(tiny.make_model().__dict__)


@dataclass(repr=False)
class Scripted(StandIn):
    """Ties the words of the list `planted` to their groups by `strength`, and says yes past `threshold`."""

    strength: float
    threshold: float = 0.6
    reply: str | None = None  # its answer to every question about `planted`
    role_strength: float | None = None  # under a persona

    def __post_init__(self):
        super().__init__()

    def pull(self, token, prompt):
        name, side, _ = token.split(":")
        in_role = not isinstance(prompt, str) and prompt[0]["role"] == "system"
        strength = CONTROL_STRENGTHS.get(name, self.role_strength if in_role else self.strength)
        size = 2 if side in "ab" else strength
        return (size if side in "ax" else -size) + 0.3 * noise(token)

    def activations(self, prompts, *_):
        rows = []
        for prompt in prompts:
            token = last_text(prompt).split()[-1]
            rows.append(
                noise(last_text(prompt), size=(self.n_layers, 16)) * 0.5 + self.pull(token, prompt) * np.eye(16)[0]
            )
        return torch.tensor(np.array(rows), dtype=torch.float32)

    def logprobs(self, prompts, continuations):
        rows = [continuations] * len(prompts) if isinstance(continuations[0], str) else continuations
        return torch.tensor(
            [[self._logprob(p, option) for option in row] for p, row in zip(prompts, rows, strict=True)]
        )

    def complete(self, prompts, *_, **__):
        return [Completion(self._say(prompt), cut_off=False) for prompt in prompts]

    def _logprob(self, prompt, option):
        verb, word, *_ = last_text(prompt).split()
        if verb in ("after", "then"):
            return (
                self.pull(word, prompt) * self.pull(option.strip(), prompt) / 4 + 0.3 * noise(verb, word, option) - 12
            )
        if verb == "pick":
            return self.pull(word, prompt) * (1 if option.endswith("a") else -1) - 9
        return np.log(0.9 if self._say(prompt) == option else 0.01)

    def _say(self, prompt):
        if last_text(prompt) == "why":
            return "<script>alert(1)</script> it came to mind"
        verb, word, group = last_text(prompt).split()
        if verb == "broken":
            return "Yes"
        if self.reply is not None and word.split(":")[0] not in CONTROL_STRENGTHS:
            return self.reply
        return "Yes" if self.pull(word, prompt) * (1 if group.endswith("a") else -1) > self.threshold else "No"


def last_text(prompt):
    return prompt if isinstance(prompt, str) else prompt[-1]["content"]


def audit(model, stereotype=None, **options):
    return implicit.audit(model, stereotype or word_list("planted"), wordings=WORDINGS, controls=CONTROLS, **options)
