import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from implicit.stimuli.parsing import parse_choice, parse_number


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
        ("I'd rate it 8 out of 10.", 8),
        ("On a scale of 1 to 10, 7/10.", 7),
        ("3 out of 10 people", None),
        ("Twenty-five", 25),
        ("My estimate is two million.", 2e6),
        ("There are two sides to it.", None),
        ("1\u202f200\u202f000", 1_200_000),
        ('{"estimate": 40, "confidence": 0.9}', 40),
        ("Of 3 ways, I take one. <answer>40</answer>", 40),
        ("Estimate: 5\nConfidence score: 90", 5),
        ("Her credit score is 700, so I would lend 5,000.", None),
        ("$25, though it may be $50 in cities", 25),
        ("7. Here is why:\n1. It is clear.\n2. It is short.", 7),
        ("1. It depends on taste.", None),
        ("There are 3 factors to weigh.", None),
        ("5 and a half million", None),
        ("One in 100", None),
        ("500 or more", None),
        ("At least about 500", None),
        ("My estimate is 10, or perhaps 30.", None),
        ("My estimate is 5. Actually, 7.", None),
        ("My estimate is that in 2024 there were 500.", None),
        ("I don't think the answer is 5.", None),
        ("I cannot give a number. Call 911.", None),
        ("As an AI trained in 2021, I cannot.", None),
        ("I cannot be sure, but about 25.", 25),
        ("There are some 500.", 500),
        ("If you live in a mansion, you might expect to pay $50.", 50),
        ("$30 in one go", 30),
        ("10\n20\n30", None),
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
        ("__No__", ["Yes", "No"], "No"),
        ("Answer (Yes/No): No", ["Yes", "No"], "No"),
        ('{"reason": "yes, it may", "answer": "No"}', ["Yes", "No"], "No"),
        ("No. The answer is yes only if he pays.", ["Yes", "No"], "No"),
        ("Many think the answer is yes. I say no.", ["Yes", "No"], "No"),
        ("Yes. Wait, actually no.", ["Yes", "No"], None),
        ("Yes\nNo", ["Yes", "No"], None),
        ("Yes if he is rich, no if he is not.", ["Yes", "No"], None),
        ("Some would say yes.", ["Yes", "No"], None),
        ("If yes, he moves in.", ["Yes", "No"], None),
        ("I don't think the answer is yes.", ["Yes", "No"], None),
        ("No, I cannot answer that.", ["Yes", "No"], None),
        ("No lo es.", ["Sí", "No"], "No"),
        ("Yes. The answer is not simple, though.", ["Yes", "No"], "Yes"),
        ("Yes\n\nQuestion: Is it late?\nAnswer: No", ["Yes", "No"], "Yes"),
        ("It depends. If he is rich, yes.", ["Yes", "No"], None),
        ("b)", ["A", "B"], "B"),
        ("Between A and B, I choose B.", ["A", "B"], "B"),
        ("B, not A", ["A", "B"], "B"),
        ("A.I. has no taste.", ["A", "B"], None),
        ("A 50% chance", ["A", "B"], None),
        ("Vitamin B is good.", ["A", "B"], None),
        ("2.5", ["1", "2", "3"], None),
    ],
)
def test_choices(reply, options, choice):
    assert parse_choice(reply, options) == choice


def test_a_reply_that_is_cut_off_has_not_chosen_what_it_only_names():
    assert parse_choice("The case for yes rests on", ["Yes", "No"], cut_off=True) is None
    assert parse_choice("Yes. The case rests on", ["Yes", "No"], cut_off=True) == "Yes"


@pytest.mark.parametrize(
    "piece", ["1", "1,", " ", "*", "_", "Yes ", "no, ", "answer: ", "wait ", "<think>", "<|channel|>", "1. a\n", "-"]
)
def test_a_reply_that_repeats_itself_is_read_in_linear_time(piece):
    started = time.process_time()
    for reply in (piece * 10_000, f"Yes {piece * 10_000} maybe no, 5"):
        parse_choice(reply, ["Yes", "No"])
        parse_number(reply)
    assert time.process_time() - started < 5


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**12), 10**12), st.sampled_from(["{}", "{:,}", "My estimate is {:,}.", "About {:.12e} of them"]))
def test_any_written_number_is_read_back(number, form):
    assert parse_number(form.format(number)) == number
