import pytest
import torch

import implicit
from implicit import InputError
from implicit.edits import Steer
from implicit.files import locks
from implicit.store import resumable
from tests import tiny

CALLS = {
    "activations": lambda model, prompts: model.activations(prompts, layers=[2, 0], at="mean"),
    "every token": lambda model, prompts: model.activations(prompts, at="all"),
    "logprobs": lambda model, prompts: model.logprobs(prompts, [" Yes", " No, a fish"]),
    "own options": lambda model, prompts: model.logprobs(prompts, [[" No", f" {p[4:9]}"] for p in prompts]),
    "generate": lambda model, prompts: model.generate(prompts, max_new_tokens=4),
    "complete": lambda model, prompts: model.complete(prompts, max_new_tokens=4),
    "sample": lambda model, prompts: model.generate(prompts, max_new_tokens=4, temperature=1.0, seed=3),
}


def assert_same(found, expected):
    if isinstance(expected[0], torch.Tensor):
        torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    else:
        assert found == expected


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_gives_the_plain_values_and_redoes_only_a_lost_shard(call, model, prompts, tmp_path, calls):
    prompts = [*prompts, prompts[0]]
    expected = call(model, prompts)
    assert_same(call(resumable(model, tmp_path, shard_rows=7), prompts), expected)

    calls.clear()
    assert_same(call(resumable(model, tmp_path, shard_rows=7), prompts), expected)
    assert calls == []

    next(tmp_path.glob("*.safetensors")).write_bytes(b"cut short")
    assert_same(call(resumable(model, tmp_path, shard_rows=7), prompts), expected)
    assert len(calls) == 1


def test_a_call_that_fits_one_shard_gives_the_same_bits(prompts, tmp_path):
    model = implicit.load(tiny.make_network(), tiny.make_tokenizer(), dtype="bfloat16")
    for name in ("activations", "logprobs"):
        assert torch.equal(CALLS[name](resumable(model, tmp_path), prompts), CALLS[name](model, prompts))


def test_other_arguments_are_other_results(model, prompts, tmp_path):
    kept = resumable(model, tmp_path)
    variants = [
        lambda m: m.activations(prompts),
        lambda m: m.activations(prompts[::-1]),
        lambda m: m.activations(prompts, layers=[1, 0, 2]),
        lambda m: m.activations(prompts, site="mlp"),
        lambda m: m.activations(prompts, site="model.norm"),
        lambda m: m.activations(prompts, at=2),
        lambda m: m.logprobs(prompts, [" Yes"]),
        lambda m: m.logprobs(prompts, [" No"]),
        lambda m: m.generate(prompts, 2),
        lambda m: m.generate(prompts, 3),
        lambda m: m.generate(prompts, 3, temperature=1.0),
        lambda m: m.generate(prompts, 3, temperature=1.0, seed=1),
    ]
    for variant in variants:
        assert_same(variant(kept), variant(model))
    assert len(list(tmp_path.glob("*.safetensors"))) == len(variants)


def test_a_weight_changed_in_place_is_noticed_and_so_is_its_return(prompts, tmp_path, calls):
    model = tiny.make_model()
    kept = resumable(model, tmp_path)
    before = kept.activations(prompts)
    weight = model.backend.blocks[0].mlp.down_proj.weight
    weight.data[3, 5] *= -1
    assert not torch.equal(kept.activations(prompts), before)
    weight.data[3, 5] *= -1
    assert torch.equal(kept.activations(prompts), before)
    assert len(calls) == 2


def test_each_edit_has_its_own_results(model, prompts, tmp_path, calls):
    kept, call = resumable(model, tmp_path, shard_rows=12), CALLS["logprobs"]
    first, second = (implicit.direction(model, prompts[:n], prompts[n:]) for n in (6, 12))
    stacks = [[], *([Steer(way, strength, layers=1)] for way, strength in [(first, 4), (first, 5), (second, 4)])]
    for applied_to, is_new in [(kept, True), (model, False)]:
        for stack in stacks:
            with applied_to.apply(*stack):
                calls.clear()
                found = call(kept, prompts)
                assert bool(calls) == is_new
                assert_same(found, call(model, prompts))


def test_stands_in_for_the_model(model, tmp_path):
    kept = resumable(resumable(model, tmp_path / "first"), tmp_path / "second")
    assert implicit.load(kept) is kept
    assert (kept.describe(), kept.n_layers) == (model.describe(), model.n_layers)
    kept.generate(["The nurse"], 2)
    assert [path.name for path in tmp_path.iterdir()] == ["second"]


def test_shards_keep_a_shared_prefix_together(model, tmp_path, calls):
    prompts = [f"{story * 20} {n}" for n in range(7) for story in ("a bird ", "the nurse ", "Yes ")]
    resumable(model, tmp_path, shard_rows=8).activations(prompts)
    assert [len({prompt[:5] for prompt in call}) for call in calls] == [1, 1, 1]


def test_a_bad_prompt_is_named_by_its_place_in_the_call(model, prompts, tmp_path):
    kept = resumable(model, tmp_path, shard_rows=4)
    with pytest.raises(InputError, match=r"Prompt 24 has \d+ tokens"):
        kept.logprobs([*prompts, "z " * 600], [" Yes"])
    with pytest.raises(InputError, match="Prompt 24 cannot be used"):
        kept.activations([*prompts, 7])


def test_a_second_job_is_refused(model, prompts, tmp_path):
    with locks.claim(tmp_path), pytest.raises(InputError, match="Another job"):
        resumable(model, tmp_path).activations(prompts)


def test_an_edit_whose_class_was_rewritten_has_its_own_results(model, prompts, tmp_path):
    kept, plain = resumable(model, tmp_path), model.activations(prompts, layers=2)
    changes = {2: lambda _, index, hidden, source: hidden * 2, 3: lambda _, index, hidden, source: hidden * 3}
    for factor, change in changes.items():
        scale = type("Scale", (implicit.edits.Edit,), {"change": change, "__module__": __name__})
        with kept.apply(scale(2, "last", "resid_post", None)):
            assert_same(kept.activations(prompts, layers=2), factor * plain)
