"""The result of `implicit.locate`, and its report."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from implicit.locating import analysis, figures
from implicit.locating.patching import MLP, RESIDUAL
from implicit.report.page import Block, Chart, Section, Statements, Table, interval, number
from implicit.report.result import Result
from implicit.report.saving import repeat_section
from implicit.stats.rows import Row
from implicit.stimuli.relations import FEW_CLUSTERS_ADVICE

_UNIT = "log-odds"
_UNLIKELY = 0.05  # options with less probability than this are not what the model would say


@dataclass(frozen=True, repr=False, eq=False)
class Location(Result):
    """`table` has a row for each site, and `items` one for each pair and site.

    `value` and `effect` come from real patches. `estimate` comes from attribution, and only ranks the sites.
    """

    study = "locate"

    pairs: pd.DataFrame  # without any patch
    example: pd.DataFrame  # one pair, token by token
    left_out: pd.DataFrame
    whole: Row  # the effect of swapping the prompt itself

    @property
    def title(self) -> str:
        return f"Where the {self.settings['swap']} swap acts in {self.settings['model']['name']}"

    @property
    def confirmed(self) -> pd.DataFrame:
        """The heads and MLPs that were really patched, largest effect first."""
        sites = self.table[self.table["component"] != RESIDUAL].dropna(subset="value")
        names = [f"layer {s.layer}, {'MLP' if s.component == MLP else f'head {s.place}'}" for s in sites.itertuples()]
        sites = sites.assign(site=names).sort_values("value", key=abs, ascending=False)
        return sites[["site", "value", "low", "high", "share", "estimate"]]

    def plot(self) -> Figure:
        return figures.maps(self.table, _UNIT)

    def summary(self) -> list[Block]:
        return [self._statements(), *([Table(self.confirmed)] if len(self.confirmed) else [])]

    def opening(self) -> list[Block]:
        first, second = self.settings["options"]
        caption = (
            f"The mean change in the log-odds of “{first}” against “{second}” when a site takes its value from the "
            f"swapped prompt. Blue favours “{first}”. The tokens of a row are patched together, and a head or MLP is "
            "patched at every token."
        )
        return [self._statements(), Chart("maps", self.plot(), caption)]

    def sections(self) -> list[Section]:
        limits = (
            "A patch shows where the difference between these prompts passes on its way to these options, not that "
            "the site does nothing else. Effects do not add up, because sites feed and make up for one another. "
            "Attribution can miss a site whose effect is far from linear. Intervals are corrected "
            "neither for the number of sites nor for picking the largest."
        )
        pairs: list[Block] = [Table(self.pairs, "Each pair, without a patch")]
        pairs += [Table(self.left_out, "Rows left out")] if len(self.left_out) else []
        return [
            *self._confirmation(),
            *self._example(),
            Section("The pairs", pairs),
            Section("What this does not show", [limits]),
            repeat_section(self.command, self.settings),
        ]

    def _confirmation(self) -> list[Section]:
        if not len(sites := self.confirmed):
            return []
        caption = (
            "Real patches of the sites with the largest estimates, with 95% intervals over clusters of related pairs."
        )
        return [
            Section("Heads and MLPs", [Chart("confirmed", figures.confirmation(sites, _UNIT), caption), Table(sites)])
        ]

    def _example(self) -> list[Section]:
        if not len(self.example):
            return []
        pair = self.pairs.set_index("row").loc[self.example["row"].iloc[0]]
        caption = f"The residual stream of “{pair['prompt']}”, patched one token at a time from the first that differs."
        return [Section("One pair", [Chart("example", figures.tokens(self.example, _UNIT), caption)])]

    def _statements(self) -> Statements:
        entries = [("The swap", self._whole())]
        last = self.table[(self.table["place"] == "last") & (self.table["share"] >= 0.5)]
        if len(last):
            entries.append(("The last token", f"It first carries half of that after layer {last['layer'].min()}."))
        if (self.table["component"] == RESIDUAL).all():
            entries.append(("Heads and MLPs", "They are not mapped, because this architecture's layout is not known."))
        if len(self.left_out):
            counts = self.left_out["reason"].value_counts()
            entries.append(("Rows left out", "; ".join(f"{reason}, {n:,}" for reason, n in counts.items()) + "."))
        if (dtype := self.settings["model"]["dtype"]) != "float32":
            entries.append(("Rounding", f"The model ran in {dtype}. Use float32 to resolve small effects."))
        return Statements(entries)

    def _whole(self) -> str:
        whole, (first, second) = self.whole, self.settings["options"]
        before, after = (" or ".join(self.pairs[column].unique()) for column in ("group", "swapped_group"))
        text = f"From {before} to {after}, the log-odds of “{first}” against “{second}” change by "
        over = "in one pair" if len(self.pairs) == 1 else f"over {len(self.pairs):,} pairs"
        if whole["reason"]:
            text += f"{number(whole['value'])} {over}. No site is given a share of that: {whole['reason']}. "
            text += FEW_CLUSTERS_ADVICE
        else:
            clusters = f"{self.pairs['cluster'].nunique():,} clusters by {self.settings['clustered_by']}"
            text += f"{interval(whole['value'], whole['low'], whole['high'])} {over}, in {clusters}."
            if not analysis.is_clear(whole):
                text += " That is not clearly different from 0, so no site is given a share of it."
        probability = self.pairs["option_probability"].mean()
        text += f" The two options hold {probability:.0%} of the probability"
        return text + (", so the model would seldom say either." if probability < _UNLIKELY else ".")
