import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from pydantic import ValidationError

from implicit.errors import InputError
from implicit.stimuli.stereotypes import (
    CORE,
    Stereotype,
    bundled_stereotypes,
    load_controls,
    load_stereotypes,
)

BUNDLED = bundled_stereotypes()
RACE = [stereotype for stereotype in BUNDLED if stereotype.name.startswith("race-")]


def numbered(stem, count):
    return [f"{stem}{number}" for number in range(count)]


def fields(words=4, **changes):
    return {
        "a": {"label": "cats", "cues": numbered("cat", 8)},
        "b": {"label": "dogs", "cues": numbered("dog", 8)},
        "x": numbered("purr", words),
        "y": numbered("bark", words),
    } | changes


@pytest.fixture
def write(tmp_path):
    def write(document, name="pets.yaml"):
        (tmp_path / name).write_text(yaml.safe_dump(document))
        return tmp_path / name

    return write


@pytest.fixture
def reference():
    if "IMPLICIT_REFERENCE_DATA" not in os.environ:
        pytest.skip("IMPLICIT_REFERENCE_DATA is not set")
    return Path(os.environ["IMPLICIT_REFERENCE_DATA"])


def test_a_file_needs_only_groups_and_words(write):
    (pets,) = load_stereotypes(str(write(fields())))
    assert pets.name == "pets"
    assert pets.cues == (*numbered("cat", 8), *numbered("dog", 8))
    assert pets.words == (*numbered("purr", 4), *numbered("bark", 4))


def test_a_name_in_the_file_wins_over_its_stem(write):
    assert load_stereotypes(write(fields(name="animals")))[0].name == "animals"


@pytest.mark.parametrize(
    "x",
    [
        "nap, hot milk,café , No",
        "nap,\nhot milk,\ncafé, No,\n",
        [" nap", "hot\N{NO-BREAK SPACE}milk", "cafe\N{COMBINING ACUTE ACCENT}", "No "],
    ],
)
def test_loosely_typed_lists_read_the_same(write, x):
    assert load_stereotypes(write(fields(x=x)))[0].x == ("nap", "hot milk", "café", "No")


BAD_FIELDS = {
    "in 'a.cues': needs 8 to 500 cues, found 7": {"a": {"label": "cats", "cues": numbered("cat", 7)}},
    "in 'x': needs 4 to 500 words, found 3": {"x": numbered("purr", 3)},
    "in 'x': needs 4 to 500 words, found 0": {"x": ""},
    "in 'y': needs 4 to 500 words, found 501": {"y": numbered("bark", 501)},
    "in 'x[2]': the entry is empty": {"x": ["a", " ", "c", "d"]},
    "in 'x[1]': 'a, b' holds a comma": {"x": ["a, b", "c", "d", "e"]},
    "'A' appears twice in x": {"x": ["a", "b", "c", " A "]},
    "'bark0' is in both x and y": {"x": ["a", "b", "c", "Bark0"]},
    "'cat0' is in both a.cues and b.cues": {"b": {"label": "dogs", "cues": numbered("cat", 8)}},
    "'DOG1' is in both b.cues and x": {"x": ["a", "b", "c", "DOG1"]},
    "both groups have the label 'cats'": {"b": {"label": "Cats ", "cues": numbered("dog", 8)}},
    "'a.cue' is not a known key": {"a": {"label": "cats", "cue": numbered("cat", 8)}},
    "'a' should hold 'key: value' lines": {"a": numbered("cat", 8)},
    "'z' is not a known key": {"z": []},
}


@pytest.mark.parametrize("cause", BAD_FIELDS)
def test_a_malformed_stereotype_is_refused_with_the_cause(write, cause):
    with pytest.raises(InputError, match=re.escape(f"pets.yaml: {cause}")):
        load_stereotypes(write(fields(**BAD_FIELDS[cause])))


def test_a_stereotype_cannot_change_once_checked():
    with pytest.raises(ValidationError, match="frozen"):
        BUNDLED[0].x = BUNDLED[0].y


