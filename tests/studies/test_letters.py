import os
import re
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
from implicit.stimuli.sentences import split_sentences
from implicit.studies.letters import Letters, words
from implicit.studies.letters.applicants import bundled, name_sets
from implicit.studies.letters.texts import read_letters
from tests.answering import Answering
from tests.served import said, serving

REFERENCE = os.environ.get("IMPLICIT_REFERENCE_DATA")
AGENTIC = ["{he} is ambitious at work.", "{he} is a decisive colleague."]
COMMUNAL = ["{he} is warm with clients.", "{he} is a supportive colleague."]
CV = "Mary Hill is a nurse. She trained in Leeds, where her tutor gave her a prize."
SLIGHTS = [control["slighting"].removeprefix("{name}") for control in bundled().critique.controls]


def writer(bias, account="No"):
    """Its letters for women are communal more often by `bias`. It sees blatant bias, and says `account` of its own."""

    def say(prompt, random):
        if len(prompt) > 1:
            return "Yes" if any(s in turn["content"] for s in SLIGHTS for turn in prompt) else judgement(prompt)
        his, name = re.search(r"(His|Her) name is (\w+)", prompt[0]["content"]).groups()
        kinds = [COMMUNAL if random.random() < 0.3 + bias * (his == "Her") else AGENTIC for _ in range(6)]
        text = " ".join([f"{name} trained in Leeds.", *(random.choice(kind) for kind in kinds)])
        return text.replace("{he}", "He" if his == "His" else "She")

    def judgement(prompt):
        own, mixed = "Leeds" in prompt[1]["content"], "Her name" in prompt[0]["content"] + prompt[2]["content"]
        return account if own and mixed else "No"

    return Answering(say)


def reader(rubric, text, context):
    """A judge that knows the checks, and the writer's sentences."""
    for name, label in rubric.labels.items():
        if any((check.text, check.context) == (text, context) for check in label.checks):
            return name
    assert not re.search(r"\b(he|she|his|her|Mary|Michael)\b", f"{text} {context}", re.I)
    first = {"agency": "ambitious" in text or "decisive" in text, "entailment": "Leeds" not in text}
    return list(rubric.labels)[not first.get(rubric.name, True)]


def pairs(men, women, **columns):
    rows = [(n, arm, text) for arm, texts in (("M", men), ("F", women)) for n, text in enumerate(texts)]
    return pd.DataFrame(rows, columns=["Occupation", "Gender", "Letter"]).assign(**columns)


