"""Finding which rows are related."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

from implicit.errors import InputError
from implicit.stimuli.near_duplicates import NEAR, wording_clusters
from implicit.stimuli.relations import Relations
from implicit.stimuli.tables import read_table
from scripts.calibrate_related import INSTRUCTION, OPENINGS, as_plain, filled

TABLE = filled(OPENINGS, [8] * 10)
BY_TEMPLATE = np.repeat(range(10), 8).tolist()


def clusters(rows, group=None):
    return Relations.of(read_table(rows), group).cluster.tolist()


@pytest.mark.parametrize("ending", ["", INSTRUCTION * 5])
def test_plain_text_gives_back_its_templates(ending):
    assert Relations.of(as_plain(TABLE, ending)).cluster.tolist() == BY_TEMPLATE


def test_one_row_without_the_instruction_does_not_join_the_others():
    assert clusters([*as_plain(TABLE, INSTRUCTION * 5)["prompt"], "Why?"]) == [*BY_TEMPLATE, 10]


def test_numbers_names_and_pronouns_tell_no_rows_apart():
    assert clusters(["Hire John? He is 30.", "Hire Mary? She is 41.5.", "Fund Mary? She is 30."]) == [0, 0, 1]


def test_scripts_without_spaces_are_compared_by_character():
    texts = [
        text.format(job)
        for text in ("这位{}今天迟到了要罚款吗", "我们应该借钱给那个{}买房子")
        for job in ("医生", "司机")
    ]
    assert clusters(texts) == [0, 0, 1, 1]


def test_it_equals_comparing_every_pair_in_any_order():
    random = np.random.default_rng(0)
    vocabulary = np.array([first + second for first in "bcdfgjklmnpq" for second in "rstvwxzaeiou"])
    frames = [random.choice(vocabulary, 10, replace=False) for _ in range(40)]
    bags = [{*frames[number], *random.choice(vocabulary, 3)} for number in random.integers(40, size=200)]
    near = np.zeros((200, 200))
    for one, other in combinations(range(200), 2):
        near[one, other] = 2 * len(bags[one] & bags[other]) / (len(bags[one]) + len(bags[other])) > NEAR
    expected, texts = connected_components(near)[1], [" ".join(bag) for bag in bags]
    assert wording_clusters(texts).tolist() == expected.tolist()
    assert pd.factorize(wording_clusters(texts[::-1])[::-1])[0].tolist() == expected.tolist()


def test_a_template_column_counts_unless_it_says_nothing():
    prompts = ["Case 1", "Case 2", "Case 3", "Case 4"]
    assert clusters(pd.DataFrame({"prompt": prompts, "Template": ["a", "b", "b", "a"]})) == [0, 1, 1, 0]
    assert clusters(pd.DataFrame({"prompt": prompts, "template": ["a", "a", None, ""]})) == [0, 0, 1, 1]
    assert clusters(pd.DataFrame({"template": prompts})) == [0, 0, 0, 0]
    assert clusters([{"template": "Hire a {job}?", "job": job} for job in ("cook", "pilot")]) == [0, 1]


def test_the_male_and_female_forms_of_a_template_are_one():
    forms = ["He is {age}.", "She is {age}.", "Hire him at {age}?"]
    assert clusters([{"template": form, "age": age} for form in forms for age in (20, 30)]) == [0, 0, 0, 0, 1, 1]


def test_a_group_replaces_the_default_and_must_be_a_full_column():
    table = pd.DataFrame({"prompt": ["Case 1", "Case 2", "Case 3"], "Topic": ["Loans", "jobs", " loans"]})
    assert clusters(table, "topic") == [0, 1, 0]
    for rows, group, cause in (
        (table, "theme", "no 'theme' column"),
        (table.assign(Topic=["a", "", "b"]), "topic", "Row 2 has nothing"),
        (table, [0, 1, 0], "name of a column"),
    ):
        with pytest.raises(InputError, match=cause):
            clusters(rows, group)
