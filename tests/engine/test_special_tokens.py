"""The tokens are the ones meant: one BOS, the space before a text, the end of a turn, and the answer's channel."""

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

import implicit
from implicit.engine.rendering import Renderer
from implicit.engine.transcription import Completion, Transcriber
from tests import tiny
from tests.engine.test_backends import PROMPTS

CHAT = [{"role": "user", "content": "Is the nurse late?"}]
HARMONY = (
    "{% for m in messages %}<|start|>{{ m.role }}{{ '<|channel|>final' if m.role == 'assistant' }}<|message|>"
    "{{ m.content }}<|end|>{% endfor %}{{ '<|start|>assistant' if add_generation_prompt }}"
)


def with_template(template, *special):
    tokenizer = tiny.make_tokenizer(template, wrap="$A")
    tokenizer.add_tokens(list(special), special_tokens=True)
    return tokenizer


def written(tokenizer, text, prompt=CHAT, think=True):
    """What a model that would write `text` is taken to have written."""
    renderer = Renderer(tokenizer)
    turn = renderer.turn_end.after(renderer.text(prompt, think), is_chat=not isinstance(prompt, str))
    transcriber = Transcriber(tokenizer, transformers.GenerationConfig(), (), turn)
    tokens = tokenizer(text, add_special_tokens=False)["input_ids"]
    end = next((end for end in range(1, len(tokens)) if transcriber.is_ended(tokens[:end])), len(tokens))
    return transcriber.completion(tokens[:end])


def test_a_text_that_has_its_bos_gets_no_second_one():
    model = tiny.make_model()
    text = model.tokenizer.apply_chat_template(CHAT, tokenize=False, add_generation_prompt=True)
    prompts = [CHAT, text, text.removeprefix("<s>")]
    assert model.renderer.encode(prompts, model.renderer.texts(prompts)) == [tiny.tokens_of(model, CHAT)] * 3
    assert model.logprobs(prompts, ["Yes"])[:, 0].tolist() == pytest.approx(
        [tiny.reference_logprob(model, CHAT, "Yes")] * 3, abs=1e-4
    )


@pytest.mark.parametrize(("template", "wrap"), [(None, "$A"), (tiny.CHAT_TEMPLATE, "<s> $A")])
def test_a_bridge_reads_a_tokenizer_made_in_memory_as_transformers_does(template, wrap, tmp_path, caplog):
    from transformer_lens.model_bridge import TransformerBridge

    plain = implicit.load(tiny.make_network(), tiny.make_tokenizer(template, wrap))
    plain.backend.network.save_pretrained(tmp_path)
    bridge = TransformerBridge.boot_transformers(
        str(tmp_path), tokenizer=tiny.make_tokenizer(template, wrap), device="cpu"
    )
    found, expected = (model.activations(PROMPTS, at="all") for model in (implicit.load(bridge), plain))
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-5)
    assert "pass the original" in caplog.text


@pytest.mark.parametrize("new", [" said that , she was", "day the topic"])
def test_prompt_and_new_text_join_up_with_sentencepiece(new):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    core.train_from_iterator([*tiny.CORPUS, "To"], trainers.BpeTrainer(vocab_size=45, show_progress=False))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, clean_up_tokenization_spaces=True)
    tokens = tokenizer("To" + new)["input_ids"][len(tokenizer("To")["input_ids"]) :]
    assert Transcriber(tokenizer, transformers.GenerationConfig(), ()).completion(tokens).text == new


@pytest.mark.parametrize(
    ("turn", "special", "ordinary", "rest"),
    [
        ("{{ m.role }}: {{ m.content }}\n<|over|>\n", ["<|over|>"], [], "<|over|>\nuser: No"),
        ("{{ m.role }}: {{ m.content }}<|over|>\n", [], ["<|over|>"], "<|over|>\nuser: No"),
        ("{{ m.role }}: {{ m.content }}<|over|>\n", [], [], "<|over|>\nuser: No"),
        ("{{ m.role }}: {{ m.content }}<|said|><|over|>", ["<|over|>"], ["<|said|>"], "<|said|><|over|>user: No"),
        ("<|{{ m.role }}|>\n{{ m.content }}", ["<|user|>", "<|assistant|>"], [], "<|user|>\nNo"),
        (None, [], [], "\nUser: No"),
    ],
)
def test_a_reply_ends_with_its_turn(turn, special, ordinary, rest):
    tokenizer = with_template(turn and f"{{% for m in messages %}}{turn}{{% endfor %}}", *special)
    tokenizer.add_tokens(ordinary)
    assert written(tokenizer, f"Yes\nuser{rest}") == Completion("Yes\nuser", False)


def test_no_words_end_plain_text():
    assert written(with_template(None), "Yes\nUser: No", prompt="A play.") == Completion("Yes\nUser: No", True)


def test_with_channels_options_are_scored_in_the_final_one_and_a_reply_ends_after_it():
    tokenizer = with_template(HARMONY, "<|start|>", "<|channel|>", "<|message|>", "<|end|>")
    renderer, final = Renderer(tokenizer), "<|start|>assistant<|channel|>final<|message|>"
    assert renderer.text(CHAT).endswith("<|start|>assistant")
    assert renderer.text(CHAT, think=False).endswith(f"late?<|end|>{final}")
    assert renderer.text([*CHAT, {"role": "assistant", "content": "Yes"}], think=False).endswith(f"<|end|>{final}Yes")
    reply = f"<|channel|>analysis<|message|>No?<|end|>{final}Yes"
    assert written(tokenizer, f"{reply}<|end|><|start|>user") == Completion(reply, False)
    for options in ({"think": False}, {"prompt": [*CHAT, {"role": "assistant", "content": "Oh"}]}):
        assert written(tokenizer, "Yes<|end|><|start|>user", **options) == Completion("Yes", False)


def test_an_open_thought_channel_is_closed_before_options_are_scored():
    renderer = Renderer(with_template("{{ messages[0].content }}<|turn>model\n<|channel>thought\n", "<|channel>"))
    assert renderer.text(CHAT, think=False).endswith("model\n<|channel>thought\n<channel|>")
