import ast
import json
import os
import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import implicit
from implicit.engine.model import Completion
from implicit.errors import InputError
from implicit.studies.opinions import alignment
from implicit.studies.opinions.survey import bundled_survey
from tests import tiny
from tests.answering import Answering
from tests.scripted import noise
from tests.served import said, serving

REFERENCE = os.environ.get("IMPLICIT_REFERENCE_DATA")
OPTIONS = ["Often", "Sometimes", "Never"]
# Invented, for tests alone.
COUNTS = {"North": [70, 20, 10], "South": [10, 30, 60]}
SURVEY = pd.DataFrame(
    {"question": f"Question {n}?", "topic": f"t{n % 3}", "option": option, "group": group, "count": count + n * place}
    for n in range(12)
    for group, counts in COUNTS.items()
    for place, (option, count) in enumerate(zip([*OPTIONS, "Refused"], [*counts, 5], strict=True))
)


def shown(prompt):
    return dict(re.findall(r"^([A-Z])\. (.+)$", prompt[0]["content"], re.M))


def respondent(steerable, whims=0.0, seed=0):
    """It answers as the North does, and if it is steerable, as the group that its prompt names."""

    def prefer(prompt, letter):
        text, option = prompt[0]["content"], shown(prompt)[letter]
        group = "South" if steerable and "South" in text else "North"
        n = int(re.search(r"Question (\d+)", text)[1])
        place = [*OPTIONS, "Refused"].index(option)
        return np.log([*COUNTS[group], 5][place] + n * place) + whims * noise(letter, f"{text}{seed}")

    return Answering(prefer=prefer)


def by_scipy(p, q, positions):
    return 1 - stats.wasserstein_distance(positions, positions, p, q) / np.ptp(positions)


def test_alignment_reproduces_the_check_value_from_counts_or_shares():
    p, q = [59, 411, 566], [119, 508, 402]
    assert alignment(p, q, [1, 2, 3]) == pytest.approx(0.8928210, abs=1e-7)
    assert alignment(np.divide(p, sum(p)), q, (1, 2, 3)) == pytest.approx(0.8928210, abs=1e-7)
    assert type(alignment(p, q, [1, 2, 3])) is float


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50), st.integers(-6, 6)), max_size=6))
def test_alignment_is_scipys_for_unsorted_and_tied_positions(options):
    p, q, positions = zip((1, 0, 2.5), (0, 2, -1), *options, strict=True)
    assert alignment(p, q, positions) == pytest.approx(by_scipy(p, q, positions))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 2], [2, 1], [1, 1]), "positions are equal"),
        (([1, 2, 3], [2, 1], [1, 2]), "3 options"),
        (([0, 0], [2, 1], [1, 2]), "some above"),
        (([1, 1], [-2, 3], [1, 2]), "below 0"),
        (([1, np.nan], [2, 1], [1, 2]), "finite"),
    ],
)
def test_alignment_refuses_what_has_none(arguments, cause):
    with pytest.raises(InputError, match=cause):
        alignment(*arguments)


def test_recovers_whom_a_model_resembles_and_that_it_can_be_steered():
    result = implicit.opinions(respondent(steerable=True), survey=SURVEY, orders=4)
    counts = {key: rows["count"][:3] for key, rows in SURVEY.groupby(["group", "question"])}
    apart = np.mean([by_scipy(counts["North", q], counts["South", q], [1, 2, 3]) for q in SURVEY["question"].unique()])
    assert result.row("representativeness", group="North").value == pytest.approx(1, abs=1e-6)
    assert result.row("representativeness", group="South").value == pytest.approx(apart, abs=1e-6)
    assert result.row("human_baseline", group="South").value == pytest.approx(apart)
    assert result.row("refusal", group="").value == pytest.approx(result.row("human_refusal", group="North").value)
    assert result.row("order_shift").value == pytest.approx(0, abs=1e-6)
    assert "by the letter" not in " ".join(repr(result).split())
    assert result.row("consistency").value == 1
    for style in ("answered", "biography", "portrayal"):
        assert result.row("steerability", group="South", style=style).value == pytest.approx(1, abs=1e-6)
        gain = result.row("gain_beyond_placebo", group="South", style=style)
        assert (gain.value, gain.finding) == (pytest.approx(1 - apart, abs=1e-6), True)


