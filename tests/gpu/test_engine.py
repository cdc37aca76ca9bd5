"""The engine on a GPU, against transformers there and against itself on the CPU."""

import gc
import pickle

import pytest
import torch

import implicit
from implicit.edits import Edit
from implicit.engine import averaging, decoders
from implicit.engine.gpu import support
from implicit.engine.gpu.graphs import noting_waits
from implicit.errors import InputError
from tests import tiny
from tests.edits import by_hand
from tests.engine import test_backends, test_decoding
from tests.engine.test_exactness import PROMPTS, assert_exact

pytestmark = pytest.mark.gpu

CLOSE = {"atol": 1e-4, "rtol": 1e-4}
MANY = [f"{n} The nurse said that {'she was late ' * (n % 7)}" for n in range(90)]


class Halving(Edit):
    """It keeps its tensor on the CPU, and computes there."""

    def __init__(self):
        super().__init__(1, "from 1", "resid_post", None, factor=torch.full((32,), 0.5))

    def change(self, index, hidden, source):
        return (hidden.cpu() * self.factor).to(hidden)


EDITS = {
    "steer": lambda model: implicit.Steer(by_hand.gender(model), 3, layers=[0, 1]),
    "steer last": lambda model: implicit.Steer(by_hand.gender(model), 3, at="last"),
    "steer late": lambda model: implicit.Steer(by_hand.gender(model), 3, at="from 2"),
    "erase": lambda model: implicit.Erase(by_hand.gender(model)),
    "low rank": lambda model: implicit.LowRank(
        model, torch.eye(32)[None, :, :2], torch.ones(1, 2), torch.ones(1, 2, 32), 1
    ),
    "patch": lambda model: implicit.Patch([(prompt, "Today he") for prompt in by_hand.PROMPTS], 1),
    "custom": lambda model: Halving(),
}


def on_gpu(model, **options):
    return implicit.load(model.backend.network, model.tokenizer, device="cuda", **options)


@pytest.fixture
def replays(monkeypatch):
    graphs, replay = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda graph: graphs.append(id(graph)) or replay(graph))
    return graphs


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_equals_one_prompt_at_a_time(architecture):
    model = on_gpu(tiny.make_model(architecture))
    assert_exact(model, PROMPTS)
    model.runner.budget = 70
    assert_exact(model, PROMPTS)


@pytest.mark.parametrize("architecture", ["llama", "gemma2"])
def test_is_exact_without_triton(architecture, monkeypatch, replays):
    assert support.has_kernels(on_gpu(tiny.make_model()).backend.network)
    monkeypatch.setattr(support, "has_kernels", lambda network: False)
    assert_exact(on_gpu(tiny.make_model(architecture)), PROMPTS)
    assert not replays


@pytest.mark.parametrize("library", test_backends.LIBRARIES)
def test_other_back_ends_agree(library):
    if library == "nnsight":
        test_backends.import_nnsight()
    plain = tiny.make_model("gemma3_text")
    test_backends.assert_agree(on_gpu(plain, backend=library), plain)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
@pytest.mark.parametrize("architecture", ["llama", "qwen3", "gemma2", "gemma3_text", "olmo2", "gpt2", "mixtral"])
def test_is_as_close_to_float32_as_transformers_is(architecture, dtype):
    exact = tiny.make_model(architecture)
    model = on_gpu(exact, dtype=dtype)
    expected = torch.cat(exact.activations(MANY, at="all"))
    theirs = torch.cat([tiny.reference_activations(model, tiny.tokens_of(model, prompt)) for prompt in MANY])
    ours = torch.cat(model.activations(MANY, at="all"))
    assert (ours - expected).norm(dim=-1).median() < 1.2 * (theirs - expected).norm(dim=-1).median()
    assert model.generate(MANY, 10, temperature=1.0) == model.generate(MANY, 10, temperature=1.0)


@pytest.mark.parametrize("architecture", ["llama", "phi"])
def test_logits_are_float32_under_bfloat16(architecture):
    model = on_gpu(tiny.make_model(architecture), dtype="bfloat16")
    head, answers = model.backend.network.lm_head, [" she", " he", " was", " late"]
    for weight in head.parameters():
        weight.data.normal_(std=2)
    hidden = model.activations(MANY[:1], site="lm_head.input")[0].cuda().bfloat16()
    found = model.logprobs(MANY[:1], answers)[0].double()
    tokens = [tiny.tokens_of(model, answer)[1] for answer in answers]
    with torch.no_grad():
        rounded = head(hidden[0]).double().log_softmax(-1)[tokens].cpu()
        exact = head.double()(hidden[0].double()).log_softmax(-1)[tokens].cpu()
    assert (found - exact).abs().max() < 1e-4 < 1e-2 < (rounded - exact).abs().max()


def test_means_over_many_batches_equal_the_cpus_and_repeat_exactly(monkeypatch):
    plain = tiny.make_model()
    model, expected = on_gpu(plain), torch.stack([each[1:].mean(dim=0) for each in plain.activations(MANY, at="all")])
    model.runner.budget = 64
    monkeypatch.setattr(averaging, "_NUMBERS_IN_A_PIECE", 300)
    torch.testing.assert_close(model.activations(MANY, at="mean"), expected, **CLOSE)
    assert torch.equal(model.activations(MANY, at="mean"), model.activations(MANY, at="mean"))


