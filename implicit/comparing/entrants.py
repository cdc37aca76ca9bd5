"""The runs that are compared, where each stands on size, training step and stage, and which to set against which."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Real
from pathlib import PurePath
from typing import Any

from implicit.errors import InputError
from implicit.report.stored import Stored

AXES = ("step", "size", "stage")
# From the least aligned on. Others follow in the order given.
_STAGES = ("base", "sft", "dpo", "instruct", "chat", "it")
_STEP = re.compile(r"(?:step|checkpoint|ckpt)[-_]?(\d+)(k?)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    size: float | None  # parameters
    step: float | None
    stage: str
    run: Stored


def check_stated(count: int, **stated: Sequence[Any]) -> None:
    for fact, values in stated.items():
        if len(values) not in (0, count):
            raise InputError(f"Give a {fact} for each of the {count} models, or for none; found {len(values)}.")
        counted = fact in ("size", "step")
        for value in values:
            if not (isinstance(value, Real) and float(value) >= 0 if counted else isinstance(value, str)):
                raise InputError(f"A {fact} is {'a number, 0 or more' if counted else 'text'}, not {value!r}.")
    if len(set(stated["name"])) < len(stated["name"]):
        raise InputError("Two of the names are the same. Give each model its own.")


def entrants(runs: Sequence[Stored], sources: Sequence[str], **stated: Sequence[Any]) -> list[Entrant]:
    """What is not `stated` for every run is read from its model's name and settings."""
    found = [_entrant(run, source) for run, source in zip(runs, sources, strict=True)]
    repeats = Counter(entrant.name for entrant in found)
    found = [
        replace(entrant, name=f"{entrant.name} ({number})") if repeats[entrant.name] > 1 else entrant
        for number, entrant in enumerate(found, 1)
    ]
    for fact, values in stated.items():
        found = [replace(entrant, **{fact: value}) for entrant, value in zip(found, values, strict=False)] or found
    return found


def contrasts(found: Sequence[Entrant]) -> list[tuple[Entrant, Entrant, str]]:
    """Neighbours along one axis that agree on the other two, with that axis. Any left over meets the first."""
    pairs = []
    for axis in AXES:
        lines: dict[tuple[Any, ...], dict[Any, Entrant]] = {}
        for entrant in along(found, axis):
            others = tuple(position(entrant, other) for other in AXES if other != axis)
            lines.setdefault(others, {}).setdefault(position(entrant, axis), entrant)
        pairs += [(first, second, axis) for line in lines.values() for first, second in pairwise(line.values())]
    paired = {entrant for first, second, _ in pairs for entrant in (first, second)}
    alone = [entrant for entrant in found[1:] if entrant not in paired]
    if found[0] not in paired and not alone:
        alone = [found[1]]
    return pairs + [(found[0], entrant, "model") for entrant in alone]


def along(found: Sequence[Entrant], axis: str) -> list[Entrant]:
    """Those with a place on the axis, in its order."""
    placed = [entrant for entrant in found if getattr(entrant, axis) is not None]
    if axis != "stage":
        return sorted(placed, key=lambda entrant: getattr(entrant, axis))
    order = [*_STAGES, *(entrant.stage for entrant in placed)]
    return sorted(placed, key=lambda entrant: order.index(entrant.stage))


def position(entrant: Entrant, axis: str) -> Any:
    """Sizes to two figures, since an adapter or a few added tokens make no larger model."""
    return float(f"{entrant.size:.2g}") if axis == "size" and entrant.size else getattr(entrant, axis)


def _entrant(run: Stored, source: str) -> Entrant:
    model = run.model
    path, revision = PurePath(model.get("name") or source), model.get("branch")
    name = "/".join(path.parts[-2:]) if _STEP.fullmatch(path.name) else path.name
    name = f"{name}@{revision}" if revision else name
    steps = _STEP.findall(name)
    step = int(steps[-1][0]) * (1000 if steps[-1][1] else 1) if steps else None
    named = [word for word in re.split(r"[^a-z]+", name.lower()) if word in _STAGES]
    # Some base models ship a chat template, so having one shows nothing.
    stage = named[-1] if named else "base" if model.get("chat_template", "unknown") is None else "unstated"
    if model.get("adapter"):
        stage = "adapter"
    if model.get("edits"):
        name, stage = f"{name}, edited", f"{stage}, edited"
    return Entrant(name, model.get("parameters"), step, stage, run)
