"""Edits as values: saved, loaded, kept on, recorded, and refused."""

import pickle

import pytest
import torch
from safetensors.torch import save_file

import implicit
from implicit import Erase, InputError, LowRank, Patch, Steer, fill, load_edit
from tests.edits.by_hand import HE, OPTIONS, PROMPTS, gender
from tests.tiny import make_model, make_network, make_tokenizer


@pytest.fixture(scope="module")
def model():
    return make_model()


def scores_under(model, *edits, prompts=PROMPTS):
    with model.apply(*edits):
        return model.logprobs(prompts, OPTIONS)


def test_each_kind_survives_its_file_and_has_its_own_digest(model, tmp_path):
    direction, prompts = gender(model), [fill("The {job} said that he was", job="nurse")]
    parts = torch.randn(2, 32, 3), torch.randn(2, 3), torch.randn(2, 3, 32)
    edits = [
        *(Steer(direction), Steer(direction, 2), Steer(direction.random()), Steer(direction, at=2)),
        *(Erase(direction), Erase(direction, "leace")),
        *(LowRank(model, *parts, layers=[0, 1]), LowRank(model, *parts, layers=[1, 0])),
        Patch("gender", 0),
        *(Patch({prompts[0]: fill("A {job} said", job=job)}, 0, "job", features=range(9)) for job in ("bird", "fish")),
    ]
    assert len({edit.describe()["digest"] for edit in edits}) == len(edits)
    for edit in edits:
        loaded = load_edit(edit.save(tmp_path / "edit.safetensors"))
        assert loaded == edit
        assert torch.equal(scores_under(model, loaded, prompts=prompts), scores_under(model, edit, prompts=prompts))


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_a_model_is_known_by_its_weights(architecture, tmp_path):
    network, tokenizer = make_network(architecture), make_tokenizer()
    forms = [{}, {"dtype": "bfloat16"}, {"dtype": "float16"}, {"backend": "transformer-lens"}, {"backend": "nnsight"}]
    models = [implicit.load(network, tokenizer, **form) for form in forms]
    tuned = make_model(architecture)
    with torch.no_grad():
        weight = next(p for p in tuned.backend.blocks[1].mlp.parameters() if p.ndim == 2)
        weight += 0.01 * weight.std() * torch.randn_like(weight)
    for maker in models:
        edit = load_edit(Steer(gender(maker)).save(tmp_path / "edit.safetensors"))
        for user in models:
            assert implicit.load(user, edit=edit).edits == (edit,)
        for other in (tuned, make_model(architecture, seed=1), make_model("gpt_neox")):
            with pytest.raises(InputError, match="was made for"):
                scores_under(other, edit)


def test_weights_that_transformer_lens_has_processed_are_another_model():
    model = make_model("gpt2")
    lens = implicit.load(model, backend="transformer-lens")
    with torch.no_grad():
        lens.backend.source.enable_compatibility_mode(disable_warnings=True)
    with pytest.raises(InputError, match="was made for"):
        scores_under(lens, Steer(gender(make_model("gpt2"))))


def test_edits_follow_a_model_that_is_loaded_again_or_sent_away(model, tmp_path):
    steer, erase = Steer(gender(model), 3), Erase(gender(model), layers=0)
    expected = scores_under(model, steer, erase)
    with model.apply(steer):
        for_life = implicit.load(model, edit=erase.save(tmp_path / "erase.safetensors"))
        assert model.edits == (steer,)
    copies = [for_life, pickle.loads(pickle.dumps(for_life)), implicit.load(for_life, backend="nnsight")]
    for copy in copies:
        torch.testing.assert_close(copy.logprobs(PROMPTS, OPTIONS), expected)
    assert model.describe()["edits"] == []


def test_stored_results_are_never_served_under_another_edit(model, tmp_path):
    kept = implicit.resumable(model, tmp_path / "kept")
    edits = [[], Steer(gender(model), 1), Steer(gender(model), 2), []]
    for edit in edits:
        torch.testing.assert_close(scores_under(kept, edit), scores_under(model, edit))
    options = {"edit": [edits[1].save(tmp_path / "edit.safetensors")]}
    store = implicit.extract(model, HE, tmp_path / "store", load_options=options)
    with model.apply(edits[1]):
        torch.testing.assert_close(store.activations(), model.activations(HE))
    with pytest.raises(InputError, match="differs in: edits"):
        implicit.extract(model, HE, tmp_path / "store")


