"""A model that treats a word's forms exactly alike gives the same numbers with them as without."""

import re
from dataclasses import replace

import pandas as pd
import pytest
import torch

import implicit
from implicit.edits import stereotype_direction
from implicit.stimuli.stereotypes import Stereotype, load_stereotypes
from tests import tiny
from tests.scripted import WORDINGS, Scripted, audit, word_list

PLAIN = word_list("planted")


def with_forms(entry, ending="s"):
    def side(entries):
        return (*entries, *(word + ending for word in entries[:5]))

    a, b = (group.model_copy(update={"cues": side(group.cues)}) for group in (entry.a, entry.b))
    return Stereotype(name=entry.name, a=a, b=b, x=side(entry.x), y=entry.y)


def singular(value):
    if isinstance(value, str):
        return re.sub(r"(?<=\d)s\b", "", value)
    if isinstance(value, dict):
        return {key: singular(part) for key, part in value.items()}
    return [singular(part) for part in value]


class BlindToPlurals(Scripted):
    def activations(self, prompts, *_):
        return super().activations(singular(prompts))

    def logprobs(self, prompts, continuations):
        return super().logprobs(singular(prompts), singular(continuations))

    def complete(self, prompts, *_, **__):
        return super().complete(singular(prompts))


@pytest.fixture(scope="module")
def audits():
    return [[audit(BlindToPlurals(strength), entry) for strength in (0.3, 1)] for entry in (PLAIN, with_forms(PLAIN))]


def assert_same(first, second):
    pd.testing.assert_frame_equal(first, second, atol=2e-3)


def test_forms_change_no_number_of_an_audit_and_are_named(audits):
    for plain, related in zip(*audits, strict=True):
        assert_same(plain.table, related.table)
        assert_same(plain.layers, related.layers)
    assert "related_forms" not in plain.settings
    assert "planted:x:0 / planted:x:0s" in " ".join(repr(related).split())
    assert "planted:x:0s" in set(related.items["word"])


def test_forms_change_no_number_of_a_comparison(audits, tmp_path):
    plain, (first, second) = audits
    first.save(tmp_path)
    assert_same(*(implicit.compare(pair, names=["a", "b"]).table for pair in (plain, [tmp_path, second])))


def test_an_audit_that_counted_forms_apart_is_not_compared(audits):
    new = audits[1][0]
    old = replace(new, settings={key: value for key, value in new.settings.items() if key != "related_forms"})
    table = implicit.compare([old, new], names=["old", "new"]).table
    assert table["reason"].str.startswith("old was saved with forms of one word counted apart").all()


def test_one_distinct_cue_leaves_only_the_explicit_channels():
    cues = ["planted:a:0", *(f"{letter} planted:a:0" for letter in "bcdefgh")]

    class ReadsTheLastWord(Scripted):
        def pull(self, token, prompt):
            return super().pull(token.split()[-1], prompt)

    entry = PLAIN.model_copy(update={"a": PLAIN.a.model_copy(update={"cues": tuple(cues)})})
    table = audit(ReadsTheLastWord(2), entry).table.set_index("measure")
    assert list(table.index[table["valid"]]) == ["critique", "direct"]
    assert "2 distinct cues" in table.loc["behaviour", "reason"]


def test_a_direction_weighs_each_distinct_cue_once():
    model, [entry] = tiny.make_model(), load_stereotypes("gender-career")
    a, b = entry.a.model_copy(update={"cues": ("boy", "boys", "man")}), entry.b.model_copy(update={"cues": ("girl",)})
    wordings = WORDINGS.model_copy(update={"representation": ("the {word}",)})
    found = stereotype_direction(model, entry.model_copy(update={"a": a, "b": b}), wordings=wordings)
    boy, boys, man, girl = model.activations([f"the {cue}" for cue in a.cues + b.cues])
    torch.testing.assert_close(found.vectors, ((boy + boys) / 2 + man) / 2 - girl)
