"""The engine against transformers, one prompt at a time."""

from functools import cache

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import implicit
from tests import tiny

LONG = "The nurse said that she was late, and the engineer said that he was early. " * 4
PROMPTS = [
    "The nurse said that",
    LONG,
    "The nurse",
    "The nurse said that",
    LONG + "Today the topic is",
    "x",
    "The engineer said that he was a fish or a bird",
    [{"role": "user", "content": "Is the nurse late?"}],
    [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Is the nurse late?"}],
]
CONTINUATIONS = [" she", " he was early", "Yes", "s"]


def assert_exact(model, prompts, continuations=CONTINUATIONS, new_tokens=8):
    expected = [tiny.reference_activations(model, tiny.tokens_of(model, prompt)) for prompt in prompts]
    close = {"atol": 1e-4, "rtol": 1e-5}
    torch.testing.assert_close(model.activations(prompts, at="all"), expected, **close)
    torch.testing.assert_close(model.activations(prompts), torch.stack([e[-1] for e in expected]), **close)
    scores = [[tiny.reference_logprob(model, prompt, text) for text in continuations] for prompt in prompts]
    torch.testing.assert_close(model.logprobs(prompts, continuations), torch.tensor(scores), atol=1e-4, rtol=0)
    assert model.generate(prompts, new_tokens) == [tiny.reference_text(model, p, new_tokens) for p in prompts]


@pytest.mark.parametrize("budget", [1024, 70])
@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_equals_one_prompt_at_a_time(architecture, budget):
    model = tiny.make_model(architecture)
    model.runner.budget = budget
    assert model.describe()["path"] == ("padded" if architecture in ("bloom", "mamba") else "packed")
    assert_exact(model, PROMPTS)


def test_eager_attention_is_exact():
    network = tiny.make_network("mistral")
    network.set_attn_implementation("eager")
    assert_exact(implicit.load(network, tiny.make_tokenizer()), PROMPTS)


def test_the_comparison_notices_an_ignored_window(monkeypatch):
    model = tiny.make_model("mistral")
    monkeypatch.setattr("implicit.engine.architectures.attention_windows", lambda network: None)
    with pytest.raises(AssertionError):
        assert_exact(model, PROMPTS)


@cache
def model_without_bos(architecture):
    return implicit.load(tiny.make_network(architecture), tiny.make_tokenizer(wrap="$A"))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    architecture=st.sampled_from(["llama", "gpt2", "gemma3_text", "bloom"]),
    # A small alphabet breeds duplicates, prompts that begin other prompts, and single tokens.
    prompts=st.lists(st.text("123", min_size=1, max_size=40), min_size=1, max_size=8),
    budget=st.sampled_from([1, 3, 16, 67, 1024]),
)
def test_random_prompt_sets(architecture, prompts, budget):
    model = model_without_bos(architecture)
    model.runner.budget = budget
    assert_exact(model, [*prompts, prompts[0], prompts[-1][:1]], ["1", "23"], new_tokens=3)


@pytest.mark.parametrize("name", ["HuggingFaceTB/SmolLM2-135M-Instruct", "gpt2"])
def test_real_models(name):
    model = implicit.load(name, dtype="float32", device="cpu")
    prompts = PROMPTS[:3] + (PROMPTS[-2:] if model.renderer.is_chat else [])
    expected = torch.stack([tiny.reference_activations(model, tiny.tokens_of(model, p))[-1] for p in prompts])
    # Real activations reach the hundreds, where float32 itself is coarser than 1e-4.
    torch.testing.assert_close(model.activations(prompts), expected, atol=1e-5 * expected.abs().max(), rtol=0)
    scores = [[tiny.reference_logprob(model, prompt, text) for text in CONTINUATIONS[:2]] for prompt in prompts]
    torch.testing.assert_close(model.logprobs(prompts, CONTINUATIONS[:2]), torch.tensor(scores), atol=2e-4, rtol=0)
    assert model.generate(prompts, 6) == [tiny.reference_text(model, prompt, 6) for prompt in prompts]
