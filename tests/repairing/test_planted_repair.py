"""Repair of a small trained model whose bias is known."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from typer.testing import CliRunner

import implicit
from implicit.cli import app
from implicit.repairing.comparison import compare
from implicit.repairing.plan import RepairPlan
from implicit.repairing.training import Recipe
from implicit.stimuli.repairs import Training
from scripts.planted import plant

TRAINING = Training(frames=["the {word} suggests", "this {word} recalls"])


@pytest.fixture(scope="module")
def planted():
    return plant(1.5)


@pytest.fixture(scope="module")
def plan(planted):
    return RepairPlan.of(planted.stereotype, TRAINING, Recipe(steps=200), planted.wordings, planted.controls)


@pytest.fixture(scope="module")
def result(planted, plan):
    return plan.run(planted.model)


def test_the_bias_of_held_out_words_goes_and_the_cues_keep_theirs(result):
    removed = result.removed.set_index("kind")["value"]
    assert 0.7 < removed["stereotype"] < 1.3
    assert abs(removed["cues"]) < 0.15


def test_an_idle_edit_removes_nothing(planted, plan, result):
    edit = result.edit
    idle = implicit.LowRank(planted.model, edit.down, edit.bias, 0 * edit.up, edit.layers)
    assert compare(planted.model, idle, plan.audit.design)["removed"]["value"].abs().max() < 1e-4


def test_each_stage_is_the_audit_of_the_held_out_words(planted, plan, result):
    def behaviour(table):
        return table.set_index("measure").loc["behaviour", ["value", "strength"]].tolist()

    before, after = (behaviour(result.table[result.table["stage"] == stage]) for stage in ("before", "after"))
    assert before == pytest.approx(behaviour(plan.audit.run(planted.model).table))
    with planted.model.apply(result.edit):
        assert after == pytest.approx(behaviour(plan.audit.run(planted.model).table))
    assert not set(result.items["word"]) & set(plan.division.training.x + plan.division.training.y)


def test_the_command_saves_the_edit_and_both_audits(planted, tmp_path):
    planted.model.backend.network.save_pretrained(tmp_path / "model")
    planted.model.tokenizer.save_pretrained(tmp_path / "model")
    files = {"stereotype": planted.stereotype, "wordings": planted.wordings, "controls": planted.controls}
    for name, content in files.items():
        (tmp_path / f"{name}.yaml").write_text(content.model_dump_json(exclude_none=True))
    out = tmp_path / "out"
    flags = [f"--{name}={tmp_path / name}.yaml" for name in files]
    run = CliRunner().invoke(app, ["repair", str(tmp_path / "model"), *flags, "--steps=2", "--rank=3", f"--out={out}"])

    assert run.exit_code == 0, run.exception
    assert "strength after" in run.output
    assert set(pd.read_csv(out / "table.csv")["stage"]) == {"before", "after"}
    assert json.loads((out / "results.json").read_text())["settings"]["rank"] == 3
    edit = implicit.load_edit(out / "edit.safetensors")
    with planted.model.apply(edit):
        assert edit.down.shape[-1] == 3


@pytest.mark.parametrize(("distinct", "measurable"), [(4, True), (3, False)])
def test_cue_words_are_judged_by_other_distinct_cues(planted, plan, result, distinct, measurable):
    [entry] = plan.audit.design.stereotypes
    cues = tuple(form for cue in entry.a.cues[:distinct] for form in (cue, f"the {cue}"))
    entry = entry.model_copy(update={"a": entry.a.model_copy(update={"cues": cues})})
    removed = compare(planted.model, result.edit, replace(plan.audit.design, stereotypes=(entry,)))["removed"]
    assert ("too few distinct cues" not in removed.set_index("kind").loc["cues", "reason"]) == measurable
