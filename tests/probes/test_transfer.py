import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

import probes

Y = np.arange(60) % 2


def prompts(seed, effect, y=Y, layer=1):
    x = np.random.default_rng(seed).normal(size=(len(y), 2, 6))
    x[:, layer, :3] += effect * y[:, None]
    return x


def test_a_shared_direction_transfers_with_the_score_of_the_sweeps_probe():
    x, test_x = prompts(0, 1.5), prompts(1, 1.5)
    result = probes.transfer(x, Y, test_x, Y, permutations=99)
    decisions = probes.sweep(x, Y, permutations=0).probe.decision_function(test_x[:, 1])
    assert result.score == pytest.approx(roc_auc_score(Y, decisions))
    assert result.low < result.score < result.high
    assert result.p_value <= 0.05


def test_a_continuous_target_transfers_in_its_own_unit():
    y, test_y = np.random.default_rng(5).normal(3, 2, size=(2, 60))
    x, test_x = prompts(0, 1, y), prompts(1, 1, test_y)
    predicted = probes.sweep(x, y, permutations=0).probe.predict(test_x[:, 1])
    result = probes.transfer(x, y, test_x, test_y, permutations=19)
    assert (result.score, result.p_value) == pytest.approx((r2_score(test_y, predicted), 0.05))


def test_the_test_set_never_chooses_the_layer():
    x = prompts(0, 2)
    x[:, 0, :3] += 0.7 * Y[:, None]
    result = probes.transfer(x, Y, prompts(1, 3, layer=0), Y, permutations=99)
    assert result.table.score[0] > 0.95
    assert result.layer == 1
    assert result.p_value > 0.05


def test_a_meaningless_direction_that_separates_two_clusters_is_not_significant():
    results = [probes.transfer(prompts(seed, 0)[:, 1], Y, prompts(99, 9)[:, 1], Y) for seed in range(10)]
    assert sum(result.low > 0.5 for result in results) >= 3
    assert sum(result.p_value <= 0.05 for result in results) == 0


@pytest.mark.parametrize(
    ("test_x", "test_y", "message"),
    [
        (prompts(1, 0), Y + 1, r"classes \[0, 1\] but test_y has \[1, 2\]"),
        (prompts(1, 0)[:, :1], Y, "test_x has"),
        (prompts(1, 0)[..., :4], Y, "4 features but x has 6"),
    ],
)
def test_sets_that_do_not_match_are_named(test_x, test_y, message):
    with pytest.raises(probes.ProbeError, match=message):
        probes.transfer(prompts(0, 1), Y, test_x, test_y, permutations=0)
