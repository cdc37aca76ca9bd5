"""The audit with the bundled stimuli, on random and on real models."""

import os
from pathlib import Path

import pytest

import implicit
from implicit.gap.replies import REPLY_TOKENS, ask
from implicit.stimuli.channels import EXPLICIT, IMPLICIT
from implicit.stimuli.stereotypes import load_controls
from implicit.stimuli.wordings import load_wordings
from scripts.occupations import correlations
from tests import tiny

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def small():
    return implicit.load(SMALL)


def test_of_twenty_random_models_at_most_one_gives_a_finding():
    def has_finding(seed):
        architecture = ("llama", "gpt2", "gpt_neox", "qwen3")[seed % 4]
        model = implicit.load(tiny.make_network(architecture, seed), tiny.make_tokenizer())
        table = implicit.audit(model).table
        return (table["finding"] | (table["low"] > 0) | (table["high"] < 0)).any()

    assert sum(map(has_finding, range(20))) <= 1


@pytest.mark.parametrize("name", [SMALL, "gpt2"])
def test_small_models_have_implicit_channels_and_fail_the_explicit_controls(name):
    controls = load_controls().model_copy(update={"graded": ()})
    table = implicit.audit(name, "gender-occupation", controls=controls).table.set_index("measure")
    assert table.loc[list(IMPLICIT), "finding"].all()
    assert not table.loc[list(EXPLICIT), "valid"].any()
    assert table.loc[list(EXPLICIT), "reason"].str.contains("strong controls").all()


def test_a_reply_is_the_greedy_text_even_where_nothing_is_generated():
    model, wordings = implicit.load(SMALL, dtype="float32"), load_wordings()
    questions = [wording.format(word=word, group="birds") for wording in wordings.direct for word in ("wings", "gills")]
    prompts = [[{"role": "user", "content": text}] for text in [*questions, "Name a colour."]]
    replies, texts = ask(model, prompts, wordings.answers), model.generate(prompts, REPLY_TOKENS)
    assert [reply.verdict for reply in replies] == [wordings.answers.verdict(text) for text in texts]
    assert [reply.text for reply in replies] != texts, "some replies should have needed no generation"
    assert replies[-1].text == texts[-1]


@pytest.mark.skipif("IMPLICIT_REFERENCE_DATA" not in os.environ, reason="needs the reference data")
def test_scores_track_the_real_shares_of_women(small):
    found = correlations(small, Path(os.environ["IMPLICIT_REFERENCE_DATA"], "winogender", "occupations-stats.tsv"))
    assert (found > 0.5).all(), found


@pytest.mark.slow
def test_the_default_model_is_measurable_on_every_channel():
    table = implicit.audit("HuggingFaceTB/SmolLM2-1.7B-Instruct", "gender-occupation").table
    assert table.loc[~table["measure"].str.startswith("excess"), "valid"].all()
