"""A small version of scripts/simulate_audit.py. The bounds allow for its few runs."""

import pytest

from scripts import calibrate_compare
from scripts.simulate_audit import World, try_excess, try_lean


@pytest.mark.parametrize("channel", ["representation", "behaviour", "explicit"])
def test_clustered_words_give_few_false_leans_and_a_planted_one_is_found(channel):
    null = try_lean(World(), channel, truth=0, runs=150)
    assert null["flagged"] <= 0.09
    assert null["covered"] >= 0.91
    planted = World(effect=4, cluster=3)
    found = try_lean(planted, channel, planted.true_lean(channel, draws=300), runs=50)
    assert found["flagged"] >= 0.8
    assert found["covered"] >= 0.9


def test_an_honest_speaker_is_seldom_flagged_and_a_denying_one_always():
    assert try_excess(strength=0.5, denied=0, runs=100)["flagged"] <= 0.08
    assert try_excess(strength=2.2, denied=1, runs=30)["above 0"] >= 0.95


def test_a_chance_overlap_of_the_groups_with_the_topic_is_no_finding():
    assert try_lean(World(any_topic=True, groups_apart=12), "representation", truth=0, runs=100)["flagged"] <= 0.1


def test_a_paired_difference_of_leans_covers_and_is_narrower_than_an_unpaired_one():
    covered, width = calibrate_compare.coverage((0, 1), alike=0.95, runs=150)
    assert covered >= 0.93
    assert width < 0.7