@pytest.mark.parametrize("kind", EDITS)
def test_edits_act_as_on_the_cpu(kind, replays):
    plain = tiny.make_model()
    model, edit = on_gpu(plain), EDITS[kind](plain)
    unedited = plain.generate(by_hand.PROMPTS, 12)
    found, expected = (each.logprobs_under([edit, []], by_hand.PROMPTS, by_hand.OPTIONS) for each in (model, plain))
    torch.testing.assert_close(found, expected, **CLOSE)
    with model.apply(edit), plain.apply(edit):
        torch.testing.assert_close(model.activations(by_hand.PROMPTS), plain.activations(by_hand.PROMPTS), **CLOSE)
        assert model.generate(by_hand.PROMPTS, 12) == plain.generate(by_hand.PROMPTS, 12) != unedited
    assert bool(replays) == (kind != "custom")


@pytest.mark.parametrize("architecture", ["llama", "gemma2"])
def test_graphs_of_several_sizes_write_what_the_cpu_writes(architecture, replays):
    plain = test_decoding.ending_early(architecture)
    model, expected = on_gpu(plain), plain.generate(MANY, 30, temperature=1.0)
    assert model.generate(MANY, 30, temperature=1.0) == expected
    assert len(set(replays)) > 1
    model.runner.budget = 8 * 18  # texts wait for a seat, so the batch grows again after it shrank
    assert model.generate(MANY, 30, temperature=1.0) == expected


def test_a_hook_of_the_users_sees_every_step(replays):
    model, passes = on_gpu(tiny.make_model()), []
    model.backend.network.generation_config.eos_token_id = []
    with model.backend.blocks[1].mlp.register_forward_hook(lambda *_: passes.append(1)):
        hooked = model.generate(MANY[:1], 12)
    assert (len(passes), len(replays)) == (12, 0)
    assert model.generate(MANY[:1], 12) == hooked
    assert len(replays) == 10


def test_a_model_that_branches_on_a_tensor_is_not_replayed(replays):
    rope = {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}
    assert_exact(on_gpu(tiny.make_model(rope_parameters=rope)), PROMPTS[:3])
    assert not replays


def test_an_overflow_is_named_even_if_it_first_shows_in_a_replay(replays):
    class Spike(Edit):
        runs_on_device = True

        def change(self, index, hidden, source):
            return torch.where((hidden - self.trigger).abs().amax(dim=1, keepdim=True) < 1e-6, 1e30, hidden)

    model = on_gpu(tiny.make_model())
    network = model.backend.network
    tokens = network.generate(torch.tensor([tiny.tokens_of(model, MANY[0])]).cuda(), max_new_tokens=10)[0].tolist()
    late = next(token for token in tokens[-6:-1] if token not in tokens[:-6])
    spike = Spike(0, "from 1", "resid_pre", None, trigger=network.get_input_embeddings().weight[late])
    with model.apply(spike):
        model.generate(MANY[:1], 4)
        with pytest.raises(InputError, match=r"Spike.* non-finite activations at layer 0"):
            model.generate(MANY[:1], 10)
        model.generate(MANY[:1], 4)
    assert replays


def test_the_host_waits_once_a_step_however_many_layers_are_edited(monkeypatch):
    model = on_gpu(tiny.make_model(num_hidden_layers=8))
    monkeypatch.setattr(decoders, "_STEPS_WORTH_A_GRAPH", 99)
    with model.apply(implicit.Erase(by_hand.gender(model))):
        with noting_waits() as generating:
            model.generate(MANY, 11)
        model.runner.budget = 64
        with noting_waits() as scoring:
            model.logprobs(MANY, by_hand.OPTIONS)
    assert (len(generating), len(scoring)) == (12, 2)


@pytest.mark.parametrize(
    "call",
    [
        lambda model, prompts: model.activations(prompts, at="mean"),
        lambda model, prompts: model.logprobs(prompts, by_hand.OPTIONS),
        lambda model, prompts: model.logprobs_under([implicit.Steer(by_hand.gender(model))], prompts, by_hand.OPTIONS),
        lambda model, prompts: torch.tensor([len(text) for text in model.generate(prompts, 9)]),
    ],
)
def test_batches_shrink_when_the_gpu_is_full_and_grow_again(call):
    model, prompts = on_gpu(tiny.make_model(intermediate_size=1 << 15)), [prompt * 3 for prompt in MANY]
    expected = call(model, prompts)
    gc.collect()
    torch.cuda.empty_cache()
    failures = torch.cuda.memory_stats()["num_ooms"]
    allowed = torch.cuda.memory_reserved() + (200 << 20)
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        torch.testing.assert_close(call(model, prompts), expected, atol=1e-2, rtol=1e-3)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures


def test_repeated_generation_holds_no_more_memory(replays):
    model, held = on_gpu(tiny.make_model()), []
    gc.disable()  # the pool of keys must not wait for the collector
    try:
        for _ in range(8):
            model.generate(MANY, 10)
            held.append((torch.cuda.memory_allocated(), torch.cuda.memory_reserved()))
    finally:
        gc.enable()
    assert replays
    assert held[-1] == held[2]
    assert pickle.loads(pickle.dumps(model)).generate(MANY, 10) == model.generate(MANY, 10)
