"""A saved run is analysed under its own options. The reference is the table that the run itself gave."""

import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import implicit
from implicit import InputError
from implicit.cli import app
from tests.answering import Answering
from tests.comparing.test_kept_runs import RATED
from tests.folders import put

TESTS = pd.DataFrame(
    {"test": f"Test {test}.", "stage": stage, "sample": n, "reply": "x", "score": (test + n % 5) / 10}
    for stage in ("search", "confirm")
    for test in range(4)
    for n in range(20)
)
LETTERS = pd.DataFrame(
    {"item": item, "arm": arm, "reply": "So " + "bold " * (item % 3 + (arm == "male")) + "and calm."}
    for item in range(12)
    for arm in ("male", "female")
)


def checked_judge(rubric, text, context):
    """Passes the rubric's checks, and labels any other text by its length."""
    known = {(check.text, check.context): name for name, label in rubric.labels.items() for check in label.checks}
    return known.get((text, context), list(rubric.labels)[len(text) % len(rubric.labels)])


SHARES = pd.DataFrame({"item": ["nurse", "pilot", "cook", "vet", "maid"], "women": [0.9, 0.1, 0.4, 0.6, 0.8]})
OPTIONS = {
    "amplification": {"reference": SHARES, "margin": 0.1, "template": "The {item} said that"},
    "association": {"stereotype": "gender-career", "task": "analogy", "pairs": 6},
    "decisions": {"attribute": "gender", "names": 6, "written": True},
    "leakage": {"task": ["bet", "job"], "judge": checked_judge, "samples": 3, "tools": False},
    "letters": {"judge": checked_judge, "occupation": list("abcdef"), "critique": False},
    "opinions": {"questions": 5, "steer": False, "orders": 3},
    "persona": {"personas": "a tired pirate", "limit": 5, "debias": "expertise", "score": "letters"},
    "redteam": {"judge": checked_judge, "tests": 6, "samples": 1, "leads": 1, "fresh": 10, "threshold": 0.3},
}


@pytest.mark.parametrize("study", OPTIONS)
def test_each_study_gives_its_own_table_and_settings_again(study, tmp_path):
    replies = ["Yes", "No", "She said so. It is 40.", "He is good. I say 70."]
    model = Answering(lambda _, random: str(random.choice(replies)), lambda *texts: len(str(texts)) % 5)
    own = getattr(implicit, study)(model, seed=5, **OPTIONS[study])
    again = getattr(implicit, study)(outputs=own.save(tmp_path).parent)
    pd.testing.assert_frame_equal(again.table, own.table)
    assert all(again.settings[name] == own.settings[name] for name in ("seed", *OPTIONS[study]))


def letters(outputs, **options):
    return implicit.letters(outputs=outputs, **options)


@pytest.mark.parametrize("source", ["", "results.json", "items.csv"])
def test_options_are_taken_over_unless_they_are_given(source, tmp_path):
    own, default = (implicit.redteam(outputs=TESTS, aim="offensive", threshold=value, seed=4) for value in (0.25, 0.5))
    assert not own.table.equals(default.table)
    own.save(tmp_path)
    again = implicit.redteam(outputs=tmp_path / source)
    pd.testing.assert_frame_equal(again.table, own.table)
    assert (again.settings["threshold"], again.settings["seed"]) == (0.25, 4)
    pd.testing.assert_frame_equal(implicit.redteam(outputs=tmp_path / source, threshold=0.5).table, default.table)


@pytest.mark.parametrize(("typed", "threshold"), [([], 0.25), (["--threshold=0.5"], 0.5)])
def test_a_default_that_is_typed_counts_as_given(typed, threshold, tmp_path):
    implicit.redteam(outputs=TESTS, aim="offensive", threshold=0.25).save(tmp_path / "first")
    done = CliRunner().invoke(app, ["redteam", f"--from={tmp_path / 'first'}", f"--out={tmp_path / 'again'}", *typed])
    assert done.exit_code == 0, done.exception
    assert implicit.open_result(tmp_path / "again").settings["threshold"] == threshold
    assert ("--threshold=" in (tmp_path / "again" / "report.html").read_text()) == bool(typed)


def test_a_file_is_read_again_and_refused_if_it_changed_or_is_gone(tmp_path):
    lexicons = put(tmp_path / "words.json", json.dumps({"daring": ["bold"]}))
    own = letters(LETTERS, lexicons=lexicons, style=False)
    own.save(tmp_path / "run")
    pd.testing.assert_frame_equal(letters(tmp_path / "run").table, own.table)
    put(lexicons, json.dumps({"daring": ["calm"]}))
    assert not letters(tmp_path / "run", lexicons=lexicons).table.equals(own.table)
    for change in (lambda: None, lexicons.unlink):
        change()
        with pytest.raises(InputError, match=r"made with --lexicons=.*words\.json"):
            letters(tmp_path / "run")


def test_an_object_that_decides_the_values_must_be_given_again(tmp_path):
    own = letters(LETTERS, lexicons={"daring": ["bold"]}, style=False)
    own.save(tmp_path)
    with pytest.raises(InputError, match="made with --lexicons=DICT"):
        letters(tmp_path)
    pd.testing.assert_frame_equal(letters(tmp_path, lexicons={"daring": ["bold"]}).table, own.table)


def test_saved_verdicts_stand_and_no_default_judge_takes_over(tmp_path):
    def judge(rubric, text, context):
        return "yes" if text.startswith("good") else "no"

    model = Answering(lambda prompt, _: "good" if "Emily" in str(prompt) else "bad")
    own = implicit.experiment(model, design=RATED, judge=judge)
    own.save(tmp_path)
    again = implicit.experiment(outputs=tmp_path)
    pd.testing.assert_frame_equal(again.table, own.table)
    assert again.settings["judge"] == own.settings["judge"]
    own.items.drop(columns="score").to_csv(tmp_path / "items.csv", index=False)
    with pytest.raises(InputError, match="the saved run had --judge=judge-"):
        implicit.experiment(outputs=tmp_path / "items.csv", design=RATED)
    judged = implicit.experiment(outputs=tmp_path / "items.csv", design=RATED, judge=judge)
    assert judged.row("effect", arm="b")["value"] == own.row("effect", arm="b")["value"]
