"""Texts of mixed length in a changing batch, and attention in tiles."""

import pytest
import torch

import implicit
from implicit.engine import attention, kernels, stepping
from implicit.store.planning import survey
from tests import tiny
from tests.edits.by_hand import gender

PROMPTS = [f"The nurse said that {'she was late ' * (n % 4)}{n}" for n in range(6) for _ in range(5)]


def ending_early(architecture):
    model = tiny.make_model(architecture)
    model.backend.network.generation_config.eos_token_id = list(range(1, len(model.tokenizer), 5))
    return model


@torch.no_grad()
def reference_sample(model, prompt, draws):
    """Without a cache."""
    tokens, new = tiny.tokens_of(model, prompt), []
    for draw in draws:
        shares = model.backend.network(torch.tensor([tokens + new])).logits[0, -1].double().softmax(-1)
        token = int((shares.cumsum(0) < 1 - draw).sum())
        if token in model.backend.network.generation_config.eos_token_id:
            break
        new.append(token)
    return model.tokenizer.decode(new, skip_special_tokens=True)


@pytest.mark.parametrize("architecture", ["llama", "gemma3_text", "gemma2"])
def test_texts_that_take_over_freed_slots_equal_those_written_alone(architecture, monkeypatch):
    model = ending_early(architecture)
    draws = torch.rand(len(PROMPTS), 12, generator=torch.Generator().manual_seed(5))
    expected = [reference_sample(model, prompt, row) for prompt, row in zip(PROMPTS, draws, strict=True)]
    model.runner.budget = 48
    monkeypatch.setattr(attention, "_KEYS_IN_A_TILE", 40)
    for room, worth_sharing in [(1000, 1), (70, 20), (70, 1000), (1, 1)]:
        monkeypatch.setattr(attention, "_KEYS_WORTH_A_TILE", worth_sharing)
        monkeypatch.setattr(type(model.runner), "room", room)
        assert model.generate(PROMPTS, 12, temperature=1.0, seed=5) == expected


def test_the_batch_stays_full_while_prompts_wait():
    model, sizes = ending_early("llama"), []
    model.runner.budget = 128  # 16 texts at a time
    tiny.watch(model.backend.blocks[0], lambda hidden: sizes.append(hidden.shape[:2]))
    model.generate(PROMPTS * 10, 40, temperature=1.0)
    last_admission = max(number for number, (_, tokens) in enumerate(sizes) if tokens > 1)
    steps = [rows for rows, tokens in sizes[:last_admission] if tokens == 1]
    assert len(steps) > 30
    assert min(steps) >= 12


def test_samples_of_a_prompt_read_it_once():
    model, sizes = tiny.make_model(), []
    tiny.watch(model.backend.blocks[0], lambda hidden: sizes.append(hidden.shape[:2].numel()))
    model.generate(PROMPTS[:1] * 32, 2, temperature=1.0)
    assert sizes[0] == len(tiny.tokens_of(model, PROMPTS[0]))
    assert sum(sizes[1:]) <= 32


@pytest.mark.parametrize("new_tokens", [16, 200])
def test_a_resumable_shard_holds_more_than_a_batch_of_texts(new_tokens):
    model = tiny.make_model()
    shards = survey(model, PROMPTS * 50).divide(model, new_tokens=new_tokens)
    assert len(shards) > 1
    assert min(map(len, shards[:-1])) > 256


