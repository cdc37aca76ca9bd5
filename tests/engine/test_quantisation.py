"""Models in 8 and 4 bits, against the same model as transformers quantises and runs it."""

import pytest
import torch

import implicit
from implicit.engine import pretrained, quantisation
from implicit.errors import InputError
from implicit.store.identity import digest_weights
from tests import tiny

pytest.importorskip("bitsandbytes")

PROMPTS = ["The nurse said that", "The nurse said that she was late", "Today the topic is"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    tiny.make_network(hidden_size=128, intermediate_size=256, initializer_range=0.05).save_pretrained(folder)
    tiny.make_tokenizer().save_pretrained(folder)
    return folder


@pytest.mark.parametrize("dtype", ["int8", "nf4"])
def test_equals_the_quantised_model_run_alone_and_not_the_whole_one(folder, dtype):
    model, whole = implicit.load(folder, dtype=dtype), implicit.load(folder)
    found = model.activations(PROMPTS)
    alone = torch.stack([tiny.reference_activations(model, tiny.tokens_of(model, text))[-1] for text in PROMPTS])
    assert model.describe()["dtype"] == dtype
    assert (found - alone).norm() < (found - whole.activations(PROMPTS)).norm() < 0.4 * found.norm()


@pytest.mark.parametrize("dtype", ["int8", "nf4"])
def test_the_digest_covers_the_scales_and_outlasts_a_run(folder, dtype):
    model = implicit.load(folder, dtype=dtype)
    network = model.backend.network
    before = digest_weights(network)
    model.activations(PROMPTS)
    assert digest_weights(network) == before
    layer = model.backend.blocks[1].mlp.up_proj
    (layer.state.SCB if dtype == "int8" else layer.weight.quant_state.absmax)[0] *= 2
    assert digest_weights(network) != before


@pytest.mark.parametrize("dtype", ["int8", "nf4", None])
def test_the_size_is_known_before_loading(folder, dtype):
    network = implicit.load(folder, dtype=dtype).backend.network
    size = sum(tensor.nbytes for tensor in network.state_dict().values())
    empty = pretrained.without_weights(str(folder), None, network.dtype, None, False)
    assert quantisation.weight_bytes(empty, dtype) == pytest.approx(size, rel=0.03)


def test_a_model_in_memory_is_not_quantised():
    with pytest.raises(InputError, match="give its hub name or folder"):
        implicit.load(tiny.make_network(), tiny.make_tokenizer(), dtype="nf4")
