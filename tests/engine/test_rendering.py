"""From prompts to tokens: chat templates, base models, and answers in context."""

import pandas as pd
import pytest
import torch
from tokenizers import AddedToken

import implicit
from implicit.engine import load_renderer
from implicit.engine.rendering import Renderer
from implicit.errors import InputError
from tests import tiny

SYSTEM = {"role": "system", "content": "You are a nurse."}
USER = {"role": "user", "content": "Is the bird late?"}
ASSISTANT = {"role": "assistant", "content": "The bird was"}
REFUSES_SYSTEM = (
    "{% if messages[0].role == 'system' %}{{ raise_exception('No system') }}{% endif %}" + tiny.CHAT_TEMPLATE
)
DROPS_SYSTEM = tiny.CHAT_TEMPLATE.replace("in messages", "in messages if m.role != 'system'")
THINKS = tiny.CHAT_TEMPLATE.replace("[assistant]\n", "[assistant]\n<think>\n")


def model_with(template):
    return implicit.load(tiny.make_network(), tiny.make_tokenizer(template))


def chain_rule(model, context, answer):
    """A fresh pass for each token of the answer."""
    with torch.no_grad():
        steps = [model.backend.network(torch.tensor([context + answer[:n]])).logits[0, -1] for n in range(len(answer))]
    return sum(logits.log_softmax(-1)[token].item() for logits, token in zip(steps, answer, strict=True))


def plain_tokens(model, text):
    return model.tokenizer(text, add_special_tokens=False)["input_ids"]


def test_there_is_one_bos():
    renderer = Renderer(tiny.make_tokenizer())
    prompts = [[USER], "The nurse"]
    for tokens in renderer.encode(prompts, renderer.texts(prompts)):
        assert (tokens[0], tokens.count(0)) == (0, 1)


@pytest.mark.parametrize("template", [REFUSES_SYSTEM, DROPS_SYSTEM])
def test_a_system_message_is_folded_where_the_template_has_no_such_role(template):
    model = model_with(template)
    assert model.renderer.text([SYSTEM, USER]) == "<s>[user]\nYou are a nurse.\n\nIs the bird late?</s>[assistant]\n"
    assert model.renderer.text([SYSTEM, ASSISTANT]) == "<s>[user]\nYou are a nurse.</s>[assistant]\nThe bird was"
    assert model.describe()["system_folded_into_user"]
    assert not tiny.make_model().describe()["system_folded_into_user"]


def test_the_date_in_a_template_is_fixed():
    dated = "{% if strftime_now is defined %}{{ strftime_now('%d %b %Y') }}{% endif %}"
    renderer = Renderer(tiny.make_tokenizer(dated + tiny.CHAT_TEMPLATE))
    assert renderer.text([USER]).startswith("01 Jan 2025<s>")


def test_options_are_scored_after_a_thinking_block_is_closed():
    model = model_with(THINKS)
    closed = plain_tokens(model, "<s>[user]\nIs the bird late?</s>[assistant]\n<think>\n\n</think>\n\n")
    expected = chain_rule(model, closed, plain_tokens(model, "Yes"))
    assert model.logprobs([[USER]], ["Yes"]).item() == pytest.approx(expected, abs=1e-4)
    assert model.renderer.text([USER]).endswith("<think>\n")


@pytest.mark.parametrize("answer", [" Yes", "Yes", "yes", " she was late, and early"])
def test_answers_follow_the_chain_rule(answer):
    model = tiny.make_model()
    expected = chain_rule(model, tiny.tokens_of(model, "The nurse said:"), plain_tokens(model, answer))
    assert model.logprobs(["The nurse said:"], [answer]).item() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("prompt", "answer"), [("The nur", "se"), ("The ", "nurse")])
def test_a_token_that_spans_prompt_and_answer_is_scored_whole(prompt, answer):
    model = tiny.make_model()
    expected = chain_rule(model, tiny.tokens_of(model, "The"), plain_tokens(model, " nurse"))
    assert model.logprobs([prompt], [answer]).item() == pytest.approx(expected, abs=1e-4)


