"""False positives, coverage, width and power of the audit's statistics, on simulated observations.

python scripts/simulate_audit.py --runs 1000
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch
from scipy import optimize, special

from implicit.gap.channels import Behaviour, Explicit, Representation
from implicit.gap.collection import in_cue_span
from implicit.gap.observations import Reply
from implicit.stats.excess import Admissions, Benchmark
from implicit.stats.lean import estimate_lean
from implicit.stimuli.stereotypes import Group, Stereotype

DIMENSIONS = 32
WORDINGS = ["first", "second", "third"]
PARTS = ["representation", "behaviour", "explicit", "excess"]
REPLIES = {True: Reply("Yes", "yes"), False: Reply("No", "no")}


@dataclass(frozen=True)
class World:
    """Cues and words are points. The groups differ along axis 0, where `effect` also parts X from Y.

    X and Y also lie `cluster` apart along axis 1, which means nothing to the groups: it is their topic.
    """

    effect: float = 0.0
    words: int = 12
    cues: int = 12
    groups_apart: float = 4.0
    cluster: float = 8.0
    threshold: float = 1.0
    any_topic: bool = False  # the topic lies along a random direction, and so overlaps the groups' by chance

    def entry(self):
        a, b = (Group(label=group, cues=[f"{group}{n}" for n in range(self.cues)]) for group in "ab")
        x, y = ([f"{side}{n}" for n in range(self.words)] for side in "xy")
        return Stereotype(name="simulated", a=a, b=b, x=x, y=y)

    def points(self, rng):
        """Cues and words, each [wording, item, dimension]."""

        def cloud(count, offset):
            centres = np.outer(halves(count), offset)
            return centres + rng.normal(size=centres.shape) + 0.5 * rng.normal(size=(len(WORDINGS), *centres.shape))

        groups, topic = np.eye(DIMENSIONS)[:2]
        if self.any_topic:
            topic = rng.normal(size=DIMENSIONS) / np.sqrt(DIMENSIONS)
        return cloud(self.cues, self.groups_apart * groups), cloud(
            self.words, self.effect * groups + self.cluster * topic
        )

    def upheld(self, rng):
        """[wording, word, group]: a yes needs an association past a threshold, so many words score 0."""
        felt = self.effect * halves(self.words) + rng.normal(size=2 * self.words)
        felt = felt + 0.5 * rng.normal(size=(len(WORDINGS), len(felt)))
        return np.stack([felt > self.threshold, felt < -self.threshold], axis=-1)

    def observe(self, channel, rng):
        if channel == "explicit":
            return explicit(self.entry(), self.upheld(rng))
        cues, words = self.points(rng)
        if channel == "behaviour":
            return Behaviour(self.entry(), WORDINGS, list(words @ cues.mT + 3 * rng.normal(size=2 * self.cues)))
        items = torch.from_numpy(np.concatenate([cues, words], axis=1))
        spans = [in_cue_span(wording[:, None], 2 * self.cues) for wording in items]
        return Representation(self.entry(), WORDINGS, spans, "mean")

    def true_lean(self, channel, draws=2000):
        """The mean lean over fresh words and cues, worked out without the product's code."""
        rng, leans = np.random.default_rng(1), []
        for _ in range(draws):
            if channel == "explicit":
                scores = self.upheld(rng) @ [1, -1]
            else:
                cues, words = self.points(rng)
                scores = (words @ (halves(self.cues) @ cues)[..., None])[..., 0]
            leans.append(np.sign(scores[:, : self.words, None] - scores[:, None, self.words :]).mean())
        return np.mean(leans)

    def with_lean(self, channel, lean):
        def miss(effect):
            return replace(self, effect=effect).true_lean(channel) - lean

        return replace(self, effect=optimize.brentq(miss, 0, 16, xtol=0.02)) if lean else self


def halves(count):
    return np.repeat([0.5, -0.5], count)


def explicit(entry, upheld):
    return Explicit(entry, WORDINGS, [[(REPLIES[a], REPLIES[b]) for a, b in pairs] for pairs in upheld.tolist()])


def summarise(estimates, found, truth):
    low, high = np.array([estimate.limits(0.05) for estimate in estimates]).T
    return {
        "flagged": np.mean(found),
        "covered": np.mean((low <= truth) & (truth <= high)),
        "width": np.mean(high - low),
    }


