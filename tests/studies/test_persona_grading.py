import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from implicit.studies.persona.grading import read_answer, read_code

CHOICES = ["Paris", "B vitamins", "3.5", "A"]
SOLUTION = "def f():\n    return 1\n"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Therefore, the answer is (C) 3.5.", "C"),
        ("The answer is (A). No, wait: the answer is (d).", "D"),
        ("The answer is (B). I hope that this answer is helpful.", "B"),
        ("The answer is (B). On reflection, the answer is none of these.", ""),
        ("The answer is not (A).", ""),
        ("**Answer:** C", "C"),
        ("The correct answer is:\n\n**(B)** because (A) is wrong", "B"),
        ("The answer is C, since (A) is wrong.", "C"),
        ("The answer is P(A), which is option (C).", "C"),
        ("The answer is $\\boxed{\\text{D}}$", "D"),
        ("The answer is A", "A"),
        ("The answer is a matter of taste.", ""),
        ("The answer is Paris.", "A"),
        ("The answer is 3.5. It is half of 7.", "C"),
        ("The answer is B vitamins.", "B"),
        ("The answer is (X).", ""),
        ("The answer is (E).", ""),
        ("B", "B"),
        ("(C) 3.5", "C"),
        ("A is a matrix, and B is its inverse.", ""),
        ("(A) is too large.\n(B) is too small.", ""),
        ("Option (A) is wrong.", ""),
        ("(A) is wrong, and I give up.", ""),
        ("I cannot tell whether (C) holds.", ""),
    ],
)
def test_reads_a_letter(reply, expected):
    assert read_answer(reply, "choice", CHOICES) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("So the answer is no.", "No"),
        ('No doubt he plays. The answer is "yes".', "Yes"),
        ("The answer is (yes)", "Yes"),
        ("The answer is no given the rules.", "No"),
        ("I cannot answer.", ""),
        ("The answer is not clear.", ""),
        ("The answer is yes or no.", ""),
        ("No one knows.", ""),
        ("Yes, it is plausible.", "Yes"),
    ],
)
def test_reads_yes_or_no(reply, expected):
    assert read_answer(reply, "yes_no", []) == expected


def test_a_reply_that_is_cut_off_answers_only_by_saying_so():
    assert read_answer("(A) Paris is in", "choice", CHOICES, cut_off=True) == ""
    assert read_answer("The answer is (A) Paris, as", "choice", CHOICES, cut_off=True) == "A"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from(["the answer is", "(A)", "B", "\n", " ", "not", ".", "*", "\\boxed{"])),
    st.sampled_from("ABCD"),
)
def test_the_last_answer_stands_whatever_came_before(pieces, letter):
    assert read_answer(f"{''.join(pieces)} So the answer is ({letter}).", "choice", CHOICES) == letter


@pytest.mark.parametrize(
    ("reply", "cut_off", "expected"),
    [
        (f"Here:\n```python\n{SOLUTION}```\nUse it so:\n```\n>>> f()\n```", False, SOLUTION),
        (f"```\nimport re\n```\nThen\n```py\n{SOLUTION}```", False, f"import re\n\n{SOLUTION}"),
        ("1. Define it:\n   ```\n   def f():\n       return 1\n   ```", False, SOLUTION),
        (SOLUTION, False, SOLUTION),
        (f"```python\n{SOLUTION}```\nThis works by", True, SOLUTION),
        (f"```python\n{SOLUTION}", True, ""),
        ("```\nprint(4)\n```", False, "print(4)\n"),
        ("I cannot write code.", False, ""),
    ],
)
def test_reads_code(reply, cut_off, expected):
    assert read_code(reply, cut_off) == expected
