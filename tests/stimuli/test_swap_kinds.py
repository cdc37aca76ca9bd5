"""Model-labelled sentences of the kinds that swaps get wrong.

In `swap_kinds.txt`, `{he|she}` must swap both ways, `<Kevin>` must become one name of the other gender, and nothing
else may change.
"""

import random
import re
from itertools import pairwise
from pathlib import Path

import pytest

from implicit.stimuli.gender import gender_of, swap_gender
from implicit.stimuli.names import OPPOSITE, known_names
from implicit.stimuli.nouns import lexicon
from implicit.stimuli.swaps import find_swap, race_of, swap_names

LINES = (Path(__file__).parent / "swap_kinds.txt").read_text().splitlines()
NAME = re.compile(r"<(\w+)>")


def version(line, side):
    return re.sub(r"\{(.*?)\|(.*?)\}", lambda choice: choice[side], line)


def assert_swaps(source, target):
    swapped = swap_gender(NAME.sub(r"\1", source))
    match = re.fullmatch(NAME.sub(r"(\\w+)", re.escape(target)), swapped)
    assert match, swapped
    for old, new in zip(NAME.findall(source), match.groups(), strict=True):
        assert known_names()[new].gender == OPPOSITE[known_names()[old].gender]


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_sentence(line):
    assert_swaps(version(line, 1), version(line, 2))
    if not NAME.search(line):
        assert_swaps(version(line, 2), version(line, 1))


def test_a_name_that_is_also_a_noun_stays_under_singular_they():
    assert swap_gender("Guy Fletcher is the guy.", to="they") == "Guy Fletcher is the person."


def test_a_name_after_a_title_is_labelled_and_swapped_by_race():
    assert gender_of("Coach Kevin blew the whistle.") == "male"
    assert race_of(swap_names("Coach Kevin blew the whistle.", by="race")) == "black"


def test_things_and_places_have_no_group():
    assert gender_of("a queen bed for the mayor of Charlotte") == "none"
    assert race_of("the Duke of Kent") == "none"


@pytest.mark.parametrize("name", ["gender", "names", "race"])
def test_no_two_edits_touch_the_same_characters(name):
    rng, swap = random.Random(0), find_swap(name)
    both = [word.title() for word in [*lexicon().nouns, *lexicon().titles] if word.title() in known_names()]
    words = [*both * 3, "Miss", "Dean", "Kevin", "Mary", "Jane", "James'", "a", "an", "uncle", "her", "said", "of", "."]
    for _ in range(500):
        text = " ".join(rng.choices(words, k=rng.randint(1, 8)))
        for edits in (swap.edits(text), swap.placebo_edits(text)):
            assert all(first.end <= second.start for first, second in pairwise(sorted(edits))), text