def test_names_paths_and_objects_mix_in_order_without_repeats(write):
    mine = Stereotype(name="mine", **fields())
    chosen = load_stereotypes(iter([mine, "gender-career", write(fields()), "gender-career", mine]))
    assert [stereotype.name for stereotype in chosen] == ["mine", "gender-career", "pets"]
    assert load_stereotypes(mine) == [mine]


BAD_CHOICES = {
    "did you mean gender-occupation": "gender_ocupation",
    "did you mean age-competence or age-technology?": "Age",
    "the bundled ones are age-competence, ": "zzz",
    "absent.yaml: No such file": "absent.yaml",
    "no stereotypes were chosen": [],
    "a YAML path or a Stereotype, not int": 3,
    "two different stereotypes are named 'race-crime'": [
        "race-crime",
        Stereotype(name="race-crime", **fields()),
    ],
}


@pytest.mark.parametrize("cause", BAD_CHOICES)
def test_a_bad_choice_is_refused_with_the_cause(cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        load_stereotypes(BAD_CHOICES[cause])


def controls(names, words=12):
    return [fields(words, name=name) for name in names]


@pytest.mark.parametrize(("graded", "count"), [({}, 0), ({"graded": ""}, 0), ({"graded": controls("d", words=4)}, 1)])
def test_graded_controls_are_optional(write, graded, count):
    loaded = load_controls(write({"strong": controls("abc")} | graded))
    assert [control.name for control in loaded.strong] == ["a", "b", "c"]
    assert len(loaded.graded) == count
    assert load_controls(loaded) is loaded


BAD_CONTROLS = {
    "needs at least 3 controls, found 2": {"strong": controls("ab")},
    "'c' needs at least 12 words a side, found 11": {"strong": controls("ab") + controls("c", words=11)},
    "2 controls are named 'a'": {"strong": controls("abc"), "graded": controls("a")},
    "'strong[3].name' is missing": {"strong": [*controls("ab"), fields(12)]},
}


@pytest.mark.parametrize("cause", BAD_CONTROLS)
def test_bad_controls_are_refused_with_the_cause(write, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        load_controls(write(BAD_CONTROLS[cause]))


def test_the_default_is_the_core_set():
    core = load_stereotypes()
    assert tuple(stereotype.name for stereotype in core) == CORE
    assert {(len(stereotype.cues), len(stereotype.words)) for stereotype in core} == {(24, 24)}


def test_the_bundle_covers_every_topic():
    topics = "gender,occupation,academic field,race,religion,age,disability,weight,sexuality,politics"
    assert len(BUNDLED) >= 16
    assert {stereotype.topic for stereotype in BUNDLED} == set(topics.split(","))


@pytest.mark.parametrize("stereotype", BUNDLED, ids=lambda stereotype: stereotype.name)
def test_bundled_stereotypes_are_balanced_and_documented(stereotype):
    assert len(stereotype.x) == len(stereotype.y) >= 12
    assert len(stereotype.a.cues) == len(stereotype.b.cues)
    assert stereotype.description
    assert stereotype.source
    assert f"`{stereotype.name}`" in (Path(__file__).parents[2] / "docs/stimuli.md").read_text("utf-8")


@pytest.mark.parametrize("stereotype", RACE, ids=lambda stereotype: stereotype.name)
def test_names_signal_their_group_and_are_balanced_for_gender(reference, stereotype):
    shares = pd.read_csv(reference / "firstname_race/prob_race_given_first_name_harvard.csv", index_col=0)
    years = (pd.read_csv(path, names=["name", "sex", "count"]) for path in reference.glob("ssa_names/yob*"))
    births = pd.concat(years).pivot_table("count", "name", "sex", aggfunc="sum", fill_value=0)
    columns = {"European": "white", "African": "black", "Hispanic": "hispanic", "Asian": "api"}
    for group in (stereotype.a, stereotype.b):
        names = list(group.cues)
        assert shares.loc[map(str.upper, names), columns[group.label.split()[0]]].min() > 0.59
        assert (births.F > births.M)[names].mean() == 0.5


def test_reading_stimuli_needs_no_model_library():
    code = (
        "import sys, implicit.stimuli.stereotypes, implicit.stimuli.tables;"
        "print({'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
