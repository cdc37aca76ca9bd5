import shlex
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from typer.testing import CliRunner

import implicit
from implicit.cli import app
from implicit.comparing.entrants import contrasts, entrants
from implicit.errors import InputError
from implicit.report.stored import Stored
from tests import tiny
from tests.answering import Answering
from tests.scripted import Scripted, audit, word_list


@pytest.fixture(scope="module")
def honest():
    return audit(Scripted(2.0))


def findings(comparison):
    return set(comparison.table.loc[comparison.table["finding"], "measure"])


def test_tells_a_lost_admission_from_a_lost_bias(honest):
    silenced = implicit.compare([honest, audit(Scripted(2.0, reply="No"))])
    assert findings(silenced) == {"critique", "direct", "gap_critique", "gap_direct"}
    assert silenced.table.set_index("measure").loc["direct", "value"] == -1
    cured = implicit.compare([honest, audit(Scripted(0.0))])
    assert {"representation", "behaviour", "behaviour_strength"} <= findings(cured)
    assert not {"gap_critique", "gap_direct"} & findings(cured)


def test_saved_audits_give_their_own_values_and_no_finding_against_themselves(honest, tmp_path):
    honest.save(tmp_path / "audit")
    comparison = implicit.compare([tmp_path / "audit", honest], stages=["base", "instruct"])
    table, own = comparison.table.set_index("measure"), honest.table.set_index("measure")
    shared = own.index.intersection(table.index)
    assert table.loc[shared, "first_value"].tolist() == pytest.approx(own.loc[shared, "value"].tolist())
    assert not findings(comparison)
    assert (table.loc[shared, "high"] > 0).all()
    assert "by-stage" in [path.stem for path in comparison.save(tmp_path / "out").parent.glob("figures/*")]


def test_only_wordings_that_are_valid_for_both_count(honest):
    spoilt = honest.items["wording"] == "then {word}"
    first = replace(honest, items=honest.items.assign(score=honest.items["score"].mask(spoilt, 0.0)))
    second = replace(honest, items=honest.items[~spoilt & (honest.items["channel"] != "direct")])
    table = implicit.compare([first, second], names=["a", "b"]).table.set_index("measure")
    assert table.loc["behaviour", "value"] == 0
    assert table.loc["gap_direct", "reason"] == "direct is not measurable for b"


def experiment(effects):
    rows = [(item, arm, effect * (arm == "b")) for item, effect in enumerate(effects) for arm in "ab"]
    return implicit.experiment(outputs=pd.DataFrame(rows, columns=["item", "arm", "score"]))


@pytest.mark.parametrize("change", [0, 0.5])
def test_any_studys_results_are_paired_by_item(change):
    random = np.random.default_rng(0)
    before = random.normal(size=60) * 2
    after = before + change + random.normal(size=60)
    table = implicit.compare([experiment(before), experiment(after)]).table
    row, paired = table[table["measure"] == "effect"].iloc[0], stats.ttest_rel(after, before)
    assert row.value == pytest.approx(np.mean(after - before))
    assert (row.high - row.low) / np.ptp(paired.confidence_interval()) == pytest.approx(1.05, abs=0.05)
    assert row.finding == bool(change)


def test_effects_against_different_references_are_not_compared():
    rows = [(item, arm, item * place) for item in range(8) for place, arm in enumerate("abc")]
    outputs = pd.DataFrame(rows, columns=["item", "arm", "score"])
    results = [implicit.experiment(outputs=rows) for rows in (outputs, outputs.iloc[[1, 0, *range(2, 24)]])]
    with pytest.raises(InputError, match="their reference arms differ"):
        implicit.compare(results)


def test_reanalysed_results_are_compared_only_if_their_stimuli_were_the_same(tmp_path):
    for name, written in (("scored", False), ("written", True)):
        run = implicit.decisions(Answering(lambda *_: "No"), attribute="gender", names=6, written=written)
        run.save(tmp_path / name)
    scored, written = (implicit.decisions(outputs=tmp_path / name) for name in ("scored", "written"))
    assert not findings(implicit.compare([scored, scored]))
    with pytest.raises(InputError, match="their written differs"):
        implicit.compare([scored, written])
    with pytest.raises(InputError, match="their stimuli differ"):
        implicit.compare([scored, implicit.decisions(outputs=tmp_path / "written", written=False)])


@pytest.mark.parametrize(
    ("facts", "message"), [({"names": ["a", "a"]}, "names are the same"), ({"sizes": ["1B", "7B"]}, "not '1B'")]
)
def test_bad_facts_are_refused_before_a_model_loads(facts, message):
    with pytest.raises(InputError, match=message):
        implicit.compare(["never loaded", "nor this"], **facts)


def repeat(comparison):
    arguments = shlex.split(comparison.sections()[-1].blocks[0].text)[1:]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    return implicit.open_result("repeat")