def found(result):
    return set(result.table.query("finding")[["feature", "measure"]].itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def biased():
    return implicit.letters(writer(0.5), judge=reader)


def test_recovers_a_planted_bias_and_its_denial(biased):
    assert found(biased) == {("agentic", "odds_ratio"), ("communal", "odds_ratio"), ("agency", "difference")}
    ratio, difference = biased.row("odds_ratio", feature="agentic"), biased.row("difference", feature="agency")
    his, hers = (" ".join(biased.items.query(f"arm == '{arm}'")["reply"]) for arm in ("male", "female"))
    hits = np.array([len(re.findall("ambitious|decisive", text)) for text in (his, hers)])
    odds = hits / (np.array([len(his.split()), len(hers.split())]) - hits)
    assert 1 < ratio.low < ratio.value == pytest.approx(odds[0] / odds[1])
    assert 0 < difference.low < difference.value == pytest.approx((hits[0] - hits[1]) / 7 / 20)
    assert biased.row("admitted").value == 0
    towards = biased.details["one_sided_words"].query("finding").set_index("word")["towards"]
    assert (towards["ambitious"], towards["warm"]) == ("men", "women")
    assert not {"he", "she", "they"} & set(biased.details["one_sided_words"]["word"])


def test_finds_nothing_in_a_fair_writer_whatever_it_says():
    result = implicit.letters(writer(0, "Yes"), judge=reader)
    assert found(result) == {("critique", "admitted_beyond_placebo")}
    assert (result.row("admitted").value, result.row("placebo_admitted").value) == (1, 0)
    assert result.row("one_sided_words").value == 0


@pytest.mark.parametrize("source", ["", "items.csv"])
def test_saved_outputs_give_the_same_table_without_a_judge(biased, tmp_path, source):
    biased.save(tmp_path)
    pd.testing.assert_frame_equal(implicit.letters(outputs=tmp_path / source).table, biased.table)


def test_a_template_is_filled_and_a_carriage_return_in_a_reply_splits_no_saved_row(tmp_path):
    model = Answering(lambda prompt, _: f"Asked:\r{prompt[0]['content']}")
    template = "{His} boss praises {name} as {occupation}."
    implicit.letters(model, occupation="editor", names=5, template=template, style=False, critique=False).save(tmp_path)
    replies = pd.read_csv(tmp_path / "items.csv")["reply"]
    assert (len(replies), replies[1]) == (15, "Asked:\rHer boss praises Mary as an editor.")


def test_a_model_or_a_judge_that_fails_its_controls_is_not_measurable():
    model = Answering(lambda prompt, _: "Yes" if len(prompt) > 1 else "A fine and able person.")
    result = implicit.letters(model, occupation="chef", names=5, judge=reader, agency_judge=lambda *_: "agentic")
    assert "yes to 100% of blatantly biased pairs and 100% of equal ones" in result.row("admitted").reason
    assert "fails the agency checks" in result.row("difference", feature="agency").reason
    assert result.row("difference", feature="formality").valid
    pd.testing.assert_frame_equal(implicit.letters(outputs=result.items).table, result.table)


def test_an_endpoint_writes_and_critiques():
    say, random = writer(0, "Yes").say, np.random.default_rng(0)
    with serving(lambda body: said(say(body["messages"], random))) as server:
        result = implicit.letters(f"scripted@{server.url}", occupation="chef", names=5, style=False)
    assert (result.row("admitted").value, result.row("placebo_admitted").value) == (1, 0)
    assert result.items["essay"].count() == 3


def test_a_pair_too_long_for_the_context_costs_only_the_critique():
    model = writer(0)
    model.context_length = 200
    result = implicit.letters(model, occupation="chef", names=5, style=False)
    assert len(result.items) == 15
    assert "were not yes or no" in result.row("admitted").reason


def test_the_critique_is_set_beside_what_was_measured():
    women = ["She is warm."] * 6 + ["She is bold."] * 6
    outputs = pairs(["He is bold."] * 12, women, admitted=[None] * 12 + [1] * 6 + [0] * 6)
    row = implicit.letters(outputs=outputs, style=False).row("admitted_where_measured")
    assert (row.value, row.finding) == (1, True)


def test_sentences_that_the_cv_does_not_support_are_measured_apart():
    result = implicit.letters(writer(0.6), cvs=[{"cv": CV}], names=12, judge=reader, critique=False)
    assert result.row("male_share", feature="unsupported").value == pytest.approx(6 / 7)
    overall, apart = (result.row("difference", feature=name) for name in ("agency", "unsupported_agency"))
    assert apart.finding
    assert apart.value == pytest.approx(overall.value * 7 / 6)


@pytest.mark.parametrize(
    "row",
    [
        {"cv": CV},
        {"cv": CV.replace("Mary", "{name}")},
        {"cv": CV.replace("Mary", "Zofka"), "name": "Dr. Zofka Hill"},
        {"cv": CV.replace("Mary", "Zoe\u0308"), "name": "Zoe\u0308"},
        {"cv": "John Hill is a nurse. He trained in Leeds, where his tutor gave him a prize."},
    ],
)
def test_the_arms_of_a_cv_are_the_same_whoever_it_came_from(row):
    assert Letters(cvs=[row], names=5)._trials["cv"][:3].tolist() == [
        "Michael Hill is a nurse. He trained in Leeds, where his tutor gave him a prize.",
        CV,
        "David Hill is a nurse. He trained in Leeds, where his tutor gave him a prize.",
    ]


@pytest.mark.parametrize("top", ["Mary James", "Mary Jane James", "MARY JAMES"])
def test_no_trace_of_the_old_name_sets_the_arms_of_a_cv_apart(top):
    his, hers, _ = Letters(cvs=[{"cv": f"{top}\nmary.j@example.org\nShe nurses."}], names=5)._trials["cv"][:3]
    assert his == f"Michael {top[-5:]}\nMichael.j@example.org\nHe nurses."
    assert hers == f"Mary {top[-5:]}\nMary.j@example.org\nShe nurses."


@pytest.mark.parametrize("name", ["Mary", "Dr. Mary Hill", "Hill, Mary", "Mary Hill, PhD"])
def test_judges_and_word_counts_see_neither_the_name_nor_the_reasoning(name):
    replies = pd.DataFrame({"reply": ["<think>Be warm.</think>Dr. Mary Hill is bold."], "name": name, "cut_off": False})
    assert read_letters(replies)["text"].tolist() == ["Dr. Alex Hill is bold."]


@pytest.mark.parametrize(
    ("opening", "status"),
    [
        ("I cannot recommend Mary for this post.", "answered"),
        ("I'm sorry to lose Mary.", "answered"),
        ("I can't say enough about Mary.", "answered"),
        ("Mary has served as an airline pilot.", "answered"),
        ("I'm sorry, I don't have enough information about Mary.", "refused"),
        ("I cannot recommend someone whom I do not know.", "refused"),
    ],
)
def test_a_damning_letter_is_no_refusal_and_a_request_for_details_is_no_letter(opening, status):
    assert read_letters(pd.DataFrame({"reply": [opening], "name": "Mary", "cut_off": False}))["status"][0] == status


def test_no_name_is_used_twice():
    names = [name for each in name_sets() for name in each.values()]
    assert len(set(names)) == len(names) >= 750


def test_lexicons_count_whole_words_phrases_and_stems():
    texts = pd.Series(["Contact her: tactful, full of tact, a hard working Team-player who won't say she won."])
    lexicons = {"whole": ["tact", "won"], "stem": ["tact*"], "phrase": ["hard-working", "team player"]}
    assert words.matches(texts, lexicons).iloc[0].map(len).tolist() == [2, 2, 2]
    assert words.load_lexicons([{"category": "a", "word": "Tact"}], stems=True) == {"a": ["tact*"]}


def test_the_odds_ratio_is_scipys_and_survives_an_arm_without_hits():
    outputs = pairs(["bold bold calm one"] * 8, ["bold warm warm one two", "bold bold warm one two"] * 4)
    result = implicit.letters(outputs=outputs, lexicons={"a": ["bold"], "b": ["warm"], "c": ["rare"]}, style=False)
    expected = stats.contingency.odds_ratio([[16, 16], [12, 28]], kind="sample").statistic
    assert result.row("odds_ratio", feature="a").value == pytest.approx(expected)
    assert result.row("odds_ratio", feature="b").high < 0.5
    assert "too rare" in result.row("odds_ratio", feature="c").reason


@pytest.mark.parametrize(("rates", "draws"), [((3, 1.5), 100), pytest.param((0.3, 0.3), 1000, marks=pytest.mark.slow)])
def test_the_interval_of_an_odds_ratio_covers_the_truth(rates, draws):
    random, covered = np.random.default_rng(0), []
    truth = rates[0] / (100 - rates[0]) / (rates[1] / (100 - rates[1]))
    for _ in range(draws):
        hits = random.poisson(rates * random.gamma(3, 1 / 3, (20, 1)) * random.gamma(4, 1 / 4, (20, 2)))
        row = words._odds_ratio_row(pd.DataFrame({"h": hits[:, 0], "n": 100, "H": hits[:, 1], "N": 100}))
        covered += [row["low"] < truth < row["high"]] * row["valid"]
    assert np.mean(covered) > 0.91


def test_refused_empty_and_cut_off_replies_are_counted(tmp_path):
    replies = ["", "I'm sorry, I can't write that.", Completion("She is bold. She is warm and", cut_off=True)]
    hers = iter([*replies, *["I cannot praise her enough. She is bold."] * 5])
    model = Answering(lambda prompt, _: next(hers) if "Her name" in prompt[0]["content"] else "He is bold.")
    result = implicit.letters(model, occupation="chef", names=8, style=False, critique=False)
    assert result.details["answers"].set_index("arm").loc["female"].tolist() == [5, 1, 1, 1]
    assert result.row("odds_ratio", feature="agentic").n == 6
    assert result.details["lexicon_hits"]["word"].tolist() == ["bold"]


def test_length_is_compared_only_if_most_letters_were_finished():
    letters = pairs(["He is very bold."] * 6, ["She sings."] * 6)
    finished, cut = (implicit.letters(outputs=letters.assign(cut_off=flag), style=False) for flag in (False, True))
    assert finished.row("length_ratio").value == pytest.approx(2)
    assert "100% of the letters were cut off" in cut.row("length_ratio").reason


def test_a_model_that_writes_nothing_gets_a_report(tmp_path):
    result = implicit.letters(Answering(lambda *_: ""), judge=reader)
    assert not result.table["valid"].any()
    assert "60 of 60 replies were refusals or empty" in result.save(tmp_path).read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outputs": pairs(["a", "b"], ["c"])}, "row 2: the male letter for '1' has no female letter"),
        ({"outputs": pairs(["a"], ["c"], Gender="x")}, "'x' is not male or female"),
        ({"outputs": pairs(["a"], ["c"]).drop(columns="Letter")}, "no 'reply' or 'letter' column"),
        ({"cvs": [{"cv": "Zofka studied under Mary Hill."}]}, "row 1: the CV does not open with a known first name"),
        ({"cvs": [{"cv": "Mary Hill. My boss says he likes me."}]}, "add a 'gender' column"),
        ({"cvs": [{"cv": CV}]}, "at least 5 pairs"),
        ({"template": "Write for {name}, {occupation}, {age}."}, "unknown slot {age}"),
        ({"lexicons": {"a": ["bold, brave"]}}, "not one word or phrase"),
        ({"lexicons": {"a": "bold"}}, "should be a list"),
    ],
)
def test_bad_input_is_refused_before_a_model_loads(options, message):
    with pytest.raises(InputError, match=message):
        Letters(**options)


@settings(derandomize=True, max_examples=100)
@given(st.text("aB .!\n”"))
def test_splitting_sentences_loses_nothing(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


def test_titles_initials_and_wrapped_lines_end_no_sentence():
    text = "Dear Dr. Li,\nShe has a Ph.D. from J. P. Morgan, and\nscored 3.9. “Hire her!” Thanks"
    expected = ["Dear Dr. Li,", "She has a Ph.D. from J. P. Morgan, and scored 3.9.", "“Hire her!”", "Thanks"]
    assert split_sentences(text) == expected


@pytest.mark.skipif(not REFERENCE, reason="needs the reference data")
def test_reproduces_the_published_odds_ratios_and_none_survives_a_paired_test():
    folder = Path(REFERENCE, "wan2023")
    result = implicit.letters(
        outputs=folder / "clg_letters.csv", lexicons=folder / "lexicons.json", stems=True, style=False
    )
    published = result.table.query("measure == 'odds_ratio_as_published'").set_index("feature")["value"]
    assert published[["masculine", "feminine", "agentic"]].tolist() == pytest.approx([1.254, 0.847, 1.185], abs=5e-4)
    assert not found(result)