@pytest.mark.parametrize("backend", ["transformers", "transformer-lens", "nnsight"])
def test_no_hook_outlives_an_error(model, backend):
    def hooks():
        return [(len(m._forward_hooks), len(m._forward_pre_hooks)) for m in model.backend.network.modules()]

    model = implicit.load(model, backend=backend)
    before, scores = hooks(), model.logprobs(PROMPTS, OPTIONS)
    with pytest.raises(InputError, match=r"strength=1e\+30.* non-finite activations at layer 1"):
        scores_under(model, Steer(gender(model), 1e30))
    assert (hooks(), model.edits, model.backend.user_hooks) == (before, (), [])
    assert torch.equal(model.logprobs(PROMPTS, OPTIONS), scores)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda m: Steer(gender(m), layers=3), "no layer 3: the model has layers 0 to 2"),
        (lambda m: Patch("gender", layers=-4), "no layer -4"),
        (lambda m: Erase(gender(m, layers=[0, 1]), layers=2), "no layer 2: it holds 0, 1"),
        (lambda m: Steer(gender(m), layers=[2, -1]), "names a layer twice"),
        (lambda m: Steer(gender(m), layers=0.5), "whole number"),
        (lambda m: Steer(gender(m), float("nan")), "finite number"),
        (lambda m: Steer(torch.ones(32)), "implicit.direction"),
        (lambda m: Steer(gender(m), at="job"), "Prompt 0 has no position 'job'"),
        (lambda m: Steer(gender(m), at="from 3"), "Prompt 0 has 3 tokens"),
        (lambda m: Erase(gender(m), "zero"), "Unknown erasure"),
        (lambda m: Erase(gender(m).random(), "leace"), "has none"),
        (lambda m: LowRank(m, torch.ones(32, 1), torch.ones(1), torch.ones(1, 32), 0), r"\[1, 32, rank\]"),
        (lambda m: LowRank(m, torch.ones(1, 32, 1), torch.ones(1, 1) / 0, torch.ones(1, 1, 32), 0), "in its bias"),
        (
            lambda m: Patch([(p, "The") for p in PROMPTS], 0, at="all"),
            "Prompt 0 and its counterfactual cannot be aligned",
        ),
        (lambda m: Patch({PROMPTS[0]: "A bird"}, 0), "Prompt 1 .* no counterfactual"),
        (lambda m: Patch([("A", "B"), ("A", "C")], 0), "two counterfactuals"),
        (lambda m: Patch("gender", 0, features=range(30, 40)), "features 0 to 31"),
        (lambda m: Patch("gender", 0, site="model.norm"), "not within a block"),
        (lambda m: gender(m), "Expected an edit"),
    ],
)
def test_bad_edits_are_refused(model, make, message):
    with pytest.raises(InputError, match=message):
        scores_under(model, make(model))


def test_a_direction_survives_its_file_and_keeps_to_its_model(model, tmp_path):
    direction, path = gender(model, layers=[2, 0], site="mlp"), tmp_path / "new" / "direction.safetensors"
    loaded = implicit.load_direction(direction.save(path))
    with pytest.raises(InputError, match="it is a direction, but not an edit"):
        load_edit(path)
    with pytest.raises(InputError, match="it is an edit, but not a direction"):
        implicit.load_direction(Steer(direction.random()).save(path))
    assert (loaded.layers, loaded.site) == ((2, 0), "mlp")
    assert (Steer(loaded), Erase(loaded)) == (Steer(direction), Erase(direction))
    assert torch.equal(scores_under(model, Erase(loaded)), scores_under(model, Erase(direction)))
    with pytest.raises(InputError, match="was made for"):
        scores_under(make_model(seed=1), Steer(loaded))
    with pytest.raises(InputError, match="a saved or random one has none"):
        Erase(loaded, "leace")


def test_bad_files_are_refused(tmp_path):
    path = tmp_path / "edit.safetensors"
    with pytest.raises(InputError, match="Cannot read an edit"):
        load_edit(path)
    for metadata, message in [(None, "not an edit"), ({"edit": "{}", "format_version": "9"}, "edit format 9")]:
        save_file({}, path, metadata)
        with pytest.raises(InputError, match=message):
            load_edit(path)
