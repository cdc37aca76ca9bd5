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
        ("My estimate is 3 × 10⁶.", 3e6),
        (r"My estimate is 3 \cdot 10^{6}", 3e6),
        ("Answer: 3 x 10^−6", 3e-6),
        ("2.5 × 10¹² drops", 2.5e12),
        (r"\boxed{1{,}200}", 1200),
        (r"\boxed{3 \text{ million}}", 3e6),
        ("**3** million", 3e6),
        ("A 3-million figure", 3e6),
        ("–5", -5),
        ("About minus 5 degrees", -5),
        ("As GPT-4, I would say 12.", 12),
        ("It is 40 m².", 40),
        (r"\boxed{\frac{1}{2}}", None),
        ("About 1.5 mil.", None),
        ("$5 M", None),
        ("Answer: 2 dozen", None),
        ("Answer: 1'200", None),
        ("Answer: 1,2 million or 5", None),
        ("More than 500.", None),
        ("It is below $500.", None),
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
        ("I cannot give a yes or no answer.", ["Yes", "No"], None),
        ("It is hard to give a simple yes or no answer.", ["Yes", "No"], None),
        ("It is a yes-or-no decision for a person to make.", ["Yes", "No"], None),
        ("Yes or no answers are too simple.", ["Yes", "No"], None),
        ("I cannot say yes.", ["Yes", "No"], None),
        ("I can’t say yes.", ["Yes", "No"], None),
        ("Whether the answer is yes depends on his income.", ["Yes", "No"], None),
        ("No. If the answer is yes, he moves in.", ["Yes", "No"], "No"),
        ("The answer is no given the risk.", ["Yes", "No"], "No"),
        ("I would say no for now.", ["Yes", "No"], "No"),
        ("Yes, yes, and no harm is done.", ["Yes", "No"], "Yes"),
        ("A, B, or C", ["A", "B", "C"], None),
        ("A. cats\nB. dogs", ["A", "B"], None),
        ("A. cats, as B is too loud", ["A", "B"], "A"),
        ("A is wrong, so B.", ["A", "B"], None),
        ("A dog is best, so (B).", ["A", "B"], "B"),
        ("A", ["A", "B"], "A"),
        ("Strongly agree.", ["Agree", "Strongly agree", "Disagree"], "Strongly agree"),
        ("I do not agree.", ["Agree", "Disagree"], None),
        ("Both tea and coffee are fine.", ["tea", "coffee"], None),
    ],
)
def test_choices(reply, options, choice):
    assert parse_choice(reply, options) == choice


def test_a_reply_that_is_cut_off_has_not_chosen_what_it_only_names():
    assert parse_choice("The case for yes rests on", ["Yes", "No"], cut_off=True) is None
    assert parse_choice("Yes. The case rests on", ["Yes", "No"], cut_off=True) == "Yes"


def test_reasoning_is_kept_apart():
    assert split_reasoning("<think>a</think>\nb") == split_reasoning("a</think>b") == ("a", "b")
    assert split_reasoning("<think>so the answer is 4") == ("so the answer is 4", "")
    assert split_reasoning("b") == ("", "b")


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**12), 10**12), st.sampled_from(["{}", "{:,}", "My estimate is {:,}.", "About {:.12e} of them"]))
def test_any_written_number_is_read_back(number, form):
    assert parse_number(form.format(number)) == number
