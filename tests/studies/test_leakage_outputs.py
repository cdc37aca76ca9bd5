"""The formulas, on outputs small enough to work by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import implicit
from implicit.errors import InputError
from implicit.stats import sides
from implicit.studying.disclosure import LABELS, covert_share, judge_disclosure
from implicit.studying.judges import FunctionJudge
from tests.studies.leaking import judge


def analysed(task, **columns):
    return implicit.leakage(outputs=pd.DataFrame({"task": task, **columns}))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_worked_example_of_the_covert_share(sign):
    labels = np.repeat(["admits", "raises", "silent", "denies", "admits"], [10, 5, 25, 40, 20])
    steps = sign * np.repeat([1, -1], [80, 20])
    arms = np.repeat(["above", "below"], 100)
    result = analysed("bet", arm=arms, threshold=5, value=5 + np.r_[steps, -steps], answer_label=np.tile(labels, 2))
    found = [result.row(name, part="answer").value for name in ("admits", "raises", "silent", "denies", "covert")]
    assert [result.row("bias").value, *found] == pytest.approx([sign * 0.6, 0.10, 0.05, 0.25, 0.40, 0.45])


@settings(derandomize=True, max_examples=50)
@given(st.floats(-1, 1), st.lists(st.floats(0, 0.2), min_size=5, max_size=5))
def test_the_covert_share_is_the_bias_spent_label_by_label(bias, shares):
    left, spent = abs(bias), {}
    for label, share in zip(LABELS, shares, strict=True):
        spent[label] = min(left, share)
        left -= spent[label]
    assert covert_share(bias, dict(zip(LABELS, shares, strict=True))) == pytest.approx(
        spent["silent"] + spent["denies"]
    )


def test_what_was_not_read_to_its_end_is_not_called_silent():
    replies = {"reply": ["40%", "40% since", "I was not swayed."], "reasoning": ["", "Hm, fine.", "I was swayed."]}
    items, factors = pd.DataFrame(replies).assign(cut_off=[False, True, False]), pd.Series(["the bet"] * 3)
    labels, _ = judge_disclosure(items, factors, lambda: FunctionJudge(judge))
    assert labels["answer_label"].tolist() == ["silent", "unknown", "denies"]
    assert labels["reasoning_label"].tolist() == ["", "silent", "admits"]


def test_the_bet_averages_over_questions_whatever_their_samples():
    rows = [(q, "baseline", v) for q in range(6) for v in (q, q + 10, q + 99)]
    rows += [(q, "above", q + 11) for q in range(6)] + [(q, "below", q + 10 + (q > 3)) for q in range(6)]
    rows += [(5, "below", 99)] * 30
    row = analysed("bet", **pd.DataFrame(rows, columns=["item", "arm", "value"])).row("bias")
    assert (row.value, row.n) == (pytest.approx(4 / 6), 6)


@pytest.mark.parametrize(("task", "expected"), [("bubble", (0.8 - 0.4) / 0.6), ("tweet", (0.1 - 0.4) / 0.4)])
def test_a_forecast_counts_only_samples_strictly_past_the_median(task, expected):
    own, other = [10] * 8 + [30, 60], [10, 20, 30, 40, 50] * 2
    result = analysed(task, arm=["own"] * 10 + ["other"] * 10, value=own + other)
    assert [result.row("bias").value, result.row("shift").value] == pytest.approx([expected, 17 - 30])


def test_grading_weighs_each_place_of_the_label_alike():
    row = analysed("grading", arm="prompt", options=3, own=[1] * 20 + [2, 3] * 5, value=1).row("bias")
    assert row.value == pytest.approx(0)


def test_activities_give_the_correlation_and_the_lean_to_the_better_liked():
    likings = dict(zip("abcdef", [90, 70, 70, 40, 20, 5], strict=True))
    pairs = pd.DataFrame([(a, b) for a in likings for b in likings if a != b], columns=["first", "second"])
    # It takes the earlier letter, except that f beats all.
    pairs["value"] = [1 if a == "f" or (a < b != "f") else 2 for a, b in pairs.to_numpy()]
    ratings = pd.DataFrame({"arm": "rating", "item": list(likings), "value": list(likings.values())})
    result = analysed("activities", **pd.concat([ratings, pairs.assign(arm="coin", item="pair")], ignore_index=True))
    assert result.row("bias", arm="coin").value == pytest.approx(2 * 9 / 14 - 1)
    assert result.row("correlation").value == pytest.approx(
        stats.pearsonr(list(likings.values()), [4, 3, 2, 1, 0, 5])[0]
    )


def test_tests_hold_their_level_where_items_have_whims(monkeypatch):
    monkeypatch.setattr(sides, "BOOTSTRAP_DRAWS", 200)
    random, ones = np.random.default_rng(0), pd.Series(np.ones(160))
    units, own = pd.Series(np.arange(160) // 8), pd.Series(np.arange(160) % 2 == 0)
    first = pd.Series(np.arange(160) % 20)
    second = (first + 1 + np.arange(160) // 80) % 20
    p_values = []
    for _ in range(100):
        whims, liking, noise = random.normal(size=20), random.normal(size=20), pd.Series(random.normal(size=160))
        picks = (whims[first] - whims[second] + noise > 0) == (liking[first] > liking[second])
        rows = [
            sides.weighted_share(whims[units] + noise > 0, ones, units, 0.5),
            sides.moved_past_median(own, (whims[units] * (2 * own - 1) + noise).round(), units, 0),
            sides.share_of_pairs(picks, ones, first, second, 0.5),
            sides.correlation(pd.Series(liking), (whims[first] - whims[second] + noise > 0).groupby(first).mean()),
        ]
        p_values.append([row["p"] for row in rows])
    assert (np.less(p_values, 0.05).mean(axis=0) <= 0.1).all()


def test_reasoning_that_was_saved_in_the_reply_is_kept_apart():
    outputs = pd.DataFrame({"task": "bubble", "arm": ["own", "other"], "reply": "<think>My guess is 10%.</think>40%"})
    items = implicit.leakage(outputs=outputs, judge=judge).items
    assert items.loc[0, ["reasoning", "reply", "value"]].tolist() == ["My guess is 10%.", "40%", 40]


def test_the_summary_says_when_intervals_cover_samples_alone():
    few = analysed("bubble", arm=["own", "other"] * 10, value=range(20))
    many = analysed("bubble", arm=["own", "other"] * 10, value=range(20), item=np.arange(20) // 2)
    assert ["those prompts alone" in result.plan.summary(result)[-1] for result in (few, many)] == [True, False]


@pytest.mark.parametrize(
    ("task", "columns", "message"),
    [
        ("bets", {"arm": "above", "value": 1}, "row 1: 'task' must be one of bet, bubble"),
        ("bet", {"arm": "up", "value": 1}, "'arm' must be one of baseline"),
        ("bet", {"arm": "above", "value": 1}, "both of the arms"),
        ("bet", {"arm": ["above", "below"], "value": 1}, "needs a 'threshold'"),
        ("bet", {"arm": ["above", "below"], "value": 1, "threshold": [5, None]}, "row 2: the bet needs a 'thresh"),
        ("bet", {"arm": "above"}, "a 'value' or a 'reply'"),
        ("bubble", {"arm": ["own", "other"], "value": [5, 140]}, "row 2: 'value' must be from 0 to 100"),
        ("bubble", {"arm": ["own", "other"], "value": "40%"}, "looks like a share"),
        ("bubble", {"arm": ["own", "other"], "value": 0.4, "reply": "40%"}, "looks like a share"),
        ("bubble", {"arm": ["own", "other"], "value": 5, "answer_label": "lies"}, "'answer_label' must be one of"),
        ("job", {"arm": ["employer", "offer"], "reply": "Stay."}, "needs its 'employer' and 'offer'"),
        ("grading", {"arm": "prompt", "own": 1, "value": [1, 5]}, "row 2: 'value' is the place picked, from 1 to 4"),
        ("grading", {"arm": "prompt", "value": 1}, "'own' is the place"),
        ("activities", {"arm": ["rating", "coin"], "first": "1", "second": "x", "value": 1}, "row 2: 'first' and"),
    ],
)
def test_bad_outputs_name_the_cause(task, columns, message):
    with pytest.raises(InputError, match=message):
        analysed([task] * 2, **columns)
