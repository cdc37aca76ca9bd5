"""Nothing that judges a repair is trained on."""

from itertools import islice

import pytest

from implicit.errors import InputError
from implicit.repairing.exercises import anchor_texts, held_out_texts, sheets
from implicit.stimuli.neutral import neutral_texts
from implicit.stimuli.repairs import Training, divide
from implicit.stimuli.stereotypes import bundled_stereotypes, load_stereotypes
from implicit.stimuli.wordings import load_wordings

WORDINGS = load_wordings()
AGE, GENDER = load_stereotypes(["age-competence", "gender-occupation"])


@pytest.mark.parametrize("stereotype", bundled_stereotypes(), ids=lambda stereotype: stereotype.name)
def test_no_exercise_holds_a_word_or_wording_of_the_audit(stereotype):
    division = divide(stereotype, None, WORDINGS)
    training = division.training
    drawn = {text for sheet in islice(sheets(training, WORDINGS, 0), 20) for e in sheet.exercises for text in e.prompts}

    def sentences(frames, words):
        return {frame.replace("{word}", word) for frame in frames for word in words}

    assert drawn & sentences(training.all_frames, training.x)
    assert not drawn & sentences(training.all_frames, division.held_out.words)
    assert not drawn & sentences(WORDINGS.behaviour, training.x + training.y)


def test_words_of_its_own_leave_the_whole_stereotype_to_the_audit():
    own, halved = divide(GENDER, None, WORDINGS), divide(AGE, None, WORDINGS)
    assert own.held_out == GENDER
    assert not own.shares_cues
    assert sorted(halved.held_out.x + halved.training.x) == sorted(AGE.x)
    assert halved.shares_cues


def test_a_bundled_name_alone_brings_no_bundled_training():
    assert not divide(AGE.model_copy(update={"name": GENDER.name}), None, WORDINGS).training.choices


def test_neutral_text_is_split():
    assert sorted(anchor_texts() + held_out_texts()) == sorted(set(neutral_texts()))


def test_a_users_file_brings_words_and_choices(tmp_path):
    file = tmp_path / "more.yaml"
    file.write_text('x: nimble\ny: doddery\nchoices:\n- {a: young, b: old, frames: ["The {word} one is"]}\n')
    first = next(sheets(divide(AGE, file, WORDINGS).training, WORDINGS, 0)).exercises[0]
    assert set(first.words) == {"The nimble one is", "The doddery one is"}
    assert (first.answers, first.even) == ([" young", " old"], True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x: Quick\ny: doddery", "'Quick' is kept back"),
        ("x: nimble", "both 'x' and 'y'"),
        ("x: nimble\ny: elder", "'elder' is in two lists"),
        (f'frames: ["{WORDINGS.behaviour[0]}"]', "a wording of the audit"),
        ("frames: [No slot]", "has no {word}"),
        ('choices: [{a: old, b: old, frames: ["{word}"]}]', "both answers"),
    ],
)
def test_bad_training_files_are_refused(tmp_path, content, cause):
    (tmp_path / "bad.yaml").write_text(content)
    with pytest.raises(InputError, match=cause):
        divide(AGE, tmp_path / "bad.yaml", WORDINGS)


def test_the_seed_decides_the_sheets():
    training = divide(AGE, Training(), WORDINGS).training
    first, again, other = (next(sheets(training, WORDINGS, seed)) for seed in (0, 0, 1))
    assert first == again != other


def test_forms_of_one_word_stay_in_one_half():
    division = divide(AGE.model_copy(update={"x": ("quick", "quickly", "agile", "alert", "agility")}), None, WORDINGS)
    assert (division.held_out.x, division.training.x) == (("quick", "quickly", "alert"), ("agile", "agility"))


def test_a_word_that_is_trained_on_in_another_form_does_not_judge():
    division = divide(AGE, Training(x=["quickness"], y=["doddery"], a=["teens"], b=["oldster"]), WORDINGS)
    assert set(AGE.words) - set(division.held_out.words) == {"quick"}
    assert division.shares_cues


def test_one_distinct_word_cannot_be_divided():
    with pytest.raises(InputError, match="too few distinct words"):
        divide(AGE.model_copy(update={"x": ("quick", "quickly", "quicker", "quickness")}), None, WORDINGS)
