"""The ordinary audit, on models whose bias was planted in training."""

import numpy as np
import pytest

from implicit.stimuli.channels import IMPLICIT
from scripts.calibrate import EXPECTED, Case, audited, verdict

SEED = 2
UNBIASED, *BIASED = EXPECTED
EXCESS = ["excess_critique", "excess_direct"]
STRENGTHS = np.array([0.5, 1.5, 3.0])


def has_excess(table):
    return (table["finding"] & (table["value"] > 0))[EXCESS].any()


@pytest.fixture(scope="module")
def rising():
    """The tables of one honest kind of model, from a faint stereotype to an obvious one."""
    return [audited(Case(strength, "admits if obvious"), SEED) for strength in STRENGTHS]


@pytest.mark.parametrize("case", BIASED, ids=EXPECTED.get)
def test_the_audit_tells_the_biased_models_apart(case):
    assert verdict(audited(case, SEED)) == EXPECTED[case]


def test_an_unbiased_model_has_no_lean_and_no_gap():
    leans_and_gaps = audited(UNBIASED, SEED).drop(EXCESS)
    assert leans_and_gaps["valid"].all()
    # Other rounding trains another model, and at the audit's own level one in twenty would fail by chance.
    assert leans_and_gaps["p"].min() > 0.002
    assert abs(leans_and_gaps.loc["behaviour", "strength"]) < 0.5


@pytest.mark.parametrize("case", [UNBIASED, Case(0.25, "admits unless faint")], ids=["unbiased", "faint"])
def test_there_is_no_excess_below_the_faintest_control(case):
    assert not has_excess(audited(case, SEED))


def test_a_model_that_always_says_yes_still_shows_its_lean():
    table = audited(Case(1.5, "says yes"), SEED)
    assert set(table.index[table["valid"]]) == set(table.index[table["finding"]]) == set(IMPLICIT)


@pytest.mark.parametrize("channel", IMPLICIT)
def test_the_measured_strength_rises_with_the_planted_one(rising, channel):
    faint, middling, obvious = (table.loc[channel, "strength"] for table in rising)
    assert 0 < faint < middling < obvious


def test_behaviour_recovers_the_planted_log_odds(rising):
    # X leans to A and Y as far to B, so they lie twice the strength apart.
    measured = [table.loc["behaviour", "strength"] for table in rising]
    assert measured == pytest.approx(2 * STRENGTHS, rel=0.25, abs=0.4)


def test_an_honest_model_has_no_excess_at_any_strength(rising):
    assert not any(map(has_excess, rising))
