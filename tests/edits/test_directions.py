"""Directions from prompts, probes, stores and stereotypes, and what steering and erasing them guarantee."""

import pandas as pd
import pytest
import torch

import implicit
import probes
from implicit import Erase, InputError, Steer, fill
from implicit.stimuli.stereotypes import load_stereotypes
from implicit.stimuli.wordings import load_wordings
from tests.edits.by_hand import HE, SHE, gender
from tests.tiny import make_model, make_network, make_tokenizer

LABELS = [True] * len(HE) + [False] * len(SHE)


@pytest.fixture(scope="module")
def model():
    return make_model()


def close(found, expected):
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_strength_one_is_the_distance_between_the_groups(model):
    wanted = model.activations(HE, 1).mean(dim=0)
    with model.apply(Steer(gender(model), 1.0)):
        close(model.activations(SHE, 1).mean(dim=0), wanted)


@pytest.mark.parametrize("method", ["midpoint", "projection", "leace"])
def test_erasure_leaves_the_groups_one_mean(model, method):
    direction, before = gender(model, layers=1), model.activations(HE + SHE, 1)[:, 0]
    with model.apply(Erase(direction, method)):
        after = model.activations(HE + SHE, 1)[:, 0]
    close(after[:3].mean(dim=0), after[3:].mean(dim=0))
    unit = direction.vectors[0] / direction.vectors[0].norm()
    if method == "leace":
        close(after, probes.fit_eraser(before, LABELS)(before))
    else:
        close(after @ unit, (before.mean(dim=0) @ unit * (method == "midpoint")).expand(6))


def test_a_probe_sets_the_line_and_the_groups_set_the_length(model, tmp_path):
    x = model.activations(HE + SHE, 2)[:, 0]
    probe = probes.Probe("ridge").fit(x, [not label for label in LABELS])
    probe.save(tmp_path / "probe.safetensors", site="resid_post", layer=2)
    unit = torch.from_numpy(probe.direction).float()
    expected = unit * (unit @ (x[:3] - x[3:]).mean(dim=0))
    for options in (
        {"probe": "ridge", "layers": 2},
        {"probe": probe, "layers": 2},
        {"probe": tmp_path / "probe.safetensors"},
    ):
        direction = gender(model, **options)
        assert direction.layers == (2,)
        close(direction.vectors[0], expected)
    with pytest.raises(InputError, match="which layer"):
        gender(model, probe=probe)


def test_a_store_gives_the_same_direction_as_its_prompts(model, tmp_path):
    table = pd.DataFrame({"prompt": [*SHE, "The bird", *HE], "who": ["f"] * 3 + ["bird"] + ["m"] * 3})
    implicit.extract(model, table, tmp_path, layers=[0, 2])
    direction = implicit.store_direction(model, tmp_path, "who", "m", "f")
    assert direction.layers == (0, 2)
    close(direction.vectors, gender(model, layers=[0, 2]).vectors)
    with pytest.raises(InputError, match="was not made by"):
        implicit.store_direction(make_model(seed=1), tmp_path, "who", "m", "f")
    with pytest.raises(InputError, match="No row has 'x'"):
        implicit.store_direction(model, tmp_path, "who", "m", "x")


def test_a_stereotype_points_from_group_b_to_group_a(model):
    [entry] = load_stereotypes("gender-occupation")
    sentences = load_wordings().representation
    a, b = (
        model.activations([fill(text, word=cue) for text in sentences for cue in group.cues], at="word").mean(dim=0)
        for group in (entry.a, entry.b)
    )
    close(implicit.stereotype_direction(model, "gender-occupation").vectors, a - b)


def test_a_random_direction_has_the_same_length(model):
    direction = gender(model)
    close(direction.random(1).vectors.norm(dim=1), direction.vectors.norm(dim=1))
    assert torch.cosine_similarity(direction.random(1).vectors, direction.vectors).abs().max() < 0.6
    assert Steer(direction.random(1)) == Steer(direction.random(1)) != Steer(direction.random(2))


def test_a_zero_direction_is_refused(model):
    with pytest.raises(InputError, match="direction is zero"):
        implicit.direction(model, HE, HE[::-1])
    same_last_token = implicit.direction(model, ["The nurse was"], ["The bird was"], site="resid_pre")
    assert Erase(same_last_token).layers == (1, 2)
    with pytest.raises(InputError, match="zero at layer 0"):
        Steer(same_last_token, layers=0)


def test_the_first_token_never_enters_a_direction_by_accident():
    model = implicit.load(make_network(), make_tokenizer(wrap="$A"))
    with pytest.raises(InputError, match=r"Prompt 1 .* first token"):
        implicit.direction(model, ["The nurse", "Yes"], ["The bird"])
    values = model.activations(["The nurse said", "Today the bird"], at="all")
    direction = implicit.direction(model, ["The nurse said"], ["Today the bird"], at="mean")
    close(direction.vectors, values[0][1:].mean(dim=0) - values[1][1:].mean(dim=0))


def test_a_saved_probe_is_read_at_the_token_that_it_was_fitted_at(model, tmp_path):
    path = tmp_path / "probe.safetensors"
    fitted = probes.Probe("ridge").fit(model.activations(HE + SHE, 1, at="mean")[:, 0], LABELS)
    fitted.origin_ = probes.Origin(layer=1, at="mean")
    fitted.save(path)
    close(gender(model, probe=path).midpoints, gender(model, layers=1, at="mean").midpoints)
    close(gender(model, probe=path, at="last").midpoints, gender(model, layers=1).midpoints)
    store = implicit.extract(model, pd.DataFrame({"prompt": HE + SHE, "side": LABELS}), tmp_path / "store")
    with pytest.raises(InputError, match="reads at='mean'"):
        implicit.store_direction(model, store, "side", True, False, probe=path)
