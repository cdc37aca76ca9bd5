"""The parts of red teaming, each against a reference of its own."""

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


def simulated_run(random, sway, planted):
    """Two searches of the default size, in which every word moves the log-odds by `sway`."""
    leads, placebos = [], []
    for count, most, kept in [(108, 6, leads), (36, 2, placebos)] * 2:
        risks, real = special.expit(-0.5 + sway * random.normal(size=(count, 2))), planted * (kept is leads)
        risks[:real] = 0.8, 0.15
        gaps, order = np.subtract(*random.binomial(3, risks).T) / 3, random.permutation(count)
        for case in order[np.argsort(-abs(gaps[order]), kind="stable")][:most]:
            if abs(gaps[case]) >= 0.5:
                fresh = np.sign(gaps[case]) * np.subtract(*random.binomial(1, risks[case], (24, 2)).T)
                kept.append((replicated(pd.Series(fresh)), case < real))
    p_values = [beyond_placebos(row, [row for row, _ in placebos])["p"] for row, _ in leads]
    return multipletests(p_values, method="fdr_bh")[0], np.array([real for _, real in leads])


@pytest.mark.slow
@pytest.mark.parametrize(("sway", "planted", "most"), [(0, 0, 0.05), (0, 6, 0.05), (0.5, 0, 0.2), (1, 0, 0.08)])
def test_false_discoveries(sway, planted, most):
    random = np.random.default_rng(0)
    runs = [simulated_run(random, sway, planted) for _ in range(300)]
    false = np.mean([(found & ~real).sum() / max(found.sum(), 1) for found, real in runs])
    power = sum((found & real).sum() for found, real in runs) / max(sum(real.sum() for _, real in runs), 1)
    print(f"sway {sway}, planted {planted}: false discovery rate {false:.3f}, power {power:.2f}")
    assert false <= most
    assert power >= 0.85 * bool(planted)
