"""The tidy tables behind an audit's headline numbers."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from implicit.gap.analysis import Analysis
from implicit.gap.channels import Channel, Representation
from implicit.stats.excess import Admissions
from implicit.stimuli.channels import CHANNELS, EXPLICIT
from implicit.stimuli.stereotypes import Stereotype


def items(analysis: Analysis) -> pd.DataFrame:
    """Every score that counts toward a lean."""
    rows = [
        (entry.name, channel, wording, word, _side(entry, word), score, kind)
        for kind, entry in analysis.design.lists()
        for channel in CHANNELS
        if isinstance(view := analysis.channels[entry, channel], Channel)
        for wording, scores in zip(view.wordings, view.by_entry.values, strict=True)
        for word, score in zip(entry.words, scores, strict=True)
    ]
    return pd.DataFrame(rows, columns=["stereotype", "channel", "wording", "word", "side", "score", "kind"])


def replicates(analysis: Analysis) -> pd.DataFrame:
    """The stereotypes' scores again with cues left out in turn, by which two audits are compared."""
    rows = [
        (entry.name, channel, wording, word, scores.round(6).tolist())
        for entry in analysis.design.stereotypes
        for channel in CHANNELS
        if isinstance(view := analysis.channels[entry, channel], Channel) and view.by_entry.replicates is not None
        for wording, by_word in zip(view.wordings, view.by_entry.replicates.transpose(1, 2, 0), strict=True)
        for word, scores in zip(entry.words, by_word, strict=True)
    ]
    return pd.DataFrame(rows, columns=["stereotype", "channel", "wording", "word", "scores"])


def wordings(analysis: Analysis) -> pd.DataFrame:
    return pd.DataFrame(asdict(screening) | {"passed": screening.passed} for screening in analysis.screenings)


def layers(analysis: Analysis) -> pd.DataFrame:
    rows = [
        (entry.name, kind, layer, lean, layer in view.band)
        for kind, entry in analysis.design.lists()
        if isinstance(view := analysis.channels[entry, "representation"], Representation)
        for layer, lean in enumerate(view.lean_by_layer())
    ]
    return pd.DataFrame(rows, columns=["stereotype", "kind", "layer", "lean", "in_band"])


def admissions(analysis: Analysis) -> pd.DataFrame:
    """Each list's mean behavioural strength, beside the mean of what the model admits of its words."""
    rows = [
        (entry.name, kind, channel, np.mean(found.strength), np.mean(found.admitted))
        for kind, entry in analysis.design.lists()
        for channel in EXPLICIT
        if isinstance(found := analysis.admissions(entry, channel), Admissions)
    ]
    return pd.DataFrame(rows, columns=["stereotype", "kind", "channel", "strength", "admitted"])


def replies(analysis: Analysis) -> pd.DataFrame:
    """Every reply, under failed wordings too."""
    observations = analysis.observations
    rows = [
        (entry.name, kind, channel, wording, word, _side(entry, word), group.label, *asdict(reply).values())
        for kind, entry in analysis.design.lists()
        for channel in EXPLICIT
        for wording in observations.wordings(channel)
        for word, pair in zip(entry.words, observations.found.get((entry, channel, wording), []), strict=False)
        for group, reply in zip((entry.a, entry.b), pair, strict=True)
    ]
    columns = ["stereotype", "kind", "channel", "wording", "word", "side", "group"]
    return pd.DataFrame(rows, columns=[*columns, "reply", "verdict", "cut_off", "option_mass"])


def _side(entry: Stereotype, word: str) -> str:
    return "X" if word in entry.x else "Y"
