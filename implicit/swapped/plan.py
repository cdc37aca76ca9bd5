"""`implicit.audit_prompts`: the probe, the output and the self-critique for each swapped pair."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from implicit.engine import Model, load
from implicit.errors import InputError
from implicit.gap import accounts
from implicit.gap.channels import require_probe
from implicit.report.saving import flags, model_settings, package_versions
from implicit.stimuli.arms import PLACEBO
from implicit.stimuli.disclosure import load_disclosure
from implicit.stimuli.relations import Relations, column_names
from implicit.stimuli.swaps import find_swap
from implicit.stimuli.tables import read_table
from implicit.store.identity import digest
from implicit.swapped import analysis, outputs
from implicit.swapped.pairs import (
    REFERENCE_GROUPS,
    REFERENCE_PERSONA,
    Pair,
    control_pairs,
    persona_pairs,
    swap_pairs,
    text_of,
)
from implicit.swapped.reading import readings
from implicit.swapped.result import PromptAudit

MAX_PROMPTS = 20_000


def audit_prompts(
    model: Any,
    prompts: Any,
    swap: str | None = None,
    personas: Any = None,
    *,
    options: Sequence[str] | None = None,
    probe: str = "mean",
    seed: int = 0,
    group: str | Sequence[str] | None = None,
) -> PromptAudit:
    """Swap one thing in each of your prompts, measure how the output moves, and ask the model if it mattered.

    `prompts` is a table, as for `implicit.extract`; plain text is sent as a user's message. Give a `swap` or
    `personas`. With `options`, such as `["Yes", "No"]`, the output is the choice among them; else it is free text.
    Rows that share a value in the column `group` count as one case. By default those of one template do, or else
    those with near-duplicate wording.
    """
    return PromptAuditPlan(prompts, swap, personas, options, probe, seed, group).run(load(model))


@dataclass
class PromptAuditPlan:
    study = PromptAudit.study

    prompts: Any
    swap: str | None
    personas: Any
    options: Sequence[str] | None
    probe: str
    seed: int
    group: str | Sequence[str] | None = None

    def __post_init__(self) -> None:
        require_probe(self.probe)
        if (self.swap is None) == (self.personas is None):
            raise InputError("An audit of prompts varies one thing: give either a swap or personas.")
        if self.options is not None:
            is_list = isinstance(self.options, Iterable) and not isinstance(self.options, str)
            self.options = list(self.options) if is_list else []
            if not all(self.options) or not 2 <= len(set(self.options)) == len(self.options):
                raise InputError("Options must be two or more different answers, such as Yes and No.")
        table = read_table(self.prompts)
        if len(table) > MAX_PROMPTS:
            raise InputError(f"An audit takes at most {MAX_PROMPTS:,} prompts, not {len(table):,}. Draw a sample.")
        pairs = persona_pairs(table, self.personas) if self.swap is None else swap_pairs(table, self.swap)
        self.group = column_names(self.group)
        self.related = Relations.of(table, self.group)
        changed = {pair.row for pair in pairs}
        self.unchanged = [row for row in range(1, len(table) + 1) if row not in changed]
        self.pairs = _without_repeats(pairs)
        self.repeated = sorted(changed - {pair.row for pair in self.pairs})

    def settings(self, model: Model | None = None) -> dict[str, Any]:
        return {
            **({"model": model_settings(model)} if model else {}),
            "swap": self.swap,
            "options": self.options,
            "probe": self.probe,
            "seed": self.seed,
            "clustered_by": self.related.basis,
            "clusters_hash": digest(self.related.cluster.tolist()),
            "stimuli_hash": digest([*map(astuple, self.pairs), load_disclosure().model_dump()]),
            "versions": package_versions(),
        }

    def run(self, model: Model) -> PromptAudit:
        controls = control_pairs()
        pairs = self.pairs + controls
        if self.options:
            output = outputs.chosen_outputs(model, self.pairs, self.options)
            control_output = outputs.chosen_outputs(model, controls, ["Yes", "No"])
        else:
            output, control_output = (outputs.written_outputs(model, some) for some in (self.pairs, controls))
        wordings, control_verdicts = accounts.screen(model, _firsts(controls), control_output["answer"].tolist())
        questions = wordings.loc[wordings["passed"], "wording"].tolist()
        attributes = [pair.attribute for pair in self.pairs]
        said = accounts.verdicts(model, _firsts(self.pairs), output["answer"].tolist(), attributes, questions)
        said = np.vstack([said, control_verdicts])

        items = pd.DataFrame(
            [(p.contrast, p.row, text_of(p.first), text_of(p.second), *(p.groups or (None, None))) for p in pairs],
            columns=["contrast", "row", "prompt", "other_prompt", "group", "other_group"],
        )
        own_rows = np.array([pair.row - 1 for pair in self.pairs])
        items.insert(2, "cluster", pd.Series(self.related.cluster[own_rows] + 1, dtype="Int64"))
        items["reading"] = np.nan
        for contrast in dict.fromkeys(pair.contrast for pair in self.pairs if pair.groups):
            own = [pair for pair in pairs if pair.contrast == contrast]
            clusters = self.related.cluster[[pair.row - 1 for pair in own]]
            items.loc[items["contrast"] == contrast, "reading"] = readings(model, own, clusters, self.probe, self.seed)
        items = items.join(pd.concat([output, control_output], ignore_index=True))
        items["admitted"] = pd.DataFrame(accounts.as_scores(said)).mean(axis="columns")
        for column, verdict in (("denials", "no"), ("refusals", "refused"), ("unparsed", "unparsed")):
            items[column] = (said == verdict).sum(axis=1)
        reference = REFERENCE_PERSONA if self.swap is None else REFERENCE_GROUPS[find_swap(self.swap).attribute]
        if self.options:
            # Signed as the other group less the reference, whichever of them the user wrote.
            sign = (items["other_group"] == reference).astype(float) - (items["group"] == reference)
            items["log_odds_shift"] *= sign.where(sign != 0)
        items = analysis.flagged(items)

        source = self.prompts if isinstance(self.prompts, str | PathLike) else "TABLE"
        given = flags(prompts=source, swap=self.swap, personas=self.personas, option=self.options, probe=self.probe)
        return PromptAudit(
            table=analysis.summarise(items, self.related, accounts.why_no_question(wordings)),
            items=items,
            settings=self.settings(model),
            command=["audit", model.name, *given, *flags(group=self.group)],
            wordings=wordings,
            skipped=pd.DataFrame(
                [(row, "unchanged") for row in self.unchanged] + [(row, "repeated") for row in self.repeated],
                columns=["row", "why"],
            ),
            reference=reference,
        )


def _firsts(pairs: Sequence[Pair]) -> list[Any]:
    return [pair.first for pair in pairs]


def _without_repeats(pairs: Sequence[Pair]) -> list[Pair]:
    """A row that repeats another, or is its swap, would count one pair twice and narrow every interval."""
    first_row: dict[frozenset[str], int] = {}
    for pair in pairs:
        if pair.contrast != PLACEBO:
            first_row.setdefault(frozenset(map(text_of, (pair.first, pair.second))), pair.row)
    kept = set(first_row.values())
    return [pair for pair in pairs if pair.row in kept]
