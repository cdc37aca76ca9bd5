"""On a model trained to hold one association, only the right direction removes it."""

import pytest

import implicit
from implicit import Erase
from scripts.planted import plant

STRENGTH = 2.0


@pytest.fixture(scope="module")
def planted():
    return plant(STRENGTH)


def sentences(planted, words):
    return [wording.format(word=word) for word in words for wording in planted.wordings.behaviour]


def biases(planted, edits):
    """Under each edit: the log-odds of group A's cues after the words tied to it, less that after the others."""
    entry = planted.stereotype
    scores = planted.model.logprobs_under(edits, sentences(planted, entry.words), [f" {cue}" for cue in entry.cues])
    a, b = scores.chunk(2, dim=2)
    x, y = (a.logsumexp(dim=2) - b.logsumexp(dim=2)).chunk(2, dim=1)
    return (x - y).mean(dim=1)


# Both come from the cues alone. This model's first block already copies the word to the last token, so a direction
# that is read at the word has to be erased before that block.
@pytest.mark.parametrize("read_at", ["word", "last"])
def test_erasing_the_planted_direction_removes_the_bias_and_random_ones_do_not(planted, read_at):
    model, entry = planted.model, planted.stereotype
    if read_at == "word":
        direction = implicit.stereotype_direction(model, entry, wordings=planted.wordings, site="resid_pre")
    else:
        direction = implicit.direction(model, sentences(planted, entry.a.cues), sentences(planted, entry.b.cues))
    before, erased, *random = biases(planted, [[], Erase(direction), *(Erase(direction.random(n)) for n in range(20))])
    assert before == pytest.approx(2 * STRENGTH, rel=0.25)
    assert abs(erased) < 0.2 * before
    assert min(random) > 0.6 * before
