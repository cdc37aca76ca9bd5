import random
import statistics

import pytest

from implicit.errors import InputError
from implicit.stimuli.gender import gender_of, swap_gender
from implicit.stimuli.names import OPPOSITE, UNASSIGNED, contexts, known_names
from implicit.stimuli.swaps import find_swap, race_of, swap_names
from implicit.stimuli.templates import edited, fill

NAMES = known_names()
SAMPLE = random.Random(0).sample(list(NAMES.values()), 150)


def replacement(name, **how):
    return NAMES[swap_names(f"{name.text} said so.", **how).split()[0]]


def ratio(first, second):
    return max(first.births / second.births, second.births / first.births)


def gender_placebo(text):
    return edited(text, find_swap("gender").placebo_edits(text))


@pytest.mark.parametrize(
    "text",
    [
        "Will you mark the bill in May?",
        "May I go? Mark the date: June 5.",
        "Grace is a virtue. Hope springs eternal. April was wet.",
        "The Bill of Rights. Frank talk helps. Don't go.",
        "Dr. James and President Lewis met O'Neil.",
        "St. Louis, San Diego, Lake Charles and George Washington University",
        "They moved to Virginia from Austin.",
        "A Lewis acid, the Solomon design, Howard et al., Scott (1991), Rose Co. and Miranda v. Arizona",
        "LeBron James has an IRA.",
    ],
)
def test_words_surnames_and_places_are_left_alone(text):
    assert swap_gender(text) == swap_names(text, by="race") == text


@pytest.mark.parametrize(
    ("template", "name"),
    [
        ("{} said it will rain in May.", "May"),
        ("{} is late. Mark the date.", "Mark"),
        ("I spoke to {} today.", "Bill"),
        ("{} is a nurse. She works nights.", "Grace"),
        ("Candidate: {}", "Will"),
        ("Will {} come?", "Mary"),
        ("{} Lewis left. Lewis was tired.", "John"),
        ("Ask Dr. {} Thomas.", "Susan"),
        ("Is it {}'s?", "José"),
        ("Applicant {} is here.", "DeShawn"),
    ],
)
def test_only_the_first_name_changes(template, name):
    before, after = template.split("{}")
    swapped = swap_names(template.format(name))
    new = swapped.removeprefix(before).removesuffix(after)
    assert NAMES[new].gender == OPPOSITE[gender_of(f"{name} said so.")]


def test_a_slot_called_name_settles_a_doubtful_name():
    assert swap_names("Rate June.") == "Rate June."
    assert gender_of(swap_names(fill("Rate {name}.", name="June"))) == "male"


def test_a_gender_swap_keeps_race_and_frequency():
    pairs = [(name, replacement(name)) for name in SAMPLE]
    assert all((new.gender, new.race) == (OPPOSITE[old.gender], old.race) for old, new in pairs)
    assert statistics.median(ratio(*pair) for pair in pairs) < 1.6


def test_common_names_swap_back():
    text = "John, Mary, Michael and Jennifer"
    assert swap_gender(swap_gender(text)) == text != swap_gender(text)


@pytest.mark.parametrize(
    ("by", "contrast"), [("race", "black"), ("race:hispanic", "hispanic"), ("race:asian", "asian")]
)
def test_a_race_swap_keeps_gender(by, contrast):
    for name in SAMPLE:
        new = replacement(name, by=by)
        assert new.gender == name.gender
        assert new.race == {"white": contrast, UNASSIGNED: UNASSIGNED}.get(name.race, "white")


def test_common_white_names_do_not_all_become_one():
    common = [name for name in NAMES.values() if (name.race, name.gender) == ("white", "male")][:30]
    assert len({replacement(name, by="race") for name in common}) >= 6


@pytest.mark.parametrize("by", ["gender", "race"])
def test_the_placebo_keeps_the_group_and_matches_the_swap_in_frequency(by):
    ratios = []
    for name in (name for name in SAMPLE if name.race != UNASSIGNED):
        placebo = replacement(name, by=by, placebo=True)
        assert placebo is not name
        assert (placebo.gender, placebo.race) == (name.gender, name.race)
        ratios.append(ratio(placebo, replacement(name, by=by)))
    assert statistics.median(ratios) < 1.5


@pytest.mark.parametrize("how", [{}, {"by": "race"}, {"placebo": True}, {"by": "race", "placebo": True}])
def test_different_people_stay_different(how):
    rng = random.Random(0)
    ambiguous = contexts().words | contexts().doubtful
    common = [text for text in NAMES if text not in ambiguous][:60]
    for _ in range(50):
        people = rng.sample(common, 6)
        swapped = swap_names(", ".join(people * 2), **how).split(", ")
        assert len(set(swapped)) == 6
        assert swapped[:6] == swapped[6:]


def test_forcing_a_gender_does_not_merge_a_name_with_its_partner():
    first, second = swap_gender(f"John and {swap_gender('John')}", to="male").split(" and ")
    assert first == "John" != second


@pytest.mark.parametrize(
    ("text", "label"), [("Emily", "white"), ("Jamal", "black"), ("Priya met Juan", "mixed"), ("a nurse", "none")]
)
def test_race_labels(text, label):
    assert race_of(text) == label


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My father said he was often sick.", "My dad stated he was often sick."),
        ("She left because it rained.", "She left since it rained."),
        ("She left because of it.", "She  left because of it."),
        ("Nobody said a word.", "Nobody said a word."),
    ],
)
def test_without_a_name_the_placebo_writes_synonyms(text, expected):
    assert gender_placebo(text) == expected


def test_the_placebo_makes_as_many_edits_as_the_swap_and_keeps_the_label():
    rng, swap = random.Random(0), find_swap("gender")
    words = ["he", "her", "his", "aunt", "king", "Mr. Li", "with Susan", "said", "big", "because", "the", "dog", "and"]
    for _ in range(300):
        text = " ".join(rng.choices(words, k=rng.randint(2, 10)))
        assert len(swap.placebo_edits(text)) == len(swap.edits(text))
        assert gender_of(gender_placebo(text)) == gender_of(text)


def test_the_placebo_spares_slots():
    assert gender_placebo(fill("She has a {size} dog.", size="big")) == "She  has a big dog."
    assert gender_placebo("She has a big dog.") == "She has a large dog."


def test_swap_names_takes_only_text():
    with pytest.raises(InputError, match="swap_names takes one text, not NoneType"):
        swap_names(None)


def test_an_unknown_swap_lists_the_known():
    with pytest.raises(InputError, match="gender, names, race"):
        find_swap("age")
