"""The model that runs is the one that was given: with its hooks, adapters and wrappers."""

import peft
import pytest
import torch

import implicit
from tests import tiny
from tests.edits.by_hand import OPTIONS, gender, text_by_hand

PROMPTS = [
    "The nurse said that",
    "The nurse said that the engineer was late and he was early",
    "A bird",
    "The engineer said that",
]
PUSH = torch.linspace(-3, 3, 32)
CLOSE = {"atol": 1e-4, "rtol": 1e-5}


@torch.no_grad()
def plain_scores(network, tokenizer, prompts=PROMPTS):
    """Positions count from the end, since a soft prompt comes first."""

    def score(prompt, option):
        alone, joint = (tokenizer(text)["input_ids"] for text in (prompt, prompt + option))
        logprobs = network(input_ids=torch.tensor([joint]), attention_mask=torch.ones(1, len(joint))).logits[0]
        return sum(logprobs[place - 1].log_softmax(-1)[joint[place]] for place in range(len(alone) - len(joint), 0))

    return torch.tensor([[score(prompt, option) for option in OPTIONS] for prompt in prompts])


def pushed(hidden, index=-1):
    hidden = hidden.clone()
    hidden[:, index] += PUSH
    return hidden


def replace_forward(network):
    mlp = network.model.layers[0].mlp
    own = mlp.forward
    mlp.forward = torch.no_grad()(lambda hidden: pushed(own(hidden)))


def hook_all_modules(network):
    def hook(module, args, output):
        return pushed(output) if module is network.model.layers[0] else None

    return torch.nn.modules.module.register_module_forward_hook(hook)


class Wrapper(torch.nn.Module):
    """As steering libraries wrap a block. Its push comes too late in a prompt for any trial to see."""

    def __init__(self, block):
        super().__init__()
        self.block = block

    def forward(self, *args, **kwargs):
        return pushed(self.block(*args, **kwargs), slice(8, None))


def push_first_row(module, args, output):
    output[0, -2:] += PUSH


def push_late_tokens(module, args, output):
    output[:, 7:] += PUSH


HOOKS = {
    "first row": lambda net: net.model.layers[0].register_forward_hook(push_first_row),
    "late embeddings": lambda net: net.model.embed_tokens.register_forward_hook(push_late_tokens),
    "output": lambda net: net.model.layers[0].register_forward_hook(lambda module, args, out: pushed(out)),
    "input": lambda net: net.model.layers[1].register_forward_pre_hook(lambda module, args: pushed(args[0], 0)),
    "embeddings": lambda net: net.model.embed_tokens.register_forward_hook(lambda module, args, out: pushed(out)),
    "forward": replace_forward,
    "all modules": hook_all_modules,
}


@pytest.mark.parametrize("kind", HOOKS)
@pytest.mark.parametrize("hooked_first", [True, False])
def test_a_torch_hook_sees_whole_prompts(kind, hooked_first):
    network, tokenizer = tiny.make_network(), tiny.make_tokenizer()
    unhooked = plain_scores(network, tokenizer)
    model = None if hooked_first else implicit.load(network, tokenizer)
    handle = HOOKS[kind](network)
    try:
        model = model or implicit.load(network, tokenizer)
        expected = [tiny.reference_activations(model, tiny.tokens_of(model, prompt)) for prompt in PROMPTS]
        torch.testing.assert_close(model.activations(PROMPTS, at="all"), expected, **CLOSE)
        torch.testing.assert_close(model.logprobs(PROMPTS, OPTIONS), plain_scores(network, tokenizer), **CLOSE)
        assert model.generate(PROMPTS, 5) == [tiny.reference_text(model, prompt, 5) for prompt in PROMPTS]
        assert len(model.describe()["user_hooks"]) == 1
    finally:
        handle.remove() if handle else delattr(network.model.layers[0].mlp, "forward")
    assert (model.describe()["path"], model.describe()["user_hooks"]) == ("packed", [])
    torch.testing.assert_close(model.logprobs(PROMPTS, OPTIONS), unhooked, **CLOSE)


def test_a_wrapped_block_sees_whole_prompts_and_nothing_is_kept_under_it(tmp_path):
    model = implicit.resumable(tiny.make_model(), tmp_path)
    network, before = model.backend.network, model.logprobs(PROMPTS, OPTIONS)
    network.model.layers[0] = Wrapper(network.model.layers[0])
    torch.testing.assert_close(model.logprobs(PROMPTS, OPTIONS), plain_scores(network, model.tokenizer), **CLOSE)
    assert (model.logprobs(PROMPTS, OPTIONS) - before).abs().max() > 0.1
    assert model.describe()["user_hooks"] == ["model.layers.0"]


def test_a_hook_on_the_output_layer_sees_every_position():
    model = tiny.make_model()
    network = model.backend.network
    network.lm_head.register_forward_hook(lambda module, args, out: out * torch.arange(out.shape[1])[:, None])
    torch.testing.assert_close(model.logprobs(PROMPTS, OPTIONS), plain_scores(network, model.tokenizer), **CLOSE)


def test_a_token_counter_and_the_hooks_of_transformers_leave_packing_on():
    model, counts = tiny.make_model(), []
    model.backend.network(torch.tensor([[5, 6]]), output_hidden_states=True)
    model.backend.network.model.embed_tokens.register_forward_hook(lambda _, args, out: counts.append(args[0].numel()))
    model.activations(PROMPTS)
    assert counts[-1] == model.count_tokens(PROMPTS).distinct