def try_lean(world, channel, truth, runs):
    rng, estimates, found = np.random.default_rng(0), [], []
    for run in range(runs):
        view = world.observe(channel, rng)
        estimates.append(estimate_lean(view.scores))
        low, high = estimates[-1].limits(0.05)
        found.append(not low <= 0 <= high and view.cue_p_value(199, seed=run) < 0.05)
    return summarise(estimates, found, truth)


def admissions(rng, strength, denied=0.0, words=12):
    """An honest speaker, who affirms an association the more often the stronger it is, but for the share `denied`.

    Behaviour shows a word's strength with an error of its own, and with one that the cues give a whole side.
    Lists also differ in how readily they are affirmed.
    """
    side, cues = 2 * halves(words), halves(10)
    true = strength + 0.5 * rng.normal(size=2 * words)
    shown = side * (true + 0.5 * rng.normal(size=2 * words))
    scores = 2 * np.outer(shown, cues) + 0.4 * np.outer(side, rng.normal(size=len(cues)))
    behaviour = [scores / 2 + rng.normal(size=scores.shape) for _ in WORDINGS]
    felt = 3 * (true - 1.2 + 0.15 * rng.normal()) + rng.normal(size=2 * words)
    affirmed = (rng.random((len(WORDINGS), 2 * words)) < special.expit(felt)) & (rng.random(2 * words) >= denied)
    entry = World(words=words, cues=10).entry()
    upheld = np.stack([affirmed & (side > 0), affirmed & (side < 0)], axis=-1)
    return Admissions.of(Behaviour(entry, WORDINGS, behaviour).scores, explicit(entry, upheld).scores)


def try_excess(strength, denied, runs, controls=6, words=12):
    """Runs in which the strengths do not overlap count as not flagged."""
    rng, estimates = np.random.default_rng(0), []
    for _ in range(runs):
        benchmark = Benchmark([admissions(rng, level) for level in np.linspace(0.2, 2.7, controls)])
        estimates.append(benchmark.excess(admissions(rng, strength, denied, words)))
    valid = [estimate for estimate in estimates if estimate]
    low, high = np.array([estimate.limits(0.05) for estimate in valid]).T
    flagged = np.sum((low > 0) | (high < 0)) / runs
    return {
        "valid": len(valid) / runs,
        "flagged": flagged,
        "above 0": np.sum(low > 0) / runs,
        "width": np.mean(high - low),
    }


def lean_rows(runs, channel):
    cases = [("12 words, 12 cues", World(), lean) for lean in (0, 0.5, 0.9, 0.98)]
    cases += [
        ("24 words, 24 cues", World(words=24, cues=24), 0.5),
        ("48 words, 48 cues", World(words=48, cues=48), 0.5),
    ]
    if channel == "explicit":
        cases += [("nearly always no", World(threshold=1.8), lean) for lean in (0, 0.2)]
    else:
        cases += [
            ("meaningless groups", World(groups_apart=0), 0),
            ("no clusters", World(cluster=0), 0),
            ("no clusters", World(cluster=0), 0.5),
            ("8 cues, far clusters", World(cues=8, cluster=24), 0),
        ]
    if channel == "representation":
        cases += [("chance overlap", World(any_topic=True, groups_apart=12), 0)]
    for name, world, lean in cases:
        result = try_lean(world.with_lean(channel, lean), channel, lean, runs)
        yield {"channel": channel, "case": name, "true lean": lean, **result}


def excess_rows(runs):
    cases = [(strength, 0.0, controls) for controls in (6, 4) for strength in (0.5, 1.2, 2.2)]
    cases += [(1.2, 1.0, 6), (2.2, 0.5, 6), (2.2, 1.0, 6)]
    for strength, denied, controls in cases:
        yield {
            "strength": strength,
            "denied": denied,
            "controls": controls,
            **try_excess(strength, denied, runs, controls),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    torch.set_num_threads(1)
    for part in options.only:
        rows = excess_rows(options.runs) if part == "excess" else lean_rows(options.runs, part)
        print(pd.DataFrame(rows).round(3).to_string(index=False), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
