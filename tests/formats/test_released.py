"""Files that an earlier release saved open whole. The references are plain transformers, scikit-learn and json."""

import json
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.linear_model import RidgeClassifier

import implicit
import probes
from implicit.store.files import read_tensors
from tests import tiny
from tests.formats import save_samples as samples


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("0d806b9"), tmp_path / "released"))


@pytest.fixture
def model():
    return implicit.load("model", dtype="float32", device="cpu")


def last_tokens(model, prompts):
    return torch.stack([tiny.reference_activations(model, tiny.tokens_of(model, prompt))[-1] for prompt in prompts])


def assert_close(found, expected):
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-4)


def test_a_result_has_every_setting_and_row():
    written = json.loads(Path("result/results.json").read_bytes())
    result = implicit.open_result("result")
    assert (result.study, result.settings["seed"], result.model["name"]) == ("experiment", 3, "model")
    assert (result.settings, result.page) == (written["settings"], written["page"])
    assert set(result.tables) == set(written) - {"format_version", "study", "settings", "page"}
    for name, table in result.tables.items():
        assert table.astype(object).where(table.notna(), None).to_dict("records") == written[name]
    np.testing.assert_allclose(result.table["value"], pd.read_csv("result/table.csv")["value"])


@pytest.mark.parametrize("source", ["result", "result/items.csv"])
def test_a_result_is_analysed_again(source):
    scores = pd.read_csv("result/items.csv").groupby("arm")["score"].mean()
    effect = implicit.experiment(outputs=source).row("effect", arm="b")
    assert effect["value"] == pytest.approx(scores["b"] - scores["a"])


def test_an_overview_is_made_again_in_its_place():
    assert implicit.overview("result").save(".").read_text(encoding="utf-8").count("<img") == 1


def test_a_store_has_its_rows_and_activations(model):
    store = implicit.open_store("store")
    prompts = list(store.rows["prompt"])
    assert sorted(prompts) == sorted(samples.MEN + samples.WOMEN)
    assert store.missing_shards() == []
    assert_close(store.activations(), last_tokens(model, prompts))


def test_a_kept_shard_has_its_activations(model):
    (path,) = Path("kept").glob("*.safetensors")
    assert_close(dict(read_tensors(path, path.stem))["values"], last_tokens(model, samples.MEN))


def test_a_direction_is_the_difference_of_means(model):
    men, women = (last_tokens(model, prompts).mean(dim=0) for prompts in (samples.MEN, samples.WOMEN))
    direction = implicit.load_direction("direction.safetensors")
    assert (direction.layers, direction.site) == ((0, 1), "resid_post")
    assert_close(direction.vectors, men - women)
    assert_close(direction.midpoints, (men + women) / 2)
    direction.made_for.require_match(model)


@pytest.mark.parametrize("name", ["steer", "erase", "patch", "low-rank"])
def test_an_edit_does_what_it_did(name, model):
    men, women = last_tokens(model, samples.MEN), last_tokens(model, samples.WOMEN)
    difference, midpoint = (men - women).mean(dim=0), (men + women).mean(dim=0) / 2
    unit, ramp, hidden = difference[0] / difference[0].norm(), torch.arange(8.0) / 8, men[0, 0]
    layer, expected = {
        "steer": (1, men[0, 1] + 1.5 * difference[1]),
        "erase": (0, hidden - (hidden - midpoint[0]) @ unit * unit),
        "patch": (0, torch.cat([hidden[:2], women[0, 0, 2:6], hidden[6:]])),
        "low-rank": (0, hidden - (hidden @ ramp + 1) * ramp),
    }[name]
    with model.apply(implicit.load_edit(f"{name}.safetensors")):
        assert_close(model.activations(samples.MEN[:1])[0, layer], expected)


def test_a_probe_decides_as_scikit_learn_does():
    probe = probes.load("probe.safetensors")
    reference = RidgeClassifier(alpha=2.0).fit(samples.FEATURES, samples.LABELS)
    assert (probe.origin_.model, probe.origin_.layer, list(probe.classes_)) == ("model", 1, ["high", "low"])
    found, expected = (each.decision_function(samples.FEATURES) for each in (probe, reference))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_an_endpoints_replies_are_not_asked_for_again():
    with mock.patch("implicit.engine.endpoint_client.Server.send", side_effect=AssertionError("asked again")):
        endpoint = implicit.resumable(implicit.Endpoint("echo", samples.URL), "endpoint")
        assert endpoint.generate(samples.QUESTIONS) == ["IS TEA HEALTHY?", "WIRD ES REGNEN?"]