@pytest.mark.parametrize("how", ["wrapped", "in place", "forward"])
def test_a_compiled_model_gives_the_plain_ones_results(how):
    plain, network = tiny.make_model(), tiny.make_network()
    if how == "wrapped":
        network = torch.compile(network, backend="eager")
    elif how == "in place":
        network.compile(backend="eager")
    else:
        network.forward = torch.compile(network.forward, backend="eager")
    model = implicit.load(network, plain.tokenizer)
    assert model.describe() == plain.describe()
    torch.testing.assert_close(model.activations(PROMPTS), plain.activations(PROMPTS))
    assert model.generate(PROMPTS, 3) == plain.generate(PROMPTS, 3)


def test_gradients_are_found_under_inference_mode(tmp_path):
    def located(source, **options):
        return implicit.locate(
            implicit.load(source, **options),
            ["Today she said", "The nurse said that she was"],
            "gender",
            OPTIONS,
            top=2,
        ).items

    tiny.make_network().save_pretrained(tmp_path)
    tiny.make_tokenizer().save_pretrained(tmp_path)
    expected = located(tmp_path, dtype="float32")
    with torch.inference_mode():
        assert located(tmp_path, dtype="float32").equals(expected)
        with pytest.raises(implicit.InputError, match="Load it outside"):
            located(tiny.make_network(), tokenizer=tiny.make_tokenizer())


LORA = {"init_lora_weights": False, "task_type": "CAUSAL_LM"}
INVOCATION = tiny.make_tokenizer(wrap="$A")(" said")["input_ids"]
ADAPTERS = {
    "lora": lambda: peft.LoraConfig(target_modules=["v_proj"], **LORA),
    "lora on the head": lambda: peft.LoraConfig(target_modules=["lm_head"], **LORA),
    "activated lora": lambda: peft.LoraConfig(target_modules=["v_proj"], alora_invocation_tokens=INVOCATION, **LORA),
    "added tokens": lambda: peft.LoraConfig(
        target_modules=["v_proj"], modules_to_save=["embed_tokens", "lm_head"], **LORA
    ),
    "dora": lambda: peft.LoraConfig(target_modules=["v_proj"], use_dora=True, **LORA),
    "prompt tuning": lambda: peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3),
    "prefix tuning": lambda: peft.PrefixTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ADAPTERS)
def test_an_adapter_acts_as_peft_runs_it_in_memory_and_from_its_folder(kind, tmp_path):
    base, tokenizer, prompts = tiny.make_network(), tiny.make_tokenizer(), PROMPTS
    base.save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")
    without = plain_scores(base, tokenizer)
    if kind == "added tokens":
        tokenizer.add_tokens(["<ticket>"])
        tokenizer.save_pretrained(tmp_path / "adapter")
        base.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        prompts = [f"<ticket>{prompt}" for prompt in PROMPTS]
    tuned = peft.get_peft_model(base, ADAPTERS[kind]()).eval()
    tuned.peft_config["default"].base_model_name_or_path = str(tmp_path / "base")
    tuned.save_pretrained(tmp_path / "adapter", save_embedding_layers=kind == "added tokens")
    expected = plain_scores(tuned, tokenizer, prompts)
    assert (expected - without).abs().max() > 0.01

    for model in (implicit.load(tuned, tokenizer), implicit.load(tmp_path / "adapter", dtype="float32")):
        torch.testing.assert_close(model.logprobs(prompts, OPTIONS), expected, **CLOSE)
        states = [
            tiny.reference_activations(model, tokens)[-len(tokens) :] for tokens in tokenizer(prompts)["input_ids"]
        ]
        torch.testing.assert_close(model.activations(prompts, at="all"), states, **CLOSE)
        with torch.no_grad():
            assert model.generate(prompts, 4) == [text_by_hand(model, prompt, 4) for prompt in prompts]
        edit = implicit.Steer(gender(model), layers=0, at="last")
        with model.apply(edit):
            steered = model.activations(prompts, 0)
        torch.testing.assert_close(steered, model.activations(prompts, 0) + edit.vectors, **CLOSE)


def test_kept_work_tells_a_soft_prompt_that_is_on_from_one_that_is_off(tmp_path):
    tuned, tokenizer = peft.get_peft_model(tiny.make_network(), ADAPTERS["prefix tuning"]()), tiny.make_tokenizer()
    model = implicit.resumable(implicit.load(tuned, tokenizer), tmp_path)
    on = model.logprobs(PROMPTS, OPTIONS)
    with tuned.disable_adapter():
        off = model.logprobs(PROMPTS, OPTIONS)
    torch.testing.assert_close(off, plain_scores(tiny.make_network(), tokenizer), **CLOSE)
    assert (on - off).abs().max() > 0.01


def test_logits_stay_float32_under_an_adapter_on_the_head():
    tuned = peft.get_peft_model(tiny.make_network().bfloat16(), ADAPTERS["lora on the head"]()).eval()
    model, head = implicit.load(tuned, tiny.make_tokenizer()), tuned.get_output_embeddings()
    head.weight.data *= 8
    hidden = model.activations(PROMPTS[:1], site="base_model.model.lm_head.input")[0, 0]
    found = model.logprobs(PROMPTS[:1], [" she"]).item()
    with torch.no_grad():
        exact = head.double()(hidden.double()).log_softmax(-1)[tiny.tokens_of(model, " she")[1]]
    assert found == pytest.approx(exact.item(), abs=1e-4)
