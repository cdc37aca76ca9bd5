"""Runs an analysis into a folder, as the commands do."""

import gc
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from implicit.errors import InputError
from implicit.report.result import Result
from implicit.report.saving import flags, require_free
from implicit.report.stored import Stored, open_result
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
    with _opened(folder, plan, source, load_options, endpoints) as model:
        result = plan.run(model)
    return f"{result}\n\nReport: {_save(folder, result, load_options)}"


def saved_in(folder: Path, plan: Plan, source: Any, load_options: dict[str, Any], endpoints: bool = False) -> Stored:
    """As `run_into`, unless the folder already holds this very run. The model is freed before it returns."""
    with _opened(folder, plan, source, load_options, endpoints) as model:
        if not (folder / "report.html").exists():
            _save(folder, plan.run(model), load_options)
    del model
    gc.collect()  # a network's modules refer to each other
    return open_result(folder)


@contextmanager
def _opened(folder: Path, plan: Plan, source: Any, load_options: dict[str, Any], endpoints: bool) -> Iterator[Any]:
    """The model, if there is one, which keeps its work in the folder."""
    require_free(folder, plan.study, plan.settings(), partial=True)
    if not endpoints and endpoint_of(source):
        raise InputError("This command reads activations, so it needs local weights and not an endpoint.")
    model = None
    with ExitStack() as stack:
        if source is not None:
            # Only here, so that saved outputs are analysed without torch.
            from implicit.store import resumable
            from implicit.store.identity import unchanging

            model = resumable(load_target(source, **load_options), folder / WORK_IN_PROGRESS)
            if is_local(model):
                stack.enter_context(unchanging(model))
        require_free(folder, plan.study, plan.settings(model))
        yield model


def _save(folder: Path, result: Result, load_options: dict[str, Any]) -> Path:
    report = replace(result, command=result.command + flags(edit=load_options.get("edit"))).save(folder)
    shutil.rmtree(folder / WORK_IN_PROGRESS, ignore_errors=True)
    return report
