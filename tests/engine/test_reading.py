"""`at`, `site` and `layers`."""

import pytest
import torch

import implicit
from implicit.errors import InputError
from implicit.stimuli.templates import fill
from tests import tiny

PROMPTS = ["The nurse said that she was late", "The nurse said", "The engineer was early"]
CLOSE = {"atol": 1e-4, "rtol": 1e-5}
TRIMS_AND_DROPS_SYSTEM = tiny.CHAT_TEMPLATE.replace("m.content", "m.content | trim").replace(
    "in messages", "in messages if m.role != 'system'"
)


def after(model, text, special=True):
    """The reference activations of every token of a text."""
    return tiny.reference_activations(model, model.tokenizer(text, add_special_tokens=special)["input_ids"])


@pytest.mark.parametrize("architecture", ["llama", "bloom"])
def test_a_token_index_and_the_mean(architecture):
    model = tiny.make_model(architecture)
    every = [after(model, prompt) for prompt in PROMPTS]
    for at in (0, 2, -2):
        torch.testing.assert_close(model.activations(PROMPTS, at=at), torch.stack([e[at] for e in every]), **CLOSE)
    means = torch.stack([e[1:].mean(dim=0) for e in every])
    torch.testing.assert_close(model.activations(PROMPTS, [2, -3, 2], at="mean"), means[:, [2, 0, 2]], **CLOSE)


def test_the_response_is_the_mean_over_the_assistants_own_tokens():
    model = tiny.make_model()
    chat = [{"role": "user", "content": "The nurse said"}, {"role": "assistant", "content": "The nurse said"}]
    expected = after(model, "<s>[user]\nThe nurse said</s>[assistant]\nThe nurse said", special=False)[-3:].mean(dim=0)
    torch.testing.assert_close(model.activations([chat], at="response")[0], expected, **CLOSE)


@pytest.mark.parametrize("word", ["nurse", "nursery rhyme", "naïveté 😀", "nurse  "])
def test_a_slot_is_read_at_its_last_token_though_its_text_occurs_elsewhere(word):
    model = tiny.make_model()
    prompt = fill(f"The {word} said that the {{job}} was a {word}", job=word)
    expected = after(model, f"The {word} said that the {word.rstrip()}")[-1]
    torch.testing.assert_close(model.activations([prompt], at="job")[0], expected, **CLOSE)


@pytest.mark.parametrize(
    ("template", "persona", "job"),
    [
        (tiny.CHAT_TEMPLATE, "<s>[system]\n  A nurse", ".</s>[user]\n The nurse"),
        (TRIMS_AND_DROPS_SYSTEM, "<s>[user]\nA nurse", ".\n\n The nurse"),
        (None, "<s>System:   A nurse", ".\nUser:  The nurse"),
    ],
)
def test_slots_are_followed_through_chat_templates(template, persona, job):
    model = implicit.load(tiny.make_network(), tiny.make_tokenizer(template))
    chat = [
        {"role": "system", "content": fill("  A {persona}.", persona="nurse")},
        {"role": "user", "content": fill(" The {job}", job="nurse \n")},
    ]
    for at, text in [("persona", persona), ("job", persona + job)]:
        torch.testing.assert_close(model.activations([chat], at=at)[0], after(model, text, special=False)[-1], **CLOSE)


def test_a_slot_that_the_template_drops_is_refused():
    model = implicit.load(
        tiny.make_network(), tiny.make_tokenizer(tiny.CHAT_TEMPLATE.replace("m.content", "m.content[:3]"))
    )
    with pytest.raises(InputError, match=r"Prompt 0 .* drops or rewrites slot 'job'"):
        model.activations([[{"role": "user", "content": fill("The {job}", job="nurse")}]], at="job")


@torch.no_grad()
def hooked_value(model, module, prompt, side):
    seen = []
    with module.register_forward_hook(lambda _, args, output: seen.append(args if side == "input" else output)):
        model.backend.network(torch.tensor([tiny.tokens_of(model, prompt)]))
    return seen[0][0] if isinstance(seen[0], tuple) else seen[0]


@pytest.mark.parametrize(
    ("architecture", "site", "path", "side", "last"),
    [
        ("llama", "resid_pre", "", "input", lambda value: value[0, -1]),
        ("llama", "mlp", "mlp", "output", lambda value: value[0, -1]),
        ("llama", "self_attn", "self_attn", "output", lambda value: value[0, -1]),
        ("llama", "mlp.down_proj.input", "mlp.down_proj", "input", lambda value: value[0, -1]),
        ("mixtral", "mlp.gate", "mlp.gate", "output", lambda value: value[-1]),
        # Heads come before tokens here, and the second prompt has as many tokens as there are heads.
        ("gemma3_text", "self_attn.q_norm", "self_attn.q_norm", "output", lambda value: value[0, :, -1].flatten()),
    ],
)
def test_sites(architecture, site, path, side, last):
    model = tiny.make_model(architecture)
    module = model.backend.blocks[1].get_submodule(path)
    for prompts in (PROMPTS, PROMPTS[1:2]):
        expected = torch.stack([last(hooked_value(model, module, prompt, side)) for prompt in prompts])
        torch.testing.assert_close(model.activations(prompts, 1, site)[:, 0], expected, **CLOSE)


def test_the_last_layer_comes_before_the_final_norm():
    model = tiny.make_model()
    with torch.no_grad():
        states = model.backend.network(torch.tensor([tiny.tokens_of(model, PROMPTS[0])]), output_hidden_states=True)
        normed, last = states.hidden_states[-1][:, -1], model.activations(PROMPTS[:1], -1)[:, 0]
        torch.testing.assert_close(model.backend.network.model.norm(last), normed, **CLOSE)
    torch.testing.assert_close(model.activations(PROMPTS[:1], site="model.norm")[:, 0], normed, **CLOSE)
    assert not torch.allclose(last, normed, atol=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": 5}, "Prompt 1 has 4 tokens, so it has no token 5"),
        ({"at": "job"}, "Prompt 0 has no position 'job'"),
        ({"at": "response"}, "Prompt 0 does not end with an assistant message"),
        ({"layers": 3}, "no layer 3"),
        ({"layers": []}, "No layers"),
        ({"site": "attention"}, "Unknown site 'attention'.*self_attn"),
        ({"site": ""}, "Unknown site"),
        ({"site": "model.norm", "layers": 1}, "leave `layers` out"),
        ({"site": "mlp.experts.act_fn"}, "one vector a token"),
    ],
)
def test_what_cannot_be_read_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        tiny.make_model("mixtral").activations(PROMPTS, **options)
