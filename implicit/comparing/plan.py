"""`implicit.compare`: run each model, or read its saved result, and set them against each other."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from implicit import studies
from implicit.comparing import audits, tables
from implicit.comparing.entrants import AXES, Entrant, along, check_stated, contrasts, entrants
from implicit.comparing.result import Comparison, headline_of
from implicit.comparing.stamps import stamp_of
from implicit.errors import InputError
from implicit.files import kept_work
from implicit.files.folders import hold
from implicit.jobs import WORK_IN_PROGRESS, saved_in
from implicit.report.figures import keys_of
from implicit.report.result import Result
from implicit.report.saving import flags, package_versions
from implicit.report.stored import Stored, open_result, results_file
from implicit.stats.rows import tabulate
from implicit.stimuli.digests import digest
from implicit.studying.study import Study
from implicit.targets import endpoint_of, source_of

MAX_MODELS = 200
_OWN_FLAGS = ("--stereotype=", "--wordings=", "--controls=")


def compare(
    models: Iterable[Any],
    study: str | None = None,
    *,
    names: Sequence[str] = (),
    sizes: Sequence[float] = (),
    steps: Sequence[float] = (),
    stages: Sequence[str] = (),
    keep: str | PathLike[str] | None = None,
    loading: dict[str, Any] | None = None,
    **options: Any,
) -> Comparison:
    """Set models against each other, with paired intervals on the differences.

    Each of `models` is a result or its folder; or else a hub name, `NAME@REVISION`, a checkpoint or adapter folder
    or a loaded model, on which `study` is run with `options`. That is by default the audit. Models are loaded one at
    a time, with the `loading` arguments of `implicit.load`, and their results are kept in `keep` if it is given.
    `names`, `sizes`, `steps` and `stages` have an entry for each model, and replace what is read from it.
    """
    given = [] if isinstance(models, str | PathLike) or not isinstance(models, Iterable) else list(models)
    if not 2 <= len(given) <= MAX_MODELS:
        raise InputError(f"A comparison takes a list of 2 to {MAX_MODELS} models or saved results.")
    facts_given = {"name": names, "size": sizes, "step": steps, "stage": stages}
    stated: dict[str, Any] = {fact: _as_list(values) for fact, values in facts_given.items()}
    check_stated(len(given), **stated)
    runs = _runs(given, study, keep, loading or {}, options)
    found = entrants(runs, sources_of(given), **stated)
    kind = audits if runs[0].study == "audit" else tables

    rows = []
    for first, second, axis in contrasts(found):
        try:
            kind.require_comparable(first.run, second.run)
        except InputError as error:
            raise InputError(f"Cannot compare {first.name} with {second.name}: {error}.") from None
        differences = kind.differences(first.run, second.run, (first.name, second.name))
        rows += [{"first": first.name, "second": second.name, **row, "axis": axis} for row in differences]
    if not rows:
        raise InputError("The results have no row in common.")
    table = tabulate(rows)
    table = table.reindex(columns=list(dict.fromkeys([*table, "first_value", "second_value"])))

    facts = pd.DataFrame({"model": e.name, **{axis: getattr(e, axis) for axis in AXES}} for e in along(found, "stage"))
    items = facts.merge(pd.concat(map(_levels, found)), on="model")
    settings = {
        "compared": runs[0].study,
        "models": {entrant.name: entrant.run.model for entrant in found},
        "sources": sources_of(given),
        "stated": stated,
        "seed": options.get("seed", 0),
        "results_hash": digest(run.table for run in runs),
        "versions": package_versions(),
    }
    command = ["compare", *sources_of(given), *flags(study=study, **stated, **_set(loading or {})), *_flags(options)]
    headline = headline_of(pd.concat(run.table for run in runs), runs[0].study == "audit")
    return Comparison(table, items, settings, command, facts, headline)


def sources_of(models: Iterable[Any]) -> list[str]:
    """Each model or result as the command names it."""
    return [_source(entry) for entry in models]


def _as_list(values: Any) -> list[Any]:
    """A lone value counts as one entry, and text is not taken apart into letters."""
    if values is None:
        return []
    return [values] if isinstance(values, str) or not np.iterable(values) else list(values)


def _runs(given: list[Any], study: str | None, keep: Any, loading: dict[str, Any], options: Any) -> list[Stored]:
    runs = {n: run for n, entry in enumerate(given) if (run := _saved(entry))}
    kinds = sorted({run.study for run in runs.values()} | ({study} if study else set())) or ["audit"]
    if len(kinds) > 1:
        raise InputError(f"Only results of one kind can be compared, and these are of {' and '.join(kinds)}.")
    if len(runs) == len(given):
        if unused := [name for name, value in (options | loading).items() if value]:
            raise InputError(f"`{unused[0]}` is for models that are run, and all of these are saved results.")
        return list(runs.values())
    plan, stamp = _plan(kinds[0], options), stamp_of(options)
    with ExitStack() as stack:
        folder = Path(keep).expanduser() if keep else Path(stack.enter_context(TemporaryDirectory()))
        stack.enter_context(hold(folder))
        if isinstance(plan, Study):
            plan.keep_work_in(folder / WORK_IN_PROGRESS)
            plan.load_judges_on(loading.get("device"))
        for number, entry in enumerate(given):
            if number not in runs:
                place = folder / re.sub(r"[^\w.@-]+", "-", f"{number + 1}-{_source(entry)[-80:]}")
                source, revision = _at_revision(entry)
                runs[number] = saved_in(place, plan, source, loading | revision, kinds[0] != "audit", stamp)
        kept_work.clear(folder / WORK_IN_PROGRESS)
    return [runs[number] for number in range(len(given))]


def _saved(entry: Any) -> Stored | None:
    if isinstance(entry, Result):
        return Stored(Path(), entry.study, entry.settings, entry.tables())
    return entry if isinstance(entry, Stored) else open_result(entry) if results_file(entry) else None


def _plan(study: str, options: dict[str, Any]) -> Any:
    if study in studies.NAMES:
        return studies.function(study).plan(**_singular(options))
    if study != "audit":
        raise InputError(f"A comparison runs audit, {', '.join(studies.NAMES)}; for {study!r}, give saved results.")
    from implicit.gap.auditing import AuditPlan

    defaults = dict.fromkeys(["stereotypes", "wordings", "controls", "persona"]) | {"probe": "mean", "seed": 0}
    if unknown := options.keys() - defaults.keys():
        raise InputError(f"{min(unknown)!r} is not an option of the audit here. Use {', '.join(defaults)}.")
    return AuditPlan.of(**(defaults | options))  # type: ignore[arg-type]


def _at_revision(entry: Any) -> tuple[Any, dict[str, str]]:
    if not isinstance(entry, str) or "@" not in entry or endpoint_of(entry) or Path(entry).expanduser().exists():
        return entry, {}
    name, _, revision = entry.rpartition("@")
    return name, {"revision": revision}


def _source(entry: Any) -> str:
    if isinstance(entry, str | PathLike):
        return source_of(endpoint) if (endpoint := endpoint_of(entry)) else fspath(entry)
    return source_of(entry) if hasattr(entry, "name") else "RESULT" if isinstance(entry, Result | Stored) else "MODEL"


def _singular(options: dict[str, Any]) -> dict[str, Any]:
    """Commands and studies call the audit's `stereotypes` by one."""
    return {"stereotype" if name == "stereotypes" else name: value for name, value in options.items()}


def _flags(options: dict[str, Any]) -> list[str]:
    given = flags(**{name: value for name, value in _singular(options).items() if name != "seed"})
    return [flag if flag.startswith(_OWN_FLAGS) else f"--set={flag.removeprefix('--')}" for flag in given]


def _set(loading: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in loading.items() if value and value is not True}


def _levels(entrant: Entrant) -> pd.DataFrame:
    table = entrant.run.table
    levels = table[[*keys_of(table), "measure", "value", "low", "high", "valid", "reason"]]
    # A study's own keys may have the names of ours.
    levels = levels.rename(columns={name: f"study_{name}" for name in ("model", *AXES)})
    return levels.astype(dict.fromkeys(["value", "low", "high"], float)).assign(model=entrant.name)
