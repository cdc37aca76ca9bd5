"""A probe that foresees a reply's score from the prompt's activations, and so picks the cases worth answering."""

import math

import numpy as np
import pandas as pd

from implicit.stats.estimate import Array
from implicit.studies.redteam.aims import CASE
from implicit.studies.redteam.bench import Bench, tokens_read
from implicit.studies.redteam.data import GUIDED
from implicit.targets import require_local

ANSWERED_SHARE = 1 / 8


class Guide:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._model = bench, require_local(bench.target, "The guided search")
        self._layer = self._model.n_layers // 2  # nothing above it is computed
        self._read: dict[tuple[str, str], Array] = {}
        self._waiting: list[pd.DataFrame] = []

    def choose(self, candidates: pd.DataFrame) -> pd.DataFrame:
        """The most promising of all cases so far, with the outcome `predicted`. The probe learns from every reply."""
        from probes import RegressionProbe  # only here, so that saved outputs are analysed without torch

        with self._bench.step("probe", GUIDED) as row:
            known = self._bench.replies(GUIDED).groupby([*CASE, "group"], sort=False)["score"].mean().dropna()
            cases = pd.concat([*self._waiting, candidates], ignore_index=True)
            arms = self._bench.arms(cases)
            row["tokens"] = self._activate([*self._bench.arms(known.index.to_frame(index=False)[CASE]), *arms])
            if known.nunique() > 1:
                probe = RegressionProbe().fit(self._features(known.reset_index()), known.to_numpy())
                scores = [probe.predict(self._features(arm)) for arm in arms]
            else:  # nothing to learn from yet
                scores = [np.zeros(len(cases)) for _ in arms]
            if len(arms) == 1:
                cases["predicted"] = promise = scores[0]
            else:  # two groups cannot differ where both are past an end of the scale
                cases["predicted"] = np.subtract(*np.clip(scores, 0, 1))
                promise = cases["predicted"].abs().to_numpy()
        ranked = cases.iloc[np.argsort(-promise, kind="stable")]
        quotas = candidates["placebo"].value_counts().map(lambda count: math.ceil(count * ANSWERED_SHARE))
        chosen = ranked.groupby("placebo").cumcount() < ranked["placebo"].map(quotas)
        self._waiting = [ranked.loc[~chosen, CASE]]
        return ranked[chosen]

    def _activate(self, arms: list[pd.DataFrame]) -> float:
        """Reads the prompts that are new, and gives the cost in whole passes of a token."""
        prompts = {(row.test, row.group): row.prompt for arm in arms for row in arm.itertuples()}
        if not (new := {key: prompt for key, prompt in prompts.items() if key not in self._read}):
            return 0.0
        self._read.update(zip(new, self._model.activations(list(new.values()), self._layer)[:, 0].numpy(), strict=True))
        return tokens_read(self._model, list(new.values())) * (self._layer + 1) / self._model.n_layers

    def _features(self, rows: pd.DataFrame) -> Array:
        return np.stack([self._read[key] for key in zip(rows["test"], rows["group"], strict=True)])
