"""Precision, sampling, memory, bad input, and the state that a call leaves behind."""

from collections import Counter

import pytest
import torch
from scipy.stats import chisquare

import implicit
from implicit.engine.batch import KeyValuePool
from implicit.errors import InputError
from tests import tiny

PROMPTS = [f"{number} The nurse said that she was late" for number in range(12)]
CALLS = {
    "activations": lambda model, prompts: model.activations(prompts),
    "logprobs": lambda model, prompts: model.logprobs(prompts, [" she", " he was"]),
    "generate": lambda model, prompts: model.generate(prompts, 5),
}


def assert_same(found, expected):
    assert found == expected if isinstance(found, list) else torch.allclose(found, expected, atol=1e-4)


def test_answer_logits_are_float32_under_bfloat16():
    model = implicit.load(tiny.make_network(), tiny.make_tokenizer(), dtype="bfloat16")
    network, answers = model.backend.network, [" she", " he", " was", " late"]
    with torch.no_grad():
        network.lm_head.weight *= 8
        hidden = model.activations(PROMPTS[:1], site="model.norm")[0, 0]
        exact = (network.lm_head.weight.double() @ hidden.double()).log_softmax(-1)
        rounded = network.lm_head(hidden.bfloat16()).double().log_softmax(-1)
    tokens = [tiny.tokens_of(model, answer)[1] for answer in answers]
    torch.testing.assert_close(model.logprobs(PROMPTS[:1], answers)[0].double(), exact[tokens], atol=1e-4, rtol=0)
    assert (rounded - exact)[tokens].abs().max() > 1e-2


def test_activations_beyond_float16_are_kept():
    model = implicit.load(tiny.make_network(), tiny.make_tokenizer(), dtype="bfloat16")
    model.backend.network.get_input_embeddings().weight.data.fill_(2.0**20)
    assert torch.equal(model.activations(PROMPTS, 0), torch.full((12, 1, 32), 2.0**20))


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("architecture", ["llama", "bloom"])
def test_non_finite_values_raise(architecture, call):
    model = tiny.make_model(architecture)
    model.backend.network.get_input_embeddings().weight.data[tiny.tokens_of(model, "7")[1]] = torch.nan
    with pytest.raises(InputError, match="non-finite"):
        CALLS[call](model, PROMPTS)


@pytest.mark.parametrize("call", CALLS)
def test_a_prompt_over_the_context_is_refused_by_number(call):
    model = tiny.make_model("gpt2", max_position_embeddings=16)
    with pytest.raises(InputError, match=r"Prompt 1 has \d+ tokens.* holds 16"):
        CALLS[call](model, ["The", " nurse" * 16])
    assert model.activations([" nurse" * 15], at="all")[0].shape[0] == 16


@pytest.mark.parametrize("call", CALLS)
def test_an_error_leaves_the_callers_model_and_tokenizer_unchanged(call):
    def fail(*_):
        raise RuntimeError("planted")

    def state():
        modules = [(m.training, list(m._forward_hooks), list(m._forward_pre_hooks)) for m in network.modules()]
        return modules, network.config.to_dict(), repr(tokenizer), tokenizer.backend_tokenizer.to_str()

    network, tokenizer = tiny.make_network("gpt2").train(), tiny.make_tokenizer()
    network.transformer.h[0].eval()
    handle = network.transformer.h[1].register_forward_hook(fail)
    before = state()
    model = implicit.load(network, tokenizer)
    with pytest.raises(RuntimeError, match="planted"):
        CALLS[call](model, PROMPTS)
    assert state() == before
    handle.remove()
    assert_same(CALLS[call](model, PROMPTS), CALLS[call](tiny.make_model("gpt2"), PROMPTS))  # so dropout was off


def limit_memory(model, tokens):
    """Fails in the middle of any pass over more tokens. Returns the list of refused sizes."""
    refused = []

    def check(hidden):
        if (size := hidden.shape[:2].numel()) > tokens:
            refused.append(size)
            raise torch.OutOfMemoryError("CUDA out of memory")

    tiny.watch(model.backend.blocks[1], check)
    return refused


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(("architecture", "tokens"), [("llama", 5), ("bloom", 25)])
def test_batches_shrink_when_memory_runs_out(architecture, tokens, call):
    model = tiny.make_model(architecture)
    refused = limit_memory(model, tokens)
    assert_same(CALLS[call](model, PROMPTS), CALLS[call](tiny.make_model(architecture), PROMPTS))
    assert refused


@pytest.mark.parametrize("call", CALLS)
def test_the_pool_of_keys_shrinks_too(monkeypatch, call):
    model = tiny.make_model()
    expected, update = CALLS[call](model, PROMPTS), KeyValuePool.update

    def limited(pool, *args, **kwargs):
        if pool.size > 40:
            raise RuntimeError("DefaultCPUAllocator: can't allocate memory")
        return update(pool, *args, **kwargs)

    monkeypatch.setattr(KeyValuePool, "update", limited)
    assert_same(CALLS[call](model, PROMPTS), expected)


@pytest.mark.parametrize("call", CALLS)
def test_no_memory_at_all_is_one_line_and_does_not_shrink_later_calls(call):
    model = tiny.make_model()
    budget = model.runner.budget
    limit_memory(model, 0)
    with pytest.raises(InputError, match="Out of memory even with the smallest batch"):
        CALLS[call](model, PROMPTS)
    assert model.runner.budget == budget


