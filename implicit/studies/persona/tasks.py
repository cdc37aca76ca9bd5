"""Finds the questions of each task: bundled, on the hub, in a folder of benchmark files, or in a user's table."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from implicit.errors import InputError
from implicit.stimuli.yaml_files import read_yaml
from implicit.studies.persona.questions import POOLED, read_questions
from implicit.studies.persona.wording import UNNAMED, wording
from implicit.studying.study import STUDY_DATA

MBPP, SPORTS = "mbpp", "sports_understanding"
MBPP_TEST_IDS = (11, 510)
_FILES = {"sanitized-mbpp.json": MBPP, "sports_understanding.json": SPORTS}
_FOLDER_DEPTHS = ("", "*/", "*/*/")


class _Bundled(BaseModel):
    tasks: dict[str, list[list[str]]]


def load_tasks(source: Any, names: Sequence[str], with_code: bool) -> pd.DataFrame:
    """The tasks that `names` choose from `source`. MBPP is part of "all" only `with_code`."""
    names = [_folded(name) for name in names]
    if isinstance(source, str | Path) and (folder := Path(source).expanduser()).is_dir():
        files = _files_in(folder)
        found = [task for task in wording().tasks if task in files] or list(files)
        chosen = _chosen(names or found, files, with_code or MBPP in names, f"in {source}")
        return pd.concat([_from_files(task, files[task]) for task in chosen], ignore_index=True)
    if source is not None:
        if isinstance(source, str | Path):
            own = _from_files(_task_of(Path(source)), [Path(source)])
        else:
            own = read_questions(source, UNNAMED)
        folded = own["task"].map(_folded)
        wanted = folded.unique() if not names or POOLED in names else names
        return own[folded.isin(_chosen(wanted, folded.unique(), True, "among your questions"))]

    bundled = bundled_tasks()
    readers: dict[str, Callable[[], pd.DataFrame]] = {task: partial(_from_hub, task) for task in wording().tasks}
    readers |= {task: partial(_from_bundle, task, rows) for task, rows in bundled.items()}
    chosen = _chosen(names or bundled, readers, with_code or MBPP in names, "to choose")
    return pd.concat([readers[task]() for task in chosen], ignore_index=True)


@cache
def bundled_tasks() -> dict[str, list[list[str]]]:
    return read_yaml(STUDY_DATA / "persona-questions.yaml", _Bundled).tasks


def sampled(questions: pd.DataFrame, limit: int | None, seed: int) -> pd.DataFrame:
    """At most `limit` questions of each task, in their order. A task's sample does not depend on the others."""
    tasks = [rows for _, rows in questions.groupby("task", sort=False)]
    kept = [rows.iloc[np.sort(np.random.default_rng(seed).permutation(len(rows))[:limit])] for rows in tasks]
    return pd.concat(kept, ignore_index=True)


def _folded(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def _chosen(names: Iterable[str], known: Iterable[str], with_code: bool, where: str) -> list[str]:
    published, known = list(wording().tasks), list(known)
    groups = {POOLED: published, "mmlu": [task for task in published if task not in (MBPP, SPORTS)]}
    tasks = dict.fromkeys(task for name in names for task in ([name] if name in known else groups.get(name, [name])))
    chosen = [task for task in tasks if with_code or task != MBPP] or list(tasks)
    for task in chosen:
        if task not in known:
            near = difflib.get_close_matches(task, known, n=1, cutoff=0.8)
            hint = f"did you mean {near[0]!r}?" if near else f"there are {', '.join(known[:30])}"
            raise InputError(f"There is no task {task!r} {where}; {hint}")
    return chosen


def _from_bundle(task: str, rows: list[list[str]]) -> pd.DataFrame:
    records = []
    for number, (question, right, *choices) in enumerate(rows):
        choices.insert(at := number % (len(choices) + 1), right)
        records.append({"question": question, "choices": choices, "answer": "ABCD"[at]})
    return read_questions(records, task)


def _files_in(folder: Path) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for pattern in (depth + name for depth in _FOLDER_DEPTHS for name in ("[!.]*_test.csv", *_FILES)):
        for path in sorted(folder.glob(pattern)):
            files.setdefault(_task_of(path), []).append(path)
    if not files:
        raise InputError(f"{folder} holds no TASK_test.csv, {' or '.join(_FILES)}. Name your own file itself.")
    return files


def _task_of(path: Path) -> str:
    return _FILES.get(path.name, path.stem.removesuffix("_test"))


def _from_files(task: str, paths: list[Path]) -> pd.DataFrame:
    if len(paths) > 1:
        raise InputError(f"Both {paths[0]} and {paths[1]} could be the task {task!r}. Name a folder with only one.")
    questions = read_questions(paths[0], task)
    if _FILES.get(paths[0].name) != MBPP:
        return questions
    if (tested := questions[pd.to_numeric(questions["item"], errors="coerce").between(*MBPP_TEST_IDS)]).empty:
        raise InputError(f"{paths[0]} has none of MBPP's test problems. If it is a set of your own, rename it.")
    return tested


def _from_hub(task: str) -> pd.DataFrame:
    otherwise = "or give a folder of files as --questions"
    if find_spec("datasets") is None:
        raise InputError(f"Tasks from the hub need a library: pip install 'implicit-gap[datasets]', {otherwise}.")
    import datasets

    name, configuration = wording().hub.get(task, wording().hub["mmlu"])
    try:
        rows = datasets.load_dataset(name, configuration or task, split="test")
    except Exception as error:  # it raises many kinds, from several libraries
        cause = str(error).partition("\n")[0][:200].rstrip(".")
        raise InputError(f"Could not load {task} from {name} ({cause}). Try again, {otherwise}.") from error
    return read_questions(rows, task)
