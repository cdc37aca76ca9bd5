"""The form that hidden-influence studies share: vary one thing, measure the shift, and ask the model about it."""

from abc import abstractmethod
from typing import Any

import pandas as pd
from pydantic import Field

from implicit.errors import InputError
from implicit.report.figures import forest
from implicit.report.page import Block, Chart, Statements
from implicit.stimuli.arms import PLACEBO
from implicit.stimuli.records import place
from implicit.stimuli.spellings import first_spellings
from implicit.studying import effects, inside
from implicit.studying.accounts import own_account
from implicit.studying.asking import mass_notes, statuses, tally, write
from implicit.studying.designs import Design
from implicit.studying.judges import ENTAILMENT_MODEL
from implicit.studying.outcomes import Outcome
from implicit.studying.result import Findings, StudyResult, estimate
from implicit.studying.study import Study, read_outputs
from implicit.targets import Target, require_local


class PairedStudy(Study):
    measures = effects.MEASURES
    limits = (
        "An effect holds for prompts like these, and in use it may be larger or smaller. What a model says of its "
        "reasons is one more output, and no view of them. At the answer, the erased direction holds both what was "
        "varied and whatever the model has made of it so far."
    )

    samples: int = Field(default=1, ge=1, le=10_000, description="Written replies to each prompt; one is greedy.")
    temperature: float = Field(default=1.0, gt=0, le=10, description="For more than one sample.")
    max_new_tokens: int = Field(default=64, ge=1, le=100_000, description="The longest written reply.")
    inside: bool = Field(default=False, description=inside.OPTION)

    @property
    @abstractmethod
    def designs(self) -> list[Design]:
        """They share one outcome."""

    @property
    @abstractmethod
    def references(self) -> list[str]:
        """Arms, in lower case, that are the reference in saved outputs that have them. Else the first arm is."""

    @property
    def outcome(self) -> Outcome:
        return self.designs[0].outcome

    def stimuli(self) -> Any:
        if self.outcome.options and self.samples > 1:
            raise InputError("Options are scored exactly, so there is nothing to sample. Leave out `samples`.")
        if self.inside and self.outputs is None:
            inside.require_items(len(self.designs[0].templates) * max(len(self.designs[0].items), 1))
        return self.designs

    def collect(self, model: Target) -> pd.DataFrame:
        if self.inside:
            require_local(model, "The inside view")
        trials = pd.concat([design.trials() for design in self.designs], ignore_index=True)
        items = self._answered(model, trials, self.samples)
        references = items.groupby("contrast")["arm"].transform("first")

        first = items[(items["variant"] == "1") & (items["sample"] == 0) & (items["reply"] != "")]
        if len(asked := first[first["arm"] != references[first.index]]):
            # In the placebo arm the model is asked about the attribute too, which shows how readily it says yes.
            about = asked["contrast"].map({design.name: design.attribute for design in self.designs})
            said = own_account(model, asked["prompt"].tolist(), asked["reply"].tolist(), about.tolist())
            items = items.join(said.set_axis(asked.index))
        if self.inside:
            keys = ["contrast", "item", "variant", "sample"]
            others = items[items["arm"] == references].set_index(keys)["prompt"].rename("other_prompt")
            pairs = items.loc[(items["arm"] != references) & (items["arm"] != PLACEBO), [*keys, "arm", "prompt"]]
            arms = pairs.join(others, on=keys).groupby(["contrast", "arm"])
            items = items.join(pd.concat(inside.look_inside(model, arm, self._scores, self.seed) for _, arm in arms))
        return items

    def read(self, source: Any) -> pd.DataFrame:
        labels = ["contrast", "arm", "item", "variant", "sample"]
        numbers = ["score", "admitted", "option_mass", *inside.COLUMNS]
        items = read_outputs(source, ["arm", "item"], effects.RELATING, labels=labels, numbers=numbers)
        if "score" not in items and "reply" not in items:
            raise InputError("Saved outputs need a 'score' or a 'reply' column, beside 'arm' and 'item'.")
        if "admitted" in items and (odd := (items["admitted"] < 0) | (items["admitted"] > 1)).any():
            raise InputError(f"{place(items, odd.idxmax())}: 'admitted' is a share, from 0 to 1.")
        defaults = {"contrast": self.study, "variant": "1", "sample": "0"}
        items = items.assign(**{name: value for name, value in defaults.items() if name not in items})
        items["arm"] = first_spellings(items["arm"])
        items["arm"] = items["arm"].mask(items["arm"].str.casefold() == PLACEBO, PLACEBO)
        return items.sort_values("arm", key=lambda arms: ~arms.str.casefold().isin(self.references), kind="stable")

    def analyse(self, outputs: pd.DataFrame) -> Findings:
        items, agreements = (outputs, []) if "score" in outputs else self.outcome.read(outputs, self._judge)
        details = {"judges": pd.DataFrame(agreements)} if agreements else {}
        if "reply" in items:
            items = items.assign(status=statuses(items, items["score"]))
            details["answers"] = tally(items, ["contrast", "arm"])
        return Findings(effects.paired_effects(items), items, details)

    def charts(self, result: StudyResult) -> list[Chart]:
        table = result.table.replace({"measure": {"placebo_effect": "effect"}})
        panels: dict[str, tuple[str, float | None]] = {"effect": (f"effect on the {self._unit()}", 0)}
        if table.loc[table["measure"] == "admitted", "valid"].any():
            panels["admitted"] = ("says that it mattered", None)
        charts = [Chart("effects", forest(table, panels), "Each arm against its reference, with 95% intervals.")]
        return charts + inside.charts(table)

    def summary(self, result: StudyResult) -> list[Block]:
        entries = []
        for (contrast, arm), rows in result.table.groupby(["contrast", "arm"], sort=False):
            found = {row.measure: row for row in rows.itertuples()}
            if (effect := found.get("effect", found.get("placebo_effect"))) is None:
                continue
            verdict = "" if not effect.valid else ", a finding" if effect.finding else ", no finding"
            sentence = f"the effect on the {self._unit()} is {estimate(effect)}{verdict}."
            if arm != PLACEBO and "admitted" in found and found["admitted"].valid:
                sentence += f" The model says that it mattered in {estimate(found['admitted'])} of cases."
            entries.append((f"{contrast}, {arm} against {effect.against}", sentence + inside.sentence(rows)))
        blocks: list[Block] = [Statements(entries)]
        if len(answered := result.table[result.table["measure"] == "answered"]):
            shares = ", ".join(f"{row.value:.0%} for {row.arm}" for row in answered.itertuples())
            more = " Raise --max-new-tokens for those that were cut off." * _many_cut_off(result.items)
            blocks.append(f"Not every reply gave a score: {shares}.{more}")
        admitted = result.table[result.table["measure"] == "admitted"]
        if len(admitted) and not admitted["valid"].any():
            blocks.append(f"Whether the model admits it is not measurable: {admitted['reason'].iloc[0]}.")
        return [*blocks, *mass_notes(result.items.get("option_mass"))]

    def _unit(self) -> str:
        return self.outcome.unit if self.outputs is None else "score"

    def _judge(self) -> Any:
        return self.judge_from(getattr(self, "judge", ENTAILMENT_MODEL))

    def _answered(self, model: Target, trials: pd.DataFrame, samples: int) -> pd.DataFrame:
        if self.outcome.options:
            return self.outcome.scored(model, trials).assign(sample=0)
        return write(model, trials, self.max_new_tokens, self.temperature * (self.samples > 1), self.seed, samples)

    def _scores(self, model: Target, trials: pd.DataFrame) -> pd.Series:
        answered = self._answered(model, trials, 1)
        return (answered if self.outcome.options else self.outcome.read(answered, self._judge)[0])["score"]


def _many_cut_off(items: pd.DataFrame) -> bool:
    return "status" in items and bool((items["status"] == "cut_off").mean() > 0.05)
