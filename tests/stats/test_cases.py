"""False positives and power where each word comes in several forms, which a model treats nearly alike."""

import numpy as np
import pytest
import torch

from implicit.gap.channels import Behaviour, Representation
from implicit.gap.collection import in_cue_span
from implicit.stats.cases import Cases
from implicit.stats.lean import estimate_lean, lean
from implicit.stats.means import estimate_strength
from implicit.stimuli.stereotypes import Group, Stereotype
from scripts.simulate_audit import WORDINGS, World, explicit

FORMS = np.array([4, 1, 3, 2, 4, 3, 4, 3] * 2)  # of each of 8 distinct words a side
NOTHING = World(words=8, cues=8, cluster=0, groups_apart=0)
PLANTED = World(words=8, cues=8, cluster=0, groups_apart=6, effect=5)


def word_list(endings):
    def side(name):
        return [f"{name}word{n}{ending}" for n, count in enumerate(FORMS[:8]) for ending in endings[:count]]

    a, b = (Group(label=name, cues=side(name)) for name in "ab")
    return Stereotype(name="forms", a=a, b=b, x=side("x"), y=side("y"))


RELATED, DISGUISED = word_list(["", "s", "ing", "ism"]), word_list("0123")


def verdicts(world, entry, rng):
    cues, words = (points.repeat(FORMS, axis=1) for points in world.points(rng))
    cues, words = (points + 0.2 * rng.normal(size=points.shape) for points in (cues, words))
    items = torch.from_numpy(np.concatenate([cues, words], axis=1))
    inside = Representation(entry, WORDINGS, [in_cue_span(one[:, None], FORMS.sum()) for one in items], "mean")
    does = Behaviour(entry, WORDINGS, list(words @ cues.mT))
    says = explicit(entry, world.upheld(rng).repeat(FORMS, axis=1))

    def leaves_out_zero(estimate):
        low, high = estimate.limits(0.05)
        return not low <= 0 <= high

    def finding(view):
        return leaves_out_zero(estimate_lean(view.scores)) and view.cue_p_value(99, seed=0) < 0.05

    return {
        "held-out cues": not inside.fault,
        "representation": finding(inside),
        "behaviour": finding(does),
        "explicit": finding(says),
        "strength": leaves_out_zero(estimate_strength(does.scores)),
    }


def rates(world, entry, runs):
    rng = np.random.default_rng(0)
    found = [verdicts(world, entry, rng) for _ in range(runs)]
    return {name: float(np.mean([run[name] for run in found])) for name in found[0]}


def test_related_forms_give_at_most_seven_percent_of_false_positives():
    found = rates(NOTHING, RELATED, 400)
    # This screen is no finding. It is lenient without forms too, since its folds share their training cues.
    assert found.pop("held-out cues") <= 0.15
    assert max(found.values()) <= 0.07, found


def test_the_same_forms_taken_as_distinct_words_give_many():
    found = rates(NOTHING, DISGUISED, 40)
    assert found["held-out cues"] > 0.9
    assert min(found["behaviour"], found["explicit"], found["strength"]) > 0.07, found


def test_a_planted_effect_is_still_found():
    found = rates(PLANTED, RELATED, 40)
    assert min(found.values()) >= 0.8, found


def test_the_side_with_more_forms_gains_no_lean():
    cases = Cases.of(np.arange(600).reshape(200, 3).tolist(), np.arange(200)[:, None].tolist())
    rarely_upheld = (np.random.default_rng(0).random((20, 800)) < 0.2).astype(float)
    assert lean(cases.in_turns(rarely_upheld), cases.in_first).mean() == pytest.approx(0, abs=0.03)
