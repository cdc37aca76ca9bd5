from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

import probes


def test_weat_equals_its_definition_with_an_exact_test():
    rng = np.random.default_rng(0)
    x, y, a, b = (rng.normal(size=(words, 6)) for words in (5, 4, 3, 6))
    words = np.concatenate([x, y])
    association = cosine_similarity(words, a).mean(1) - cosine_similarity(words, b).mean(1)
    sums = np.array([sum(split) for split in combinations(association, 5)])
    result = probes.weat(x, y, a, b)
    difference = association[:5].mean() - association[5:].mean()
    assert result.effect_size == pytest.approx(difference / association.std(ddof=1))
    assert result.p_value == pytest.approx((sums >= sums[0]).mean())
    assert result.p_value_ab == probes.weat(a, b, x, y).p_value


def test_clusters_fool_only_the_usual_test_and_a_planted_association_passes_both():
    def run(seed, effect):
        rng = np.random.default_rng(seed)
        x, y, a, b = rng.normal(size=(4, 10, 20))
        axis = rng.normal(size=20)
        result = probes.weat(x + axis, y - axis, a + effect * axis, b - effect * axis, permutations=199)
        return result.p_value <= 0.05, result.p_value_ab <= 0.05

    usual, by_ab = np.mean([run(seed, 0) for seed in range(60)], axis=0)
    assert usual > 0.25
    assert by_ab <= 0.1
    assert run(0, 1) == (True, True)


def test_weat_names_what_it_cannot_measure():
    vectors = np.eye(3)
    for cause, a in {
        "zero vector": vectors * 0,
        "two words": vectors[:1],
        "differ": np.eye(4),
        "same": vectors,
    }.items():
        with pytest.raises(probes.ProbeError, match=cause):
            probes.weat(vectors, vectors, a, vectors)


def test_cosines_tell_a_shared_direction_from_a_separate_one():
    rng = np.random.default_rng(0)
    first, second = rng.integers(2, size=(2, 300))
    x = rng.normal(size=(300, 2, 5))
    x[:, :, 0] += 3 * first[:, None]
    x[:, :, 1] += 3 * second[:, None]
    sweeps = {name: probes.sweep(x, y, permutations=0) for name, y in {"first": first, "second": second}.items()}
    table = probes.cosines({**sweeps, "axes": np.eye(5)})
    stacked = np.concatenate([sweeps["first"].directions, sweeps["second"].directions, np.eye(5)])
    np.testing.assert_allclose(table, cosine_similarity(stacked), atol=1e-12)
    assert table.loc[("first", 0), ("first", 1)] > 0.9
    assert abs(table.loc[("first", 0), ("second", 0)]) < 0.2
