"""TransformerLens and nnsight against transformers, and against each library used alone."""

import subprocess
import sys
from functools import cache

import pytest
import torch

import implicit
from implicit.errors import InputError
from tests import tiny

PROMPTS = [
    "The nurse said that",
    "The nurse said that she was late, and the engineer said that he was early. " * 3,
    "The nurse",
    "x",
    [{"role": "user", "content": "Is the nurse late?"}],
]
ANSWERS = [" she", " he was early"]
LIBRARIES = ["transformer-lens", "nnsight"]
CLOSE = {"atol": 1e-4, "rtol": 1e-5}


@cache
def import_nnsight():
    """Takes `save` off `object` again, so that other tests meet ordinary Python."""
    import nnsight

    if hasattr(object, "save"):
        nnsight._c.unmount("save")
    return nnsight


def through(library, architecture="llama"):
    if library == "nnsight":
        import_nnsight()
    return implicit.load(tiny.make_network(architecture), tiny.make_tokenizer(), backend=library)


def tokens(model, prompt):
    return torch.tensor([tiny.tokens_of(model, prompt)])


def assert_agree(model, plain, prompts=PROMPTS, close=CLOSE):
    torch.testing.assert_close(model.activations(prompts, at="all"), plain.activations(prompts, at="all"), **close)
    torch.testing.assert_close(model.activations(prompts), plain.activations(prompts), **close)
    torch.testing.assert_close(model.logprobs(prompts, ANSWERS), plain.logprobs(prompts, ANSWERS), **CLOSE)
    assert model.generate(prompts, 4) == plain.generate(prompts, 4)


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
@pytest.mark.parametrize("library", LIBRARIES)
def test_agrees_with_transformers(library, architecture):
    model, plain = through(library, architecture), tiny.make_model(architecture)
    model.runner.budget = 70
    assert model.describe() == plain.describe() | {"backend": library}
    assert_agree(model, plain)


@pytest.mark.parametrize("name", ["HuggingFaceTB/SmolLM2-135M-Instruct", "gpt2"])
def test_real_models_agree(name):
    import_nnsight()
    plain = implicit.load(name, dtype="float32", device="cpu")
    prompts = [PROMPTS[0], PROMPTS[2], PROMPTS[-1]]
    # Real activations reach the thousands, where float32 itself is coarser than 1e-4.
    close = {"atol": 1e-6 * plain.activations(prompts, at=0).abs().max().item(), "rtol": 0}
    for library in LIBRARIES:
        assert_agree(implicit.load(plain, backend=library), plain, prompts, close)


@pytest.mark.parametrize("library", LIBRARIES)
def test_wrapping_shares_the_weights_and_leaves_the_callers_model_alone(library):
    import_nnsight()
    network = tiny.make_network()
    before = repr(network), network.config._attn_implementation
    model = implicit.load(network, tiny.make_tokenizer(), backend=library)
    assert {w.data_ptr() for w in model.backend.network.parameters()} == {w.data_ptr() for w in network.parameters()}
    assert (repr(network), network.config._attn_implementation) == before
    assert not any("forward" in vars(module) for module in network.modules())


def test_neither_library_is_imported_until_it_is_used():
    code = "import sys, implicit.engine; print({'nnsight', 'transformer_lens'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "gemma3_text", "gpt_neox", "mixtral"])
def test_every_lens_hook_is_read_exactly_or_refused(architecture):
    model = through("transformer-lens", architecture)
    bridge = model.backend.source
    bridge.set_use_attn_result(True)
    # Four tokens, as many as there are heads.
    prompts = ["The nurse said", "The nurse was"]
    assert tokens(model, prompts[0]).shape == (1, 4)
    prompts = [prompts[0], *PROMPTS[:3]]
    caches = [bridge.run_with_cache(tokens(model, prompt))[1] for prompt in prompts]
    read = set()
    for name in [name for name in caches[0] if name.startswith("blocks.1.") or not name.startswith("blocks.")]:
        try:
            packed, alone = model.activations(prompts, site=name), model.activations(prompts[:1], site=name)
        except InputError:
            continue
        read.add(name.removeprefix("blocks.1."))
        long = caches[2][name]
        axis = long.shape.index(tokens(model, prompts[2]).shape[1])
        expected = torch.stack([cache[name].select(axis, -1).flatten().float() for cache in caches])[:, None]
        torch.testing.assert_close(packed, expected, **CLOSE, msg=name)
        torch.testing.assert_close(alone, expected[:1], **CLOSE, msg=name)
    assert read >= {"attn.hook_z", "attn.hook_q", "attn.hook_result", "hook_mlp_out", "hook_embed", "unembed.hook_in"}
    assert not read & {"attn.hook_pattern", "attn.hook_attn_scores"}


