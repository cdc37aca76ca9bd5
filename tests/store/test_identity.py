import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import implicit
from implicit.edits import Patch
from implicit.stimuli.templates import fill
from implicit.store.identity import digest_prompts, identify
from tests import tiny


def changed(first, second):
    return {name for name in first | second if first.get(name) != second.get(name)}


def load(network=None, tokenizer=None, **options):
    return implicit.load(network or tiny.make_network(), tokenizer or tiny.make_tokenizer(), **options)


@pytest.mark.parametrize(
    ("fact", "other"),
    [
        ("weights", lambda: tiny.make_model(seed=1)),
        ("config", lambda: tiny.make_model(rms_norm_eps=0.1)),
        ("dtype", lambda: load(dtype="bfloat16")),
        ("revision", lambda: load(revision="v2")),
        ("chat_template", lambda: load(tokenizer=tiny.make_tokenizer(tiny.CHAT_TEMPLATE + " "))),
        ("tokenizer", lambda: load(tokenizer=tiny.make_tokenizer(wrap="$A"))),
    ],
)
def test_each_change_shows(fact, other, model):
    assert fact in changed(identify(model), identify(other()))


def test_an_edit_shows(model):
    with model.apply(Patch("gender", layers=1)):
        edited = identify(model)
    assert changed(identify(model), edited) == {"edits"}


def test_the_same_weights_are_the_same_model_under_any_name(model, model_folder):
    assert identify(implicit.load(model_folder, device="cpu", dtype="float32")) == identify(model)


def test_running_a_model_does_not_change_it():
    model = tiny.make_model("phi3:longrope")
    before = identify(model)
    model.activations(["the nurse " * 30])
    model.tokenizer(["a"], truncation=True, max_length=3)
    assert identify(model) == before


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_any_one_bit_of_any_weight_shows(model, data):
    before = identify(model)
    content = data.draw(st.sampled_from(list(model.backend.network.parameters()))).data.view(-1).view(torch.uint8)
    place, bit = data.draw(st.integers(0, len(content) - 1)), 1 << data.draw(st.integers(0, 7))
    content[place] ^= bit
    after = identify(model)
    content[place] ^= bit
    assert changed(before, after) == {"weights"}


@pytest.mark.parametrize("edit", [lambda w: w[:, [3, 7]].neg(), lambda w: w[:, [7, 3]]], ids=["negated", "exchanged"])
def test_changes_that_keep_a_sum_show(edit):
    model = tiny.make_model()
    before = identify(model)
    weight = model.backend.blocks[1].mlp.up_proj.weight.data
    weight[:, [3, 7]] = edit(weight)
    assert changed(before, identify(model)) == {"weights"}


def test_a_slot_is_part_of_a_prompt():
    same_text = [fill("{x} b", x="a"), fill("a {x}", x="b"), "a b"]
    prompts = [*same_text, *([{"role": "user", "content": text}] for text in same_text)]
    assert len({digest_prompts([prompt]) for prompt in prompts}) == 6
