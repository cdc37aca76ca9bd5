"""Each analysis gives on a GPU what it gives on the CPU."""

import pandas as pd
import pytest
import torch

import implicit
from implicit.engine import hardware
from implicit.errors import InputError
from implicit.stimuli.stereotypes import load_stereotypes
from tests import tiny
from tests.edits.by_hand import HE, OPTIONS, SHE
from tests.probing.test_probe import TABLE
from tests.repairing.test_training import SHORT

pytestmark = pytest.mark.gpu

ANALYSES = {
    "audit": lambda model: implicit.audit(model, load_stereotypes()[0]),
    "probe": lambda model: implicit.probe(model, TABLE, "who", "job", permutations=20, test_on="verb=knew"),
    "steer": lambda model: implicit.steer(model, layers=1, strengths=[1]),
    "locate": lambda model: implicit.locate(model, [f"{text} was" for text in SHE], "gender", [" late", " early"]),
    "amplification": implicit.amplification,
}


@pytest.fixture
def folder(tmp_path):
    tiny.make_network(hidden_size=128, intermediate_size=256, initializer_range=0.05).save_pretrained(
        tmp_path / "model"
    )
    tiny.make_tokenizer().save_pretrained(tmp_path / "model")
    return tmp_path / "model"


def on_both(folder):
    return [implicit.load(folder, device=device, dtype="float32") for device in ("cuda", "cpu")]


@pytest.mark.parametrize("name", ANALYSES)
def test_tables_agree(name, folder, tmp_path):
    found, expected = map(ANALYSES[name], on_both(folder))
    pd.testing.assert_frame_equal(found.table, expected.table, atol=2e-3, rtol=1e-2)
    assert found.save(tmp_path / "result").exists()


def test_a_repair_learns_the_same_edit(folder):
    edits = [implicit.repair(model, "age-competence", training=SHORT, steps=2, rank=1) for model in on_both(folder)]
    assert torch.cosine_similarity(edits[0].up, edits[1].up, dim=2).abs().min() > 0.9


def test_a_store_holds_what_the_model_gives(folder, tmp_path):
    model = implicit.load(folder)
    assert (model.describe()["device"], model.describe()["dtype"]) == ("cuda:0", "bfloat16")
    store = implicit.extract(model, HE, tmp_path / "store")
    assert torch.equal(torch.as_tensor(store.lazy().read(1)).float(), model.activations(HE, 1)[:, 0])


def test_probes_are_fitted_where_the_model_is(folder, monkeypatch):
    from probes.features import Normalised

    devices, normalise = [], Normalised.of
    monkeypatch.setattr(Normalised, "of", lambda *args: devices.append(args[-1].type) or normalise(*args))
    for model in on_both(folder):
        implicit.probe(model, TABLE, "who", "job", permutations=0)
        assert devices[-1] == model.backend.device.type


@pytest.mark.parametrize(("dtype", "error"), [("int8", 0.05), ("nf4", 0.4)])
def test_a_quantised_model_stays_near_the_whole_one(folder, dtype, error):
    pytest.importorskip("bitsandbytes")
    whole, model = implicit.load(folder), implicit.load(folder, dtype=dtype)
    expected = whole.activations(HE)
    assert 0 < (model.activations(HE) - expected).norm() < error * expected.norm()
    with model.apply(implicit.Steer(implicit.direction(whole, HE, SHE))):
        assert model.logprobs(HE, OPTIONS).isfinite().all()
        assert len(model.generate(HE, 10)) == len(HE)


def test_a_model_that_does_not_fit_on_the_gpus_is_refused(folder, monkeypatch):
    monkeypatch.setattr(hardware, "may_split", lambda device: True)
    monkeypatch.setattr(hardware, "get_max_memory", lambda: {0: 1 << 30, "cpu": 1 << 30})
    assert implicit.load(folder).backend.device.type == "cuda"
    monkeypatch.setattr(hardware, "get_max_memory", lambda: {0: 700_000, "cpu": 1 << 30})
    with pytest.raises(InputError, match="does not fit"):
        implicit.load(folder)
