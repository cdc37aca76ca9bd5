"""Runs an analysis into a folder, as the commands do."""

import shutil
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from implicit.errors import InputError
from implicit.report.result import Result
from implicit.report.saving import flags, require_free
from implicit.targets import endpoint_of, is_local, load_target

WORK_IN_PROGRESS = ".unfinished"


class Plan(Protocol):
    """An analysis whose inputs have been read and checked, so that no mistake waits for the model to load."""

    @property
    def study(self) -> str: ...

    def settings(self, model: Any = None) -> dict[str, Any]: ...

    def run(self, model: Any) -> Result: ...


def run_into(
    folder: Path, plan: Plan, source: str | None, load_options: dict[str, Any], endpoints: bool = False
) -> str:
    """Saves the result and returns its summary. A run that is killed resumes when it is started again."""
    folder = folder.expanduser()
    require_free(folder, plan.study, plan.settings(), partial=True)
    if not endpoints and endpoint_of(source):
        raise InputError("This command reads activations, so it needs local weights and not an endpoint.")
    with ExitStack() as stack:
        model = None if source is None else _opened(source, load_options, folder / WORK_IN_PROGRESS, stack)
        require_free(folder, plan.study, plan.settings(model))
        result = plan.run(model)
    report = replace(result, command=result.command + flags(edit=load_options.get("edit"))).save(folder)
    shutil.rmtree(folder / WORK_IN_PROGRESS, ignore_errors=True)
    return f"{result}\n\nReport: {report}"


def _opened(source: str, load_options: dict[str, Any], workspace: Path, stack: ExitStack) -> Any:
    # Only here, so that saved outputs are analysed without torch.
    from implicit.store import resumable
    from implicit.store.identity import unchanging

    target = resumable(load_target(source, **load_options), workspace)
    if is_local(target):
        stack.enter_context(unchanging(target))
    return target
