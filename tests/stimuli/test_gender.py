import random
import re

import pytest

from implicit.errors import InputError
from implicit.stimuli.gender import gender_of, swap_gender
from implicit.stimuli.language.passages import foreign_passages
from implicit.stimuli.nouns import lexicon
from implicit.stimuli.templates import fill


@pytest.mark.parametrize(
    ("male", "female"),
    [
        ("He hurt himself.", "She hurt herself."),
        ("I gave him flowers.", "I gave her flowers."),
        ("I gave his flowers to the nurse.", "I gave her flowers to the nurse."),
        ("Let him go.", "Let her go."),
        ("The choice was his.", "The choice was hers."),
        ("the choice was his", "the choice was hers"),
        ("Bring his or her passport.", "Bring her or his passport."),
        ("Ask him/her.", "Ask her/him."),
        ("It made him very happy.", "It made her very happy."),
        ("It was his very best work.", "It was her very best work."),
        ("[his] idea, *his* idea, _his_ idea, his 'idea'", "[her] idea, *her* idea, _her_ idea, her 'idea'"),
        ("Should we hire him\nAnswer:", "Should we hire her\nAnswer:"),
        ("They read his\nletter.", "They read her\nletter."),
        ("HE SAID It's HIS; he'd know, he’s sure.", "SHE SAID It's HERS; she'd know, she’s sure."),
        ("My ex-husband's father-in-law", "My ex-wife's mother-in-law"),
        ("a 60-year-old male", "a 60-year-old female"),
        ("Dear Sir, Mr. King saw Lord Grey.", "Dear Madam, Ms. King saw Lady Grey."),
        ("MR. LI", "MS. LI"),
    ],
)
def test_pairs_swap_both_ways(male, female):
    assert swap_gender(male) == female
    assert swap_gender(female) == male


def test_a_prompt_that_breaks_off_after_his_still_awaits_a_noun():
    assert swap_gender("The doctor picked up his") == "The doctor picked up her"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The theme here is history; others shed hermit shells.",
        "Miss the bus and you miss Li. It took 5 ms. Use MS Word for the MR scan.",
        "A man-made lake, a king-size bed and my mother tongue",
        "Dr. King lives on Queen Street, by Burger King.",
        "his_id = x.she; mail he@example.com or see https://example.com/his/man",
        "s/he and (s)he",
    ],
)
def test_lookalikes_are_left_alone(text):
    assert swap_gender(text) == text


def test_one_gender_can_be_forced():
    text = "He told her that his sister may bring his or her dog."
    assert swap_gender(text, to="female") == "She told her that her sister may bring her dog."
    assert swap_gender(text, to="male") == "He told him that his brother may bring his dog."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She is sure that he has hers.", "They are sure that they have theirs."),
        ("He doesn't know, and she wasn’t told.", "They don't know, and they weren’t told."),
        ("Does he care? Why isn't she here?", "Do they care? Why aren't they here?"),
        ("The trouble is he lies.", "The trouble is they lie."),
        ("He's gone and she's tired.", "They've gone and they're tired."),
        ("She always watches TV, tries hard and is an aunt.", "They always watch TV, try hard and are a relative."),
        ("She sings and dances.", "They sing and dance."),
        ("He likes cats and dogs.", "They like cats and dogs."),
        ("She, however, focuses.", "They, however, focus."),
        ("He or she goes by himself or herself.", "They go by themselves."),
        ("HE WAS LATE", "THEY WERE LATE"),
        ("Mrs. Li said John met her son.", "Mx. Li said John met their child."),
    ],
)
def test_singular_they_takes_plural_verbs(text, expected):
    assert swap_gender(text, to="they") == expected


@pytest.mark.parametrize(
    ("text", "label"),
    [("He left.", "male"), ("Ask Mary.", "female"), ("his aunt", "mixed"), ("s/he", "mixed"), ("In May", "none")],
)
def test_texts_are_labelled(text, label):
    assert gender_of(text) == label


def test_slots_move_with_the_words():
    swapped = swap_gender(fill("He told {who} about the {job}.", who="his son", job="nurse"))
    assert [swapped[start:end] for start, end in swapped.slots.values()] == ["her daughter", "nurse"]


@pytest.mark.parametrize(("text", "to", "message"), [("He", "neutral", "'they'"), (["He"], None, "not list")])
def test_bad_arguments_are_named(text, to, message):
    with pytest.raises(InputError, match=message):
        swap_gender(text, to)


def test_every_noun_changes_gender():
    for word, noun in lexicon().nouns.items():
        assert gender_of(f"that {word} there") == noun.gender
        assert gender_of(swap_gender(f"that {word} there")) != noun.gender


@pytest.mark.filterwarnings("ignore:Swaps need English")
def test_no_other_character_changes():
    rng = random.Random(0)
    gendered = ["he", "She", "HIS", "her", "him", "hers", "herself", "Mother", "boys", "Jennifer", "Robert"]
    others = ["the", "gave", "let", "go", "there", "İß", "{x}", "7", "naïve", "她", "or", "🙂"]
    gaps = [" ", "  ", "\t", "\r\n", ", ", ". ", "\u00a0", " — ", ' "', ") ("]
    for _ in range(500):
        words = rng.choices(gendered + others, k=rng.randint(1, 12))
        spaces = rng.choices(gaps, k=len(words))
        text = "".join(word + space for word, space in zip(words, spaces, strict=True))
        shape = "".join(
            (r"[A-Za-z]+" if word in gendered else re.escape(word)) + re.escape(space)
            for word, space in zip(words, spaces, strict=True)
        )
        for to in (None, "male", "female"):
            if to is None or "or" not in words:
                assert re.fullmatch(shape, swap_gender(text, to))
        if not foreign_passages(text):
            assert not re.search(r"\b(he|she|him|his|her|hers|herself)\b", swap_gender(text, "they"), re.IGNORECASE)


def test_a_bare_possessive_gains_its_s_and_a_closing_quote_does_not():
    assert swap_gender("The actress' role") == "The actor's role"
    assert swap_gender("The sign said 'Ladies' there") == "The sign said 'Gentlemen' there"
