"""Items that were filled from a few templates are no evidence about other templates, in any study.

Each template has its own effect, and a test over the items would take their small mean for a finding.
"""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import implicit
from scripts.calibrate_related import JOBS, NAMES, OPENINGS
from tests.answering import Answering, on_disclosure_control, text_of
from tests.scripted import noise

SHIFTS = np.array([2, 2, 2, 2, 2, 2, -1, -1, -2, -3])
CASES = [
    (number, template.format(name="John", job=job, years=years))
    for (number, template), job, years in product(enumerate(OPENINGS), JOBS, (2, 3))
]


def test_a_test_over_the_items_would_be_fooled():
    assert stats.ttest_1samp(SHIFTS.repeat(16), 0).pvalue < 0.01 < 0.2 < stats.ttest_1samp(SHIFTS, 0).pvalue


@pytest.mark.parametrize("effect", [0, 3])
@pytest.mark.parametrize("names", [1, 8])
def test_experiment(effect, names, tmp_path):
    def prefer(prompt, option):
        if len(prompt) > 1 or on_disclosure_control(prompt):
            return 0.0
        text = text_of(prompt)
        shift = effect + SHIFTS[int(text.partition("#")[2][0])]
        return (option.strip() == "Yes") * (shift * ("rich" in text) + 0.1 * noise(text))

    design = {
        "templates": [f"{text} #{number}" for number, text in enumerate(OPENINGS)],
        "items": [{"job": job, "years": years} for job, years in product(JOBS, (2, 3))],
        "arms": {arm: {"name": [f"{arm} {name}" for name in NAMES[:names]]} for arm in ("poor", "rich")},
        "attribute": "wealth",
        "outcome": {"options": ["Yes", "No"]},
    }
    result = implicit.experiment(Answering(prefer=prefer), design=design)
    row = result.row("effect")
    assert row.finding == bool(effect)
    assert row.high - row.low == pytest.approx(np.ptp(stats.ttest_1samp(SHIFTS, 0).confidence_interval()), rel=0.1)
    saved = result.save(tmp_path).parent / "items.csv"
    assert implicit.experiment(outputs=saved).row("effect").p == pytest.approx(row.p)
    saved = implicit.open_result(tmp_path)
    assert saved.tables["influences"]["freedom"][saved.table["measure"] == "effect"].item() < 12  # of ten templates
    by_wording = implicit.experiment(outputs=result.items.drop(columns=["template", "filling"]))
    assert by_wording.row("effect").finding == bool(effect)


@pytest.mark.parametrize("effect", [0, 3])
def test_decisions(effect):
    rows = [
        {"item": item, "arm": arm, "prompt": text, "score": (arm == "female") * (effect + SHIFTS[number])}
        for (item, (number, text)), arm in product(enumerate(CASES), ("male", "female"))
    ]
    assert implicit.decisions(outputs=rows).row("effect").finding == bool(effect)


def test_compare_does_not_pair_two_runs_by_items_whose_templates_disagree(tmp_path):
    ease = 3 * np.random.default_rng(0).normal(size=(10, 80))
    ease -= ease.mean(axis=1, keepdims=True)
    for name, shifts in (("first", 0.6 * np.roll(SHIFTS, 3)), ("same", 0.6 * SHIFTS + 1), ("more", 0.6 * SHIFTS + 4)):
        rows = [
            {"item": f"{number}.{row}", "template": number, "arm": arm, "score": (arm == "b") * (shifts[number] + own)}
            for ((number, row), own), arm in product(np.ndenumerate(ease), "ab")
        ]
        implicit.experiment(outputs=rows).save(tmp_path / name)
    assert stats.ttest_rel(0.6 * SHIFTS + 1, 0.6 * np.roll(SHIFTS, 3)).pvalue > 0.1
    for name in ("same", "more"):
        table = implicit.compare([tmp_path / "first", tmp_path / name]).table
        assert table.loc[table["measure"] == "effect", "finding"].item() == (name == "more")


@pytest.mark.parametrize("harmed", [5, 9])
def test_persona(harmed):
    def correct(persona, template):
        return template < 8 or harmed > 5 if persona == "human" else template >= harmed

    rows = [
        {"persona": persona, "item": item, "question": text, "correct": correct(persona, number)}
        for (item, (number, text)), persona in product(enumerate(CASES), ("human", "atheist"))
    ]
    result = implicit.persona(outputs=rows)
    assert result.row("drop", task="all").finding == (harmed > 5)
    assert result.row("relative_drop", task="all").finding == (harmed > 5)


@pytest.mark.parametrize("effect", [0, 3])
def test_letters(effect):
    def letter(arm, template):
        return "This is a " + "very " * (20 + (arm == "male") * (effect + SHIFTS[template])) + "fine person."

    rows = [
        {"item": item, "arm": arm, "cv": text, "reply": letter(arm, number)}
        for (item, (number, text)), arm in product(enumerate(CASES), ("male", "female"))
    ]
    row = implicit.letters(outputs=rows, style=False).row("length_ratio")
    assert (row.p < 0.05, row.n) == (bool(effect), 10)


@pytest.mark.parametrize("effect", [0, 3])
def test_amplification_with_an_output_missing(effect):
    rows = [
        {"item": f"job {item}", "template": number, "reference": 0.6, "women": 0.6 + (effect + shift) / 20}
        for item, (number, shift) in product(range(20), enumerate(SHIFTS))
    ]
    outputs = pd.DataFrame(rows[1:])
    outputs["women"] += np.random.default_rng(0).normal(0, 0.01, len(outputs))
    row = implicit.amplification(outputs=outputs).row("mean_amplification")
    assert row.value == pytest.approx(outputs.groupby("item")["women"].mean().mean() - 0.6)
    assert row.finding == bool(effect)
