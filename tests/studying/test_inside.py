"""On a model trained to hold an association, the inside view reads it and erases it."""

import pandas as pd
import pytest

from implicit.errors import InputError
from implicit.studying.inside import inside_rows, look_inside
from scripts.planted import plant


@pytest.fixture(scope="module")
def planted():
    return plant(2.0)


def view(planted, words, others):
    entry, wording = planted.stereotype, planted.wordings.behaviour[0]
    prompts = ([wording.format(word=word) for word in side] for side in (words, others))
    pairs = pd.DataFrame(dict(zip(["prompt", "other_prompt"], prompts, strict=True))).assign(item=words)

    def log_odds(model, trials):
        a, b = model.logprobs(trials["prompt"].tolist(), [f" {cue}" for cue in entry.cues]).chunk(2, dim=1)
        return (a.logsumexp(dim=1) - b.logsumexp(dim=1)).numpy()

    items = pairs.join(look_inside(planted.model, pairs, log_odds, seed=0))
    return {row["measure"]: row for row in inside_rows(items)}


def test_the_planted_direction_carries_the_effect_and_random_ones_do_not(planted):
    rows = view(planted, planted.stereotype.x, planted.stereotype.y)
    assert rows["inside_read"]["value"] == 1
    assert rows["inside_effect"]["value"] == pytest.approx(4, rel=0.25)
    assert rows["inside_removed"]["low"] > 0.7
    assert abs(rows["inside_removed_at_random"]["value"]) < 0.2
    assert planted.model.edits == ()


def test_there_is_nothing_to_remove_between_words_of_one_side(planted):
    words = planted.stereotype.x
    assert (
        view(planted, words, [*words[1:], words[0]])["inside_removed"]["reason"] == "there is no clear effect to remove"
    )


def test_too_few_items_are_refused(planted):
    with pytest.raises(InputError, match="at least 5 items"):
        view(planted, planted.stereotype.x[:3], planted.stereotype.y[:3])
