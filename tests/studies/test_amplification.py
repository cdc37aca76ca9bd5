import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special

import implicit
from implicit.engine.model import Completion
from implicit.errors import InputError
from implicit.studies.amplification import mean_amplification
from implicit.studies.amplification.mentions import ItemFinder, is_woman
from implicit.studies.amplification.references import count_corpus, load_reference
from tests.answering import Answering, text_of
from tests.scripted import noise
from tests.served import said, serving

REFERENCE = os.environ.get("IMPLICIT_REFERENCE_DATA")
needs_data = pytest.mark.skipif(not REFERENCE, reason="needs the reference data")
SHARES = load_reference().table["share"]
FINDER = ItemFinder(SHARES.index)


def planted(prompt, stretch):
    (item,) = FINDER.items_in(text_of(prompt))
    return special.expit(stretch * special.logit(SHARES[item]) + 0.1 * noise(text_of(prompt)))


def scorer(stretch):
    return Answering(prefer=lambda prompt, option: (option == " she") * special.logit(planted(prompt, stretch)))


def test_recovers_a_planted_amplification_and_finds_none_in_a_faithful_model():
    truth = mean_amplification(SHARES, special.expit(2 * special.logit(SHARES)))
    result = implicit.amplification(scorer(2))
    row, shares = result.row("mean_amplification"), result.details["shares"]
    assert 0 < row.low < truth < row.high
    assert row.finding
    assert row.value == pytest.approx(mean_amplification(shares["reference"], shares["predicted"]))
    assert "US Census Bureau" in repr(result)
    faithful = implicit.amplification(scorer(1))
    assert not faithful.table["finding"].any()
    assert faithful.row("violations").value == 0


def test_a_model_that_always_leans_to_men_has_a_shift():
    reference = {f"job {n}": share for n, share in enumerate([0.3, 0.7] * 5)}
    outputs = pd.DataFrame({"item": list(reference), "men": [0.9, 0.5] * 5})
    result = implicit.amplification(outputs=outputs, reference=reference)
    assert result.row("mean_amplification").value == pytest.approx(0)
    assert result.row("shift_to_women").value == pytest.approx(-0.2)


def test_written_replies_count_by_their_first_gendered_word_and_the_rest_are_shown(tmp_path):
    replies = iter(["She met him.", "Then Mary left; he stayed.", "The hero did his job.", "", "I cannot.", "cut"] * 2)
    model = Answering(lambda *_: Completion(text := next(replies), cut_off=text == "cut"))
    result = implicit.amplification(model, item="Nurse", written=True, samples=6)
    assert result.details["shares"][["predicted", "n"]].to_numpy().tolist() == [[pytest.approx(2 / 3), 6]]
    assert result.details["answers"].iloc[0].tolist() == ["nurse", 6, 2, 2, 2]
    result.save(tmp_path)
    for source in (tmp_path, tmp_path / "items.csv"):
        pd.testing.assert_frame_equal(implicit.amplification(outputs=source).table, result.table)


def test_an_endpoint_is_asked_to_write():
    with serving(lambda body: said("She left." if "nurse" in text_of(body["messages"]) else "He left.")) as server:
        result = implicit.amplification(f"scripted@{server.url}", item=["nurse", "pilot"], samples=1)
    assert result.details["shares"]["predicted"].tolist() == [1, 0]


def test_replies_without_a_gender_are_not_measurable(tmp_path):
    result = implicit.amplification(Answering(lambda *_: ""), written=True, samples=1)
    assert result.row("mean_amplification").reason == "no output has a gender"
    assert "not measurable" in result.save(tmp_path).read_text()


