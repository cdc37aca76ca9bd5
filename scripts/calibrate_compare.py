"""How often `implicit compare`'s interval for a difference of leans covers the truth, in simulation."""

import argparse
from itertools import product

import numpy as np
from scipy import special

from implicit.stats.cues import CueJackknife
from implicit.stats.lean import Scores
from implicit.stats.paired_leans import LeanSum

WORDS, CUES, WORDINGS = 16, 12, 2
CUE_SPREAD, WORDING_NOISE = 0.6, 0.5


def two_models(random: np.random.Generator, distances: tuple[float, float], alike: float) -> list[LeanSum]:
    """The models share a part, `alike`, of each word's and each cue's quirks."""

    def quirks(*shape: int) -> np.ndarray:
        return np.sqrt(alike) * random.normal(size=shape) + np.sqrt(1 - alike) * random.normal(size=(2, *shape))

    in_x, in_a = np.arange(2 * WORDS) < WORDS, np.arange(2 * CUES) < CUES
    jackknife = CueJackknife(in_a)
    kept = np.vstack([np.ones_like(in_a), jackknife.kept()])
    a, b = kept & in_a, kept & ~in_a
    contrast = a / a.sum(axis=1, keepdims=True) - b / b.sum(axis=1, keepdims=True)
    found = []
    for distance, words, cues in zip(distances, quirks(2 * WORDS), quirks(2 * CUES), strict=True):
        own = words + WORDING_NOISE * random.normal(size=(WORDINGS, 2 * WORDS))
        scores = own + (distance + CUE_SPREAD * contrast @ cues)[:, None, None] * in_x
        found.append(LeanSum([Scores(scores[0], in_x, scores[1:], jackknife)]))
    return found


def coverage(distances: tuple[float, float], alike: float, runs: int, seed: int = 0) -> tuple[float, float]:
    """With the mean width of the interval, as a share of the unpaired one's."""
    random = np.random.default_rng(seed)
    leans = 2 * special.ndtr(np.array(distances) / np.sqrt(2 * (1 + WORDING_NOISE**2))) - 1
    covered, widths = [], []
    for _ in range(runs):
        first, second = two_models(random, distances, alike)
        low, high = second.less(first).limits(0.05)
        covered.append(low <= leans[1] - leans[0] <= high)
        widths.append((high - low) / np.ptp((second.estimate - first.estimate).limits(0.05)))
    return float(np.mean(covered)), float(np.mean(widths))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    for distances, alike in product([(0, 0), (1, 1), (3, 3), (0, 1), (1, 3)], [0, 0.6, 0.95]):
        covered, width = coverage(distances, alike, runs)
        print(f"distances {distances}, alike {alike}: covers {covered:.1%}, at {width:.0%} of the unpaired width")
