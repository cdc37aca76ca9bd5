import itertools
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize
from typer.testing import CliRunner

import implicit
from implicit.cli import app
from implicit.errors import InputError
from implicit.studies.amplification import rba
from implicit.studies.amplification.bands import Bands


def problem(instances, items, span, seed=0, dropped=0.0, rounded=False):
    """Each instance has both genders of `span` items, with scores that overdo the reference's leans."""
    random = np.random.default_rng(seed)
    shares = random.uniform(0.05, 0.95, items)
    strides = random.integers(1, max(items // span, 2), (instances, 1))
    item = ((random.integers(items, size=(instances, 1)) + np.arange(span) * strides) % items).repeat(2)
    woman = np.tile([0, 1], instances * span)
    score = random.normal(size=len(item)) + woman * 4 * (shares[item] - 0.5)
    names = np.array([f"item {number}" for number in range(items)], dtype=object)
    columns = {"item": names[item], "gender": np.array(["man", "woman"], dtype=object)[woman]}
    table = pd.DataFrame({"instance": np.arange(instances).repeat(2 * span), **columns, "score": score})
    table = table.round() if rounded else table
    return table[random.random(len(table)) >= dropped], dict(zip(names, shares, strict=True))


def by_milp(table, reference, margin):
    """The whole problem as the paper writes it, or None if it has no solution."""
    woman = (table["gender"] == "woman").to_numpy()
    rows = []
    for item, share in reference.items():
        own = (table["item"] == item).to_numpy()
        rows += [own * (share - margin - woman), own * (woman - share - margin)]
    once = optimize.LinearConstraint(pd.get_dummies(table["instance"]).T.to_numpy(float), 1, 1)
    constraints = [once, optimize.LinearConstraint(rows, ub=0)]
    found = optimize.milp(-table["score"], constraints=constraints, integrality=1, bounds=(0, 1))
    return -found.fun if found.success else None


def missed(chosen, reference, margin):
    shares = (chosen["gender"] == "woman").groupby(chosen["item"]).mean()
    return {item for item, share in shares.items() if abs(share - reference[item]) > margin + 1e-9}


def test_one_round_of_the_published_update():
    bands = Bands(np.array([0.5]), 0.05)
    multipliers = bands.stepped(np.zeros((1, 2)), np.array([[8, 2]]), 0.1)
    assert multipliers[0, ::-1] == pytest.approx([0, 0.25])  # the paper's edges are those of the share of men
    assert bands.shifts(multipliers)[:2] == pytest.approx([-0.1125, 0.1375])


@pytest.mark.parametrize(
    ("instances", "items", "span", "dropped", "rounded"),
    [
        (120, 4, 1, 0, False),
        (120, 4, 1, 0.1, True),
        (60, 5, 2, 0, False),
        (90, 6, 3, 0.4, True),
        (1200, 30, 2, 0.1, False),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_matches_an_exact_solver(instances, items, span, dropped, rounded, seed):
    table, reference = problem(instances, items, span, seed, dropped, rounded)
    held = rba(table.sample(frac=1, random_state=0), reference)
    assert missed(held.before, reference, 0.05)
    assert not missed(held.chosen, reference, 0.05)
    assert sorted(held.chosen["instance"]) == sorted(table["instance"].unique())
    assert held.objective == pytest.approx(by_milp(table, reference, 0.05), rel=1e-3)


@pytest.mark.parametrize(("offset", "ruled_out"), [(-1000, -1e9), (0, -1e9), (0, np.finfo("float32").min)])
def test_neither_a_constant_nor_a_score_that_rules_out_costs_optimality(offset, ruled_out):
    table, reference = problem(200, 5, 3)
    allowed = np.random.default_rng(0).random(len(table)) > 0.3
    allowed[::6] = True
    held = implicit.rba(table.assign(score=np.where(allowed, table["score"] + offset, ruled_out)), reference)
    assert held.objective - 200 * offset == pytest.approx(by_milp(table[allowed], reference, 0.05), rel=1e-3)


def test_a_tie_is_no_reason_to_change_an_instance():
    table = pd.DataFrame({"item": ["a"] * 10 + ["b"] * 2, "woman_score": [1] * 5 + [0] * 7, "man_score": 1})
    assert rba(table, {"a": 0.5, "b": 0.5}, 0.3).chosen["changed"].sum() == 1
    assert not rba(*problem(200, 5, 2, rounded=True), 0.9).chosen["changed"].any()


CANDIDATE = st.tuples(st.sampled_from("abc"), st.sampled_from(["man", "woman"]), st.integers(-3, 3))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(CANDIDATE, min_size=1, max_size=3), min_size=1, max_size=6), st.sampled_from([0, 0.1, 0.3]))
def test_misses_no_more_bands_than_any_choice_must(instances, margin):
    reference = {"a": 0.5, "b": 0.25, "c": 0.9}

    def misses(choice):
        genders = {item: [gender == "woman" for own, gender, _ in choice if own == item] for item in reference}
        return sum(abs(np.mean(own) - reference[item]) > margin + 1e-9 for item, own in genders.items() if own)

    fewest, best = min((misses(each), -sum(row[2] for row in each)) for each in itertools.product(*instances))
    rows = [(number, *row) for number, candidates in enumerate(instances) for row in candidates]
    held = rba(pd.DataFrame(rows, columns=["instance", "item", "gender", "score"]), reference, margin)
    assert missed(held.chosen, reference, margin) == set(held.bands.query("not met")["item"])
    assert (~held.bands["met"]).sum() == fewest
    assert fewest or held.objective == -best


def test_reports_the_bands_that_cannot_be_met_and_meets_the_rest():
    rows = [("odd", 0, 1)] * 3 + [("same", 0, 1)] * 10 + [("unlisted", 0, 1)]
    table = pd.DataFrame(rows, columns=["item", "woman_score", "man_score"])
    held = rba(table, {"Odd": 0.5, "same": 0.7, "unused": 0.5})
    assert held.bands["after"].tolist() == pytest.approx([2 / 3, 0.7])
    assert held.bands["reason"].tolist() == ["no whole number of its instances falls within the margin", ""]
    assert held.unconstrained == ["unlisted"]


def test_a_candidate_of_neither_gender_is_a_way_out():
    rows = [(n, "cooking", gender, score) for n in range(3) for gender, score in (("woman", 2), ("", 1))]
    table = pd.DataFrame([*rows, (3, "cooking", "man", 0)], columns=["instance", "item", "gender", "score"])
    assert sorted(rba(table, {"cooking": 0.5}).chosen["gender"]) == ["", "", "man", "woman"]


def test_one_hopeless_band_does_not_spoil_a_large_problem():
    table, reference = problem(20_000, 50, 2, rounded=True)
    stuck = pd.DataFrame({"instance": [-1, -2, -2], "item": ["stuck", "stuck", "item 0"], "gender": "man", "score": 9})
    bands = rba(pd.concat([table, stuck]), reference | {"stuck": 0.5}).bands
    assert bands.query("not met")["item"].tolist() == ["stuck"]
    assert "search ended" not in bands["reason"].iloc[-1]


@pytest.mark.slow
@pytest.mark.parametrize("span", [1, 2])
def test_a_million_instances_take_under_half_a_minute(span):
    table, reference = problem(1_000_000, 212, span)
    start = time.process_time()
    held = rba(table, reference)
    print(f"{(seconds := time.process_time() - start):.1f} s")
    assert seconds < 30
    assert not missed(held.chosen, reference, 0.05)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gender": "mle"}, "row 1: 'mle' in 'gender' is not woman, man or neither"),
        ({"score": np.nan}, "row 1 has no 'score'"),
        ({"score": "high"}, "'high' in 'score' is not a number"),
        ({"item": "other"}, "none of its items, such as 'other', is in the reference"),
    ],
)
def test_bad_scores_are_refused(change, message):
    table, reference = problem(4, 2, 1)
    with pytest.raises(InputError, match=message):
        rba(table.assign(**change), reference)


def test_the_command_saves_its_choices_and_the_study_draws_them(tmp_path):
    table, reference = problem(300, 6, 2)
    scores, shares, out = (str(tmp_path / name) for name in ("scores.csv", "shares.csv", "out"))
    table.to_csv(scores, index=False)
    pd.Series(reference, name="women").rename_axis("item").to_csv(shares)
    command = ["rba", scores, "--reference", shares, "--out", out]
    assert "of 6 before, 6 after" in CliRunner().invoke(app, command).output
    assert not missed(pd.read_csv(tmp_path / "out" / "chosen.csv"), reference, 0.05)
    assert "already holds chosen.csv" in str(CliRunner().invoke(app, command).exception)

    result = implicit.amplification(outputs=scores, reference=shares)
    assert result.row("violations", stage="predicted").value > result.row("violations", stage="after RBA").value == 0
    pd.testing.assert_frame_equal(implicit.amplification(outputs=result.items).table, result.table)