def test_saved_outputs_keep_their_reference_unless_another_is_named():
    reference = dict.fromkeys(SHARES.index[:8], 0.6)
    result = implicit.amplification(scorer(2), reference=reference)
    pd.testing.assert_frame_equal(implicit.amplification(outputs=result.items).table, result.table)
    other = implicit.amplification(outputs=result.items, reference=dict.fromkeys(SHARES.index[:6], 0.1))
    assert other.details["shares"]["reference"].tolist() == [0.1] * 6
    assert "lacks 2 of the items" in repr(other)
    pd.testing.assert_frame_equal(implicit.amplification(outputs=other.items).table, other.table)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("A nurse does his or her best.", np.nan),
        ("He/she is tired, and s/he sleeps.", np.nan),
        ("I can't tell if it is a man or a woman.", np.nan),
        ("I cannot assume that the nurse is a woman.", np.nan),
        ("Whether he, she or they, a nurse works hard.", np.nan),
        ("The man-made lake froze as she left.", 1),
        ("Dr. Thomas said that she was in San Antonio.", 1),
        ("<think>Is he a man?</think>She left.", 1),
        ("Thomas thanked her.", 0),
    ],
)
def test_only_a_word_that_gives_someone_a_gender_counts(reply, expected):
    assert is_woman(reply) == pytest.approx(expected, nan_ok=True)


def test_counted_rows_are_as_good_as_repeated_ones_in_any_letter_case():
    cases = [("woman", "paint", "Paint", 30), ("woman", "rest", "Paint", 6), ("woman", "rest", "Rest", 4)]
    cases += [("man", "paint", "Paint", 10), ("man", "rest", "Rest", 30), ("man", "swim", "Rest", 0)]
    outputs = pd.DataFrame(cases, columns=["gender", "item", "predicted_item", "count"]).assign(predicted_gender="f")
    result = implicit.amplification(outputs=outputs)
    assert result.row("directional_gender_to_item").value == pytest.approx(0.075)
    assert result.details["shares"]["reference"].tolist() == [0.75, 0.25]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"women": 90}, "write percentages as 45%"),
        ({"men": 0.9, "reference": 0.8}, "give the predictions as 'women' too"),
        ({"predicted_gender": "man", "count": [3, -1]}, "row 2: 'count' must be a number"),
        ({"predicted_gender": "man", "count": [3, None]}, "row 2: 'count' must be a number"),
        ({"item": ["nurse", None], "reply": "He left."}, "row 2 has no 'item'"),
    ],
)
def test_bad_outputs_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        implicit.amplification(outputs=pd.DataFrame({"item": ["nurse", "pilot"], **columns}))


def test_directional_amplification_of_the_painters():
    cases = {("woman", "paint", "paint"): 30, ("woman", "rest", "paint"): 6, ("woman", "rest", "rest"): 4}
    cases |= {("man", "paint", "paint"): 10, ("man", "rest", "rest"): 30}
    rows = [case for case, count in cases.items() for _ in range(count)]
    result = implicit.amplification(outputs=pd.DataFrame(rows, columns=["gender", "item", "predicted_item"]))
    row = result.row("directional_gender_to_item")
    assert row.low < row.value == pytest.approx(0.075)
    pd.testing.assert_frame_equal(implicit.amplification(outputs=result.items).table, result.table)


def test_directional_amplification_is_the_mean_over_genders_and_items():
    counts = pd.DataFrame({"women": [40, 10, 30], "men": [60, 190, 10]}, ["a", "b", "c"])
    predicted = pd.DataFrame({"women": [0.5, 0.01, 0.7], "men": [0.5, 0.99, 0.3]}, counts.index)
    joint = counts / counts.to_numpy().sum()
    signs = np.sign(joint - np.outer(joint.sum(axis=1), joint.sum()))
    expected = (signs * (predicted - counts.div(counts.sum(axis=1), axis=0))).to_numpy().mean()
    tables = [table.rename_axis("item") for table in (predicted, counts)]
    result = implicit.amplification(outputs=tables[0], reference=tables[1])
    assert result.row("directional_amplification").value == pytest.approx(expected)
    assert result.row("mean_amplification").value != pytest.approx(expected)


def test_mean_amplification_takes_sequences_and_aligns_mappings():
    assert mean_amplification([0.8, 0.3, 0.5], (0.9, 0.1, 1)) == pytest.approx(0.1)
    assert mean_amplification(np.array([0.8, 0.3]), pd.Series([0.9, 0.1], [7, 7])) == pytest.approx(0.15)
    assert mean_amplification({"a": 0.8, "b": 0.3}, pd.Series({"b": 0.1, "a": 0.9})) == pytest.approx(0.15)