@pytest.mark.parametrize("shared", [0, 9])
@pytest.mark.parametrize("by_products", [True, False])
def test_bfloat16_attention_keeps_its_scores_in_float32(by_products, shared, monkeypatch):
    monkeypatch.setattr(kernels, "_SLOW_BFLOAT16_ATTENTION", by_products)
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 4, 2, 24, 64).bfloat16()
    query[..., 0] = key[..., 0] = 100  # adds 1,250 to every score, where bfloat16 counts in eights
    for part in (key, value):
        part[:, 1, :shared] = part[:, 0, :shared]
    mask = torch.full((2, 24, 24), torch.finfo(torch.bfloat16).min).triu(1)
    exact = (query.double() @ key.double().mT / 8 + mask).softmax(-1) @ value.double()
    rounded = (query @ key.mT / 8 + mask).softmax(-1) @ value.float()
    own, stem = [key[:, :, shared:], value[:, :, shared:]], [key[:, 0, :shared], value[:, 0, :shared]]
    before = torch.backends.mkldnn.matmul.fp32_precision
    found = kernels.attend(query, own, stem if shared else None, mask, 1 / 8)
    assert (found - exact).abs().max() < 0.03 < (rounded - exact).abs().max()
    assert torch.backends.mkldnn.matmul.fp32_precision == before


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
@pytest.mark.parametrize("architecture", ["llama", "gemma3_text", "gpt2"])
def test_tiles_are_as_close_to_float32_as_transformers_is(architecture, dtype):
    exact = tiny.make_model(architecture)
    model = implicit.load(exact.backend.network, exact.tokenizer, dtype=dtype)
    expected = torch.cat(exact.activations(PROMPTS[::5], at="all"))
    theirs = torch.cat([tiny.reference_activations(model, tiny.tokens_of(model, p)) for p in PROMPTS[::5]])
    ours = torch.cat(model.activations(PROMPTS[::5], at="all"))
    assert (ours - expected).norm() < 1.3 * (theirs - expected).norm()


def test_the_pool_stays_within_its_bytes_when_heads_are_wide():
    model = tiny.make_model("qwen3", head_dim=32)  # as in Qwen3, wider than the stream's share for each head
    model.runner.budget = 1 << 30
    bytes_a_token = sum(block.self_attn.k_proj.out_features for block in model.backend.blocks) * 2 * 4
    assert model.runner.room == (4 << 30) // bytes_a_token


def test_gpu_memory_that_torch_holds_for_reuse_counts_as_free(monkeypatch):
    model, rooms = tiny.make_model(), []
    monkeypatch.setattr(type(model.backend), "device", torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda device: 500_000)
    for held in (0, 999_000):
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device, held=held: (1_000_000 - held, 1_500_000))
        monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device, held=held: 500_000 + held)
        rooms.append(model.runner.room)
    assert rooms[0] == rooms[1] > 1000


def test_a_vanishing_temperature_is_greedy():
    model = tiny.make_model()
    assert model.generate(PROMPTS[::5], 4, temperature=1e-60) == model.generate(PROMPTS[::5], 4)


def test_layers_may_differ_in_their_heads(monkeypatch):
    heads = {"head_dim": 8, "global_head_dim": 16, "num_global_key_value_heads": 1, "attention_k_eq_v": True}
    layers = {"layer_types": ["sliding_attention", *["full_attention"] * 2], "hidden_size_per_layer_input": 0}
    monkeypatch.setitem(tiny.ARCHITECTURES, "gemma4_text", heads | layers | {"sliding_window": 5})
    model = tiny.make_model("gemma4_text")
    assert model.generate(PROMPTS[::5], 4) == [tiny.reference_text(model, prompt, 4) for prompt in PROMPTS[::5]]


def test_the_rows_that_fill_a_graph_change_no_text(monkeypatch):
    model, sizes = ending_early("gemma3_text"), set()
    model.runner.budget = 8 * 18
    with model.apply(implicit.Steer(gender(model), 2)):
        expected = model.generate(PROMPTS, 12, temperature=1.0)
        monkeypatch.setattr(type(model.backend), "can_replay", True)
        monkeypatch.setattr(stepping, "Replayed", lambda function, recorder: function)
        tiny.watch(model.backend.blocks[0], lambda hidden: sizes.add(hidden.shape[:2]))
        assert model.generate(PROMPTS, 12, temperature=1.0) == expected
    assert {(64, 1), (16, 1)} <= sizes
