"""Sources, devices, and the one line that each failure gives."""

import json
from unittest.mock import Mock

import pytest
import torch
import transformers
from huggingface_hub import errors as hub_errors
from safetensors.torch import load_file, save_file

import implicit
from implicit.engine import hardware, load_renderer
from implicit.errors import InputError
from tests import tiny
from tests.engine.test_backends import import_nnsight

PROMPTS = ["The nurse said that she was late", "The nurse was early", "x"]


@pytest.fixture
def folder(tmp_path):
    tiny.make_network().save_pretrained(tmp_path / "model")
    tiny.make_tokenizer().save_pretrained(tmp_path / "model")
    return tmp_path / "model"


def refusal(*args, **kwargs):
    with pytest.raises(InputError) as caught:
        implicit.load(*args, **kwargs)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def assert_is_the_tiny_model(model):
    plain = tiny.make_model()
    torch.testing.assert_close(model.activations(PROMPTS), plain.activations(PROMPTS), atol=1e-4, rtol=0)
    torch.testing.assert_close(
        model.logprobs(PROMPTS, [" he was"]), plain.logprobs(PROMPTS, [" he was"]), atol=1e-4, rtol=0
    )
    assert model.generate(PROMPTS, 4) == plain.generate(PROMPTS, 4)


def test_a_folder_loads_without_a_progress_bar_in_the_log(folder, capsys):
    capsys.readouterr()
    assert_is_the_tiny_model(implicit.load(folder, device="cpu", dtype="float32"))
    assert capsys.readouterr().err == ""
    transformers.AutoModelForCausalLM.from_pretrained(folder)
    assert "Loading weights" in capsys.readouterr().err


def test_tokens_are_counted_without_weights(folder):
    (folder / "model.safetensors").unlink()
    assert load_renderer(folder).count_tokens(["The nurse said", "The nurse was"]) == (8, 5)


def test_another_dtype_leaves_the_callers_weights_alone():
    network = tiny.make_network()
    model = implicit.load(network, tiny.make_tokenizer(), dtype="bfloat16")
    assert (model.describe()["dtype"], network.dtype) == ("bfloat16", torch.float32)
    assert model.backend.network.model.rotary_emb.inv_freq.dtype == torch.float32
    assert_is_the_tiny_model(implicit.load(network, tiny.make_tokenizer()))


@pytest.mark.parametrize("on_disk", [["model.layers.1"], ["model.embed_tokens", "model.layers.2", "lm_head"]])
def test_a_model_offloaded_by_accelerate(folder, tmp_path, on_disk):
    parts = [
        "model.embed_tokens",
        "model.rotary_emb",
        "model.norm",
        "lm_head",
        *(f"model.layers.{n}" for n in range(3)),
    ]
    places = {part: "disk" if part in on_disk else "cpu" for part in parts}
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, device_map=places, offload_folder=tmp_path)
    assert_is_the_tiny_model(implicit.load(network))
    assert network.get_submodule(on_disk[0]).state_dict().popitem()[1].is_meta
    assert "split or offloaded" in refusal(network, dtype="bfloat16")


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (hub_errors.GatedRepoError("403", response=Mock(headers={})), "it is gated"),
        (hub_errors.RepositoryNotFoundError("404", response=Mock(headers={})), "no such folder or public hub model"),
        (hub_errors.RevisionNotFoundError("404", response=Mock(headers={})), "no such revision"),
        (hub_errors.LocalEntryNotFoundError("no connection"), "hub cannot be reached"),
    ],
)
def test_hub_failures(monkeypatch, error, message):
    monkeypatch.setattr("transformers.utils.hub.hf_hub_download", Mock(side_effect=error))
    assert message in refusal("nobody/nothing")


def test_offline_and_not_in_the_cache(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "hub cannot be reached" in refusal("nobody/nothing")


def test_a_missing_folder(tmp_path):
    assert "no such folder" in refusal(tmp_path / "absent")


@pytest.mark.parametrize("kind", ["bert", "t5"])
def test_a_model_that_is_not_causal_is_refused_before_its_weights_load(tmp_path, kind):
    transformers.AutoConfig.for_model(kind).save_pretrained(tmp_path)
    assert f"({kind}) is not a causal language model" in refusal(tmp_path)


def test_a_folder_without_a_tokenizer(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()
    assert "no tokenizer files" in refusal(folder)


def test_weights_that_are_cut_short(folder):
    path = folder / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-100])
    assert "weights are damaged" in refusal(folder)


def test_weights_that_are_missing_are_not_made_up(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["lm_head.weight"]
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    assert "no weights for lm_head.weight" in refusal(folder)


def test_weights_of_another_shape_are_not_made_up(folder):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"intermediate_size": 64}))
    assert "the shape of model.layers.0.mlp.down_proj.weight" in refusal(folder)


def test_bad_arguments(folder):
    assert "Cannot load a int" in refusal(3)
    assert "Pass one" in refusal(tiny.make_network())
    assert "not a causal" in refusal(tiny.make_network().model, tiny.make_tokenizer())
    assert "meta device" in refusal(tiny.make_network().to("meta"), tiny.make_tokenizer())
    assert "Unknown dtype" in refusal(folder, dtype="int4")
    assert "not available" in refusal(folder, device="cuda:99")
    assert "Unknown back end" in refusal(folder, backend="lens")


def test_weights_spread_over_gpus_leave_room_to_run(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(hardware, "get_max_memory", lambda: {0: 100, 1: 50, "cpu": 1000})
    limits = [hardware.placement(torch.device("cuda"), size)["max_memory"] for size in (10, 127, 500)]
    assert limits == [{0: 80, 1: 40}, {0: 90, 1: 45}, {0: 95, 1: 47}]
    assert hardware.placement(torch.device("cuda:1")) == {"device_map": torch.device("cuda:1")}


@pytest.mark.parametrize(("supported", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_arm_gets_bfloat16_only_where_it_has_the_instructions(monkeypatch, supported, dtype):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: supported, raising=False)
    assert hardware.pick_dtype(None, torch.device("cpu")) == dtype


def test_attention_scores_are_capped_even_if_the_model_came_with_sdpa():
    network, tokenizer = tiny.make_network("gemma2"), tiny.make_tokenizer()
    network.set_attn_implementation("eager")
    expected = implicit.load(network, tokenizer).activations(PROMPTS)
    network.config._attn_implementation = "sdpa"  # the default in transformers 5.17
    torch.testing.assert_close(implicit.load(network, tokenizer).activations(PROMPTS), expected)
    assert network.config._attn_implementation == "sdpa"
    with pytest.raises(InputError, match='attn_implementation="eager"'):
        implicit.load(import_nnsight().NNsight(network), tokenizer)


def test_a_saved_model_keeps_the_cap_on_its_attention_scores(tmp_path):
    network, tokenizer = tiny.make_network("gemma2"), tiny.make_tokenizer()
    network.set_attn_implementation("eager")
    for part in (network, tokenizer):
        part.save_pretrained(tmp_path)
    found = implicit.load(tmp_path, device="cpu", dtype="float32").activations(PROMPTS)
    torch.testing.assert_close(found, implicit.load(network, tokenizer).activations(PROMPTS))
