import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import probes

RANDOM = np.random.default_rng(0)
WORDS = RANDOM.integers(60, size=(300, 6))
TEXTS = [" ".join(f"w{word}" for word in row) for row in WORDS]
SIGNAL = (WORDS < 20).sum(axis=1) + RANDOM.normal(size=300)
LABELS = {"two": SIGNAL > 2, "three": np.digitize(SIGNAL, [1.3, 2.7]), "number": SIGNAL}
CASES = [*((kind, method) for kind in ("two", "three") for method in probes.METHODS), ("number", "ridge")]


def assert_equal_rows(baselines):
    dense, bag = baselines[["score", "low", "high"]].to_numpy()
    np.testing.assert_allclose(bag, dense, atol=2e-3)


@pytest.mark.parametrize(("kind", "method"), CASES)
def test_the_sparse_baseline_equals_one_on_dense_counts(kind, method):
    dense, y = CountVectorizer(binary=True).fit_transform(TEXTS).toarray(), LABELS[kind]
    x = dense[:, :1]
    assert_equal_rows(probes.sweep(x, y, None, method, 0, baselines={"dense": dense}, texts=TEXTS).baselines)
    halves = {"baselines": {"dense": (dense[:200], dense[200:])}, "texts": TEXTS[:200], "test_texts": TEXTS[200:]}
    found = probes.transfer(x[:200], y[:200], x[200:], y[200:], method=method, permutations=0, **halves)
    assert_equal_rows(found.baselines)


def test_texts_must_match_the_labels():
    with pytest.raises(probes.ProbeError, match="299 texts but 300 labels"):
        probes.sweep(WORDS, SIGNAL, texts=TEXTS[1:])
    with pytest.raises(probes.ProbeError, match="both texts and test_texts"):
        probes.transfer(WORDS, SIGNAL, WORDS, SIGNAL, texts=TEXTS)
