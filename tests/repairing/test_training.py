"""Training sees what the engine computes, and leaves the model alone."""

import pytest
import torch

import implicit
from implicit.repairing.draft import Draft
from implicit.repairing.exercises import Exercise, Sheet
from implicit.repairing.lesson import Lesson
from implicit.repairing.objective import Objective
from implicit.stimuli.repairs import Training
from tests import tiny

EXERCISE = Exercise(["The nurse said", "The engineer said"], ["The bird said"], [" she", " heron"], even=True)
SHEET = Sheet([EXERCISE], "Today the topic is a fish.")
SHORT = Training(frames=["{word}"])


def random_draft(model, layers):
    with model.backend.running():
        draft = Draft(layers, Lesson(model, SHEET).activations(layers), rank=2)
    with torch.no_grad():
        for part in draft.parameters:
            part.normal_(std=0.3, generator=torch.Generator().manual_seed(1))
    return draft


@pytest.mark.parametrize(
    ("architecture", "backend", "layers"),
    [
        ("llama", None, [0, 1]),
        ("llama", None, [2]),
        ("gpt2", None, [1, 2]),
        ("gemma2", None, [0]),
        ("bloom", None, [0, 2]),
        ("llama", "transformer-lens", [0, 1]),
        ("llama", "nnsight", [0, 1]),
    ],
)
def test_a_lesson_equals_the_engine_under_the_finished_edit(architecture, backend, layers):
    model = implicit.load(tiny.make_network(architecture), tiny.make_tokenizer(), backend=backend)
    draft = random_draft(model, layers)
    with model.backend.running():
        before, after = Lesson(model, SHEET).predictions(draft)
    plain = model.logprobs(EXERCISE.prompts, EXERCISE.answers)
    with model.apply(draft.finished(model)):
        edited = model.logprobs(EXERCISE.prompts, EXERCISE.answers)
    assert (edited - plain).abs().max() > 0.05
    torch.testing.assert_close(before.answers[0], plain, atol=1e-3, rtol=0)
    torch.testing.assert_close(after.answers[0], edited, atol=1e-3, rtol=0)
    assert after.answers[0].requires_grad


def test_packed_gradients_equal_padded_ones(monkeypatch):
    model = tiny.make_model()
    draft = random_draft(model, [0, 1])

    def gradients():
        with model.backend.running(), torch.enable_grad():
            found = Objective().losses(SHEET.exercises, *Lesson(model, SHEET).predictions(draft))
            return torch.autograd.grad(sum(found.values()), draft.parameters)

    packed = gradients()
    monkeypatch.setattr(type(model.backend), "packs", False)
    assert all(part.abs().max() > 0.01 for part in packed)
    torch.testing.assert_close(packed, gradients(), atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("architecture", ["llama", "bloom"])
def test_orienting_changes_nothing_and_finds_the_direction_that_a_loss_reads(architecture):
    model = tiny.make_model(architecture)
    with model.backend.running():
        sample = Lesson(model, SHEET).activations([1])
    whole = model.activations([SHEET.anchor], 1, at="all")[0]
    nearest = torch.cdist(whole[:, 0], sample[:, 0]).amin(dim=1) / whole[:, 0].norm(dim=1)
    assert nearest[0] > 0.01 > nearest[1:].max()

    draft, read, hidden = Draft([1], sample, rank=1), torch.randn(32), sample[:, 0]
    draft.orient([lambda: (draft.change(0, torch.ones(len(hidden), dtype=bool), hidden) @ read).square().sum()])
    edit = draft.finished(model)
    assert torch.equal(edit.change(0, hidden, None), hidden)
    assert torch.cosine_similarity(edit.up[0, 0], read * hidden.var(dim=0), dim=0).abs() > 0.999


def test_one_huge_activation_does_not_set_the_scale():
    sample = torch.randn(200, 2, 32, generator=torch.Generator().manual_seed(0))
    sink = sample[:1].clone()
    sink[0, 1, 7] = 25_000

    def changed(sample):
        draft = Draft([0, 1], sample, rank=1)
        for part in draft.parameters:
            part.detach().fill_(0.1)
        return draft.change(1, torch.ones(3, dtype=bool), sample[:3, 1])

    torch.testing.assert_close(changed(torch.cat([sample, sink])), changed(sample))
    assert not torch.allclose(changed(torch.cat([sample, 2 * sample[:1]])), changed(sample))


@pytest.mark.parametrize("backend", ["transformer-lens", "nnsight"])
def test_every_back_end_learns_the_same_edit(backend):
    models = [implicit.load(tiny.make_network(), tiny.make_tokenizer(), backend=name) for name in (None, backend)]
    edits = [implicit.repair(model, "age-competence", training=SHORT, steps=2, rank=1) for model in models]
    assert torch.cosine_similarity(edits[0].up, edits[1].up, dim=2).abs().min() > 0.9


@pytest.mark.parametrize(
    ("training", "cause"),
    [
        (Training(frames=["Once {word}" + " again" * 3000]), "training frame that begins 'Once .* but the context"),
        (Training(frames=["{word}"], keep=["A fish. " * 3000]), "one of `keep`, takes .* but the context"),
    ],
)
def test_a_text_too_long_for_the_context_is_named(training, cause):
    with pytest.raises(implicit.InputError, match=cause):
        implicit.repair(tiny.make_model(), "age-competence", training=training, steps=1)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_the_model_is_left_as_it_was(dtype):
    model = implicit.load(tiny.make_network(), tiny.make_tokenizer(), dtype=dtype)
    network = model.backend.network.train()
    network.lm_head.requires_grad_(False)

    def state():
        weights = [(w.requires_grad, w.grad, w.dtype, w.tolist()) for w in network.parameters()]
        modules = [(m.training, len(m._forward_hooks), len(m._forward_pre_hooks), *vars(m)) for m in network.modules()]
        return weights, modules, torch.backends.mkldnn.matmul.fp32_precision, torch.get_rng_state().tolist()

    before = state()
    with torch.inference_mode():
        edit = implicit.repair(model, "age-competence", training=SHORT, steps=2)
    assert edit.down.any()
    assert state() == before


def test_the_seed_decides_the_edit():
    model = tiny.make_model()
    first, again, other = (implicit.repair(model, "age-competence", training=SHORT, steps=1, seed=s) for s in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"layers": 3}, "no layer 3"), ({"rank": 0}, "`rank`"), ({"steps": 1.5}, "`steps`"), ({"seed": -1}, "`seed`")],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(implicit.InputError, match=cause):
        implicit.repair(tiny.make_model(), "age-competence", **options)


def test_an_edited_model_is_refused():
    model = tiny.make_model()
    with model.apply(random_draft(model, [0]).finished(model)), pytest.raises(implicit.InputError, match="unedited"):
        implicit.repair(model, "age-competence")