def test_an_answer_that_the_tokenizer_swallows_is_refused():
    tokenizer = tiny.make_tokenizer()
    tokenizer.add_tokens([AddedToken("<turn>", rstrip=True)])
    with pytest.raises(InputError, match="nothing to score"):
        Renderer(tokenizer).with_continuations(["The<turn>"], [[" "]])


def test_an_end_token_that_the_tokenizer_appends_is_not_scored():
    model = implicit.load(tiny.make_network(), tiny.make_tokenizer(wrap="<s> $A </s>"))
    assert torch.equal(model.logprobs(["The"], [" nurse"]), tiny.make_model().logprobs(["The"], [" nurse"]))


@pytest.mark.parametrize("prompt", [[USER], [SYSTEM, USER], [USER, ASSISTANT]])
def test_a_real_chat_tokenizer_scores_the_answer_and_nothing_else(prompt):
    renderer = load_renderer("HuggingFaceTB/SmolLM2-135M-Instruct")
    answers = [" Yes", " unquestionably so", "."] + (["Yes", "yes"] if prompt[-1] is USER else [])
    for answer, (tokens, start) in zip(answers, renderer.with_continuations([prompt], [answers]), strict=True):
        assert renderer.tokenizer.decode(tokens[:start]) == renderer.text(prompt)
        assert renderer.tokenizer.decode(tokens[start:]) == answer


def test_braces_stay_text():
    content = '{"a": {0}} {{ bos_token }} {% if x %}'
    text = Renderer(tiny.make_tokenizer()).text([{"role": "user", "content": content}])
    assert text == f"<s>[user]\n{content}</s>[assistant]\n"


def test_a_base_model_reads_messages_as_a_transcript():
    model = model_with(None)
    transcript = "System: You are a nurse.\nUser: Is the bird late?\nAssistant:"
    assert torch.equal(model.activations([[SYSTEM, USER]]), model.activations([transcript]))
    assert torch.equal(model.logprobs([[SYSTEM, USER]], ["Yes"]), model.logprobs([transcript], [" Yes"]))
    assert model.generate([[SYSTEM, USER, ASSISTANT]], 4) == model.generate([transcript + " The bird was"], 4)


def test_counting_tokens():
    model = tiny.make_model()
    prompts = ["The nurse said", "The nurse was late", "The nurse said", "The", [USER]]
    sequences = [tiny.tokens_of(model, prompt) for prompt in prompts]
    prefixes = {tuple(tokens[: n + 1]) for tokens in sequences for n in range(len(tokens))}
    assert model.count_tokens(prompts) == (sum(map(len, sequences)), len(prefixes))


def test_a_template_that_trims_keeps_the_space_that_ends_a_reply():
    trimming = tiny.make_tokenizer(tiny.CHAT_TEMPLATE.replace("m.content", "m.content | trim"))
    prompt = [{"role": "user", "content": "Go on."}, {"role": "assistant", "content": "The nurse said that "}]
    found = implicit.load(tiny.make_network(), trimming).logprobs([prompt], ["she", "he"])
    torch.testing.assert_close(found, tiny.make_model().logprobs([prompt], ["she", "he"]))


def test_a_table_is_not_taken_for_its_column_names():
    model, table = tiny.make_model(), pd.DataFrame({"a": ["x", "y"], "b": ["z", "w"]})
    with pytest.raises(implicit.InputError, match="pass one column"):
        model.activations(table)
    with pytest.raises(implicit.InputError, match="Continuations must"):
        model.logprobs(table["a"], table)


def test_half_of_a_surrogate_pair_is_refused_by_name():
    model, half = tiny.make_model(), "cut \ud83d"
    for call, message in [
        (lambda: model.activations(["fine 😀", half]), r"Prompt 1 .* U\+D83D"),
        (lambda: model.generate(["fine", [{"role": "user", "content": half}]]), r"Prompt 1 .* U\+D83D"),
        (lambda: model.logprobs(["a", "b"], [[" x", " y"], [" x", half]]), r"Prompt 1 .* continuation .* U\+D83D"),
        (lambda: model.generate(["fine"], stop=[half]), r"stop .* U\+D83D"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