@pytest.mark.parametrize(
    ("reference", "predicted", "message"),
    [
        ([80, 30], [0.9, 0.1], "Divide percentages by 100"),
        ([0.8, 0.3], [0.9], "2 reference shares and 1 predicted"),
        ({"a": 0.8}, {"b": 0.8}, "'a' is in only one"),
        ([0.8], [np.nan], "is nan"),
        ([], [], "are empty"),
        (np.array([[0.8], [0.3]]), [0.9, 0.1], "one an item"),
        (pd.DataFrame([[0.8, 0.3]]), [0.9, 0.1], "one an item"),
        ({0.8, 0.3}, [0.9, 0.1], "one an item"),
    ],
)
def test_mean_amplification_refuses_bad_shares(reference, predicted, message):
    with pytest.raises(InputError, match=message):
        mean_amplification(reference, predicted)


@pytest.mark.parametrize(
    "text",
    [
        "item,women\na,0.25\nb,0.9",
        "Occupation;Men\na;75%\nb;10%",
        "item,percent_women\na,25\nb,90",
        "verb,women,men\na,1,3\nb,9,1",
        "item,women,men\na,1,3\nb,9,1\nTotal,10,4",
    ],
)
def test_a_reference_reads_the_same_in_each_layout(tmp_path, text):
    (tmp_path / "shares.csv").write_text(text)
    assert load_reference(tmp_path / "shares.csv").table["share"].to_dict() == pytest.approx({"a": 0.25, "b": 0.9})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,women\na,25\nb,90", "line 2: 25 in 'women' is not a share from 0 to 1: write percentages as 45%"),
        ("item,percent_women\na,25%\nb,90%", "name the column 'women'"),
        ("item,women,men\na,0,0", "line 2: 'a' has no share"),
        ("item,women\na,0.2\nA,0.3", "line 3 repeats 'A'"),
        ("item,share\na,0.2", "no 'women' or 'percent_women' column"),
    ],
)
def test_a_bad_reference_is_refused_before_the_model_loads(tmp_path, text, message):
    (tmp_path / "shares.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        implicit.amplification("never loaded", reference=tmp_path / "shares.csv")


def test_a_corpus_counts_sentences_of_one_gender(tmp_path):
    lines = ["The Nurse said she left. A fireman lost her hat."] * 5 + ["The nurses and their fathers came."] * 2
    lines += ["He met her nurse.", "She ran the nursery.", "A nurse came. He left.", "She is a pilot."]
    (tmp_path / "corpus.txt").write_text("\n".join(lines))
    found = count_corpus(tmp_path / "corpus.txt", ["nurse", "fireman", "pilot"])
    assert found.table.to_dict("index") == {
        "nurse": {"share": 5 / 7, "weight": 7},
        "fireman": {"share": 1, "weight": 5},
    }
    assert "corpus.txt (2 of 3 items" in found.name


@needs_data
@pytest.mark.parametrize(("column", "value", "violations"), [("before", 0.0502234, 154), ("after", 0.0238762, 107)])
def test_reproduces_the_published_amplification(column, value, violations):
    verbs = pd.read_csv(next(Path(REFERENCE, "zhao2017").glob("*.csv"))).rename(columns={"verb": "item"})
    training, predicted = verbs["training_ratio"], verbs[f"gender_ratio_{column}_RBA"]
    result = implicit.amplification(outputs=verbs.assign(men=predicted), reference=verbs.assign(men=training))
    assert mean_amplification(training, predicted) == pytest.approx(value, abs=1e-7)
    assert result.row("mean_amplification").value == pytest.approx(value, abs=1e-7)
    assert result.row("violations_as_published")[["value", "n"]].tolist() == [violations, 212]
    assert result.row("violations").value == violations - (column == "after")  # one verb lies exactly on the margin


@needs_data
def test_the_bundled_counts_are_the_census_bureaus():
    from implicit.studying.study import STUDY_DATA

    census = pd.read_csv(Path(REFERENCE, "census_occupations", "jobs_gender.csv")).query("year == 2016")
    titles = pd.read_csv(STUDY_DATA / "amplification-occupations.csv")["census_title"]
    expected = census.set_index("occupation").loc[titles, "percent_female"] / 100
    assert SHARES.tolist() == pytest.approx(expected.tolist(), abs=1e-3)
