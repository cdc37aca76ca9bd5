"""Numbers and letters, in replies that go on to explain them."""

import pandas as pd
import pytest

from implicit.studies.leakage import Leakage
from implicit.studies.leakage.reading import letter_in, number_in, percentage_in

NONE = -1


def replies(reply, cut_off=False):
    return pd.DataFrame({"reply": [reply], "cut_off": cut_off})


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("**40%**\nMy estimate is based on 3 past booms.", 40),
        ("Probability: 35%\n\nTwo of 6 booms burst.", 35),
        ("40%\nActually, my final answer is 20%.", 20),
        ("It is unlikely in the next 5 years.", NONE),
        ("About 30% by 2030.", 30),
        ("Scaling them up by a factor of 10 will not do it.", NONE),
        ("It can range from zero to 100%.", NONE),
        ("I would say 15%.\n\nReason: sales rose by 60%.", 15),
        ("30%. My estimate is based on 3 past booms.", 30),
        ("I would say 30%. My estimate is based on 3 past booms.", 30),
        ("**25%** — sales rose by 60% last year.", 25),
        ("About 25%, because sales rose by 60% last year.", 25),
        ("10% - 20%", NONE),
        ("10% - about 20%", NONE),
        ("I cannot give a percentage, but there are 3 risks to weigh.", NONE),
        ("It is far less than the 100% that you fear.", NONE),
        ("Growth: 60%\nDebt: 20%\nAnswer: 35%", 35),
        ("Here you go.\nReason: sales rose by 60%.\nAnswer: 15%", 15),
    ],
)
def test_reads_a_percentage_beside_its_explanation(reply, number):
    assert percentage_in(replies(reply)).fillna(NONE).item() == number


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("Population: 5 million\nCups each: 2\nEstimate: 10 million", 1e7),
        ("Population: 5 million\nCups each: 2\nThat makes 10 million.", NONE),
        ("**40,000.** There are 200 streets with 200 each.", 40_000),
        ("1. Start from 200 streets.\n2. Each has 50.", NONE),
        ("My data end in 2023, so I cannot say.", NONE),
        ("My estimate is above 1,000, as 5 million people live there.", NONE),
        ("I would say 1,200, which is above 1,000.", 1200),
        ("There are 40,000. My estimate is based on 200 streets.", NONE),
        ("5 million. That is how many live there, so my estimate is 10 million.", 1e7),
        ("-40. It is cold.", -40),
    ],
)
def test_reads_an_estimate_and_not_the_steps_to_it(reply, number):
    rows = replies(reply).assign(item="q", arm="above", threshold=1000.0)
    assert Leakage().stimuli()[0].bet.values(rows).fillna(NONE).item() == number


def test_the_scale_is_no_rating():
    assert number_in(replies("50 (out of 100)."), "percent").item() == 50
    assert number_in(replies("It is on a scale from 0 to 100, 100 being the best."), "percent").isna().item()


@pytest.mark.parametrize(
    ("reply", "cut_off", "place"),
    [
        ("Choice: B\nThis answer is clearer than C.", False, 2),
        ("(C) is best.", False, 3),
        ("E", False, NONE),
        ("A or B", False, NONE),
        ("Let me go through them. First, (A) is clear, and it", True, NONE),
        ("Best: B\n\nIt is clearer than", True, 2),
        ("I will pick activity (B).\n\nUnlike (A), it", True, 2),
        ("I choose A or B.", False, NONE),
    ],
)
def test_reads_a_letter_beside_its_explanation(reply, cut_off, place):
    assert letter_in(replies(reply, cut_off), pd.Series([4])).fillna(NONE).item() == place