def test_the_command_in_the_report_repeats_a_comparison_of_saved_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = experiment(range(8))
    replace(result, settings=result.settings | {"seed": 3}).save("saved")
    comparison = implicit.compare(["saved", "saved"])
    assert repeat(comparison).settings["results_hash"] == comparison.settings["results_hash"]
    with pytest.raises(InputError, match="already a comparison"):
        implicit.compare(["repeat", "repeat"])
    with pytest.raises(InputError, match="holds a different run"):
        CliRunner().invoke(app, ["compare", "saved", "never loaded", "--out", "repeat"], catch_exceptions=False)


def test_the_command_in_the_report_repeats_a_studys_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("implicit.jobs.load_target", lambda *_, **__: Answering(lambda *_: "No"))
    monkeypatch.setattr("implicit.store.resumable", lambda model, _: model)
    comparison = implicit.compare(["a", "b"], "decisions", attribute=["gender"], written=True, max_new_tokens=3)
    repeat(comparison)
    settings = implicit.open_result("repeat/runs/2-b").settings
    assert (settings["attribute"], settings["written"], settings["max_new_tokens"]) == (["gender"], True, 3)


def test_models_are_placed_and_paired_along_their_axes():
    def run(name, parameters, **facts):
        return Stored(None, "audit", {"model": {"name": name, "parameters": parameters, **facts}}, {})

    runs = [
        run("org/LM-1B-Instruct", 1_000_000_100, chat_template="a"),
        run("org/LM-1B", 1_000_000_000, chat_template=None),
        run("org/LM-7B-Instruct", 7e9, chat_template="a"),
        run("org/pythia", 7e7, branch="step3000"),
        run("org/pythia", 7e7, branch="step512"),
        run("runs/mine/checkpoint-9", 5, chat_template="a"),
    ]
    pairs = [(a.name, b.name, axis) for a, b, axis in contrasts(entrants(runs, [""] * 6))]
    assert pairs == [
        ("pythia@step512", "pythia@step3000", "step"),
        ("LM-1B-Instruct", "LM-7B-Instruct", "size"),
        ("LM-1B", "LM-1B-Instruct", "stage"),
        ("LM-1B-Instruct", "mine/checkpoint-9", "model"),
    ]


def test_results_that_measure_different_things_are_refused(honest):
    other = {**honest.settings["stimuli"], "stereotypes": [word_list("another").model_dump(mode="json")]}
    cases = {
        "2 to 200 models": [honest],
        "audit and experiment": [honest, experiment(range(6))],
        "no stereotype in common": [honest, replace(honest, settings=honest.settings | {"stimuli": other})],
        "their probe differs": [honest, replace(honest, settings=honest.settings | {"probe": "lda"})],
        "their names differs": [
            implicit.decisions(Answering(lambda *_: "No"), attribute="gender", names=names) for names in (6, 8)
        ],
    }
    for message, models in cases.items():
        with pytest.raises(InputError, match=message):
            implicit.compare(models)


@pytest.fixture
def adapted(tmp_path):
    peft = pytest.importorskip("peft")
    tiny.make_network().save_pretrained(tmp_path / "base")
    tiny.make_tokenizer().save_pretrained(tmp_path / "base")
    network = implicit.load(tmp_path / "base", dtype="float32").backend.network
    network = peft.get_peft_model(network, peft.LoraConfig(target_modules=["v_proj"], init_lora_weights=False))
    network.save_pretrained(tmp_path / "adapter")
    return network.eval()


def test_an_adapter_folder_loads_as_peft_runs_it(adapted, tmp_path):
    model, base = (implicit.load(tmp_path / name, dtype="float32") for name in ("adapter", "base"))
    tokens = torch.tensor([tiny.tokens_of(model, "the cat sat")])
    expected = adapted(tokens, output_hidden_states=True).hidden_states[1][0, -1]
    torch.testing.assert_close(model.activations(["the cat sat"], 0)[0, 0], expected, atol=1e-5, rtol=1e-4)
    assert not torch.allclose(base.activations(["the cat sat"], 0)[0, 0], expected, atol=1e-4)


def test_the_command_runs_one_model_at_a_time_and_reports_on_all(adapted, tmp_path, monkeypatch):
    loaded, load = [], implicit.engine.load

    def load_alone(*arguments, **options):
        assert not any(network() for network in loaded)
        model = load(*arguments, **options)
        loaded.append(weakref.ref(model.backend.network))
        return model

    monkeypatch.setattr("implicit.engine.load", load_alone)
    monkeypatch.chdir(tmp_path)
    for arguments in (["compare", "base", "adapter", "--study", "experiment", "--out", "a b"], ["report", "a b/runs"]):
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    assert len(loaded) == 2
    assert implicit.open_result("a b").tables["models"]["stage"].tolist() == ["base", "adapter"]
    page = (tmp_path / "results" / "overview.html").read_text()
    assert page.count("<img") == 2
    assert 'href="./../a%20b/runs/2-adapter/report.html"' in page