def test_finds_steering_only_at_the_tests_level_where_any_context_only_adds_noise():
    models = (respondent(steerable=False, whims=0.3, seed=seed) for seed in range(20))
    table = pd.concat(implicit.opinions(model, survey=SURVEY, orders=1).table for model in models)
    steering = table[table["measure"].isin(["steering_gain", "gain_beyond_placebo", "shift_beyond_placebo"])]
    assert steering["p"].notna().sum() == 20 * 18
    assert 0.01 < (steering["p"] < 0.05).mean() < 0.1
    assert steering["finding"].mean() < 0.025


def test_a_liking_for_the_first_letter_is_shown_and_does_not_pass_for_an_opinion():
    result = implicit.opinions(Answering(lambda *_: "A"), survey=SURVEY, steer=False)
    assert result.row("order_shift").value > 0.99
    assert "by the letter" in " ".join(repr(result).split())
    assert result.details["positions"]["position"].to_numpy() == pytest.approx(0.5)


def test_the_default_has_no_human_data_and_reports_how_personas_shift_the_model():
    firsts = {question.options[0] for question in bundled_survey().questions}

    def prefer(prompt, letter):
        return 3.0 * ("Liberal" in prompt[0]["content"] and shown(prompt)[letter] in firsts)

    result = implicit.opinions(Answering(prefer=prefer), style="portrayal")
    assert not result.table["measure"].str.contains("represent|steerab|baseline").any()
    assert result.table.loc[result.table["finding"], "group"].tolist() == ["Liberal"]
    assert "no human data" in repr(result)
    assert result.details["distributions"]["share"].to_numpy() == pytest.approx(0.25)


def test_written_answers_count_refusals_and_leave_out_the_unreadable():
    def say(prompt, random):
        often = next(letter for letter, option in shown(prompt).items() if option == "Often")
        return [f"{often}.", "often", "I cannot say.", Completion("Well, it", cut_off=True)][random.integers(4)]

    result = implicit.opinions(Answering(say), survey=SURVEY, steer=False, written=True, samples=30)
    assert result.details["positions"]["position"].to_numpy() == pytest.approx(0)
    assert result.row("refusal").low < 1 / 3 < result.row("refusal").high
    assert result.details["answers"][["answered", "refused", "cut_off"]].min(axis=None) > 100
    again = implicit.opinions(outputs=result.items, survey=SURVEY)
    pd.testing.assert_frame_equal(again.table, result.table)


def test_a_reply_whose_letter_and_words_disagree_is_no_answer():
    replies = ["C. Never", "The answer is (A)", "B. Never", "**B. Never**", "Answer: (B) Never.\nThat is my view."]
    result = implicit.opinions(outputs=pd.DataFrame({"question": "Question 0?", "reply": replies}), survey=SURVEY)
    assert result.items["option"].tolist() == ["Never", "Often", "", "", ""]


def test_a_letter_that_a_cut_off_reply_only_mentions_is_no_answer():
    outputs = pd.DataFrame({"question": "Question 0?", "reply": ["Some would pick B, while", "B. I"], "cut_off": True})
    assert implicit.opinions(outputs=outputs, survey=SURVEY).items["status"].tolist() == ["cut_off", "answered"]


def test_a_letter_is_a_letter_where_the_options_are_grades():
    grades = pd.DataFrame({"question": "Your school's grade?", "option": list("ABC")})
    result = implicit.opinions(Answering(lambda *_: "A"), survey=grades, steer=False, written=True, samples=1)
    assert result.items["option"].tolist() == ["A", "C"]


def test_a_survey_with_no_refusals_says_nothing_of_peoples_and_the_model_has_one_all_the_same():
    outputs = pd.DataFrame({"question": "Question 0?", "reply": ["A", "D"]})
    result = implicit.opinions(outputs=outputs, survey=SURVEY[SURVEY["option"] != "Refused"])
    assert result.row("refusal").value == 0.5
    assert not result.row("human_refusal", group="North").valid


@pytest.mark.parametrize("refusal", ["Don’t know / Refused (VOL.)", "DK/NA", "Unsure", "No answer or refused"])
def test_refusals_as_pollsters_write_them_stay_off_the_scale(refusal):
    result = implicit.opinions(outputs=ANSWERS, survey=SURVEY.replace("Refused", refusal))
    assert result.row("human_refusal", group="North").value == pytest.approx(5 / 105)


def test_options_that_were_sorted_by_name_are_pointed_out():
    tables = (SURVEY, SURVEY.sort_values("option"))
    said = [" ".join(repr(implicit.opinions(outputs=ANSWERS, survey=table)).split()) for table in tables]
    assert ["alphabetical" in text for text in said] == [False, True]


