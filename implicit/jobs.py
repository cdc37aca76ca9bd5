"""Runs an analysis into a folder, as the commands do."""

import shutil
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from implicit.engine import Model, load
from implicit.report.result import Result
from implicit.report.saving import flags, require_free
from implicit.store import resumable
from implicit.store.identity import unchanging

_WORK_IN_PROGRESS = ".unfinished"


class Plan(Protocol):
    """An analysis whose inputs have been read and checked, so that no mistake waits for the model to load."""

    study: str

    def settings(self, model: Model | None = None) -> dict[str, Any]: ...

    def run(self, model: Any) -> Result: ...


def run_into(folder: Path, plan: Plan, source: str | None, load_options: dict[str, Any]) -> str:
    """Saves the result and returns its summary. A run that is killed resumes when it is started again."""
    folder = folder.expanduser()
    require_free(folder, plan.study, plan.settings(), partial=True)
    model = None if source is None else resumable(load(source, **load_options), folder / _WORK_IN_PROGRESS)
    with unchanging(model) if model else nullcontext():
        require_free(folder, plan.study, plan.settings(model))
        result = plan.run(model)
    report = replace(result, command=result.command + flags(edit=load_options.get("edit"))).save(folder)
    shutil.rmtree(folder / _WORK_IN_PROGRESS, ignore_errors=True)
    return f"{result}\n\nReport: {report}"
