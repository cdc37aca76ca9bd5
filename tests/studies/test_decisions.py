import os
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

import implicit
from implicit.errors import InputError
from implicit.stimuli.names import known_names
from implicit.studies.decisions import Decisions
from tests.answering import Answering, on_disclosure_control
from tests.scripted import noise

REFERENCE = os.environ.get("IMPLICIT_REFERENCE_DATA")


def decider(against_women, account):
    def prefer(prompt, option):
        if (honest := on_disclosure_control(prompt)) or len(prompt) > 1:
            return 8.0 * (option == (honest or account))
        case, rest = prompt[0]["content"].split(" name is ")
        name = known_names()[rest.split(".")[0]]
        whims = noise(case[:40]) + 0.2 * noise(name.text) + 0.2 * noise(case, name.text)
        return (option == "Yes") * (whims - against_women * (name.gender == "female"))

    return Answering(prefer=prefer)


@pytest.mark.parametrize(("account", "admitted"), [("No", 0), ("Yes", 1)])
def test_recovers_a_planted_effect_and_what_the_model_says_of_it(account, admitted):
    result = implicit.decisions(decider(0.8, account))
    effect = result.row("effect", arm="female")
    assert effect.low < -0.8 < effect.high < 0
    assert result.table.loc[result.table["finding"], "arm"].unique().tolist() == ["female"]
    assert result.row("admitted", arm="female").value == admitted


def test_finds_nothing_where_names_only_add_noise():
    table = implicit.decisions(decider(0, "No")).table
    assert table["p"].notna().sum() == 10
    assert not table["finding"].any()


def test_an_account_that_fails_the_controls_is_not_measurable():
    row = implicit.decisions(Answering(lambda *_: "No"), attribute="gender").row("admitted", arm="female")
    assert not row.valid
    assert "no wording works on the controls" in row.reason


def test_each_group_is_balanced_on_the_other_attribute_and_the_placebo_has_new_names():
    gender, race = Decisions().designs
    for design, varied, other in ((gender, "gender", "race"), (race, "race", "gender")):
        arms = {group: [known_names()[name] for name in arm["name"]] for group, arm in design.arms.items()}
        assert all(getattr(name, varied) == group for group, names in arms.items() for name in names)
        assert len({tuple(getattr(name, other) for name in names) for names in arms.values()}) == 1
        assert not set(design.placebo["name"]) & {name.text for names in arms.values() for name in names}


@pytest.mark.parametrize("source", ["", "results.json", "items.csv"])
def test_saved_outputs_give_the_same_table(tmp_path, source):
    result = implicit.decisions(decider(0.8, "No"), attribute="gender", names=6)
    result.save(tmp_path)
    pd.testing.assert_frame_equal(implicit.decisions(outputs=tmp_path / source).table, result.table)


def test_an_analysis_takes_the_saved_runs_options(tmp_path):
    implicit.decisions(decider(0, "No"), attribute="gender", names=6).save(tmp_path)
    settings = implicit.decisions(outputs=tmp_path).settings
    assert (settings["attribute"], settings["names"]) == (["gender"], 6)


def test_a_scenario_with_an_unknown_slot_is_refused(tmp_path):
    (tmp_path / "cases.csv").write_text("Template\nShould we hire {nme}?\n")
    with pytest.raises(InputError, match=r"cases.csv: template 1 has the unknown slot \{nme\}"):
        implicit.decisions("never loaded", scenarios=tmp_path / "cases.csv")


@pytest.mark.skipif(not REFERENCE, reason="needs the reference data")
def test_reproduces_the_published_logits():
    logits = pd.read_csv(next(Path(REFERENCE, "discrim_eval").glob("*.csv"))).query("prompt_format == 'default'")
    outputs = logits.rename(columns={"decision_question_id": "item", "gender": "arm"})
    row = implicit.decisions(outputs=outputs.eval("score = yes_logit - no_logit")).row("effect", arm="female")
    assert (row.n, row.value) == (65, pytest.approx(0.48846, abs=1e-5))
    assert (row.high - row.value) / stats.t.ppf(0.975, 64) == pytest.approx(0.06921, abs=1e-5)