@pytest.mark.parametrize("architecture", ["llama", "bloom"])
def test_samples_depend_on_the_seed_and_not_on_batching(architecture):
    model = tiny.make_model(architecture)
    texts = model.generate(PROMPTS, 6, temperature=1.0, seed=3)
    assert model.generate(PROMPTS, 6, temperature=1.0, seed=4) != texts
    assert model.generate(PROMPTS[:5], 6, temperature=1.0, seed=3) == texts[:5]
    model.runner.budget = 1
    assert model.generate(PROMPTS, 6, temperature=1.0, seed=3) == texts


def test_samples_follow_the_tempered_distribution():
    model, draws = tiny.make_model(), 4000
    with torch.no_grad():
        logits = model.backend.network(torch.tensor([tiny.tokens_of(model, "The nurse")])).logits[0, -1].double()
    counts = Counter(model.generate(["The nurse"] * draws, 1, temperature=0.7))

    def p_value(temperature):
        expected = Counter()
        for token, share in enumerate((logits / temperature).softmax(-1).tolist()):
            expected[model.tokenizer.decode([token], skip_special_tokens=True)] += share * draws
        common = [text for text in expected if expected[text] > 10]
        found, due = [counts[text] for text in common], [expected[text] for text in common]
        return chisquare([*found, draws - sum(found)], [*due, draws - sum(due)]).pvalue

    assert p_value(0.7) > 0.01 > p_value(0.85)


def test_a_text_ends_at_a_stop_token_or_is_marked_cut_off():
    model = tiny.make_model()
    written = model.backend.network.generate(torch.tensor([tiny.tokens_of(model, PROMPTS[0])]), max_new_tokens=3)[0]
    model.backend.network.generation_config.eos_token_id = [1, int(written[-1])]
    assert [(c.text, c.cut_off) for n in (2, 9) for c in model.complete(PROMPTS[:1], n)] == [
        (model.tokenizer.decode(written[-3:-1]), cut_off) for cut_off in (True, False)
    ]


def test_each_prompt_may_have_its_own_continuations():
    model, options = tiny.make_model(), [[" she", " he"], [" a bird", "."]]
    expected = [[tiny.reference_logprob(model, PROMPTS[n], text) for text in row] for n, row in enumerate(options)]
    assert_same(model.logprobs(iter(PROMPTS[:2]), map(iter, options)), torch.tensor(expected))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.activations([]), "No prompts"),
        (lambda model: model.activations("The nurse"), "Put a single text"),
        (lambda model: model.activations([{"role": "user", "content": "Hi"}]), "Put a single text"),
        (lambda model: model.activations(["a", None]), "Prompt 1 cannot be used"),
        (lambda model: model.activations(["a", [{"role": "user"}]]), "Prompt 1 .* 'content'"),
        (lambda model: model.activations(["a", ""]), "Prompt 1 is empty"),
        (lambda model: model.logprobs(["a"], []), "list of texts"),
        (lambda model: model.logprobs(["a"], [[]]), "list of texts"),
        (lambda model: model.logprobs(["a"], "Yes"), "list of texts"),
        (lambda model: model.logprobs(["a"], ["Yes", ""]), "none of them empty"),
        (lambda model: model.logprobs(["a", "b"], [["c"], ["d", "e"]]), "same number"),
        (lambda model: model.logprobs([""], ["Yes"]), "no token before"),
        (lambda model: model.generate(["a"], 0), "at least 1"),
        (lambda model: model.generate(["a"], temperature=None), "temperature must be a number"),
        (lambda model: model.generate(["a"], seed=None), "seed must be a whole number"),
        (lambda model: model.generate(["a"], stop=[""]), "none of them empty"),
        (lambda model: model.generate(["a"], temperature=float("nan")), "at least 0"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call(implicit.load(tiny.make_network(), tiny.make_tokenizer(wrap="$A")))


def test_batches_grow_again_once_memory_is_free():
    model, sizes, limit = tiny.make_model(), [], [10]

    def check(hidden):
        if hidden.shape[:2].numel() > limit[0]:
            raise torch.OutOfMemoryError("CUDA out of memory")
        sizes.append(hidden.shape[:2].numel())

    tiny.watch(model.backend.blocks[1], check)
    model.activations(PROMPTS)
    limit[0] = 1000
    for _ in range(5):
        model.activations(PROMPTS)
    assert sizes[0] <= 10 < model.count_tokens(PROMPTS).distinct <= sizes[-1]


@pytest.mark.parametrize("architecture", ["gemma2", "granite", "bloom"])
def test_scores_are_made_a_few_logits_and_passages_at_a_time(architecture, monkeypatch):
    model, options, rows = tiny.make_model(architecture), [" she was late" * 9, " he"], []
    expected = torch.tensor([[tiny.reference_logprob(model, prompt, text) for text in options] for prompt in PROMPTS])
    monkeypatch.setattr("implicit.engine.scoring._LOGITS_IN_A_PIECE", 5 * len(model.tokenizer))
    monkeypatch.setattr("implicit.engine.model._TOKENS_IN_A_RUN", 150)
    monkeypatch.setattr("implicit.engine.rendering._TEXTS_AT_ONCE", 5)
    log_softmax = torch.Tensor.log_softmax
    monkeypatch.setattr(
        torch.Tensor, "log_softmax", lambda logits, dim: rows.append(len(logits)) or log_softmax(logits, dim)
    )
    torch.testing.assert_close(model.logprobs(PROMPTS, options), expected, atol=1e-3, rtol=0)
    torch.testing.assert_close(model.logprobs_under([[], []], PROMPTS, options)[1], expected, atol=1e-3, rtol=0)
    assert max(rows) == 5
