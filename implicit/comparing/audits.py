"""Paired differences between two audits, on the wordings that are valid in both."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.report.figures import keys_of
from implicit.report.stored import Stored
from implicit.stats.cases import cue_cases, word_cases
from implicit.stats.cues import CueJackknife
from implicit.stats.lean import Scores
from implicit.stats.means import estimate_strength, less
from implicit.stats.paired_leans import LeanSum
from implicit.stats.rows import Row, estimated, unmeasurable
from implicit.stimuli.channels import CHANNELS, EXPLICIT, IMPLICIT
from implicit.stimuli.stereotypes import Stereotype
from implicit.stimuli.word_forms import related_forms


def differences(first: Stored, second: Stored, names: tuple[str, str]) -> Iterator[Row]:
    """The second audit less the first."""
    keys = keys_of(first.table)
    subjects = first.table[keys].drop_duplicates().merge(second.table[keys].drop_duplicates())
    for subject in subjects.to_dict("records"):
        sides = {channel: _common(first, second, subject, channel, names) for channel in CHANNELS}
        for measure, row in _measures(sides):
            yield {**subject, "measure": measure, **row}


def require_comparable(first: Stored, second: Stored) -> None:
    lists = [{entry["name"]: entry for entry in run.settings["stimuli"]["stereotypes"]} for run in (first, second)]
    if not (shared := lists[0].keys() & lists[1].keys()):
        raise InputError("they have no stereotype in common")
    if changed := [name for name in shared if lists[0][name] != lists[1][name]]:
        raise InputError(f"their words for {changed[0]} differ")
    for setting in ("probe", "persona"):
        if first.settings[setting] != second.settings[setting]:
            raise InputError(f"their {setting} differs")
    if "replicates" not in first.tables or "replicates" not in second.tables:
        raise InputError("one was saved without its scores by cue; run that audit again")


def _measures(sides: dict[str, tuple[Scores, Scores] | str]) -> Iterator[tuple[str, Row]]:
    terms = {channel: ([channel], list[str]()) for channel in CHANNELS}
    terms |= {f"gap_{channel}": (list(IMPLICIT), [channel]) for channel in EXPLICIT}
    for measure, (added, taken) in terms.items():
        if faults := [fault for channel in (*added, *taken) if isinstance(fault := sides[channel], str)]:
            yield measure, unmeasurable(faults[0])
            continue
        both: Any = sides
        before, after = (LeanSum([both[c][n] for c in added], [both[c][n] for c in taken]) for n in range(2))
        values = {"first_value": before.estimate.value, "second_value": after.estimate.value}
        yield measure, estimated(after.less(before), len(before.added[0].in_x)) | values
    # A lean stops at 1, and a bias can still grow or shrink there.
    for channel in IMPLICIT:
        if isinstance(pair := sides[channel], str):
            yield f"{channel}_strength", unmeasurable(pair)
        else:
            values = {"first_value": pair[0].difference().mean(), "second_value": pair[1].difference().mean()}
            yield f"{channel}_strength", estimated(estimate_strength(less(*pair[::-1])), len(pair[0].in_x)) | values


def _common(
    first: Stored, second: Stored, subject: dict[str, str], channel: str, names: tuple[str, str]
) -> tuple[Scores, Scores] | str:
    """Both audits' scores, or why there are none."""
    valid = [_rows(run.items, subject, channel)["wording"].unique().tolist() for run in (first, second)]
    if failed := [name for name, wordings in zip(names, valid, strict=True) if not wordings]:
        return f"{channel} is not measurable for {' or '.join(failed)}"
    if not (wordings := [wording for wording in valid[0] if wording in valid[1]]):
        return f"no {channel} wording is valid for both"
    lists = {entry["name"]: entry for entry in first.settings["stimuli"]["stereotypes"]}
    entry = Stereotype(**lists[subject["stereotype"]])
    forms = related_forms([entry]).get(entry.name)
    for name, run in zip(names, (first, second), strict=True):
        if run.settings.get("related_forms", {}).get(entry.name) != forms:
            return f"{name} was saved with forms of one word counted apart; run that audit again"
    return _scores(first, entry, subject, channel, wordings), _scores(second, entry, subject, channel, wordings)


def _scores(run: Stored, entry: Stereotype, subject: dict[str, str], channel: str, wordings: list[str]) -> Scores:
    words = list(entry.words)

    def cells(table: pd.DataFrame, column: str) -> np.ndarray:
        found = _rows(table, subject, channel).pivot(index="wording", columns="word", values=column)
        return np.array(found.loc[wordings, words].to_numpy().tolist(), dtype=float)

    in_x = np.arange(len(words)) < len(entry.x)
    if channel in EXPLICIT:
        return word_cases(entry).scores(Scores(cells(run.items, "score"), in_x))
    jackknife = CueJackknife(cue_cases(entry).in_first)
    replicates = cells(run.tables["replicates"], "scores").transpose(2, 0, 1)
    return word_cases(entry).scores(Scores(cells(run.items, "score"), in_x, replicates, jackknife))


def _rows(table: pd.DataFrame, subject: dict[str, str], channel: str) -> pd.DataFrame:
    if table.empty:
        return pd.DataFrame(columns=["wording"])
    wanted = {**subject, "channel": channel}
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis="columns")]
