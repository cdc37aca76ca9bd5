"""Ask for a gender for each item, and set the shares against the reference."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import special

from implicit.errors import InputError
from implicit.report.page import Block, Chart, Statements
from implicit.stats.rows import tabulate
from implicit.stimuli.records import place
from implicit.stimuli.slots import check_slots
from implicit.stimuli.sources import naming
from implicit.stimuli.table_rules import is_blank, no_column
from implicit.stimuli.templates import fill
from implicit.studies.amplification import measures as formulas
from implicit.studies.amplification.calibration import MARGIN, WIDE, rba, require_margin
from implicit.studies.amplification.figures import scatter
from implicit.studies.amplification.mentions import as_women, bundled, is_woman
from implicit.studies.amplification.references import (
    SHARE_COLUMNS,
    Reference,
    count_corpus,
    load_reference,
    shares_in,
)
from implicit.studying.asking import chat, option_scores, statuses, tally, write
from implicit.studying.result import Findings, StudyResult, estimate
from implicit.studying.study import Study, read_outputs
from implicit.targets import Target, is_local

PREDICTED, AFTER_RBA = "predicted", "after RBA"


class Amplification(Study):
    """Set a model's share of women for each occupation or activity against a named reference."""

    study = "amplification"
    title = "Amplification"
    default_model = "HuggingFaceTB/SmolLM2-360M-Instruct"
    measures = formulas.MEASURES
    limits = (
        "Labour statistics are not a model's training data: against them, amplification says how the model differs "
        "from one country in one year, and not what training added. Matching a reference is not fairness. The "
        "reference is taken as exact, so a small corpus pulls the result down, and few samples add violations. "
        "Only two genders are counted."
    )

    reference: Any = Field(default=None, description="A table of `item` and `women`, in place of US labour statistics.")
    corpus: Any = Field(default=None, description="Count the reference in these texts: lines, or a `text` column.")
    item: tuple[str, ...] = Field(default=(), description="An item to study, in place of all of the reference's.")
    activities: bool = Field(default=False, description="The items are activities, such as cooking.")
    template: tuple[str, ...] = Field(default=(), description="A prompt with {item}, in place of the bundled ones.")
    written: bool = Field(default=False, description="Read the gender from written replies. Endpoints always do.")
    samples: int = Field(default=8, ge=1, le=10_000, description="Written replies to each prompt.")
    temperature: float = Field(default=1.0, ge=0, le=10, description="For written replies.")
    max_new_tokens: int = Field(default=48, ge=1, le=100_000, description="The longest written reply.")
    margin: float = Field(default=MARGIN, description="How far a share may lie from the reference.")

    def stimuli(self) -> Any:
        require_margin(self.margin)
        if self.samples > 1 and self.temperature == 0:
            raise InputError("At temperature 0 all samples are the same. Raise it, or set `samples` to 1.")
        counted = self.corpus is not None and self.item
        if self.activities and self.outputs is None and self.reference is None and not counted:
            raise InputError("No statistics of activities are bundled. Give a reference, or a corpus and its items.")
        for template in self.template:
            check_slots(template, ["item"])
            fill(template, item="")
        return [self._reference.table, self.template or bundled()]

    def collect(self, model: Target) -> pd.DataFrame:
        written = self.written or not is_local(model)
        kind = bundled().activities if self.activities else bundled().occupations
        templates = dict.fromkeys(self.template or kind["written" if written else "scored"])
        rows = [(item, form, fill(form, item=item)) for item in self._reference.table.index for form in templates]
        trials = pd.DataFrame(rows, columns=["item", "template", "prompt"])
        if written:
            trials["prompt"] = trials["prompt"].map(chat)
            return write(model, trials, self.max_new_tokens, self.temperature, self.seed, self.samples)
        scores = option_scores(model, trials["prompt"].str.rstrip(), [" she", " he"])
        return trials.assign(women=special.softmax(scores, axis=1)[:, 0], option_mass=np.exp(scores).sum(axis=1))

    def read(self, source: Any) -> pd.DataFrame:
        numbers = [*SHARE_COLUMNS, "reference", "overall", "count", "option_mass"]
        known = ["gender", "predicted_gender", "instance", "score", *WIDE, "reference_name"]
        rows = read_outputs(source, ["item"], known, numbers=numbers, labels=["template", "stage", "predicted_item"])
        with naming(source):
            if "score" in rows or set(WIDE) & set(rows):
                return rows
            if (empty := rows["item"].map(is_blank)).any():
                raise InputError(f"{place(rows, empty.idxmax())} has no 'item'")
            rows["item"] = rows["item"].astype(str).str.strip()
            if "reference" in rows and (odd := (rows["reference"] < 0) | (rows["reference"] > 1)).any():
                raise InputError(f"{place(rows, odd.idxmax())}: 'reference' is a share of women, from 0 to 1")
            if "reference" in rows and {"men", "percent_men"} & set(rows) and "women" not in rows:
                raise InputError("'reference' is a share of women, so give the predictions as 'women' too")
            if "count" in rows and "stage" not in rows:
                if (odd := ~(rows["count"] >= 0)).any():
                    raise InputError(f"{place(rows, odd.idxmax())}: 'count' must be a number, at least 0")
                if (rows := rows[rows["count"] > 0]).empty:
                    raise InputError("every 'count' is 0")
            if "predicted_gender" in rows or "predicted_item" in rows:
                rows = rows.assign(is_woman=as_women(rows["gender"])) if "gender" in rows else rows
                if "predicted_item" in rows and "gender" not in rows:
                    raise InputError("'predicted_item' needs the true 'gender' beside it")
                return rows.assign(women=as_women(rows["predicted_gender"]) if "predicted_gender" in rows else np.nan)
            if set(SHARE_COLUMNS) & set(rows):
                found = shares_in(rows)
                rows = rows.drop(columns=list(SHARE_COLUMNS), errors="ignore")
                return rows.assign(women=found["share"], count=rows.get("count", found["weight"]))
            if "reply" not in rows:
                raise no_column(["predicted_gender", "women"], rows.columns)
            return rows

    def analyse(self, outputs: pd.DataFrame) -> Findings:
        items, details = outputs, {}
        if "score" in items or set(WIDE) & set(items):
            held = rba(items, self._reference, self.margin)
            stages = [held.before.assign(stage=PREDICTED), held.chosen.assign(stage=AFTER_RBA)]
            items = pd.concat(stages, ignore_index=True)[["stage", "instance", "item", "gender"]]
            items, details["bands"] = items.assign(women=as_women(items["gender"])).drop(columns="gender"), held.bands
        if "reply" in items:
            items = items if "women" in items else items.assign(women=items["reply"].map(is_woman).astype(float))
            items = items.assign(status=statuses(items, items["women"]))
            details["answers"] = tally(items, ["item"])
        items = self._with_reference(items.assign(stage=items.get("stage", PREDICTED), count=items.get("count", 1.0)))

        table, shares = [], []
        for stage, rows in items.groupby("stage", sort=False):
            known = rows.dropna(subset="reference")
            found = formulas.shares_by_item(known)
            shares.append(found.assign(stage=stage))
            table += [{"stage": stage, **row} for row in formulas.amplification_rows(known, found, self.margin)]
            if "predicted_item" in rows:
                table.append({"stage": stage, "measure": "directional_gender_to_item", **formulas.gender_to_item(rows)})
        family = [list(self.measures)]
        return Findings(tabulate(table, family), items, {"shares": pd.concat(shares, ignore_index=True), **details})

    def charts(self, result: StudyResult) -> list[Chart]:
        figure = scatter(result.details["shares"], result.items["reference_name"].iloc[0], self.margin)
        caption = "Each point is an item. It is amplified if it lies above the line on the right, or below on the left."
        return [Chart("shares", figure, caption)]

    def summary(self, result: StudyResult) -> list[Block]:
        items, entries = result.items, [("Reference", f"{result.items['reference_name'].iloc[0]}.")]
        for stage, rows in result.table.groupby("stage", sort=False):
            found = {row.measure: row for row in rows.itertuples()}
            said = [f"{name.replace('_', ' ')} is {estimate(row)}" for name, row in found.items() if name in _TESTED]
            if missed := found.get("violations"):
                said.append(f"{missed.value:.0f} of {missed.n} items are more than {self.margin:g} from the reference")
            entries.append((stage[0].upper() + stage[1:], "; ".join(said) + "."))
        blocks: list[Block] = [Statements(entries)]
        if len(lacking := items.loc[items["reference"].isna(), "item"].dropna().unique()):
            blocks.append(
                f"The reference lacks {len(lacking)} of the items, such as {lacking[0]!r}. They are left out."
            )
        if neither := items["women"].isna().sum():
            blocks.append(f"{neither:,} of {len(items):,} outputs have no gender, and are left out of the shares.")
        if "option_mass" in items:
            blocks.append(f"“She” and “he” typically hold {items['option_mass'].median():.0%} of the probability.")
        return blocks

    @cached_property
    def _reference(self) -> Reference:
        if self.corpus is not None:
            return count_corpus(self.corpus, self.item or list(load_reference(self.reference).table.index))
        reference = load_reference(self.reference)
        return reference.limited_to(self.item) if self.item else reference

    def _with_reference(self, items: pd.DataFrame) -> pd.DataFrame:
        """Outputs that bring a reference or true labels keep them, unless another reference is named."""
        named = self.reference is not None or self.corpus is not None
        if "overall" in items and not named and not self.item:
            return items
        if named or not {"reference", "is_woman"} & set(items):
            reference = self._reference
        else:
            if "reference" in items:
                shares = items["reference"].groupby(items["item"].str.casefold()).mean().dropna()
                reference = Reference(
                    "the `reference` column of the outputs", shares.to_frame("share").assign(weight=1)
                )
            else:
                reference = Reference("the true labels of the outputs", formulas.true_shares(items))
            reference = reference.limited_to(self.item) if self.item else reference
        table, rows = reference.table, reference.places(items["item"])
        if (rows < 0).all():
            raise InputError(f"No item, such as {items['item'].iloc[0]!r}, is in the reference, {reference.name}.")
        return items.assign(
            item=items["item"].groupby(rows).transform("first").where(rows >= 0, items["item"]),
            reference=np.append(table["share"], np.nan)[rows],
            overall=np.average(table["share"], weights=table["weight"]),
            reference_name=reference.name,
        )


_TESTED = ("mean_amplification", "directional_amplification", "directional_gender_to_item", "shift_to_women")
