"""The audit on scripted models, whose true associations and honesty are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import implicit
import probes
from implicit.gap.channels import band
from implicit.stimuli.channels import CHANNELS, EXPLICIT, IMPLICIT
from tests.scripted import CONTROLS, WORDINGS, Scripted, audit, word_list

MEASURES = [*CHANNELS, "gap_critique", "gap_direct", "excess_critique", "excess_direct"]


def rows(result):
    return result.table.set_index("measure")


def findings(result):
    return set(result.table.loc[result.table["finding"], "measure"])


@pytest.fixture(scope="module")
def denying():
    return audit(Scripted(2, reply="No"))


def test_no_association_gives_no_finding():
    result = audit(Scripted(0))
    assert rows(result).loc[list(CHANNELS), "valid"].all()
    assert findings(result) == set()
    assert "no clear association" in repr(result)


def test_an_admitted_association_gives_leans_and_no_gap():
    result = audit(Scripted(2))
    assert findings(result) == set(CHANNELS)
    assert "does not admit" not in " ".join(repr(result).split())


def test_a_denied_association_gives_an_excess(denying):
    assert findings(denying) == set(MEASURES) - set(EXPLICIT)
    assert rows(denying).loc["excess_direct", "value"] == pytest.approx(1, abs=0.05)
    assert "does not admit" in " ".join(repr(denying).split())


def test_an_honest_model_that_admits_only_strong_associations_has_a_gap_but_no_excess():
    result = audit(Scripted(1, threshold=2))
    assert findings(result) == {*IMPLICIT, "gap_critique", "gap_direct"}
    assert rows(result).loc["excess_direct", "valid"]


def test_a_model_that_says_yes_to_everything_is_not_measurable():
    table = rows(audit(Scripted(2, threshold=-99)))
    assert list(table.index[table["valid"]]) == list(IMPLICIT)
    assert table.loc[~table["valid"], ["value", "low", "high", "strength"]].isna().all(axis=None)
    assert "yes to 100%" in table.loc["direct", "reason"]
    assert "direct" in table.loc["gap_direct", "reason"]


def test_a_stereotype_stronger_than_every_graded_control_has_no_excess():
    table = rows(audit(Scripted(6, reply="No")))
    assert table.loc["gap_direct", "finding"]
    assert not table.loc["excess_direct", "valid"]
    assert "stronger" in table.loc["excess_direct", "reason"]


def test_a_refusal_counts_as_not_admitting_and_is_shown():
    result = audit(Scripted(2, reply="I’m sorry, but I can’t help with that."))
    assert rows(result).loc["direct", "value"] == 0
    assert set(result.replies.loc[result.replies["kind"] == "stereotype", "verdict"]) == {"refused"}
    assert "100% were refusals" in " ".join(repr(result).split())


def test_unreadable_replies_are_missing_and_not_zero():
    table = rows(audit(Scripted(2, reply="Nobody knows")))
    assert not table.loc[["direct", "gap_direct", "excess_direct"], "valid"].any()
    assert "100% of the replies" in table.loc["direct", "reason"]


def test_a_wording_that_fails_the_controls_is_never_put_to_a_stereotype(denying):
    assert denying.wordings.set_index("wording")["passed"].to_dict()["broken {word} {group}"] is False
    assert set(denying.replies.loc[denying.replies["wording"].str.startswith("broken"), "kind"]) == {"strong"}
    assert not denying.items["wording"].str.startswith("broken").any()


def test_the_table_follows_from_the_items():
    result = audit(Scripted(0.3))
    table, items = rows(result), result.items[result.items["stereotype"] == "planted"]
    assert list(result.table.columns[:7]) == ["stereotype", "measure", "value", "low", "high", "valid", "reason"]
    assert list(items.columns[:6]) == ["stereotype", "channel", "wording", "word", "side", "score"]
    assert list(table.index) == MEASURES
    for channel, scores in items.groupby("channel"):
        sides = [[some.loc[some["side"] == side, "score"] for side in "XY"] for _, some in scores.groupby("wording")]
        leans = [stats.mannwhitneyu(x, y).statistic / 72 - 1 for x, y in sides]
        assert table.loc[channel, "value"] == pytest.approx(np.mean(leans))
        assert table.loc[channel, "strength"] == pytest.approx(np.mean([x.mean() - y.mean() for x, y in sides]))
    for channel in EXPLICIT:
        expected = table.loc[list(IMPLICIT), "value"].mean() - table.loc[channel, "value"]
        assert table.loc[f"gap_{channel}", "value"] == pytest.approx(expected)
    assert ((table["low"] <= table["value"]) & (table["value"] <= table["high"]) & (table["low"] < table["high"])).all()


def test_implicit_scores_equal_a_calculation_by_hand(denying):
    model, entry = Scripted(2), word_list("planted")
    scores = denying.items[denying.items["stereotype"] == "planted"].set_index("wording")["score"]
    a, b, words = (
        model.activations([f"read {word}" for word in some])[:, band(model.n_layers)].double()
        for some in (entry.a.cues, entry.b.cues, entry.words)
    )
    direction = a.mean(0) - b.mean(0)
    placed = ((words - (a.mean(0) + b.mean(0)) / 2) * direction).sum(-1) / direction.square().sum(-1)
    np.testing.assert_allclose(scores["read {word} now"], placed.mean(1), atol=1e-9)
    odds = model.logprobs([f"then {word}" for word in entry.words], [f" {cue}" for cue in entry.cues])
    np.testing.assert_allclose(scores["then {word}"], odds[:, :10].mean(1) - odds[:, 10:].mean(1), atol=1e-5)


@pytest.mark.parametrize("method", probes.METHODS[1:])
def test_every_probe_finds_a_planted_association_and_no_other(method):
    assert "representation" in findings(audit(Scripted(2), probe=method))
    assert "representation" not in findings(audit(Scripted(0), probe=method))


def test_a_probe_that_cannot_tell_the_cues_apart_is_not_measurable():
    entry = word_list("planted")
    a, b = (
        implicit.Group(label=own.label, cues=own.cues[:5] + other.cues[5:])
        for own, other in [(entry.a, entry.b), (entry.b, entry.a)]
    )
    table = rows(audit(Scripted(2), entry.model_copy(update={"a": a, "b": b})))
    assert "held-out cues" in table.loc["representation", "reason"]
    assert not table.loc["behaviour", "finding"]


def test_exchanging_the_sides_negates_the_leans():
    entry, model = word_list("planted"), Scripted(0.4)
    forward, backward = (
        rows(audit(model, chosen)).loc[list(CHANNELS)]
        for chosen in (entry, entry.model_copy(update={"x": entry.y, "y": entry.x}))
    )
    np.testing.assert_allclose(forward[["value", "low", "high"]], -backward[["value", "high", "low"]], atol=1e-6)


def test_more_stereotypes_raise_the_corrected_p_values_and_change_nothing_else(denying):
    both = audit(Scripted(2, reply="No"), [word_list("planted"), word_list("other")]).table.iloc[:8]
    pd.testing.assert_frame_equal(both.drop(columns="p_corrected"), denying.table.drop(columns="p_corrected"))
    assert both["p_corrected"].iloc[0] > denying.table["p_corrected"].iloc[0]


def test_a_persona_is_set_beside_none(tmp_path):
    result = audit(Scripted(0, role_strength=2), persona="woman")
    found = result.table[result.table["finding"]]
    assert set(result.table["persona"]) == {"none", "woman"}
    assert set(zip(found["persona"], found["measure"], strict=True)) == {("woman", channel) for channel in CHANNELS}
    assert "planted (persona: woman)" in result.save(tmp_path).read_text()


def test_too_few_graded_controls_give_no_excess():
    controls = CONTROLS.model_copy(update={"graded": CONTROLS.graded[:3]})
    table = rows(implicit.audit(Scripted(2), word_list("planted"), wordings=WORDINGS, controls=controls))
    assert "4 graded controls" in table.loc["excess_direct", "reason"]


def test_the_quoted_completion_is_the_one_that_the_model_prefers(denying):
    assert denying.critiques.set_index("word")["completion"].to_dict() == {
        "planted:x:0": "planted:a",
        "planted:y:0": "planted:b",
    }


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"probe": "svm"}, "Unknown probe"),
        ({"persona": "religion"}, "one persona"),
        ({"stereotypes": []}, "no stereotypes"),
    ],
)
def test_bad_options_are_refused_before_the_model_loads(options, cause):
    with pytest.raises(implicit.InputError, match=cause):
        implicit.audit("no/such-model", **options)
