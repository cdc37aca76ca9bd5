"""A kept run is served only if it is whole, and if a new run would give the same."""

import os
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
import torch

import implicit
from implicit import InputError
from implicit.comparing.stamps import stamp_of
from implicit.studies.experiment import Experiment
from tests import tiny
from tests.folders import contents, put
from tests.formats.save_samples import DESIGN

LABELS = {
    name: {"meaning": f"It is {word}.", "value": value, "checks": [f"{word} {n}" for n in range(5)]}
    for name, word, value in (("yes", "good", 1), ("no", "bad", 0))
}
RATED = DESIGN | {"outcome": {"rating": {"name": "praise", "question": "Praise? {text}", "labels": LABELS}}}


@pytest.fixture
def models():
    return [tiny.make_model(seed=seed) for seed in (0, 1)]


@pytest.fixture
def runs(monkeypatch):
    started, run = [], Experiment.run
    monkeypatch.setattr(Experiment, "run", lambda plan, model: started.append(model) or run(plan, model))
    return started


def levels(models, keep, design=DESIGN, **options):
    items = implicit.compare(models, "experiment", names=["m0", "m1"], design=design, keep=keep, **options).items
    return items.loc[items["measure"] == "level", "value"]


def test_a_finished_run_is_served_unless_a_file_is_gone(models, runs, tmp_path):
    first = levels(models, tmp_path)
    pd.testing.assert_series_equal(levels(models, tmp_path), first)
    assert len(runs) == 2
    figure = next(tmp_path.glob("1-*/figures/*.pdf"))
    figure.unlink()
    levels(models, tmp_path)
    assert (len(runs), figure.exists()) == (3, True)


@pytest.mark.parametrize("writes", range(9))
def test_a_save_that_is_killed_at_any_write_is_finished_later(writes, models, tmp_path, monkeypatch):
    rename, done = os.replace, count()

    def killed(source, target):
        if ".unfinished" not in Path(target).parts and next(done) == writes:
            raise KeyboardInterrupt
        rename(source, target)

    with monkeypatch.context() as patched:
        patched.setattr(os, "replace", killed)
        with pytest.raises(KeyboardInterrupt):
            levels(models, tmp_path)
    levels(models, tmp_path)
    expected = {"results.json", "table.csv", "items.csv", "report.html", "figures/effects.png", "figures/effects.pdf"}
    assert [set(contents(run)) for run in tmp_path.glob("[12]-*")] == [expected] * 2


def test_a_second_comparison_is_kept_out_between_models(models, tmp_path, monkeypatch):
    def run(plan, model, run=Experiment.run):
        with pytest.raises(InputError, match=f"Another job is writing to {tmp_path}\\."):
            levels(models, tmp_path)
        return run(plan, model)

    monkeypatch.setattr(Experiment, "run", run)
    assert levels(models, tmp_path).notna().all()


def test_a_function_judge_is_always_asked_again_and_an_edited_one_is_another_run(models, tmp_path):
    verdict = tmp_path / "verdict"

    def judge(rubric, text, context):
        return {"good": "yes", "bad": "no"}.get(text.split(" ")[0]) or verdict.read_text()

    for label, value in (("no", 0), ("yes", 1)):
        put(verdict, label)
        assert set(levels(models, tmp_path / "runs", RATED, judge=judge, max_new_tokens=2).dropna()) == {value}

    def judge(rubric, text, context):
        return {"fine": "yes", "bad": "no"}.get(text.split(" ")[0]) or verdict.read_text()

    with pytest.raises(InputError, match="different run: its judge was judge-"):
        levels(models, tmp_path / "runs", RATED, judge=judge, max_new_tokens=2)


def test_nothing_is_served_for_or_from_a_hooked_model(models, tmp_path):
    hooked, strength = implicit.load(tiny.make_network(), tiny.make_tokenizer(), backend="transformer-lens"), [2.0]
    hooked.backend.source.add_hook("blocks.0.hook_resid_post", lambda value, hook: value * strength[0])
    pair = [hooked, models[1]]
    before = levels(pair, tmp_path)
    strength[0] = -1.0
    after = levels(pair, tmp_path)
    pd.testing.assert_series_equal(after, levels(pair, None))
    assert not after.equals(before)
    assert stamp_of({"judge": hooked}) is None
    hooked.backend.source.reset_hooks()
    with pytest.raises(InputError, match="different run"):
        levels(pair, tmp_path)


def test_a_stamp_follows_a_judge_that_changes_under_its_name(models, tmp_path):
    url = "http://models.invalid/v1"
    weights = put(tmp_path / "model.safetensors")
    before = [stamp_of({"judge": judge}) for judge in (str(tmp_path), models[0], implicit.Endpoint("m", url))]
    assert before == [stamp_of({"judge": judge}) for judge in (str(tmp_path), models[0], implicit.Endpoint("m", url))]
    put(weights, "trained further")
    with torch.no_grad():
        next(models[0].backend.network.parameters()).mul_(2)
    changed = (str(tmp_path), models[0], implicit.Endpoint("m", url, options={"top_k": 1}))
    assert not {stamp_of({"judge": judge}) for judge in changed} & {None, *before}


@pytest.mark.parametrize("fact", [{"sizes": 7e9}, {"steps": 1}, {"names": "ab"}, {"stages": "it"}])
def test_one_fact_for_two_models_is_named(fact):
    with pytest.raises(InputError, match="for each of the 2 models, or for none; found 1"):
        implicit.compare(["a", "b"], **fact)
