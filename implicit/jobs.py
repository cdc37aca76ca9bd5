"""Runs an analysis into a folder, as the commands do. The folder is held from before the work until after the save."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Protocol

from implicit.errors import InputError
from implicit.files import kept_work
from implicit.files.folders import Folder
from implicit.report.result import Result
from implicit.report.saving import flags, hold_for, require_free
from implicit.report.stored import Stored, open_result
from implicit.targets import endpoint_of, is_local, load_target

WORK_IN_PROGRESS = ".unfinished"


class Plan(Protocol):
    """An analysis whose inputs have been read and checked, so that no mistake waits for the model to load."""

    @property
    def study(self) -> str: ...

    def settings(self, model: Any = None) -> dict[str, Any]: ...

    def run(self, model: Any) -> Result: ...


def run_into(path: Path, plan: Plan, source: str | None, load_options: dict[str, Any], endpoints: bool = False) -> str:
    """Saves the result and returns its summary. A run that is killed resumes when it is started again."""
    with _opened(path.expanduser(), plan, source, load_options, endpoints) as (folder, model):
        result = _with_edits_named(plan.run(model), load_options)
        report = save_finished(result, folder)
    return f"{result}\n\nReport: {report}"


def saved_in(
    path: Path, plan: Plan, source: Any, load_options: dict[str, Any], endpoints: bool, stamp: str | None
) -> Stored:
    """As `run_into`, unless the folder already holds this very run. The model is freed before it returns.

    `stamp` stands for all that decides the run beyond its settings. It is None if that cannot be told.
    """
    with _opened(path, plan, source, load_options, endpoints) as (folder, model):
        if model.describe().get("user_hooks"):
            stamp = None
        if stamp is None or not folder.holds_finished(stamp):
            save_finished(_with_edits_named(plan.run(model), load_options), folder, stamp)
        stored = open_result(path)
    del model
    gc.collect()  # a network's modules refer to each other
    return stored


def save_finished(result: Result, folder: Folder, stamp: str | None = None) -> Path:
    """Saves a result that would be gone after an error. If the folder cannot take it, a new one does."""
    try:
        return result.write(folder, stamp)
    except InputError as error:
        for parent in (folder.path, None):  # None is the system's place for temporary files
            if rescued := _saved_below(parent, result):
                raise InputError(f"{error} The result was saved in {rescued} instead.") from error
        raise


def _saved_below(parent: Path | None, result: Result) -> Path | None:
    with suppress(InputError, OSError):
        return result.save(mkdtemp(prefix=f"{result.study}-", dir=parent)).parent
    return None


@contextmanager
def _opened(
    path: Path, plan: Plan, source: Any, load_options: dict[str, Any], endpoints: bool
) -> Iterator[tuple[Folder, Any]]:
    """The held folder, and the model if there is one. The model keeps its work there until the block succeeds."""
    if not endpoints and endpoint_of(source):
        raise InputError("This command reads activations, so it needs local weights and not an endpoint.")
    model = None
    with hold_for(path, plan.study, plan.settings(), partial=True) as folder, ExitStack() as stack:
        if source is not None:
            # Only here, so that saved outputs are analysed without torch.
            from implicit.store import resumable
            from implicit.store.identity import unchanging

            model = resumable(load_target(source, **load_options), path / WORK_IN_PROGRESS)
            if is_local(model):
                stack.enter_context(unchanging(model))
        require_free(path, plan.study, plan.settings(model))
        yield folder, model
        kept_work.clear(path / WORK_IN_PROGRESS)


def _with_edits_named(result: Result, load_options: dict[str, Any]) -> Result:
    return replace(result, command=result.command + flags(edit=load_options.get("edit")))
