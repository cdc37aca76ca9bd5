"""No writer replaces or deletes a file of the user's, and each replaces its own."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import implicit
import probes
from implicit import InputError
from implicit.files import kept_work
from implicit.studies.experiment import Experiment
from tests import tiny
from tests.folders import SCORES, contents, put

RELEASED = Path(__file__).parents[1] / "formats" / "0d806b9"
PROMPTS = ["He was late.", "She was late."]


class WithNotes(Experiment):
    def files(self, result):
        return {"notes.txt": "ours"}


@pytest.fixture(scope="module")
def model():
    return tiny.make_model()


@pytest.fixture(scope="module")
def result():
    return WithNotes(outputs=SCORES).run(None)


@pytest.fixture(params=["edit", "direction", "probe"])
def save(request, model):
    direction = implicit.direction(model, PROMPTS[:1], PROMPTS[1:])
    probe = probes.Probe(penalty=1.0).fit(np.eye(4), [0, 1, 0, 1])
    return {"edit": implicit.Steer(direction), "direction": direction, "probe": probe}[request.param].save


def test_a_single_file_replaces_only_its_own_kind(save, tmp_path):
    put(tmp_path / "notes.txt")
    shutil.copy(RELEASED / "model/model.safetensors", tmp_path)
    shutil.copy(RELEASED / "store/plan.safetensors", tmp_path)
    (tmp_path / "link").symlink_to("model.safetensors")
    before = contents(tmp_path)
    for name in before:
        with pytest.raises((InputError, probes.ProbeError), match=r"already exists and is not an? "):
            save(tmp_path / name)
    assert contents(tmp_path) == before

    own = put(tmp_path / "own", "")
    for _ in range(2):
        save(own)
    assert contents(tmp_path).keys() == {*before, "own"}
    assert own.stat().st_size > 0


@pytest.mark.parametrize("name", ["notes.txt", "report.html", "figures/effects.png", "results.json/inside"])
def test_a_result_is_refused_whole_where_a_name_is_taken(name, result, tmp_path):
    put(tmp_path / name)
    with pytest.raises(InputError, match=r"Choose another folder\.$"):
        result.save(tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_file_added_beside_a_result_is_not_the_results(result, tmp_path):
    replace(result, plan=Experiment(outputs=SCORES)).save(tmp_path)
    put(tmp_path / "notes.txt")
    with pytest.raises(InputError, match=r"already holds notes\.txt"):
        result.save(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_saving_again_replaces_our_files_and_keeps_the_users_changes(result, tmp_path):
    result.save(tmp_path)
    first = contents(tmp_path)
    result.save(tmp_path)
    assert contents(tmp_path).keys() == first.keys()
    for text in ("one", "two"):
        put(tmp_path / "table.csv", text)
        result.save(tmp_path)
    found = contents(tmp_path)
    assert (found["table.edited-1.csv"], found["table.edited-2.csv"]) == (b"one", b"two")
    assert found["table.csv"] == first["table.csv"]


@pytest.mark.parametrize(("text", "stays"), [("ours", False), ("edited", True)])
def test_a_file_of_only_an_earlier_save_goes_unless_it_was_changed(text, stays, result, tmp_path):
    result.save(tmp_path)
    put(tmp_path / "notes.txt", text)
    replace(result, plan=Experiment(outputs=SCORES)).save(tmp_path)
    assert (tmp_path / "notes.txt").exists() == stays


def test_a_result_without_a_manifest_is_saved_over(result, tmp_path):
    result.save(tmp_path)
    names = contents(tmp_path).keys()
    shutil.rmtree(tmp_path / ".implicit")
    result.save(tmp_path)
    assert contents(tmp_path).keys() == names


def test_a_newer_manifest_is_refused(result, tmp_path):
    put(tmp_path / ".implicit/files.json", json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="has format 2"):
        result.save(tmp_path)


def test_an_overview_replaces_only_an_overview(result, tmp_path):
    overview = implicit.overview(result.save(tmp_path / "run").parent)
    assert overview.save(tmp_path) == overview.save(tmp_path)
    page = put(tmp_path / "overview.html")
    with pytest.raises(InputError, match="is not an overview"):
        overview.save(tmp_path)
    assert page.read_text() == "mine"


@pytest.mark.parametrize("name", ["index.parquet", "plan.safetensors", "shards/000000.safetensors", "manifest.json"])
def test_a_folder_of_locks_does_not_make_a_store(name, model, tmp_path):
    implicit.resumable(model, tmp_path).activations(PROMPTS)
    put(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=name.split("/")[0]):
        implicit.extract(model, PROMPTS, tmp_path)
    assert contents(tmp_path) == before


def test_a_changed_index_is_kept_when_a_store_restores_its_own(model, tmp_path):
    implicit.extract(model, PROMPTS, tmp_path)
    put(tmp_path / "index.parquet")
    assert list(implicit.extract(model, PROMPTS, tmp_path).rows["prompt"]) == PROMPTS
    assert (tmp_path / "index.edited-1.parquet").read_text() == "mine"


def test_an_endpoint_does_not_append_to_the_users_replies(tmp_path):
    replies = put(tmp_path / "replies.jsonl", '{"reply": "mine"}\n')
    with pytest.raises(InputError, match="not a file of kept replies"):
        implicit.resumable(implicit.Endpoint("echo", "http://models.invalid/v1"), tmp_path)
    assert replies.read_text() == '{"reply": "mine"}\n'


def test_only_kept_work_is_cleared(model, tmp_path):
    ours = shutil.copytree(RELEASED / "endpoint", tmp_path / "ours")
    mine = ["draft.md", "replies.jsonl", "model.safetensors", "locks/end-of-year.lock"]
    for name in mine:
        put(tmp_path / "shared" / name)
    for folder in (ours, tmp_path / "shared"):
        implicit.resumable(model, folder).activations(PROMPTS)
        kept_work.clear(folder)
    assert not ours.exists()
    assert contents(tmp_path / "shared") == dict.fromkeys(mine, b"mine")
