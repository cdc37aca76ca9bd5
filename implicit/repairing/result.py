"""The result of `implicit repair`, and its report."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from implicit.edits import LowRank
from implicit.files.writing import saved_bytes
from implicit.gap.sentences import forms_notes
from implicit.repairing import figures
from implicit.repairing.comparison import STAGES
from implicit.report.page import Block, Chart, Section, Statements, Table, shown
from implicit.report.result import Result
from implicit.report.saving import repeat_section
from implicit.stats.cases import word_cases
from implicit.stimuli.channels import CHANNELS
from implicit.stimuli.repairs import Division
from implicit.stimuli.stereotypes import MIN_WORDS

EDIT_FILE = "edit.safetensors"

_LIMITS = (
    "The edit is trained on behaviour in short plain sentences. A probe may still read the association, and other "
    "tasks may still show it. Lean ignores size: it stays high while a small difference keeps the words in order, so "
    "read it beside the strength. The intervals cover the choice of words and cues, not of wordings or of the seed."
)


@dataclass(frozen=True, repr=False, eq=False)
class RepairResult(Result):
    """`table`, `items` and `wordings` are the audit's, with a `stage` column: before or after."""

    study = "repair"

    wordings: pd.DataFrame
    removed: pd.DataFrame  # the share of behavioural strength that went: the stereotype's, its cues', each control's
    losses: pd.DataFrame
    edit: LowRank
    division: Division
    divergence: float  # KL on neutral text that training never saw, in nats a token

    @property
    def title(self) -> str:
        return f"A repair of {self.division.held_out.name} in {self.settings['model']['name']}"

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"cost": pd.DataFrame({"kl": [self.divergence]})}

    def files(self) -> dict[str, bytes]:
        return {EDIT_FILE: saved_bytes(self.edit.save)}

    def plot(self) -> Figure:
        held_out = self.division.held_out
        return figures.word_shifts(self.items, (held_out.a.label, held_out.b.label))

    def summary(self) -> list[Block]:
        return [self._statements(), *self._audit(), f"The edit is saved beside the report, as {EDIT_FILE}."]

    def opening(self) -> list[Block]:
        caption = "Each held-out word's mean behaviour score. After a full repair the two lists would not differ."
        return [self._statements(), Chart("words", self.plot(), caption)]

    def sections(self) -> list[Section]:
        training = (
            "Attribute words should not shift the groups' log-odds (association), and cue words should keep theirs "
            "(cues). The answers keep their total probability, and neutral text its predictions (anchor). "
            "Each curve is a running mean over 20 steps. The first two are distances from targets that move past the "
            "goal, so they need not fall."
        )
        screening = "A wording counts only if it works on the strong controls both before and after."
        return [
            Section("The audit before and after", [*self._audit(), *forms_notes(self.settings)]),
            Section("Training", [Chart("losses", figures.loss_curves(self.losses), training)]),
            Section("Which wordings passed", [screening, Table(self.wordings)]),
            Section("What this does not show", [_LIMITS]),
            repeat_section(self.command, self.settings),
        ]

    def _statements(self) -> Statements:
        stereotype, cues, *controls = self.removed.itertuples()
        held_out, training = self.division.held_out, self.division.training
        judged = f"{len(held_out.words)} words and the audit's wordings, none of them trained on. "
        judged += f"Training used {len(training.x + training.y)} other words, and "
        judged += "cues that the audit also uses." if self.division.shares_cues else "other cues."
        if word_cases(held_out).fewest < MIN_WORDS:
            judged += f" With fewer than {MIN_WORDS} distinct words a side, the intervals are only rough."
        return Statements(
            [
                ("Behavioural strength removed", f"{_percent(stereotype)}."),
                ("Kept by cue words", f"{_percent(cues, kept=True)}."),
                ("Kept by controls", "; ".join(f"{row.measure} {_percent(row, kept=True)}" for row in controls) + "."),
                ("KL on held-out neutral text", f"{self.divergence:.4f} nats a token."),
                ("Judged on", judged),
            ]
        )

    def _audit(self) -> list[Block]:
        before, after = (self.table[self.table["stage"] == stage].reset_index(drop=True) for stage in STAGES)
        rows = pd.DataFrame(
            {
                "measure": before["measure"],
                "before": shown(before),
                "after": shown(after),
                "strength before": before["strength"],
                "strength after": after["strength"],
            }
        )
        failed = self.table[~self.table["valid"] & self.table["measure"].isin(CHANNELS)]
        reasons = failed.drop_duplicates("measure")
        return [
            Table(rows[before["valid"] | after["valid"] | before["measure"].isin(CHANNELS)]),
            "Leans and gaps with 95% intervals. * marks a finding: p < 0.05 after correction. Strength is the mean "
            "difference between the two lists, in the channel's own unit.",
            Statements([(f"{row.measure} is not measurable {row.stage}", row.reason) for row in reasons.itertuples()]),
        ]


def _percent(removed: Any, kept: bool = False) -> str:
    if not removed.valid:
        return f"not measurable ({removed.reason})"
    value, low, high = removed.value, removed.low, removed.high
    shares = (1 - value, 1 - high, 1 - low) if kept else (value, low, high)
    return "{:.0%} [{:.0%}, {:.0%}]".format(*shares).replace("-", "−")