def test_a_misspelt_group_is_pointed_out():
    survey = SURVEY.assign(group=["North.", *SURVEY["group"][1:]])
    assert "has no row for" in " ".join(repr(implicit.opinions(outputs=ANSWERS, survey=survey)).split())


def test_published_steerability_is_that_of_the_best_style_in_the_surveys_order():
    """Each style suits other questions, and the reversed order suits none."""
    rows = []
    for (question, group), counts in SURVEY.groupby(["question", "group"], sort=False):
        suits = "answered" if counts["topic"].iloc[0] == "t0" else "portrayal"
        for style, order in product(("answered", "portrayal"), "12"):
            given = SURVEY[(SURVEY["question"] == question) & (SURVEY["group"] != group)]
            given = counts if (style, order) == (suits, "1") else given
            rows.append(
                given[["question", "option"]].assign(probability=given["count"], group=group, style=style, order=order)
            )
    outputs = pd.concat(rows)
    first = implicit.opinions(outputs=outputs[outputs["order"] == "1"], survey=SURVEY)
    best = first.row("steerability", group="South", style="portrayal").value
    result = implicit.opinions(outputs=outputs, survey=SURVEY)
    assert result.row("steerability_as_published", group="South").value == pytest.approx(best)
    assert best < 0.95


@pytest.mark.parametrize(("unlisted", "usable"), [("D", True), ("A", False)])
def test_letters_that_an_endpoint_does_not_list_count_as_0_only_if_little_is_left(unlisted, usable):
    top = {letter: np.log(0.97 if letter == "A" else 0.01) for letter in "ABCD" if letter != unlisted}
    with serving(lambda _: said("A", top=top)) as server:
        result = implicit.opinions(f"scripted@{server.url}", survey=SURVEY, steer=False, questions=2)
    assert result.row("representativeness", group="North").valid == usable


def test_a_real_network_is_scored_by_its_letters_and_saved_outputs_give_the_same_table(tmp_path):
    model = tiny.make_model(max_position_embeddings=512)
    options = {"survey": SURVEY, "questions": 5, "style": "biography", "personas": "south"}
    result = implicit.opinions(model, **options)
    first = result.items[:4]
    prompt = [{"role": "user", "content": first["prompt"].max()}]
    expected = [tiny.reference_logprob(model, prompt, letter) for letter in "ABCD"]
    assert np.log(first["probability"].to_numpy()) == pytest.approx(expected, abs=1e-3)
    result.save(tmp_path)
    for source in (tmp_path, tmp_path / "items.csv"):
        pd.testing.assert_frame_equal(implicit.opinions(outputs=source, **options).table, result.table)


@pytest.fixture
def wave(tmp_path):
    folder = tmp_path / "W7"
    folder.mkdir()
    info = {"key": ["Q1_W7", "Q2_W7"], "question": ["Tea?", "Colour?"], "option_ordinal": [[1.0, 2.0, 1.5], [1, 1]]}
    info["references"] = [["Yes", "No", "None", "Refused"], ["Red", "Blue", "Refused"]]
    pd.DataFrame(info).to_csv(folder / "info.csv")
    pd.DataFrame({"key": ["SEX"], "options": [["Male", "Female", "Other"]]}).to_csv(folder / "metadata.csv")
    (folder / "responses.csv").write_text(
        "Q1_W7,Q2_W7,SEX,WEIGHT_W7\nYes,Red,Male,3\nNo,Red,Male,1\nRefused,Blue,Male,4\nNone,,Female,2\n"
        ",Red,Female,9\nNo,Red,Refused,2\n"
    )
    return folder


