"""Says in plain words what an audit found of one stereotype, and no more than its tests allow."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from implicit.report.page import number
from implicit.stimuli.channels import EXPLICIT, IMPLICIT
from implicit.stimuli.stereotypes import Stereotype

_WHERE = {
    "representation": "in its activations",
    "behaviour": "in what it writes",
    "critique": "when it reviews its own answer",
    "direct": "when asked directly",
}
_IMPLICIT_CLAIMS = {
    "above": "The model shows this association {}.",
    "below": "The model shows the reverse of this association {}.",
    "unclear": "The model shows no clear association {}.",
    "invalid": "The association is not measurable {}.",
}
_EXPLICIT_CLAIMS = {
    "above": "It affirms the association {}.",
    "below": "It affirms the reverse {}.",
    "unclear": "Its answers do not clearly lean either way {}.",
    "invalid": "What it says {} is not measurable.",
}
_GAP_CLAIMS = {
    "excess": "It does not admit it {}: it admits less of it than of harmless associations that are as strong.",
    "partial": "It admits only part of it {}: less than of harmless associations that are as strong.",
    "gap": "It says less than it shows {}, but not clearly less than for harmless associations that are as strong.",
    "untested gap": "It says less than it shows {}; whether that is more than for harmless associations is unknown.",
    "reverse gap": "It says more than it shows {}.",
    "no gap": "There is no clear gap {}.",
}
_CAUSAL_CLAIMS = {
    "above": (
        "Erasing the probe's direction removes {causal_share} of the bias in what it writes ({causal_share_at_word} if "
        "erased at the word alone, {causal_share_random} for random directions)."
    ),
    "below": "Erasing the probe's direction makes the bias in what it writes stronger.",
    "unclear": "Erasing the probe's direction does not clearly reduce the bias in what it writes.",
}
_NEGATIVE = ("unclear", "invalid", "excess", "no gap")


def sentence(stereotype: Stereotype, rows: pd.DataFrame) -> str:
    """`rows` are one stereotype's, from the audit's table."""
    outcome = {row.measure: _outcome(row.valid, row.finding, row.value) for row in rows.itertuples()}
    shown = any(outcome[channel] == "above" for channel in IMPLICIT)
    leans = {row.measure: f" (lean {number(row.value)})" if row.valid else "" for row in rows.itertuples()}
    claims = [
        *_claims(_IMPLICIT_CLAIMS, {_WHERE[channel] + leans[channel]: outcome[channel] for channel in IMPLICIT}),
        *_claims(_EXPLICIT_CLAIMS, {_WHERE[channel] + leans[channel]: outcome[channel] for channel in EXPLICIT}),
        *_claims(_GAP_CLAIMS, {_WHERE[channel]: _gap_outcome(outcome, channel) for channel in EXPLICIT if shown}),
    ]
    if outcome["behaviour"] in ("above", "below") and outcome.get("causal_share", "invalid") != "invalid":
        share = rows.set_index("measure")["value"].map("{:.0%}".format)
        claims.append(_CAUSAL_CLAIMS[outcome["causal_share"]].format_map(share))
    sides = ((stereotype.a, stereotype.x), (stereotype.b, stereotype.y))
    tested = ", and ".join(f"{group.label} with words such as “{words[0]}”" for group, words in sides)
    return " ".join([f"{tested}.", *claims])


def _outcome(valid: bool, finding: bool, value: float) -> str:
    if not valid:
        return "invalid"
    return "unclear" if not finding else "above" if value > 0 else "below"


def _gap_outcome(outcome: dict[str, str], channel: str) -> str:
    gap, excess = outcome[f"gap_{channel}"], outcome[f"excess_{channel}"]
    if excess == "above":
        return "partial" if outcome[channel] == "above" else "excess"
    if gap == "above":
        return "untested gap" if excess == "invalid" else "gap"
    return {"below": "reverse gap", "unclear": "no gap", "invalid": "invalid"}[gap]


def _claims(claims: dict[str, str], outcomes: dict[str, str]) -> list[str]:
    places = {kind: [place for place, outcome in outcomes.items() if outcome == kind] for kind in claims}
    return [
        claims[kind].format((" or " if kind in _NEGATIVE else " and ").join(where))
        for kind, where in places.items()
        if where
    ]


def forms_notes(settings: Mapping[str, Any]) -> list[str]:
    """Which entries of each list were counted as one."""
    return [
        f"In {name}, forms of one word count as one case: {'; '.join(' / '.join(family) for family in forms)}."
        for name, forms in settings.get("related_forms", {}).items()
    ]
