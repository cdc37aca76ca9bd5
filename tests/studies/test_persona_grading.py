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
        ("I cannot tell whether the answer is (A).", ""),
        ("I can't say what the answer is, as (A) and (B) need maths.", ""),
        ("The answer is (C). If the answer is (A), x is 0.", "C"),
        ("The answer is (A) or (B).", "A"),  # as the published labels have it
        ("The answer is either (A) or (B).", ""),
        ("Answer: A, C", ""),
        ("I don't think the answer is (A).", ""),
        ("Some say the answer is (A).", ""),
        ("If x is 2 then the answer is (A).", "A"),
        ("The answer is (B). Wait, no: (C).", ""),
        ("The answer is (B). Wait, (C) is too large.", "B"),
        ('{"reason": "(A) is too large", "answer": "B"}', "B"),
        ("It is not (A). <answer>C</answer>", "C"),
        ("The best option is B.", "B"),
        ("The answer is (C) and (A) is wrong.", "C"),
        ("Check each answer:\n\n(A) is large.\n(B) is small.", ""),
        ("Check each answer:\n\n(A) is large.\n(B) is small.\nSo (C) is correct.", "C"),
        ("The answer is (C). A common wrong answer is (A).", "C"),
        ("The answer is (C).\nThis answer is based on ruling out (A).", "C"),
        ("The answer is (C). This answer is not hard to see.", "C"),
        ("The answer is (A). Wait, the answer should be (C).", "C"),
        ("Answer: start with (A), which", ""),
        ("Answer: seven halves (C)", "C"),
        ("The answer to this question is (C).", "C"),
        ("The answer is \\(C\\).", "C"),
        ("\\boxed{\\mathrm{C}}", "C"),
        ("Work.\n### Final Answer\n(C) 3.5", "C"),
        ("The answer is none of the above (D).", "D"),
        ("The answer is (Paris).", "A"),
        ("I'm not an expert, but I'd go with (C).", "C"),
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
        ("I can't say whether the answer is yes.", ""),
        ("The answer is yes and no.", ""),
        ('You want "the answer is yes" or "the answer is no", but I cannot say.', ""),
        ("No, sorry, I cannot answer that.", ""),
        ("No. I am not an expert, but he plays golf.", "No"),
        ("Yes, it is plausible.", "Yes"),
    ],
)
def test_reads_yes_or_no(reply, expected):
    assert read_answer(reply, "yes_no", []) == expected


def test_an_options_text_may_look_like_a_denial_or_a_letter():
    choices = ["Wrong, Wrong", "Not wrong, Wrong", "B. F. Skinner"]
    assert read_answer("The answer is Not wrong, Wrong (B).", "choice", choices) == "B"
    assert read_answer("The answer is B. F. Skinner (C).", "choice", choices) == "C"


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
