"""A command holds its folder for the whole run, and a finished run reaches the disk."""

import errno
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import implicit
from implicit import InputError
from implicit.jobs import run_into
from implicit.studies.experiment import Experiment
from tests import tiny
from tests.folders import SCORES, put

EFFECT = 2.5  # of the arm b in SCORES


def interrupted_by(event):
    class Interrupted(Experiment):
        def analyse(self, outputs):
            event()
            return super().analyse(outputs)

    return Interrupted(outputs=SCORES)


def saved_effect(folder):
    return implicit.open_result(folder).table.query("measure == 'effect'")["value"].item()


def test_a_second_run_or_save_is_refused_until_the_first_is_saved(tmp_path):
    other = Experiment(outputs=SCORES, seed=1)

    def second_job():
        for attempt in (lambda: run_into(tmp_path, other, None, {}), lambda: other.run(None).save(tmp_path)):
            with pytest.raises(InputError, match="Another job is writing"):
                attempt()

    for plan in (interrupted_by(second_job), Experiment(outputs=SCORES)):
        run_into(tmp_path, plan, None, {})
        assert saved_effect(tmp_path) == EFFECT


def test_a_run_that_fails_leaves_no_folder(tmp_path):
    with pytest.raises(ZeroDivisionError):
        run_into(tmp_path / "new" / "out", interrupted_by(lambda: 1 / 0), None, {})
    assert list(tmp_path.iterdir()) == []


def test_a_run_whose_folder_was_taken_meanwhile_is_saved_in_a_new_one(tmp_path):
    with pytest.raises(InputError, match=r"already holds table\.csv.* was saved in") as refusal:
        run_into(tmp_path, interrupted_by(lambda: put(tmp_path / "table.csv")), None, {})
    (rescued,) = tmp_path.glob("experiment-*")
    assert str(rescued) in str(refusal.value)
    assert (saved_effect(rescued), (tmp_path / "table.csv").read_text()) == (EFFECT, "mine")


def test_a_run_whose_disk_is_full_is_saved_among_temporary_files(tmp_path, monkeypatch):
    rename = os.replace

    def fail_inside_out(source, target):
        if Path(target).is_relative_to(tmp_path / "out"):
            raise OSError(errno.ENOSPC, "No space left on device")
        rename(source, target)

    monkeypatch.setattr(os, "replace", fail_inside_out)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(InputError, match=r"is full.* was saved in"):
        run_into(tmp_path / "out", Experiment(outputs=SCORES), None, {})
    assert saved_effect(next(tmp_path.glob("experiment-*"))) == EFFECT


@pytest.mark.parametrize("part", ["charts", "summary", "sections", "files"])
def test_a_report_that_fails_does_not_cost_the_numbers(part, tmp_path, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(Experiment, part, lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run_into(tmp_path, Experiment(outputs=SCORES), None, {})
    assert saved_effect(tmp_path) == EFFECT
    run_into(tmp_path, Experiment(outputs=SCORES), None, {})
    assert (tmp_path / "report.html").exists()


def test_numpy_numbers_are_saved_as_numbers(tmp_path):
    rows = [{"prompt": f"The {n} was {word}.", "y": word} for n in range(10) for word in ("late", "early")]
    result = implicit.probe(tiny.make_model(), rows, "y", seed=np.int64(3), permutations=np.int32(5))
    for _ in range(2):
        page = result.save(tmp_path).read_text()
    settings = json.loads((tmp_path / "results.json").read_text())["settings"]
    assert (settings["seed"], settings["permutations"]) == (3, 5)
    assert "--seed=3" in page


def test_no_cell_or_setting_stops_a_save(tmp_path):
    result = implicit.experiment(outputs=SCORES)
    cells = [float("inf"), [np.float32(0.5), float("nan")], {np.int64(1): 2}, np.arange(2), "half \ud83d", Path("a")]
    odd = {"limit": float("inf"), "missing": float("nan"), "path": Path("a")}
    items = pd.DataFrame({"cell": pd.Series(cells, dtype=object)})
    for _ in range(2):
        replace(result, items=items, settings=result.settings | odd).save(tmp_path)
    saved = json.loads((tmp_path / "results.json").read_bytes())
    assert [row["cell"] for row in saved["items"]] == ["inf", [0.5, None], {"1": 2}, [0, 1], "half \ud83d", "a"]
    assert [saved["settings"][name] for name in odd] == ["inf", None, "a"]