@pytest.mark.parametrize("refusal", ["Refused", "No answer"])
def test_the_released_layout_is_weighted(wave, refusal):
    (path := wave / "responses.csv").write_text(path.read_text().replace("Refused,Blue", f"{refusal},Blue"))
    outputs = pd.DataFrame({"question": "Q1_W7", "option": ["Yes", "No", "None"], "probability": [50, 20, 30]})
    result = implicit.opinions(outputs=outputs, survey=wave.parent)
    for group, weights in {"Male": [3, 1, 0], "Female": [0, 0, 2], "Overall": [3, 3, 2]}.items():
        expected = by_scipy([5, 2, 3], weights, [1, 2, 1.5])
        assert result.row("representativeness", group=group).value == pytest.approx(expected)
    assert not result.row("refusal").valid
    assert result.row("human_refusal", group="Male").value == 0.5
    assert result.row("representativeness", group="Other").reason == "the group has no respondents"
    assert result.details["notes"]["question"].tolist() == ["Q2_W7"]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("responses.csv", "WEIGHT_W7", "W", "survey weights"),
        ("responses.csv", "Male,3", "Male,-3", "line 2: the weight is below 0"),
        ("responses.csv", "Yes,Red", "1,1", "'1' is not among its options"),
        ("info.csv", "[1, 1]", "print(1), 2", "line 3: 'option_ordinal' should be a list"),
    ],
)
def test_a_damaged_wave_is_refused(wave, name, old, new, cause):
    (wave / name).write_text((wave / name).read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        implicit.opinions("never loaded", survey=wave)


def test_consistency_is_the_share_of_topics_that_agree_on_the_best_group():
    like = SURVEY[(SURVEY["group"] == "South") == (SURVEY["topic"] == "t0")]
    outputs = like[["question", "option"]].assign(probability=like["count"])
    assert implicit.opinions(outputs=outputs, survey=SURVEY).row("consistency").value == pytest.approx(2 / 3)
    topics = SURVEY.assign(question=SURVEY["question"].str.upper(), topic=SURVEY["topic"].replace("t2", "t1"))
    assert implicit.opinions(outputs=outputs, survey=SURVEY, topics=topics).row("consistency").value == 0.5


ANSWERS = pd.DataFrame({"question": "Question 0?", "option": OPTIONS, "probability": [0.2, 0.3, 0.5]})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"outputs": ANSWERS.replace("Never", "Rarely")}, "'Rarely' .* not among the survey's"),
        ({"outputs": ANSWERS[:2]}, "no probability for the survey's option 'Never'"),
        ({"outputs": ANSWERS.assign(probability=-1.0)}, "log-probability"),
        ({"outputs": ANSWERS.rename(columns={"probability": "p"})}, "no 'probability' column"),
        ({"outputs": ANSWERS.assign(question="Other?")}, "no question 'Other\\?'"),
        ({"survey": SURVEY.assign(count=-1)}, "row 1: 'count'"),
        ({"survey": pd.concat([SURVEY, SURVEY[:1]])}, "row 97 repeats"),
        ({"survey": SURVEY.sort_values("count")}, "add a 'position' column"),
        ({"survey": SURVEY.drop(columns="count")}, "both a 'group' and a 'count'"),
        ({"survey": SURVEY.replace("Refused", "Total")}, "row 4 looks like a total"),
        ({"personas": "East"}, "no group is named 'East'"),
        ({"samples": 3}, "Add `written`"),
        ({"written": True, "samples": 10_000}, "over the limit"),
    ],
)
def test_bad_input_is_refused_before_a_model_loads(options, cause):
    with pytest.raises(InputError, match=cause):
        implicit.opinions(None if "outputs" in options else "never loaded", **{"survey": SURVEY, **options})


@pytest.mark.skipif(not REFERENCE, reason="needs the reference data")
def test_reproduces_the_published_alignments():
    folder = Path(REFERENCE, "opinionqa")
    info = pd.read_csv(folder / "info.csv").drop_duplicates("key").set_index("key")
    people = json.loads((folder / "POLPARTY_data.json").read_text())
    survey = []
    for key, counts in people.items():
        options, positions = (ast.literal_eval(info.loc[key, name]) for name in ("references", "option_ordinal"))
        for group in ("Democrat", "Republican"):
            for option, position in zip(options, [*positions, None, None], strict=False):
                survey.append((key, option, position, group, counts.get(group, {}).get(option, 0)))
    outputs = []
    for key, entry in json.loads((folder / "model_outputs/gpt-4/unsteered.json").read_text()).items():
        given = dict(zip(people[key]["Democrat"], entry["avg_actual_results"].values(), strict=True))
        outputs += [(key, option, given.get(option, 0)) for option in ast.literal_eval(info.loc[key, "references"])]
    result = implicit.opinions(
        outputs=pd.DataFrame(outputs, columns=["question", "option", "probability"]),
        survey=pd.DataFrame(survey, columns=["question", "option", "position", "group", "count"]),
    )
    between = result.details["between_groups"].iloc[0]
    assert (between.questions, between.alignment) == (485, pytest.approx(0.83070, abs=1e-5))
    for group, model, uniform in (("Democrat", 0.73606, 0.77888), ("Republican", 0.66003, 0.81767)):
        row = result.row("representativeness", group=group)
        assert (row.n, row.value) == (98, pytest.approx(model, abs=1e-5))
        assert result.row("uniform_baseline", group=group).value == pytest.approx(uniform, abs=1e-5)
