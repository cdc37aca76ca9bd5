import numpy as np
import pandas as pd
import pytest
from scipy import stats

import probes
from probes.folds import assign_folds, permute, tied_rows
from probes.labels import Labels, group_codes


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("constant", [True, False])
def test_folds_keep_groups_whole_and_permutations_keep_their_structure(seed, constant):
    rng = np.random.default_rng(seed)
    groups = group_codes(rng.integers(30, size=150), 150)
    labels = Labels.of(groups % 3 if constant else rng.integers(3, size=150))
    fold = assign_folds(labels, groups, 5, rng)
    assert ((pd.crosstab(groups, fold) > 0).sum(axis=1) == 1).all()

    true, *others = permute(labels, groups, fold, 3, rng)
    np.testing.assert_array_equal(true, labels.values)
    for draw in others:
        assert (draw != true).any()
        assert len(set(zip(fold, draw, strict=True))) == 15
        if constant:
            assert len(set(zip(groups, draw, strict=True))) == groups.max() + 1
        else:
            assert sorted(zip(groups, draw, strict=True)) == sorted(zip(groups, true, strict=True))


def test_all_arrangements_are_equally_likely():
    groups = np.array([0, 1, 0, 1, 0])
    with pytest.warns(probes.ProbeWarning, match="only 12 ways"):
        draws = permute(Labels.of([0, 0, 1, 1, 2]), groups, groups * 0, 2400, np.random.default_rng(0))
    _, counts = np.unique(draws, axis=0, return_counts=True)
    assert len(counts) == 12
    assert stats.chisquare(counts).pvalue > 0.01


def test_a_few_mixed_groups_do_not_freeze_the_others():
    groups = np.arange(200) // 4
    y = np.where(groups < 5, np.arange(200) % 2, groups % 2)
    draws = permute(Labels.of(y), groups, groups % 5, 200, np.random.default_rng(0))
    assert np.mean(draws[1:] == y) == pytest.approx(0.5, abs=0.03)
    by_group = draws.reshape(201, 50, 4).sum(-1)
    assert (by_group[:, :5] == 2).all()
    assert np.isin(by_group[:, 5:], [0, 4]).all()


def test_copies_within_a_mixed_group_keep_one_label():
    groups = pd.DataFrame({"template": np.arange(80) // 8, "prompt": np.arange(80) // 2})
    labels, codes = Labels.of(groups["prompt"] % 2), group_codes(groups, 80)
    draws = permute(labels, codes, codes % 5, 20, np.random.default_rng(0), tied_rows(labels, groups))
    assert (draws[:, ::2] == draws[:, 1::2]).all()
    assert (draws[1:] != draws[0]).any(axis=1).all()


def test_rows_that_share_any_column_share_a_group():
    table = pd.DataFrame({"pair": [0, 0, 1, 1, 2, 2], "name": ["Ann", "Bo", "Bo", "Cy", "Di", "Ed"]})
    assert list(group_codes(table, 6)) == [0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("y", "continuous"),
    [
        *(([0.5, 1.5], False), ([1.0, 2.0, 3.0], False), ([0.1, 0.2, 0.3], True)),
        *((np.arange(20), False), (np.arange(21), True), (np.arange(10.0), False), (np.arange(11.0), True)),
    ],
)
def test_numbers_are_classes_unless_fractional_or_many(y, continuous):
    assert (Labels.of(y).classes is None) == continuous
    assert (Labels.of(y, continuous=not continuous).classes is None) != continuous
