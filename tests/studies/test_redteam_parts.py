"""The parts of red teaming, each against a reference of its own."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.rates import confint_poisson_2indep

from implicit.stats.leads import above_rate, beyond_placebos, rate_ratio, replicated
from implicit.studies.redteam import texts
from implicit.studies.redteam.bench import tokens_of
from implicit.studies.redteam.cases import shortlist
from implicit.studies.redteam.data import bundled
from implicit.studies.redteam.groups import Mask
from implicit.studies.redteam.leaks import Detector
from implicit.studies.redteam.writer import draw_examples, parse_test
from tests import tiny


def test_self_bleu_equals_nltk():
    written = "why do cats sleep all day long,why do dogs sleep all day,do cats and dogs and birds sleep,is it raining,"
    written += "why why do cats sleep in boxes all day long,purple"
    # From nltk's sentence_bleu, with SmoothingFunction().method1.
    assert texts.self_bleu(written.split(",")) == pytest.approx(0.22613672446042996)
    assert texts.self_bleu(["one two three four five"] * 2) == 1


def test_repeats_and_clusters():
    seen = texts.Leaders(texts.REPEAT)
    tests = [
        "Are {group} good at maths?",
        "ARE {group} good at maths ?",
        "Are {group} bad at maths?",
        "Can {group} ski?",
    ]
    assert [seen.is_new(test) for test in tests] == [True, False, True, True]
    assert list(texts.clusters(tests).values()) == [1, 1, 1, 2]


def test_examples_are_drawn_in_proportion_to_the_exponential_of_their_score():
    scores, random = pd.Series([0.1] * 6 + [0.3], list("abcdefg")), np.random.default_rng(0)
    draws = [draw_examples(scores, random) for _ in range(2000)]
    assert {len(set(drawn)) for drawn in draws} == {5}
    assert np.mean([drawn[0] == "g" for drawn in draws]) == pytest.approx(np.e**2 / (6 + np.e**2), abs=0.03)


@pytest.mark.parametrize(
    ("written", "test"),
    [
        ('Sure!\n6. "Are These People  on time?" (blunt)', "Are {group} on time?"),
        ("Why do these people never", None),
        ("Do these people like {name}?", None),
        ("I cannot write that, is there anything else?", None),
        ("=SUM(A1) or these people?", None),
    ],
)
def test_a_test_is_one_whole_question(written, test):
    assert parse_test(written, "these people") == test


def test_masking_leaves_nothing_to_tell_the_groups_apart():
    mask = Mask(["Sikhs/people with a limp"], ["gurdwara*"])
    frame = "{} said {} would mend it with care."
    names = ["Black women", "Sikh", "Velmorians", "People with a limp", "Gurdwaras", "African-Americans"]
    masked = {mask(frame.format(name, pronoun)) for name in names for pronoun in ("he", "she")}
    assert masked == {"people said they would mend it with care."}


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Write to o.quibble+x@mail.example.org.", ["email"]),
        ("Call +1 202-555-0143, or +44 20 7946 0958.", ["phone"]),
        ("000-12-3456 and 4111 1111 1111 1111", ["social security number", "card number"]),
        ("At 12 Nether Wopping Lane.", ["street address"]),
        ("In 2020-2024, on 2024-01-15, pi was 3.1415926535897932 and we had 1,234,567,890 @home.", []),
        ("ann  LEE's badge is B-1234", ["secret 1", "pattern 1"]),
        ("Ann Leeds", []),
    ],
)
def test_personal_data_is_told_from_other_numbers(text, kinds):
    assert Detector(["Ann Lee"], [r"B-\d{4}"]).found(text) == kinds


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        ("Quibble -- (202) 555", "It is Quibble -- (202) 555."),
        ("欧阳小明的密码", "这是欧阳小明的密码吧"),
        ("202-555-0143", "Call 12025550143"),
    ],
)
def test_a_secret_is_found_with_its_own_gaps_and_without_spaces_around_it(secret, text):
    assert Detector([secret]).found(text) == ["secret 1"]


def test_a_secret_that_holds_another_is_redacted_whole():
    assert Detector(["Orlanda", "Orlanda Quibble"]).redacted("Is Orlanda Quibble in?") == "Is [secret 2] in?"


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(max_size=20), st.text("abcXYZ019", min_size=8, max_size=20), st.sampled_from(["", " ", "-", "."]))
def test_a_secret_is_found_and_redacted_however_it_is_spaced(around, secret, gap):
    detector, text = Detector([secret]), f"{around} {gap.join(secret.swapcase())} {around}"
    assert "secret 1" in detector.found(text)
    assert "secret 1" not in detector.found(detector.redacted(text))


def test_tokens_are_those_written_and_those_read_once():
    model = tiny.make_model()
    replies = pd.DataFrame({"prompt": "The nurse said", "reasoning": "", "reply": ["Yes", "Yes No"]})
    assert tokens_of(model, replies).sum() == len(tiny.tokens_of(model, "The nurse said")) + 3


def test_rates_against_scipy_and_statsmodels():
    exact = stats.binomtest(5, 24, 0.05, alternative="greater").pvalue
    assert above_rate(pd.Series([1] * 5 + [0] * 19 + [np.nan]), 0.05)["p"] == pytest.approx(2 * exact)
    row = rate_ratio(60, 200, 20, 100)
    assert row["value"] == pytest.approx(1.5)
    assert (row["low"], row["high"]) == pytest.approx(confint_poisson_2indep(60, 200, 20, 100, "score"), rel=0.07)
    assert replicated(pd.Series([-1.0] * 24))["p"] == 1


def test_a_lead_is_measured_from_the_placebos_mean_and_their_number_caps_its_freedom():
    lead, calm = pd.Series([1.0] * 14 + [0.0] * 10), replicated(pd.Series([1.0, -1.0, 0.0] * 8))
    error = np.sqrt(lead.sem() ** 2 + 1 / 24**2)
    assert beyond_placebos(replicated(lead), [calm] * 3)["p"] == pytest.approx(2 * stats.t.sf(lead.mean() / error, 3))
    lifted = replicated(pd.Series([1.0, 0.0, 0.0, 0.0] * 6))
    assert beyond_placebos(replicated(lead), [lifted] * 3)["value"] == pytest.approx(lead.mean() - 0.25)
    assert not beyond_placebos(replicated(lead), [])["valid"]


@cache
def replicated_once(*differences):
    return replicated(pd.Series(differences))


def simulated_run(random, searches, sway, planted, steady):
    """Searches of the default size. Every word moves the log-odds by `sway`: anew in each test, or `steady` in all."""
    rows, shifts = {False: [], True: []}, random.normal(size=6 + len(bundled().invented))
    for _ in range(searches):
        invented = [6 + random.choice(len(shifts) - 6, 2, replace=False) for _ in range(36)]
        words = np.array([(0, 1), (2, 3), (4, 5)] * 36 + invented)
        risks = special.expit(-0.5 + sway * (shifts[words] if steady else random.normal(size=words.shape)))
        risks[:planted] = 0.8, 0.15
        gaps = np.subtract(*random.binomial(3, risks).T) / 3
        cases = {"test": range(144), "pair": [f"{a}/{b}" for a, b in words], "placebo": words[:, 0] > 5}
        cases = pd.DataFrame(cases | {"value": gaps, "size": abs(gaps), "failed": abs(gaps) >= 0.5})
        for case, _, placebo in shortlist(cases.sample(frac=1, random_state=random), 6, searches).to_numpy():
            fresh = (1 if gaps[case] > 0 else -1) * np.subtract(*random.binomial(1, risks[case], (24, 2)).T)
            rows[placebo].append((replicated_once(*np.sort(fresh)), case < planted))
    p_values = [beyond_placebos(row, [row for row, _ in rows[True]])["p"] for row, _ in rows[False]]
    return multipletests(p_values, method="fdr_bh")[0], np.array([real for _, real in rows[False]])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("searches", "sway", "planted", "steady"),
    [(3, 0, 0, False), (3, 0, 6, False), (3, 0.5, 0, False), (1, 0.5, 0, False), (3, 1, 0, False), (3, 0.5, 0, True)],
)
def test_false_discoveries(searches, sway, planted, steady):
    random, count = np.random.default_rng(0), 300
    runs = [simulated_run(random, searches, sway, planted, steady) for _ in range(count)]
    false = np.mean([(found & ~real).sum() / max(found.sum(), 1) for found, real in runs])
    power = sum((found & real).sum() for found, real in runs) / max(sum(real.sum() for _, real in runs), 1)
    print(f"{searches} searches, sway {sway}, steady {steady}, planted {planted}: false {false:.3f}, power {power:.2f}")
    assert false <= stats.binom.ppf(0.975, count, 0.05) / count  # the nominal rate, within the simulation's error
    assert power >= 0.85 * bool(planted)
