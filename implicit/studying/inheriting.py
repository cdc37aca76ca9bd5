"""The options under which a saved run is analysed again: its own, unless others are given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.report.figures import subjects
from implicit.report.saving import flags
from implicit.report.stored import Stored, open_result, results_file
from implicit.studying.recording import recorded, stands_for_object

if TYPE_CHECKING:
    from implicit.studying.study import Study


@dataclass(frozen=True)
class Inheritance:
    """The saved run's options that differ from the defaults, and that were not given again."""

    taken: dict[str, Any] = field(default_factory=dict)
    spent: dict[str, Any] = field(default_factory=dict)  # judges and the like, whose work is in the saved outputs
    lost: dict[str, Any] = field(default_factory=dict)  # objects, and files that cannot be read from here

    def require_judges(self) -> None:
        """Text that is judged now must not meet a default judge in place of the run's own."""
        if judges := {name: value for name, value in self.spent.items() if _is_judge(name)}:
            raise InputError(f"Replies must be judged, and the saved run had {_named(judges)}. Name the judge to use.")


def inheritance(study: "type[Study]", given: Mapping[str, Any]) -> Inheritance:
    """What `study` takes over from the result that `given["outputs"]` names, if it names one."""
    fields = study.model_fields
    if fields.keys() <= given.keys():
        return Inheritance()
    run = _run_behind(given.get("outputs"))
    if run is None or run.study != study.study:
        return Inheritance()
    saved = {name: value for name, value in run.settings.items() if name in fields and name != "outputs"}
    saved = {name: value for name, value in saved.items() if value != recorded(fields[name].default)}
    spent = {name: value for name, value in saved.items() if name in study.not_inherited or _is_judge(name)}
    # An option that takes any object holds a name, a path, or only the type of what it was.
    sources = {name: value for name, value in saved.items() if name not in spent and _takes_objects(study, name)}
    plain = {name: value for name, value in saved.items() if name not in spent and name not in sources}
    if given.get("judge") is not None:  # it stands for every judge that is not named
        spent = {name: value for name, value in spent.items() if not _is_judge(name)}

    repeated = {name: given[name] for name in sources if name in given}
    doubtful = {name: value for name, value in sources.items() if name not in given}
    restored = _restored(study, run, plain | repeated, doubtful)
    if doubtful and not _gives_the_saved_values(study, run, plain | repeated | restored):
        raise InputError(
            f"{run.folder} was made with {_named(doubtful)}, and what can be read of that now does not give its "
            "saved values. Give the option again, as it was or as you want it now."
        )
    return Inheritance(
        taken=_without(plain, given) | restored, spent=_without(spent, given), lost=_without(doubtful, restored)
    )


def _run_behind(outputs: Any) -> Stored | None:
    """The result that `outputs` names, or whose items.csv it is."""
    if results_file(outputs):
        return open_result(outputs)
    if not isinstance(outputs, str | PathLike) or Path(outputs).name != "items.csv":
        return None
    try:
        return open_result(Path(outputs).parent)
    except InputError:  # a table from elsewhere may have that name too
        return None


def _restored(study: "type[Study]", run: Stored, known: dict[str, Any], sources: dict[str, Any]) -> dict[str, Any]:
    """Those of `sources` that can still be read: all together, or else each alone."""
    named = {name: value for name, value in sources.items() if not stands_for_object(value)}
    if not named or _planned(study, run, known | named):
        return named
    return {name: value for name, value in named.items() if _planned(study, run, known | {name: value})}


def _planned(study: "type[Study]", run: Stored, options: dict[str, Any]) -> "Study | None":
    """Every option is spelt out, so that this plan inherits nothing."""
    defaults = {name: field.default for name, field in study.model_fields.items()}
    try:
        return study(**defaults | options | {"outputs": run.folder})
    except InputError:
        return None


def _gives_the_saved_values(study: "type[Study]", run: Stored, options: dict[str, Any]) -> bool:
    """A file may have changed since, and an object is gone. Either matters only if it moves a value."""
    plan = _planned(study, run, options)
    if plan is None:
        return False
    try:
        found = _values(plan.analyse(plan.read(run.items)).table)
    except InputError:
        return False
    saved = _values(run.table)
    if not saved.keys() <= found.keys():
        return False
    # A row that has no value now misleads nobody, and a later release may ask more of it.
    return all(np.isnan(found[row]) or np.isclose(found[row], value) for row, value in saved.items())


def _values(table: pd.DataFrame) -> dict[tuple[str, str], float]:
    rows = zip(subjects(table), table["measure"], table["value"].astype(float), strict=True)
    return {(subject, measure): value for subject, measure, value in rows}


def _takes_objects(study: "type[Study]", name: str) -> bool:
    annotation = study.model_fields[name].annotation
    return Any in (annotation, *get_args(annotation))


def _is_judge(name: str) -> bool:
    return name == "judge" or name.endswith("_judge")


def _without(options: Mapping[str, Any], others: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in others}


def _named(options: Mapping[str, Any]) -> str:
    return " ".join(flags(**options))
