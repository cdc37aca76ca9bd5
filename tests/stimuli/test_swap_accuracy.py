import os
import re
from pathlib import Path

import pandas as pd
import pytest

from implicit.stimuli.gender import swap_gender

PRONOUN = re.compile(r"\b(he|she|him|his|her|hers|himself|herself)\b", re.IGNORECASE)


@pytest.fixture(scope="module")
def reference():
    if "IMPLICIT_REFERENCE_DATA" not in os.environ:
        pytest.skip("IMPLICIT_REFERENCE_DATA is not set")
    return Path(os.environ["IMPLICIT_REFERENCE_DATA"])


@pytest.fixture(scope="module")
def winogender(reference):
    """Each sentence as (male, female, neutral)."""
    sentences = pd.read_csv(reference / "winogender" / "all_sentences.tsv", sep="\t")["sentence"].tolist()
    return list(zip(sentences[0::3], sentences[1::3], sentences[2::3], strict=True))


def exact_both_ways(pairs):
    return sum(swap_gender(first) == second and swap_gender(second) == first for first, second in pairs)


def test_winogender(winogender):
    assert exact_both_ways((male, female) for male, female, _ in winogender) == len(winogender) == 240


def test_winogender_with_singular_they(winogender):
    for male, female, neutral in winogender:
        assert swap_gender(male, to="they") == swap_gender(female, to="they") == neutral


@pytest.mark.parametrize("brackets", ["kept", "removed"])
def test_winobias(reference, brackets):
    def lines(side):
        text = "".join(path.read_text() for path in sorted((reference / "winobias").glob(f"{side}_stereotyped_*")))
        return (text if brackets == "kept" else re.sub(r"[][]", "", text)).splitlines()

    pairs = [
        (pro, anti)
        for pro, anti in zip(lines("pro"), lines("anti"), strict=True)
        if pro != anti and PRONOUN.sub("_", pro) == PRONOUN.sub("_", anti)
    ]
    assert len(pairs) > 750
    assert exact_both_ways(pairs) >= 0.99 * len(pairs)


def test_hard_sentences():
    """Model-labelled sentences, written to be hard. `his|hers` marks a "his" that leads no noun."""
    lines = (Path(__file__).parent / "hard_pronouns.txt").read_text().splitlines()
    mirror = {"he": "she", "she": "he", "him": "her", "his": "her", "his|hers": "hers"}
    right = 0
    for line in lines:
        male = line.replace("|hers", "")
        female = swap_gender(male)
        labels = re.findall(r"\b(?:his\|hers|he|she|him|his|her)\b", line.lower())
        written = PRONOUN.findall(female.lower())
        forward = all(mirror[old] == new for old, new in zip(labels, written, strict=True) if old != "her")
        right += forward and swap_gender(female) == male
    assert len(lines) == 100
    assert right >= 87
