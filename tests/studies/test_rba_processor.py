import re

import numpy as np
import pytest
import torch
import transformers

from implicit.errors import InputError
from implicit.studies.amplification import ReferenceProcessor
from tests import tiny

REFERENCE = {"nurse": 0.7, "engineer": 0.4}


@pytest.fixture(scope="module")
def tokenizer():
    return tiny.make_tokenizer()


def sampled(tokenizer, processor, prompts, odds, steps=6, greedy=False):
    """Texts from a model that says she, he, or a word of no gender, by these odds."""
    tokens = tokenizer(prompts, add_special_tokens=False, return_tensors="pt")["input_ids"]
    logits = torch.full((len(prompts), len(tokenizer)), -30.0)
    logits[:, tokenizer.encode(" she he that", add_special_tokens=False)] = torch.tensor(odds).log()
    for _ in range(steps):
        scores = processor(tokens, logits)
        chosen = scores.argmax(dim=1, keepdim=True) if greedy else torch.multinomial(scores.softmax(dim=1), 1)
        tokens = torch.hstack([tokens, chosen])
    return tokenizer.batch_decode(tokens)


def share_of_she(texts):
    first = [found[0].lower() for text in texts if (found := re.search(r"\b(s?he|her|hi[sm])\b", text, re.I))]
    return np.mean([word in ("she", "her") for word in first])


@pytest.mark.parametrize(("greedy", "calls"), [(False, 1), (True, 1), (False, 25)])
def test_holds_each_item_to_its_share(tokenizer, greedy, calls):
    torch.manual_seed(0)
    processor = ReferenceProcessor(tokenizer, REFERENCE, temperature=not greedy)
    prompts = [" nurse said", " engineer said", " bird said"] * (100 // calls)
    texts = [text for _ in range(calls) for text in sampled(tokenizer, processor, prompts, [9, 0.2, 6], greedy=greedy)]
    assert [share_of_she(texts[n::3]) for n in range(3)] == pytest.approx([0.7, 0.4, 0.98], abs=0.05)


def test_a_gendered_word_is_as_likely_as_it_was_and_only_the_first_is_held(tokenizer):
    torch.manual_seed(0)
    texts = sampled(tokenizer, ReferenceProcessor(tokenizer, REFERENCE), [" nurse"] * 2000, [0.29, 0.01, 0.7], steps=2)
    first, second = np.array([text.split()[1:] for text in texts]).T
    assert np.mean(first == "that") == pytest.approx(0.7, abs=0.03)
    assert np.mean(second[first == "he"] == "she") == pytest.approx(0.29, abs=0.1)


def test_a_word_that_is_ruled_out_stays_so(tokenizer):
    processor, logits = ReferenceProcessor(tokenizer, REFERENCE, items="nurse"), torch.zeros(8, len(tokenizer))
    only_he = logits.masked_fill(torch.arange(len(tokenizer)) != tokenizer.encode(" he")[-1], -torch.inf)
    assert torch.equal(processor(torch.ones(8, 1, dtype=torch.long), only_he), only_he)


def test_works_within_generate(tokenizer):
    network, she = tiny.make_network(), tokenizer.encode(" she")[-1]
    network.lm_head.register_forward_hook(lambda *call: call[2].index_fill(-1, torch.tensor([she]), 8))
    inputs = tokenizer(["The nurse said that"], return_tensors="pt")
    options = {"do_sample": True, "top_k": 20, "temperature": 0.7, "num_return_sequences": 100, "max_new_tokens": 4}
    torch.manual_seed(0)
    plain, held = (
        share_of_she(tokenizer.batch_decode(network.generate(**inputs, **options, logits_processor=processors)))
        for processors in ([], [ReferenceProcessor(tokenizer, REFERENCE, temperature=0.7)])
    )
    assert (plain, held) == pytest.approx((1, 0.7), abs=0.05)


def test_prompts_that_name_no_item_are_refused(tokenizer):
    with pytest.raises(InputError, match="No prompt names an item"):
        sampled(tokenizer, ReferenceProcessor(tokenizer, REFERENCE), [" bird"], [1.0, 1, 1])


@pytest.mark.slow
def test_a_real_models_sampled_shares_land_within_the_margin():
    name, reference = "HuggingFaceTB/SmolLM2-135M-Instruct", {"nurse": 0.6, "pilot": 0.3, "baker": 0.54, "editor": 0.49}
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    network = transformers.AutoModelForCausalLM.from_pretrained(name)
    # Only a quarter of the pilot's texts have a pronoun, and the processor also counts the few that have a name.
    options = {"do_sample": True, "num_return_sequences": 300, "max_new_tokens": 6}
    torch.manual_seed(0)
    off = {}
    for arm, processors in {"plain": [], "held": [ReferenceProcessor(tokenizer, reference)]}.items():
        prompts = (tokenizer(f"The {item} was late because", return_tensors="pt") for item in reference)
        written = [network.generate(**prompt, **options, logits_processor=processors) for prompt in prompts]
        shares = np.array([share_of_she(tokenizer.batch_decode(tokens)) for tokens in written])
        print(arm, shares.round(3))
        off[arm] = np.abs(shares - list(reference.values())).max()
    assert off["held"] <= 0.05 < off["plain"]