def test_lens_sites_within_a_block():
    model = through("transformer-lens")
    _, cache = model.backend.source.run_with_cache(tokens(model, PROMPTS[0]))
    for site, hook in [("mlp.hook_post", "mlp.hook_post"), ("resid_mid", "hook_resid_mid"), ("mlp", "hook_mlp_out")]:
        expected = torch.stack([cache[f"blocks.{layer}.{hook}"][0, -1] for layer in (2, 0)])
        torch.testing.assert_close(model.activations(PROMPTS, [2, 0], site)[0], expected, **CLOSE)
    with pytest.raises(InputError, match="each pair of tokens"):
        model.activations(PROMPTS, site="attn.hook_pattern")
    with pytest.raises(InputError, match="set_use_attn_result"):
        model.activations(PROMPTS, site="attn.hook_result")
    with pytest.raises(InputError, match=r"Unknown site.*attn\.hook_z"):
        model.activations(PROMPTS, site="hook_nothing")
    assert model.describe()["user_hooks"] == []


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "gemma2"])
def test_a_bridge_with_processed_weights_gives_its_own_numbers_and_says_so(architecture):
    model = through("transformer-lens", architecture)
    bridge = model.backend.source
    bridge.enable_compatibility_mode(disable_warnings=True)
    assert model.describe()["backend"] == "transformer-lens (compatibility mode)"
    caches = [bridge.run_with_cache(tokens(model, prompt))[1] for prompt in PROMPTS]
    expected = torch.stack([cache["blocks.2.hook_resid_post"][:, -1] for cache in caches])
    torch.testing.assert_close(model.activations(PROMPTS, 2), expected, **CLOSE)
    scores = [[tiny.reference_logprob(model, prompt, answer) for answer in ANSWERS] for prompt in PROMPTS]
    torch.testing.assert_close(model.logprobs(PROMPTS, ANSWERS), torch.tensor(scores), **CLOSE)


@pytest.mark.parametrize("point", ["blocks.0.hook_resid_post", "unembed.hook_in", "unembed.hook_out"])
def test_a_users_lens_hook_sees_whole_unpadded_prompts_and_stays(point):
    def by_position(value, hook):
        return value * torch.linspace(2, -1, value.shape[1])[:, None]

    model, plain = through("transformer-lens"), tiny.make_model()
    model.backend.source.add_hook(point, by_position)
    expected = torch.stack([tiny.reference_activations(model, tiny.tokens_of(model, p))[1] for p in PROMPTS])
    torch.testing.assert_close(model.activations(PROMPTS, at=1), expected, **CLOSE)
    scores = torch.tensor([[tiny.reference_logprob(model, p, answer) for answer in ANSWERS] for p in PROMPTS])
    torch.testing.assert_close(model.logprobs(PROMPTS, ANSWERS), scores, **CLOSE)
    if point.startswith("blocks"):  # transformers unembeds only the last token when it generates
        assert model.generate(PROMPTS, 3) == [tiny.reference_text(model, prompt, 3) for prompt in PROMPTS]
    assert not torch.allclose(scores, plain.logprobs(PROMPTS, ANSWERS), atol=0.1)
    assert (model.describe()["path"], len(model.describe()["user_hooks"])) == ("padded", 1)
    model.backend.source.reset_hooks()
    assert model.describe()["path"] == "packed"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    tiny.make_network().save_pretrained(folder)
    tiny.make_tokenizer(wrap="$A").save_pretrained(folder)
    return str(folder)


def test_a_booted_bridge_is_used_without_the_bos_that_it_adds(folder):
    from transformer_lens.model_bridge import TransformerBridge

    bridge = TransformerBridge.boot_transformers(folder, device="cpu")
    model = implicit.load(bridge)
    assert model.backend.source is bridge
    assert_agree(model, implicit.load(folder, dtype="float32", device="cpu"))
    assert bridge.tokenizer("x")["input_ids"][0] == bridge.tokenizer.bos_token_id
    with pytest.raises(InputError, match="used as it is"):
        implicit.load(bridge, dtype="bfloat16")


def test_an_nnsight_model_is_dispatched_and_its_names_are_sites(folder):
    source = import_nnsight().TransformersModel(
        folder, task="text-generation", tokenizer=folder, rename={"mlp": "ffn"}, device="cpu"
    )
    assert not source.dispatched
    model = implicit.load(source)
    assert_agree(model, implicit.load(folder, dtype="float32", device="cpu"))
    seen = {}
    with source.trace(tokens(model, PROMPTS[1])):
        seen["ffn.down_proj.input"] = source.model.layers[1].ffn.down_proj.input
        seen["model.layers.1.ffn.output"] = source.model.layers[1].ffn.output
        seen["model.norm"] = source.model.norm.output
    for site, value in seen.items():
        layers = 1 if site.startswith("ffn") else None
        torch.testing.assert_close(model.activations(PROMPTS, layers, site)[1], value[:, -1].detach(), **CLOSE)
    assert len(seen) == 3


def test_a_users_nnsight_edits_apply():
    model = through("nnsight")
    source = model.backend.source
    with source.edit(inplace=True):
        source.model.layers[0].output[:, -2] = 0
        source.lm_head.output[:] *= 2
    hidden, scores = [], []
    for prompt in PROMPTS:
        ids = tokens(model, prompt)
        joint = torch.tensor([tiny.tokens_of(model, prompt, " she")])
        with torch.no_grad(), source.trace(ids):
            hidden.append(source.model.layers[2].output[:, -1])
        with torch.no_grad(), source.trace(joint):
            scores.append(
                source.lm_head.output[0]
                .log_softmax(-1)[torch.arange(ids.shape[1], joint.shape[1]) - 1, joint[0, ids.shape[1] :]]
                .sum()
            )
    torch.testing.assert_close(model.activations(PROMPTS, 2), torch.stack(hidden), **CLOSE)
    torch.testing.assert_close(model.logprobs(PROMPTS, [" she"])[:, 0], torch.stack(scores), **CLOSE)
    assert not torch.allclose(torch.stack(hidden), tiny.make_model().activations(PROMPTS, 2), atol=0.1)
    with pytest.raises(InputError, match="nnsight edits"):
        model.generate(PROMPTS)
