"""False positives, power and interval coverage of `probes.sweep`, on simulated activations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
import torch
import typer

import probes

LAYERS, WIDTH, PLANTED_LAYER, PERMUTATIONS = 3, 24, 1, 99

Design = Callable[[int, np.random.Generator], tuple[np.ndarray, np.ndarray]]


def single_rows(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return np.arange(count) % 2, np.arange(count)


def swap_pairs(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return np.arange(2 * count) % 2, np.arange(2 * count) // 2


def clusters(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Clusters of 2 to 8 words, each with one label."""
    groups = np.repeat(np.arange(count), rng.integers(2, 9, count))
    return groups % 2, groups


def lopsided_clusters(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Labels vary within a cluster, at a rate of its own."""
    _, groups = clusters(count, rng)
    return (rng.random(len(groups)) < rng.beta(2, 2, count)[groups]).astype(int), groups


def three_classes(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    _, groups = clusters(count, rng)
    return groups % 3, groups


def continuous(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    _, groups = clusters(count, rng)
    return rng.normal(scale=0.5, size=count)[groups], groups


@dataclass(frozen=True)
class Scenario:
    design: Design
    groups: int
    effect: float = 0  # The distance between class means at one layer, in standard deviations of a row.
    method: str = "ridge"
    grouped: bool = True

    def run(self, seed: int) -> dict[str, float]:
        rng = np.random.default_rng([seed, 1])
        y, groups = self.design(self.groups, rng)
        # Half of a row's variance belongs to its group, and lasts through the layers.
        shared = rng.normal(size=(self.groups, 1, WIDTH))[groups]
        x = (shared + rng.normal(size=(len(y), LAYERS, WIDTH))) / np.sqrt(2)
        x[:, PLANTED_LAYER] += self.effect * y[:, None] / np.sqrt(WIDTH)
        result = probes.sweep(x, y, groups if self.grouped else None, self.method, PERMUTATIONS, seed=seed)
        return {name: getattr(result, name) for name in ("score", "low", "high", "p_value")}

    def summarise(self, runs: int) -> dict[str, object]:
        results = pd.DataFrame(map(self.run, range(runs)))
        # The interval is for the score that data of this size gives on average.
        truth = results.score.mean() if self.effect or self.design is continuous else 0.5
        return {
            "design": self.design.__name__ + ("" if self.grouped else ", groups ignored"),
            "groups": self.groups,
            "method": self.method,
            "effect": self.effect,
            "runs": runs,
            "p ≤ 0.05": f"{(results.p_value <= 0.05).mean():.1%}",
            "mean score": f"{results.score.mean():.3f}",
            "coverage": f"{((results.low <= truth) & (truth <= results.high)).mean():.1%}",
            "width": f"{(results.high - results.low).mean():.2f}",
        }


STUDIES = {
    "null": [
        Scenario(single_rows, 100),
        Scenario(swap_pairs, 40),
        Scenario(clusters, 20),
        Scenario(clusters, 40),
        Scenario(lopsided_clusters, 40),
        Scenario(three_classes, 30),
        Scenario(continuous, 40),
        Scenario(clusters, 40, grouped=False),
    ],
    "methods": [Scenario(clusters, 20, method=method) for method in ("mean", "lda")],
    "logistic": [Scenario(clusters, 20, method="logistic")],
    "power": [
        Scenario(design, groups, effect)
        for design in (swap_pairs, clusters)
        for groups, effect in [(20, 1), (40, 1), (80, 1), (20, 2), (40, 2), (40, 4)]
    ],
}


def main(study: Annotated[str, typer.Argument(help=", ".join(STUDIES))], runs: int = 500) -> None:
    """Print one row of a Markdown table for each scenario."""
    if study not in STUDIES:
        raise typer.BadParameter(f"choose from {', '.join(STUDIES)}")
    torch.set_num_threads(1)  # The matrices are too small to share out.
    for index, scenario in enumerate(STUDIES[study]):
        row = scenario.summarise(runs)
        if index == 0:
            print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
        print("|", " | ".join(map(str, row.values())), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)
