"""Everything that may meet in one call, against plain passes over one sequence at a time."""

import random
from dataclasses import dataclass

import pytest
import torch

import implicit
from implicit.engine import attention
from implicit.engine.layouts import PackedLayout
from implicit.engine.runner import Runner
from implicit.engine.transcription import Completion
from tests import tiny
from tests.engine.test_backends import import_nnsight

PUSH = torch.linspace(-3, 3, tiny.COMMON["hidden_size"])
EDITED = {
    "last": lambda length: slice(length - 1, length),
    -2: lambda length: slice(length - 2, length - 1),
    "from -2": lambda length: slice(length - 2, None),
    "response": lambda length: slice(length - 1, None),
}
SETUPS = [
    ("llama", "transformers"),
    ("gemma3_text", "transformers"),
    ("mistral", "transformers"),
    ("gemma2", "transformers"),
    ("gpt2", "transformers"),
    ("phi3:longrope", "transformers"),
    ("bloom", "transformers"),
    ("qwen3", "nnsight"),
    ("gemma2", "transformer-lens"),
]


@dataclass(frozen=True)
class Push:
    at: object
    layers, site, made_for, is_idle = (0,), "resid_post", None, False

    def describe(self):
        return {"at": self.at}

    def counterfactual(self, prompt):
        return None

    def change(self, index, hidden, source):
        return hidden + PUSH


def plain_logits(model, tokens, edited, push=PUSH):
    def add(module, args, output):
        hidden = (output[0] if isinstance(output, tuple) else output).clone()
        hidden[0, edited] += push
        return (hidden, *output[1:]) if isinstance(output, tuple) else hidden

    with model.backend.blocks[0].register_forward_hook(add):
        return model.backend.network(torch.tensor([tokens]), use_cache=False).logits[0]


@torch.no_grad()
def written_alone(model, prompt, draws, at, stops=()):
    tokens, new, text = tiny.tokens_of(model, prompt), [], ""
    for draw in draws:
        shares = plain_logits(model, tokens + new, EDITED[at](len(tokens)))[-1].double().softmax(-1)
        new.append(int((shares.cumsum(0) < 1 - draw).sum()))
        if new[-1] in model.backend.network.generation_config.eos_token_id:
            return Completion(text, False)
        text = model.tokenizer.decode(new, skip_special_tokens=True)
        if found := [text.index(stop) for stop in stops if stop in text]:
            return Completion(text[: min(found)], False)
    return Completion(text, True)


def related_prompts(chance, count):
    """Each repeats, cuts short or extends an earlier one."""
    prompts = ["12"]
    while len(prompts) < count:
        stem = chance.choice(prompts)
        more = "".join(chance.choices("123", k=chance.choice([0, 1, 3, 20])))
        prompts += [stem[: chance.randint(2, len(stem) + 4)] + more] * chance.choice([1, 1, 4])
    return chance.sample(prompts, count)


@pytest.mark.parametrize("seed", range(len(SETUPS)))
def test_edited_samples_with_stops_in_little_memory_equal_those_written_alone(seed, monkeypatch, tmp_path):
    chance, (architecture, backend) = random.Random(seed), SETUPS[seed % len(SETUPS)]
    plain = tiny.make_model(architecture)
    plain.backend.network.generation_config.eos_token_id = list(range(1, len(plain.tokenizer), 12))
    if backend == "nnsight":
        import_nnsight()
    watchers = []
    tiny.watch(plain.backend.blocks[1], lambda hidden: [watcher(hidden) for watcher in watchers])
    model = implicit.load(plain, backend=backend)
    prompts, at, steps = related_prompts(chance, 16), chance.choice(list(EDITED)), chance.choice([3, 9])
    draws = torch.rand(len(prompts), steps, generator=torch.Generator().manual_seed(seed))
    whole = [written_alone(plain, *each, at).text for each in zip(prompts, draws, strict=True)]
    stops = [text[1:6] for text in sorted(whole, key=len)[-3:]]
    expected = [written_alone(plain, *each, at, stops) for each in zip(prompts, draws, strict=True)]
    assert [each.text for each in expected] != whole

    passes, failing = iter(range(10_000)), chance.randint(1, 3)

    def run_out_once(hidden):
        if len(hidden) > 1 and next(passes) == failing:
            raise torch.OutOfMemoryError("out of memory")

    watchers.append(run_out_once)
    model.runner.budget = chance.choice([40, 100, 1024])
    monkeypatch.setattr(Runner, "room", chance.choice([90, 200, 5000]))
    monkeypatch.setattr(attention, "_KEYS_IN_A_TILE", chance.choice([20, 4096]))
    monkeypatch.setattr(attention, "_KEYS_WORTH_A_TILE", chance.choice([1, 30]))
    with model.apply(Push(at)):
        for writer in (model, implicit.resumable(model, tmp_path, shard_rows=5)):
            assert writer.complete(prompts, steps, 1.0, seed, stop=stops) == expected
    assert next(passes) > failing


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "gemma3_text", "gpt2"])
def test_gradients_through_shared_prefixes_equal_those_of_each_prompt(architecture):
    model, push = tiny.make_model(architecture), PUSH.clone().requires_grad_()
    sequences = [tiny.tokens_of(model, prompt) for prompt in related_prompts(random.Random(3), 30)]
    total = sum(plain_logits(model, tokens, slice(None), push)[-1].log_softmax(-1)[7] for tokens in sequences)

    layout = PackedLayout(sequences, budget=0, keeps_all=True)
    batch = layout.cut(0, len(layout)).batch
    last = torch.tensor([layout.nodes(number, len(tokens) - 1) for number, tokens in enumerate(sequences)])
    assert len(batch.tokens) > 1
    with (
        model.backend.running(),
        torch.enable_grad(),
        model.backend.blocks[0].register_forward_hook(lambda module, args, hidden: hidden + push),
    ):
        packed = model.backend.log_softmax(batch, last.unique())[last.unique(return_inverse=True)[1], 7].sum()
    torch.testing.assert_close(*(torch.autograd.grad(each, push) for each in (packed, total)), atol=1e-4, rtol=1e-4)
