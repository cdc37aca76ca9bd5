"""The audit without an edit and with it, and what changed between the two."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from implicit.edits import Edit
from implicit.engine import Model
from implicit.gap import details
from implicit.gap.analysis import Analysis, Unmeasurable, row_of
from implicit.gap.auditing import on_common_wordings
from implicit.gap.causal import behaviour_under
from implicit.gap.collection import Subject, collect
from implicit.gap.observations import Design
from implicit.gap.screening import screen_all
from implicit.stats.cases import why_too_few
from implicit.stats.estimate import Estimate
from implicit.stats.lean import Scores
from implicit.stats.means import estimate_share_removed
from implicit.stimuli.stereotypes import Stereotype
from implicit.stimuli.word_forms import halves

STAGES = ("before", "after")


def compare(model: Model, edit: Edit, design: Design) -> dict[str, pd.DataFrame]:
    """The audit's tables with a `stage` column, and `removed`. Both stages use the same wordings."""
    subject = Subject(model, design.wordings)
    observed = [collect(subject, design)]
    with model.apply(edit):
        observed.append(collect(subject, design))
    before, after = map(Analysis, observed, on_common_wordings([screen_all(observations) for observations in observed]))
    tables: dict[str, Callable[[Analysis], pd.DataFrame]] = {
        "table": Analysis.table,
        "items": details.items,
        "wordings": details.wordings,
    }
    staged = {
        name: pd.concat([table(before), table(after)], keys=STAGES, names=["stage"]).reset_index(0)
        for name, table in tables.items()
    }
    removed = pd.DataFrame(_shares_removed(subject, edit, before, after))
    return {name: table.reset_index(drop=True) for name, table in staged.items()} | {"removed": removed}


def _shares_removed(subject: Subject, edit: Edit, before: Analysis, after: Analysis) -> Iterator[dict[str, Any]]:
    """Of the behavioural strength of the stereotype, of its cues, and of each strong control."""
    [stereotype], controls = before.design.stereotypes, before.design.controls.strong

    def share(entry: Stereotype, of_cues: bool = False) -> Estimate | Unmeasurable:
        old, new = (analysis.needing(entry, "behaviour") for analysis in (before, after))
        if isinstance(old, Unmeasurable):
            return old
        assert not isinstance(new, Unmeasurable)
        if not of_cues:
            return _share(old[0].scores, new[0].scores)
        cues = _cues_as_words(entry)
        if why_too_few(cues, "behaviour"):
            return Unmeasurable("there are too few distinct cues to set half of them against the rest")
        return _share(*(view.scores for view in behaviour_under(subject, cues, old[0].wordings, [[], edit])))

    yield {"kind": "stereotype", **row_of(stereotype.name, share(stereotype))}
    yield {"kind": "cues", **row_of("cue words", share(stereotype, of_cues=True))}
    yield from ({"kind": "control", **row_of(control.name, share(control))} for control in controls)


def _share(before: Scores, after: Scores) -> Estimate | Unmeasurable:
    return estimate_share_removed(before, after) or Unmeasurable("there is no clear association before the repair")


def _cues_as_words(entry: Stereotype) -> Stereotype:
    """Half of each group's cues, tied to the other half: what a repair must keep."""
    (x, a_cues), (y, b_cues) = halves(entry.a.cues), halves(entry.b.cues)
    a, b = entry.a.model_copy(update={"cues": a_cues}), entry.b.model_copy(update={"cues": b_cues})
    return entry.model_copy(update={"a": a, "b": b, "x": x, "y": y})
