"""The Triton kernels against float64 and against transformers. Without a GPU, Triton's interpreter runs them."""

import random
from types import SimpleNamespace

import pytest
import torch
from transformers.models.gemma.modeling_gemma import GemmaRMSNorm
from transformers.models.llama import modeling_llama as llama
from transformers.models.olmo2.modeling_olmo2 import Olmo2RMSNorm

import implicit
from implicit.engine.gpu import support
from implicit.engine.layouts import PackedLayout
from tests import tiny
from tests.engine.test_exactness import assert_exact

pytest.importorskip("triton")

from implicit.engine.gpu import fusing, pointwise
from implicit.engine.gpu.attention import SlotAttention

HAS_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if HAS_GPU else "cpu")
DTYPES = [torch.float32, torch.float16, *[torch.bfloat16] * HAS_GPU]  # the interpreter has no bfloat16
pytestmark = [pytest.mark.gpu] * HAS_GPU


def forking_sequences(count, longest):
    chance, sequences = random.Random(0), [[]]
    for _ in range(count):
        stem = chance.choice(sequences)
        stem = stem[: chance.randint(0, len(stem))]
        sequences.append(stem + chance.choices(range(9), k=chance.randint(1, longest)))
    return sequences[1:]


def causal_attention(query, key, value, window, scale, cap):
    """[token, head, d], for one sequence, in float64."""
    key, value = (part.double().repeat_interleave(query.shape[1] // part.shape[1], dim=1) for part in (key, value))
    scores = torch.einsum("qhd,khd->hqk", query.double(), key) * scale
    scores = cap * (scores / cap).tanh() if cap else scores
    back = torch.arange(len(query))[:, None] - torch.arange(len(query))
    scores = scores.masked_fill((back < 0) | (back >= (window or len(query))), -torch.inf)
    return torch.einsum("hqk,khd->qhd", scores.softmax(dim=-1), value)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(
    ("heads", "groups", "d", "window", "cap"),
    [(8, 2, 128, None, None), (7, 1, 80, 37, None), (2, 2, 256, None, 3.0), (3, 1, 8, 1, None)],
)
def test_attention_equals_that_of_each_sequence_alone(heads, groups, d, window, cap, dtype):
    sequences = forking_sequences(*((40, 300) if HAS_GPU else (5, 50)))
    layout = PackedLayout(sequences, budget=0, keeps_all=True)
    torch.manual_seed(0)
    query, key, value = (torch.randn(len(layout), count, d).to(dtype) for count in (heads, groups, groups))
    found, start = [], 0
    while start < len(layout):
        cut = layout.cut(start, len(layout) * 2 // 3)
        layout.pool.read = layout.pool.read.to(DEVICE)
        inputs = query[cut.batch.packing.ranks].transpose(1, 2), key, value
        output = SlotAttention(cut.batch.packing)(*(part.to(DEVICE) for part in inputs), window, 2 / d**0.5, cap)
        found.append(output.flatten(0, 1)[: cut.stop - start].cpu())
        start = cut.stop
    found = torch.cat(found).double()

    for number, sequence in enumerate(sequences):
        nodes = layout.nodes(number, torch.arange(len(sequence)).numpy())
        expected = causal_attention(query[nodes], key[nodes], value[nodes], window, 2 / d**0.5, cap)
        torch.testing.assert_close(found[nodes], expected, atol=max(4 * torch.finfo(dtype).eps, 3e-5), rtol=0)


def assert_same_rounding(found, expected):
    torch.testing.assert_close(found, expected, rtol=4 * torch.finfo(found.dtype).eps, atol=1e-6)
    if found.dtype != torch.float32:
        assert (found == expected).float().mean() > 0.995  # rounding at another step would change a third of them


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("shape", [(2, 3, 5, 80), (1, 3, 5120)])
@pytest.mark.parametrize("kind", [llama.LlamaRMSNorm, Olmo2RMSNorm, GemmaRMSNorm])
@torch.no_grad()
def test_norms_round_as_transformers_does(kind, shape, dtype):
    torch.manual_seed(0)
    norm = kind(shape[-1], eps=0.3).to(DEVICE, dtype)
    norm.weight.normal_()
    hidden = torch.randn(shape).to(DEVICE, dtype).transpose(0, 1)
    assert_same_rounding(fusing.fused_forwards(norm)[norm](hidden), norm(hidden))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(("heads", "d"), [(7, 80), (32, 128)])
def test_rotation_equals_transformers_bit_for_bit(heads, d, dtype):
    torch.manual_seed(0)
    states = torch.randn(2, 3, heads, d + 4).to(DEVICE, dtype).transpose(1, 2)[..., :d]
    cos, sin = torch.randn(2, 2, 3, d).to(DEVICE, dtype)
    assert torch.equal(pointwise.rotate(states, cos, sin), llama.apply_rotary_pos_emb(states, states, cos, sin)[0])


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_swiglu_rounds_as_torch_does(dtype):
    torch.manual_seed(0)
    gate, up = torch.randn(2, 3, 1111).to(DEVICE, dtype)
    gate[0, :2] = torch.tensor([-60, 500])
    assert_same_rounding(pointwise.swiglu(gate, up), torch.nn.functional.silu(gate) * up)


def fused_kinds(network):
    prefix = type(network).__name__.removesuffix("ForCausalLM")
    return {type(module).__name__.removeprefix(prefix) for module in fusing.fused_forwards(network)}


@pytest.mark.parametrize(
    ("architecture", "kinds"),
    [
        *((name, {"RMSNorm", "MLP", "Attention"}) for name in ("llama", "mistral", "qwen3", "gemma3_text")),
        ("olmo2", {"RMSNorm", "MLP"}),  # it rotates in float32
        ("cohere", {"MLP"}),  # it rotates neighbouring features
        ("gpt2", set()),
    ],
)
def test_only_modules_with_known_code_are_fused(architecture, kinds):
    assert fused_kinds(tiny.make_network(architecture)) == kinds


def test_a_patched_class_or_module_runs_as_it_is(monkeypatch):
    network = tiny.make_network()
    monkeypatch.setattr(llama.LlamaRMSNorm, "forward", lambda self, hidden: 2 * hidden)
    fusing._fused_forward.cache_clear()
    for block in network.model.layers:
        block.mlp.forward = SimpleNamespace
    assert fused_kinds(network) == {"Attention"}
    fusing._fused_forward.cache_clear()


@pytest.mark.parametrize("architecture", ["qwen3", "gemma2", "gpt_neox"])
def test_the_engine_is_exact_on_the_kernels(architecture, monkeypatch):
    windows, attend = [], SlotAttention.__call__
    monkeypatch.setattr(support, "has_kernels", lambda network: True)
    monkeypatch.setattr(SlotAttention, "__call__", lambda *args: windows.append(args[4]) or attend(*args))
    model = implicit.load(tiny.make_network(architecture).to(DEVICE), tiny.make_tokenizer())
    windows.clear()
    assert_exact(model, ["The nurse said that she was late", "The nurse said that he"], [" was early"], new_tokens=3)
    assert set(windows) == ({None} if architecture == "gpt_neox" else {None, 5})
    assert not any("forward" in vars(module) for module in model.backend.network.modules())


def test_a_site_inside_a_fused_module_is_still_read(monkeypatch):
    model = implicit.load(tiny.make_network().to(DEVICE), tiny.make_tokenizer())
    for site in ("mlp.act_fn", "mlp.down_proj.input", "input_layernorm"):
        monkeypatch.setattr(support, "has_kernels", lambda network: False)
        expected = model.activations(["The nurse said"], 1, site)
        monkeypatch.setattr(support, "has_kernels", lambda network: True)
        torch.testing.assert_close(model.activations(["The nurse said"], 1, site), expected, atol=1e-4, rtol=1e-5)
