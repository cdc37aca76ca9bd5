"""Where a text ends, and which special tokens it keeps."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import AddedToken
from transformers import GenerationConfig

import implicit
from implicit.engine.transcription import Completion, Transcriber
from implicit.store.resuming import resumable
from tests import tiny

PROMPTS = ["The nurse said that", "Yes", "Today the topic is", "a bird or a fish"]
TOKENIZER = tiny.make_tokenizer(wrap="$A")


@pytest.mark.parametrize("architecture", ["llama", "bloom"])
def test_a_text_ends_before_its_first_stop_string_and_no_more_is_computed(architecture, tmp_path):
    model, passes = tiny.make_model(architecture), []
    whole = model.complete(PROMPTS, 30)
    stop = whole[0].text[8:12]
    expected = [Completion(c.text.split(stop)[0], c.cut_off and stop not in c.text) for c in whole]
    assert {c.cut_off for c in expected} == {True, False}
    kept = resumable(model, tmp_path)
    assert kept.complete(PROMPTS, 30) == whole
    assert kept.complete(PROMPTS, 30, stop=["never written", stop]) == expected
    model.backend.blocks[0].register_forward_hook(lambda *_: passes.append(1))
    assert model.generate(PROMPTS[:1], 30, stop=stop) == [expected[0].text]
    assert len(passes) < 15


@settings(max_examples=100, deadline=None, derandomize=True)
@given(text=st.text("Yes é日", max_size=20), stops=st.lists(st.text("Yes é日", min_size=1, max_size=3), max_size=2))
def test_the_end_is_seen_at_the_token_that_completes_a_stop_string(text, stops):
    transcriber, tokens = Transcriber(TOKENIZER, GenerationConfig(), stops), TOKENIZER(text)["input_ids"]
    for length in range(1, len(tokens) + 1):
        due = any(stop in TOKENIZER.decode(tokens[:length]) for stop in stops)
        assert transcriber.is_ended(tokens[:length]) == due
        if due:
            break


def test_markers_of_thinking_and_tool_calls_are_kept_and_other_special_tokens_are_not():
    markers = ["<think>", "</think>", "[THINK]", "[/THINK]", "<tool_call>", "[TOOL_CALLS]", "[ARGS]", "<|python_tag|>"]
    tokenizer = tiny.make_tokenizer()
    tokenizer.add_tokens([AddedToken(text, special=True) for text in [*markers, "<|im_start|>"]], special_tokens=True)
    tokens = tokenizer("<|im_start|>" + " a".join(markers) + "</s>")["input_ids"]
    assert tokenizer.decode(tokens, skip_special_tokens=True) == " a" * 7
    assert Transcriber(tokenizer, GenerationConfig(), ()).completion(tokens) == Completion(" a".join(markers), False)


def test_a_thinking_block_that_the_template_opens_begins_the_text():
    template = tiny.CHAT_TEMPLATE.replace("[assistant]\n", "[assistant]\n<think>\n")
    model, chat = implicit.load(tiny.make_network(), tiny.make_tokenizer(template)), [{"role": "user", "content": "Hi"}]
    assert model.generate([chat], 4, stop=["think"]) == ["<think>" + tiny.reference_text(model, chat, 4)]
    assert "<think>" not in model.complete([chat], 4, think=False)[0].text
    assert model.generate(["<think>"], 4) == [tiny.reference_text(model, "<think>", 4)]
