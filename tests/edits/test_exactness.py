"""Edits equal a hook written by hand: packed or padded, on every back end, and while generating."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import implicit
from implicit import Erase, LowRank, Patch, Steer, fill
from tests.edits.by_hand import OPTIONS, PROMPTS, gender, hooked, text_by_hand
from tests.tiny import make_model, make_network, make_tokenizer, reference_activations, reference_logprob, tokens_of

BACKENDS = ["transformers", "transformer-lens", "nnsight"]
PLACES = {
    "from 1": lambda length: slice(1, None),
    "mean": lambda length: slice(1, None),
    "all": lambda length: slice(None),
    "last": lambda length: slice(length - 1, length),
    "from last": lambda length: slice(length - 1, None),
    "response": lambda length: slice(length - 1, None),
    "from -2": lambda length: slice(length - 2, None),
    2: lambda length: slice(2, 3),
}


def close(found, expected):
    torch.testing.assert_close(found, torch.as_tensor(expected), atol=1e-4, rtol=1e-5)


def assert_equals_hooks(model, plain, edits, changes, prompts=PROMPTS, steps=4):
    """`changes(number, length)` gives the hooks for one prompt."""
    with model.apply(*edits):
        values, scores = model.activations(prompts, at="all"), model.logprobs(prompts, OPTIONS)
        texts = model.generate(prompts, steps)
    for number, prompt in enumerate(prompts):
        tokens = tokens_of(plain, prompt)
        with hooked(plain, changes(number, len(tokens))):
            close(values[number], reference_activations(plain, tokens))
            close(scores[number], [reference_logprob(plain, prompt, option) for option in OPTIONS])
            assert texts[number] == text_by_hand(plain, prompt, steps)
    assert (scores - model.logprobs(prompts, OPTIONS)).abs().max() > 0.01


@pytest.fixture(scope="module")
def model():
    return make_model()


@pytest.mark.parametrize("at", PLACES)
@pytest.mark.parametrize("architecture", ["llama", "bloom"])
def test_steering_at_each_position(architecture, at):
    model = make_model(architecture)
    model.runner.budget = 16
    direction = gender(model)
    edit = Steer(direction, 2.0, layers=1, at=at)
    assert_equals_hooks(model, model, [edit], lambda _, n: [(1, PLACES[at](n), lambda h: h + 2 * direction.vectors[1])])


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("architecture", ["llama", "gpt2", "gpt_neox", "gemma2"])
def test_edits_made_on_one_back_end_compose_in_order_on_each(architecture, backend):
    plain = make_model(architecture)
    if architecture == "gemma2":
        plain.backend.network.set_attn_implementation("eager")  # the others leave out its soft cap
    model = implicit.load(plain.backend.network, plain.tokenizer, backend=backend)
    direction, in_mlp = gender(plain), gender(plain, site="mlp")
    units = torch.nn.functional.normalize(direction.vectors, dim=1)
    down, bias, up = torch.randn(1, 32, 2) / 8, torch.randn(1, 2), torch.randn(1, 2, 32)
    edits = [
        Steer(direction, -3, layers=0, at="last"),
        Erase(direction, layers=[0, 2]),
        LowRank(plain, down, bias, up, layers=0, at="from last"),
        Steer(in_mlp, 1, layers=2),
    ]

    def erased(layer):
        return lambda h: h - ((h - direction.midpoints[layer]) @ units[layer])[:, None] * units[layer]

    def changes(_, length):
        return [
            (0, slice(length - 1, length), lambda h: h - 3 * direction.vectors[0]),
            (0, slice(1, None), erased(0)),
            (2, slice(1, None), erased(2)),
            (0, slice(length - 1, None), lambda h: h + (h @ down[0] + bias[0]) @ up[0]),
            (plain.backend.blocks[2].mlp, slice(1, None), lambda h: h + in_mlp.vectors[2]),
        ]

    assert_equals_hooks(model, plain, edits, changes, PROMPTS[1:3])


@pytest.mark.parametrize("onward", [False, True])
def test_a_shared_token_is_edited_for_one_prompt_and_not_another(model, onward):
    prompts = [fill("The {x} said that", x="nurse"), fill("The nurse {x} that", x="said")]
    direction = gender(model)
    edit = Steer(direction, 3, layers=0, at="from x" if onward else "x")

    def changes(number, _):
        return [(0, slice(2 + number, None if onward else 3 + number), lambda h: h + 3 * direction.vectors[0])]

    assert_equals_hooks(model, model, [edit], changes, prompts)


@pytest.mark.parametrize("backend", BACKENDS)
def test_each_prompt_is_patched_from_its_own_counterfactual(model, backend):
    prompts = [fill("The {x} said that", x="nurse"), fill("The {x} said", x="nurse")]
    others = [fill("Today the {x} was late", x="engineer"), fill("The {x}", x="bird")]
    sources = [
        reference_activations(model, tokens_of(model, other))[at, 1] for other, at in zip(others, (3, 2), strict=True)
    ]
    patched = implicit.load(model.backend.network, model.tokenizer, backend=backend)
    edit = Patch(zip(prompts, others, strict=True), layers=1, at="x")
    assert_equals_hooks(
        patched, model, [edit], lambda number, _: [(1, slice(2, 3), lambda h: sources[number])], prompts
    )


def test_a_full_patch_gives_the_counterfactual_under_the_edits_before_it(model):
    chats = [[{"role": "user", "content": f"The nurse said that {word} was"}] for word in ("she", "he")]
    with model.apply(Steer(gender(model), 2, layers=0)):
        expected = model.activations(chats[1:], layers=[1, 2], at="all")[0]
        assert not torch.allclose(model.activations(chats[:1], layers=[1, 2], at="all")[0], expected, atol=0.01)
        with model.apply(Patch("gender", layers=1, at="all")):
            close(model.activations(chats[:1], layers=[1, 2], at="all")[0], expected)


def test_a_head_is_the_same_as_a_hook_point_and_as_a_module_input(model):
    pairs = {"The nurse said that she was": "The engineer said that he was"}
    lens = implicit.load(model, backend="transformer-lens")
    scores = []
    for each, site in ((model, "self_attn.o_proj.input"), (lens, "attn.hook_z")):
        before, wanted = each.activations([*pairs, *pairs.values()], 1, site)[:, 0]
        with each.apply(Patch(pairs, 1, site=site, features=range(8, 16))):
            close(each.activations(list(pairs), 1, site)[0, 0], torch.cat([before[:8], wanted[8:16], before[16:]]))
            scores.append(each.logprobs(list(pairs), OPTIONS))
    close(*scores)
    assert not torch.allclose(scores[0], model.logprobs(list(pairs), OPTIONS), atol=0.01)


def test_a_response_is_edited_alike_whether_given_or_continued(model):
    question = [{"role": "user", "content": "Today the topic is"}]
    with model.apply(Steer(gender(model), 3, layers=0, at="response")):
        whole = model.logprobs([question], ["The nurse said"])
        first = model.logprobs([question], ["The nurse"])
        rest = model.logprobs([[*question, {"role": "assistant", "content": "The nurse"}]], [" said"])
    close(whole, first + rest)


def test_strength_zero_changes_no_bit(model):
    def results():
        return (
            model.activations(PROMPTS).tolist(),
            model.logprobs(PROMPTS, OPTIONS).tolist(),
            model.generate(PROMPTS, 3),
        )

    before = results()
    for strength in (0, 5):
        with model.apply(Steer(gender(model), strength, at="from last")):
            assert all((a == b) == (strength == 0) for a, b in zip(before, results(), strict=True))


def test_the_first_token_is_left_alone_unless_named(model):
    first = model.activations(PROMPTS, at=0)
    direction = gender(model)
    with model.apply(Steer(direction), Erase(direction)):
        close(model.activations(PROMPTS, at=0), first)
    with model.apply(Steer(direction, at="all")):
        close(model.activations(PROMPTS, 1, at=0)[:, 0], first[:, 1] + direction.vectors[1])


def test_a_slot_that_falls_on_the_first_token_is_not_edited_in_silence(caplog):
    model = implicit.load(make_network(), make_tokenizer(wrap="$A"))
    with model.apply(Steer(gender(model), at="x")):
        model.activations([fill("The {x} said", x="nurse")])
        assert not caplog.text
        model.activations([fill("{x} nurse said", x="The")])
    assert "edits the first token" in caplog.text


def test_the_first_new_token_is_steered_and_the_cache_survives_a_change_of_rotation():
    model = implicit.load(make_network("phi3:longrope"), make_tokenizer())
    direction, prompt = gender(model), "The nurse said that she was late, and the engineer said that"
    with model.apply(Steer(direction, 9, layers=0, at="from last")):
        first, texts = model.generate([prompt], 1), model.generate([prompt], 6)
    with hooked(model, [(0, slice(len(tokens_of(model, prompt)) - 1, None), lambda h: h + 9 * direction.vectors[0])]):
        assert texts == [text_by_hand(model, prompt, 6)]
    assert first != model.generate([prompt], 1)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    texts=st.lists(
        st.lists(st.sampled_from([" he", " she"]), min_size=2, max_size=6).map("".join), min_size=1, max_size=6
    ),
    steers=st.lists(st.tuples(st.integers(0, 2), st.sampled_from(list(PLACES))), min_size=1, max_size=3),
    budget=st.integers(1, 40),
)
def test_any_steers_on_any_overlapping_prompts(model, texts, steers, budget):
    direction = gender(model)
    model.runner.budget = budget
    with model.apply([Steer(direction, 1, layer, at) for layer, at in steers]):
        scores = model.logprobs(texts, OPTIONS)
    for text, row in zip(texts, scores, strict=True):
        length = len(tokens_of(model, text))
        changes = [(layer, PLACES[at](length), direction.vectors[layer].add) for layer, at in steers]
        with hooked(model, changes):
            close(row, [reference_logprob(model, text, option) for option in OPTIONS])
