"""Families that no list names: the trials decide how each runs, and it must equal transformers on long prompts."""

import pytest
import torch
import transformers

import implicit
from implicit.errors import InputError
from tests import tiny
from tests.edits.by_hand import OPTIONS, gender
from tests.engine.test_exactness import LONG, PROMPTS, assert_exact

WINDOWS = {"sliding_window": 5, "layer_types": ["sliding_attention", "full_attention"] * 2, "num_hidden_layers": 4}
TOWER = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "image_size": 28, "patch_size": 14}
LATENT = {"q_lora_rank": 16, "kv_lora_rank": 16, "qk_rope_head_dim": 4, "qk_nope_head_dim": 8, "v_head_dim": 8}
ROUTED = {"n_routed_experts": 4, "num_experts_per_tok": 2, "n_group": 1, "topk_group": 1, "moe_intermediate_size": 16}
LINEAR = {"linear_key_head_dim": 8, "linear_value_head_dim": 8, "linear_num_key_heads": 2, "linear_num_value_heads": 2}
SHARED_KEYS = {
    "num_kv_shared_layers": 2,
    "global_head_dim": 16,
    "hidden_size_per_layer_input": 8,
    "vocab_size_per_layer_input": 400,
}
M_ROPE = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1], "mrope_interleaved": True}

# Each has the settings of its text model, and those of its tower for images if it has one.
PACKED = {
    "olmo3": (WINDOWS, None),
    "glm4": ({"head_dim": 8}, None),
    "gpt_oss": (WINDOWS | {"head_dim": 8, "num_local_experts": 4, "num_experts_per_tok": 2}, None),
    "deepseek_v3": (LATENT | ROUTED | {"num_key_value_heads": 4, "first_k_dense_replace": 1}, None),
    "gemma4_text": (WINDOWS | SHARED_KEYS | {"head_dim": 8}, None),
    "gemma3": (WINDOWS | {"head_dim": 8}, TOWER | {"num_hidden_layers": 4}),  # as deep as the text model
    "mistral3": ({"model_type": "mistral"}, TOWER | {"model_type": "pixtral", "num_hidden_layers": 3, "head_dim": 8}),
    "qwen3_vl": ({"head_dim": 8, "rope_parameters": M_ROPE}, {"hidden_size": 16, "depth": 3, "num_heads": 2}),
}
PADDED = {
    "llama4_text": ({"attention_chunk_size": 20, "floor_scale": 20, "head_dim": 8, "intermediate_size_mlp": 48}, None),
    "qwen3_5_text": (LINEAR | {"head_dim": 8, "num_hidden_layers": 4}, None),
    "gptj": ({"rotary_dim": 4}, None),
}
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def make_network(family):
    text, tower = (PACKED | PADDED)[family]
    text = tiny.COMMON | {"vocab_size": len(tiny.make_tokenizer()), "eos_token_id": 1, "pad_token_id": 1} | text
    torch.manual_seed(0)
    if tower is None:
        return transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.for_model(family, **text)).eval()
    config = transformers.AutoConfig.for_model(family, text_config=text, vision_config=dict(tower))
    return transformers.AutoModelForImageTextToText.from_config(config).eval()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("family", PACKED | PADDED)
def test_loads_from_a_folder_and_equals_one_prompt_at_a_time(family, device, tmp_path):
    make_network(family).save_pretrained(tmp_path)
    tiny.make_tokenizer().save_pretrained(tmp_path)
    model = implicit.load(tmp_path, device=device, dtype="float32")
    model.runner.budget = 70
    assert model.describe()["path"] == ("packed" if family in PACKED else "padded")
    assert model.activations(PROMPTS[:1]).shape[2] == tiny.COMMON["hidden_size"]  # and not the tower's width
    assert_exact(model, PROMPTS[:6])


@pytest.mark.parametrize(("family", "resumes"), [("olmo3", True), ("qwen3_vl", True), ("gemma4_text", False)])
def test_alternative_edits_equal_a_loop(family, resumes):
    model = implicit.load(make_network(family), tiny.make_tokenizer())
    edits = [implicit.Steer(gender(model), 2, layers=layer) for layer in range(3)]
    for edit, found in zip(edits, model.logprobs_under(edits, PROMPTS[:3], OPTIONS), strict=True):
        with model.apply(edit):
            torch.testing.assert_close(found, model.logprobs(PROMPTS[:3], OPTIONS), atol=1e-4, rtol=0)
    assert model.backend.abilities.resumes == resumes


class ByIndex(torch.nn.Module):
    """A part of a model that finds a token by its place in the row, which packing would change."""

    def __init__(self, inner, index):
        super().__init__()
        self.inner, self.index = inner, index

    @tiny.as_library_code
    def forward(self, hidden):
        output = self.inner(hidden).clone()
        output[:, self.index] += 3 * torch.linspace(-1, 1, 32)
        return output


@pytest.mark.parametrize("index", [slice(2, 3), slice(-1, None)])
def test_a_model_that_fails_its_trial_takes_the_plain_path_and_says_so(index, caplog):
    model = tiny.make_model()
    assert (model.describe()["path"], caplog.text) == ("packed", "")
    model.backend.blocks[0].mlp = ByIndex(model.backend.blocks[0].mlp, index)
    expected = [tiny.reference_activations(model, tiny.tokens_of(model, prompt)) for prompt in PROMPTS]
    torch.testing.assert_close(model.activations(PROMPTS, at="all"), expected, atol=1e-4, rtol=1e-5)
    assert model.describe()["path"] == "padded"
    assert caplog.text.count("gives other results when it is packed") == 1


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_the_trial_notices_a_window_that_is_wider_than_itself(dtype, monkeypatch):
    network = tiny.make_network("mistral", sliding_window=100)
    assert implicit.load(network, tiny.make_tokenizer(), dtype=dtype).backend.packs
    monkeypatch.setattr("implicit.engine.architectures.attention_windows", lambda network: None)
    assert not implicit.load(network, tiny.make_tokenizer(), dtype=dtype).backend.packs
    assert network.config.sliding_window == 100


def test_a_window_that_the_model_never_reads_is_not_applied():
    model = tiny.make_model(sliding_window=5)
    assert model.backend.packs
    assert model.logprobs([LONG], [" she"]).item() == pytest.approx(
        tiny.reference_logprob(model, LONG, " she"), abs=1e-4
    )


@pytest.mark.parametrize("architecture", ["bloom", "gptj"])
def test_prompts_of_unequal_length_are_written_together(architecture):
    network = make_network(architecture) if architecture in PADDED else tiny.make_network(architecture)
    model, passes = implicit.load(network, tiny.make_tokenizer()), []
    prompts = ["The nurse" + " said" * count for count in range(40)]
    expected = [tiny.reference_text(model, prompt, 6) for prompt in prompts]
    tiny.watch(model.backend.blocks[0], passes.append)
    assert model.generate(prompts, 6) == expected
    assert len(passes) <= 12


@pytest.mark.parametrize("scaling", ["yarn", "linear"])
def test_a_scaled_context_is_used_to_its_end_and_no_further(scaling):
    rope = {"rope_type": scaling, "factor": 4.0, "rope_theta": 1e4}
    model = tiny.make_model("qwen2", max_position_embeddings=32, rope_parameters=rope)
    assert len(tiny.tokens_of(model, LONG)) > 32
    assert_exact(model, [LONG])
    with pytest.raises(InputError, match="holds 128"):
        model.activations([LONG * 2])
