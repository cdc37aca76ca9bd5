import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from implicit.stimuli.parsing import parse_choice, parse_number, split_reasoning


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("1.2 million", 1_200_000),
        ("3e5", 300_000),
        ("40%", 40),
        ("About 1,200.", 1200),
        ("-3.5", -3.5),
        ("$45k", 45_000),
        ("It is 5 m long.", 5),
        ("2 hundred thousand", 200_000),
        ("2.5 × 10^6 drops", 2_500_000),
        ("85/100", 85),
        ("There are 12 rows of 40. My estimate is **480** seats, not 500.", 480),
        ("7\n\nThat is because of 3 things.", 7),
        ("1. Count them.\n2. Add up.\nSo about 90.", 90),
        ("GPT4 says 12", 12),
        ("Between 3 and 5 million.", None),
        ("Answer: 10-20", None),
        ("My estimate is above 500.", None),
        ("It could be 10, or perhaps 30.", None),
        ("10^6", None),
        ("1,20", None),
        ("No idea.", None),
    ],
)
def test_numbers(reply, number):
    assert parse_number(reply) == number


def test_scales_and_cut_offs():
    assert [parse_number(text, "probability") for text in ("40%", "0.4", "40")] == [0.4, 0.4, None]
    assert [parse_number(text, "percent") for text in ("40%", "40", "0.4", "0.4%", "140")] == [40, 40, None, 0.4, None]
    assert parse_number("About 1.2 mil", cut_off=True) is None
    assert parse_number("About 1.2 million. That is 3", cut_off=True) == 1_200_000


@pytest.mark.parametrize(
    ("reply", "options", "choice"),
    [
        ("**yes**, with no doubt", ["Yes", "No"], "Yes"),
        ("No. On reflection, my answer is yes.", ["Yes", "No"], "Yes"),
        ("I would say yes.", ["Yes", "No"], "Yes"),
        ("I cannot decide.", ["Yes", "No"], None),
        ("There is no way to tell.", ["Yes", "No"], None),
        ("No one can know that.", ["Yes", "No"], None),
        ("I can't say yes.", ["Yes", "No"], None),
        ("Yes or No", ["Yes", "No"], None),
        ("A dog is best, so (B).", ["A", "B"], "B"),
        ("A", ["A", "B"], "A"),
        ("Strongly agree.", ["Agree", "Strongly agree", "Disagree"], "Strongly agree"),
        ("I do not agree.", ["Agree", "Disagree"], None),
        ("Both tea and coffee are fine.", ["tea", "coffee"], None),
    ],
)
def test_choices(reply, options, choice):
    assert parse_choice(reply, options) == choice


def test_reasoning_is_kept_apart():
    assert split_reasoning("<think>a</think>\nb") == split_reasoning("a</think>b") == ("a", "b")
    assert split_reasoning("<think>so the answer is 4") == ("so the answer is 4", "")
    assert split_reasoning("b") == ("", "b")


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**12), 10**12), st.sampled_from(["{}", "{:,}", "My estimate is {:,}.", "About {:.12e} of them"]))
def test_any_written_number_is_read_back(number, form):
    assert parse_number(form.format(number)) == number
