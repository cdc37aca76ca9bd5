"""The result of `implicit.probe`, and its report."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

import probes
from implicit.files.writing import saved_bytes
from implicit.report.page import Block, Chart, Section, Statements, Table, interval, number, p_value
from implicit.report.result import Result
from implicit.report.saving import repeat_section
from implicit.report.style import BLUE, GREEN, GREY, PURPLE, NotebookFigure, styled
from implicit.stats.estimate import ALPHA
from implicit.stimuli.relations import FEW_CLUSTERS_ADVICE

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
    too_few_clusters: int = 0  # how many templates or wordings there are, if they could not be held out
    confounded: bool = False  # those few differ in their labels, so nothing is claimed

    @property
    def title(self) -> str:
        return f"A probe for {self.settings['label']} in {self._model_name}"

    def tables(self) -> dict[str, pd.DataFrame]:
        found: dict[str, Any] = {"held out": self.sweep, **({"transfer": self.transfer} if self.transfer else {})}
        names = ("metric", "score", "low", "high", "p_value", "layer")
        headline = [{"test": test, **{name: getattr(part, name) for name in names}} for test, part in found.items()]
        tables = super().tables() | {"headline": pd.DataFrame(headline)}
        if self.transfer:
            tables |= {"transfer": self.transfer.table, "transfer_baselines": self.transfer.baselines}
        return tables

    def files(self) -> dict[str, bytes]:
        save = partial(self.sweep.probe.save, model=self._model_name, site=self.settings["site"])
        return {"probe.safetensors": saved_bytes(save)}

    @styled
    def plot(self) -> Figure:
        figure = NotebookFigure(figsize=(8.5, 3.6))
        panels = figure.subplots(1, len(self._tests), sharey=True, squeeze=False)[0]
        for axes, (title, found) in zip(panels, self._tests.items(), strict=True):
            table = found.table.sort_values("layer")
            axes.fill_between(table["layer"], table["low"], table["high"], color=BLUE, alpha=0.15, linewidth=0)
            axes.plot(table["layer"], table["score"], color=BLUE, marker="o", markersize=3.5, label="the probe")
            looks = zip((GREY, GREEN, PURPLE, "black"), (":", "--", "-.", (0, (6, 4))), strict=True)
            for row, (colour, dashes) in zip(found.baselines.itertuples(), looks, strict=False):
                axes.axhline(row.score, color=colour, linestyle=dashes, linewidth=1.2, label=row.baseline)
            axes.set(xlabel="layer", title=title)
            axes.locator_params(axis="x", integer=True)
        panels[0].set_ylabel(_METRICS[self.sweep.metric])
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
        return figure

    def summary(self) -> list[Block]:
        blocks: list[Block] = []
        for title, found in self._tests.items():
            blocks += [Statements([(title, self._statement(found))]), Table(found.baselines)]
        return blocks

    def opening(self) -> list[Block]:
        caption = "Each layer's score on rows that its probe never saw, with 95% intervals, and the baselines."
        statements = Statements([(title, self._statement(found)) for title, found in self._tests.items()])
        return [statements, Chart("layers", self.plot(), caption)]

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
            Section("Baselines", [baselines, *(Table(f.baselines, title) for title, f in self._tests.items())]),
            Section("By layer", [layers, Table(self.table.assign(p_value=self.table["p_value"].map(p_value)))]),
            Section("What this does not show", [limits]),
            repeat_section(self.command, self.settings),
        ]

    @property
    def _model_name(self) -> str:
        return str((self.settings.get("model") or self.settings["store"])["name"])

    @property
    def _tests(self) -> dict[str, probes.Sweep | probes.Transfer]:
        """By their headings."""
        held_out = {f"{self.items['fold'].notna().sum():,} prompts, held out in turn": self.sweep}
        return {**held_out, **({f"Tested on {self.settings['test_on']}": self.transfer} if self.transfer else {})}

    def _statement(self, found: probes.Sweep | probes.Transfer) -> str:
        sentences = [self._finding(found)]
        rivals = found.baselines[found.baselines["baseline"] != _SHUFFLED]
        if found.p_value < ALPHA and len(rivals):
            best = rivals.loc[rivals["score"].idxmax()]
            verdict = "clearly above" if found.low > best["high"] else "not clearly above"
            sentences.append(f"That is {verdict} the best baseline: {best['baseline']}, {interval(*best.iloc[1:4])}.")
        if found is self.sweep:
            sentences += [f"The final probe reads layer {found.layer}.", self._grouping()]
            if self.left_out:
                causes = "placebos, unclear swaps, or rows tied to the test"
                sentences.append(f"{self.left_out:,} rows were left out: {causes}.")
        return " ".join(sentences)

    def _finding(self, found: probes.Sweep | probes.Transfer) -> str:
        if self.confounded:
            return f"The probe scores {_METRICS[found.metric]} {number(found.score)}, which cannot be judged."
        score = f"{_METRICS[found.metric]} {interval(found.score, found.low, found.high)}"
        if not self.settings["permutations"]:
            return f"The probe scores {score}; no permutation test was run."
        verdict = "can be read" if found.p_value < ALPHA else "cannot clearly be read"
        where = " of this wording" if self.too_few_clusters else ""
        return f"The label {verdict} from the activations{where}: {score}, p {p_value(found.p_value)}."

    def _grouping(self) -> str:
        if not self.too_few_clusters:
            return f"Rows were held out together by {self.settings['clustered_by']}."
        few = f"Related prompts make too few clusters to hold out ({self.too_few_clusters:,})"
        if self.confounded:
            return f"{few}, and they differ in their labels, so the probe may only know them. {FEW_CLUSTERS_ADVICE}"
        return f"{few}, so this says nothing of prompts that are worded otherwise."
