"""Many edits at once give what each gives alone, for less work."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import implicit
from implicit import Erase, Patch, Steer
from tests.edits.by_hand import OPTIONS, PROMPTS, gender
from tests.tiny import ARCHITECTURES, make_model, make_network, make_tokenizer, watch


@pytest.fixture(scope="module")
def model():
    return make_model()


def assert_equals_a_loop(model, edits, prompts=PROMPTS):
    found = model.logprobs_under(edits, prompts, OPTIONS)
    for edit, scores in zip(edits, found, strict=True):
        with model.apply(edit):
            torch.testing.assert_close(scores, model.logprobs(prompts, OPTIONS), atol=1e-4, rtol=1e-5)
    return found


def assorted(model):
    direction = gender(model)
    return [
        [],
        Steer(direction, 0),
        *(Steer(direction, 2, layer, at) for layer in range(3) for at in ("from 1", "last")),
        Steer(gender(model, site="resid_pre"), 2, layers=1, at="all"),
        [Erase(direction, layers=[1, 2]), Patch("gender", 1, at=-2)],
    ]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture(architecture):
    model = make_model(architecture)
    found = assert_equals_a_loop(model, assorted(model), PROMPTS[1:])
    assert torch.equal(found[0], found[1])
    assert all((scores - found[0]).abs().max() > 1e-3 for scores in found[2:])


@pytest.mark.parametrize("backend", ["transformers", "transformer-lens", "nnsight"])
@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_on_top_of_active_edits_and_below_each_edit_nothing_runs_again(architecture, backend):
    model = implicit.load(make_network(architecture), make_tokenizer(), backend=backend)
    direction = gender(model)
    with model.apply(Steer(direction, -1, layers=[0, 1, 2], at="from -2")):
        assert_equals_a_loop(model, [*assorted(model), Steer(gender(model, site="mlp"), 2, layers=2)])

    counted, below, above = make_model(), [], []
    edits = [Steer(gender(counted), strength, 0, at="from -2") for strength in (1, 2, 3)]
    watch(counted.backend.blocks[0].mlp, lambda hidden: below.append(hidden.shape[:2].numel()))
    watch(counted.backend.blocks[1].mlp, lambda hidden: above.append(hidden.shape[:2].numel()))
    counted.logprobs_under(edits, ["The nurse said that"], [" she"])
    assert (sum(below), sum(above)) == (5, 5 + 3 * 2)


@pytest.mark.parametrize("kind", ["register_forward_hook", "register_forward_pre_hook"])
def test_a_torch_hook_of_the_caller_acts_once(model, kind):
    def double(module, args, output=None):
        return 2 * args[0] if output is None else 2 * output

    with getattr(model.backend.blocks[1], kind)(double):
        assert_equals_a_loop(model, assorted(model))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    texts=st.lists(
        st.lists(st.sampled_from([" he", " she"]), min_size=2, max_size=9).map("".join), min_size=1, max_size=8
    ),
    places=st.lists(
        st.tuples(st.integers(0, 2), st.sampled_from([1, -2, "last", "all", "from -2"]), st.booleans()),
        min_size=1,
        max_size=5,
    ),
    budget=st.sampled_from([1, 3, 7, 20, 200]),
)
def test_any_edits_on_any_overlapping_prompts(model, texts, places, budget):
    direction = gender(model)
    model.runner.budget = budget
    edits = [Patch("gender", layer, at) if patch else Steer(direction, 1, layer, at) for layer, at, patch in places]
    assert_equals_a_loop(model, edits, texts)
