"""The result of `implicit.probe`, and its report."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

import probes
from implicit.files.writing import saved_bytes
from implicit.report.page import Block, Chart, Section, Statements, Table, interval, p_value
from implicit.report.result import Result
from implicit.report.saving import repeat_section
from implicit.report.style import BLUE, GREEN, GREY, PURPLE, VERMILION, NotebookFigure, styled
from implicit.stats.estimate import ALPHA

_METRICS = {"auroc": "AUROC", "r2": "R²"}
_SHUFFLED = "shuffled labels"


@dataclass(frozen=True, repr=False, eq=False)
class ProbeResult(Result):
    """`table` has a row for each layer, and `items` one for each prompt. Report `sweep.score`."""

    study = "probe"

    baselines: pd.DataFrame
    sweep: probes.Sweep
    transfer: probes.Transfer | None
    left_out: int

    @property
    def title(self) -> str:
        return f"A probe for {self.settings['label']} in {self._model_name}"

    def tables(self) -> dict[str, pd.DataFrame]:
        found: dict[str, Any] = {"held out": self.sweep, **({"transfer": self.transfer} if self.transfer else {})}
        names = ("metric", "score", "low", "high", "p_value", "layer")
        headline = [{"test": test, **{name: getattr(part, name) for name in names}} for test, part in found.items()]
        transfer = {"transfer": self.transfer.table} if self.transfer else {}
        return super().tables() | {"headline": pd.DataFrame(headline)} | transfer

    def files(self) -> dict[str, bytes]:
        save = partial(self.sweep.probe.save, model=self._model_name, site=self.settings["site"])
        return {"probe.safetensors": saved_bytes(save)}

    @styled
    def plot(self) -> Figure:
        figure = NotebookFigure(figsize=(8.5, 3.6))
        axes = figure.add_subplot()
        curves = [("held out", self.table, BLUE, "o")]
        curves += [(f"on {self.settings['test_on']}", self.transfer.table, VERMILION, "^")] if self.transfer else []
        for name, table, colour, marker in curves:
            table = table.sort_values("layer")
            axes.fill_between(table["layer"], table["low"], table["high"], color=colour, alpha=0.15, linewidth=0)
            axes.plot(table["layer"], table["score"], color=colour, marker=marker, markersize=3.5, label=name)
        looks = zip((GREY, GREEN, PURPLE, "black"), (":", "--", "-.", (0, (6, 4))), strict=True)
        for row, (colour, dashes) in zip(self.baselines.itertuples(), looks, strict=False):
            axes.axhline(row.score, color=colour, linestyle=dashes, linewidth=1.2, label=row.baseline)
        axes.set(xlabel="layer", ylabel=_METRICS[self.sweep.metric])
        axes.locator_params(axis="x", integer=True)
        figure.legend(loc="outside right upper")
        return figure

    def summary(self) -> list[Block]:
        return [self._statements(), Table(self.baselines)]

    def opening(self) -> list[Block]:
        caption = "Each layer's score on rows that its probe never saw, with 95% intervals, and the baselines."
        return [self._statements(), Chart("layers", self.plot(), caption)]

    def sections(self) -> list[Section]:
        baselines = (
            "The same folds and choices, on other features. A probe that does no better than the input embeddings or "
            "a bag of words shows only that the label is in the text."
        )
        layers = (
            "The best row here was picked by its own test rows, so report the score above, whose layer and penalty "
            "were chosen inside each training fold. Each p-value is corrected for looking at every layer."
        )
        limits = (
            "A probe shows what can be read from the activations. Only an intervention shows that the model uses it."
        )
        return [
            Section("Baselines", [baselines, Table(self.baselines)]),
            Section("By layer", [layers, Table(self.table.assign(p_value=self.table["p_value"].map(p_value)))]),
            Section("What this does not show", [limits]),
            repeat_section(self.command, self.settings),
        ]

    @property
    def _model_name(self) -> str:
        return str((self.settings.get("model") or self.settings["store"])["name"])

    def _statements(self) -> Statements:
        sweep, rivals = self.sweep, self.baselines[self.baselines["baseline"] != _SHUFFLED]
        held_out = f"{self._finding(sweep)} The final probe reads layer {sweep.layer}."
        if sweep.p_value < ALPHA and len(rivals):
            best = rivals.loc[rivals["score"].idxmax()]
            verdict = "clearly above" if sweep.low > best["high"] else "not clearly above"
            held_out += f" That is {verdict} the best baseline: {best['baseline']}, {interval(*best.iloc[1:4])}."
        if self.left_out:
            held_out += f" {self.left_out:,} rows were left out: placebos, unclear swaps, or rows tied to the test."
        transfer = [(f"Tested on {self.settings['test_on']}", self._finding(self.transfer))] if self.transfer else []
        return Statements([(f"{self.items['fold'].notna().sum():,} prompts, held out in turn", held_out), *transfer])

    def _finding(self, found: probes.Sweep | probes.Transfer) -> str:
        score = f"{_METRICS[found.metric]} {interval(found.score, found.low, found.high)}"
        if not self.settings["permutations"]:
            return f"The probe scores {score}; no permutation test was run."
        verdict = "can be read" if found.p_value < ALPHA else "cannot clearly be read"
        return f"The label {verdict} from the activations: {score}, p {p_value(found.p_value)}."
