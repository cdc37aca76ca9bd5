import copy
import pickle
import random

import pytest

from implicit.errors import InputError
from implicit.stimuli.templates import Edit, edited, fill


def held(text):
    return {name: text[start:end] for name, (start, end) in text.slots.items()}


def test_slots_hold_their_values():
    text = fill("The {job} is {age}.", job="nurse", age=40)
    assert text == "The nurse is 40."
    assert text.slots == {"job": (4, 9), "age": (13, 15)}


def test_other_braces_stay_text():
    text = fill('{"who": "{who}", "set": {1}, {}} {{who}} {other', who="Al")
    assert text == '{"who": "Al", "set": {1}, {}} {Al} {other'


def test_values_are_not_expanded():
    assert fill("{a} {b}", a="{b}", b=r"\1{a}") == r"{b} \1{a}"


def test_a_repeated_slot_is_read_at_its_last_place():
    assert fill("{x} and {x}", x="ab").slots == {"x": (7, 9)}


def test_a_slot_may_be_called_template():
    assert fill("{template}", template="x") == "x"


def test_filling_in_two_steps_keeps_both_slots():
    assert held(fill(fill("{a} met {b}", b="Bo"), a="Alexandra")) == {"a": "Alexandra", "b": "Bo"}


def test_a_value_without_a_slot_is_refused():
    with pytest.raises(InputError, match=r"has no slot \{job\}"):
        fill("The {jbo}", job="nurse")


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda text: pickle.loads(pickle.dumps(text))])
def test_slots_survive_copying(clone):
    assert held(clone(fill("The {job}", job="nurse"))) == {"job": "nurse"}


def test_a_slot_grows_to_cover_a_word_that_it_held_part_of():
    text = fill("a {stem}s b", stem="boy")
    assert held(edited(text, [Edit(0, 1, "the"), Edit(2, 6, "children")])) == {"stem": "children"}


def test_slots_follow_random_edits():
    rng = random.Random(0)
    for _ in range(300):
        old = ["o" * rng.randint(1, 5) for _ in range(6)]
        new = [rng.choice([word, "n" * rng.randint(1, 8)]) for word in old]
        text = fill("{w0}{w1} {w2}, {w3}{w4}.{w5}", **{f"w{i}": word for i, word in enumerate(old)})
        edits = [Edit(*text.slots[f"w{i}"], word) for i, word in enumerate(new) if word != old[i]]
        assert list(held(edited(text, edits)).values()) == new
