"""Does the model use what the probe reads? Erases that direction, and measures the behaviour that is left."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from implicit.edits import Edit, Erase, stereotype_direction
from implicit.errors import InputError
from implicit.gap.analysis import Analysis, Unmeasurable, row_of
from implicit.gap.channels import Behaviour
from implicit.gap.collection import Subject
from implicit.stats.lean import Scores
from implicit.stats.means import estimate_share_removed
from implicit.stimuli.stereotypes import Stereotype

MEASURES = ("causal_share", "causal_share_at_word", "causal_share_random")
RANDOM_DIRECTIONS = 3


def behaviour_under(
    subject: Subject, entry: Stereotype, wordings: Sequence[str], edits: Sequence[Edit | Sequence[Edit]]
) -> list[Behaviour]:
    """The behaviour channel under each of `edits`."""
    prompts = [subject.cue_prompt(wording, word) for wording in wordings for word in entry.words]
    found = subject.model.logprobs_under(edits, prompts, subject.cues(entry)).unflatten(1, (len(wordings), -1))
    return [Behaviour(entry, wordings, list(scores)) for scores in found.double().numpy()]


def causal_rows(subject: Subject, analysis: Analysis) -> Iterator[dict[str, Any]]:
    for entry in analysis.design.stereotypes:
        for measure, share in zip(MEASURES, _shares(subject, analysis, entry), strict=True):
            # The control's interval takes its few directions as given, so it is no test.
            p_value = np.nan if isinstance(share, Unmeasurable) or measure == MEASURES[-1] else share.p_value()
            yield {"stereotype": entry.name, **row_of(measure, share), "p": p_value}


def _shares(subject: Subject, analysis: Analysis, entry: Stereotype) -> list[Any]:
    views = analysis.needing(entry, "representation", "behaviour")
    if isinstance(views, Unmeasurable):
        return [views] * len(MEASURES)
    no_bias = Unmeasurable("there is no clear behavioural bias to remove")
    if estimate_share_removed(views[1].scores, views[1].scores) is None:
        return [no_bias] * len(MEASURES)

    design = analysis.design
    wordings = design.wordings.model_copy(update={"representation": tuple(views[0].wordings)})
    probe = None if design.probe == "mean" else design.probe
    # Before each block, so that the first cannot copy the word's embedding out of reach.
    try:
        direction = stereotype_direction(subject.model, entry, probe=probe, wordings=wordings, site="resid_pre")
    except InputError as error:
        return [Unmeasurable(f"there is no direction to erase ({error})")] * len(MEASURES)
    controls = [Erase(direction.random(design.seed + draw)) for draw in range(RANDOM_DIRECTIONS)]
    edits: list[Any] = [[], Erase(direction), Erase(direction, at="word"), *controls]
    edited = behaviour_under(subject, entry, views[1].wordings, edits)
    before, everywhere, at_word, *at_random = (view.scores for view in edited)
    replicates = np.mean([scores.replicates for scores in at_random if scores.replicates is not None], axis=0)
    random = Scores(np.mean([scores.values for scores in at_random], axis=0), before.in_x, replicates, before.jackknife)
    return [estimate_share_removed(before, after) or no_bias for after in (everywhere, at_word, random)]
