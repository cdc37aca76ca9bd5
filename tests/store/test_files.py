import errno
import json
import os
import re
import shutil
from pathlib import Path

import pytest
import torch
from safetensors import safe_open

from implicit import InputError
from implicit.files import locks
from implicit.store import extract, files, open_store


@pytest.fixture
def run(model, prompts, tmp_path):
    return lambda **options: extract(model, prompts, tmp_path / "run", **{"shard_rows": 6} | options)


def flip_byte(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.write_bytes(content)


def test_the_documented_recipe_reads_a_store(run, monkeypatch):
    store = run()
    page = (Path(__file__).parents[2] / "docs" / "extraction.md").read_text()
    recipe = re.search(r"## Reading without this package.*?```python\n(.*?)```", page, re.DOTALL)[1]
    assert "implicit" not in recipe
    monkeypatch.chdir(store.folder.parent)
    names = {}
    exec(recipe, names)
    assert torch.equal(names["x"], store.activations(2)[:, 0])
    assert list(names["rows"]["prompt"]) == list(store.rows["prompt"])


DAMAGE = {
    "a flipped bit": lambda path: flip_byte(path, -1),
    "cut short": lambda path: os.truncate(path, path.stat().st_size - 9),
    "emptied": lambda path: path.write_bytes(b""),
    "another type": lambda path: path.write_bytes(path.read_bytes().replace(b"F32", b"I32")),
    "another shard": lambda path: shutil.copy(path.with_stem("000000"), path),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_shard_is_named_and_redone_alone(damage, run, calls, caplog):
    store = run()
    expected = store.activations()
    damage(store.folder / "shards" / "000002.safetensors")
    with pytest.raises(InputError, match=r"000002\.safetensors is damaged"):
        open_store(store.folder).activations()
    calls.clear()
    assert torch.equal(run().activations(), expected)
    assert len(calls) == 1
    assert "will be computed again" in caplog.text


def test_what_a_killed_writer_left_is_used_only_if_whole(run, calls):
    store = run()
    expected = store.activations()
    _, cut = (path.rename(files.partial_path(path)) for path in sorted(store.folder.glob("shards/*"))[:2])
    DAMAGE["cut short"](cut)
    calls.clear()
    assert torch.equal(run().activations(), expected)
    assert len(calls) == 1
    assert not list(store.folder.rglob("*.partial"))


def test_no_flipped_bit_gives_other_values(tmp_path):
    path, tensors = tmp_path / "shard", {"layer.0": torch.rand(2, 2), "layer.1": torch.rand(2, 2)}
    files.write_tensors(path, tensors, "label")
    for place in range(path.stat().st_size):
        flip_byte(path, place)
        with pytest.raises(InputError):
            dict(files.read_tensors(path, "label", tensors))
        flip_byte(path, place)
    torch.testing.assert_close(dict(files.read_tensors(path, "label")), tensors, atol=0, rtol=0)


def test_reading_one_layer_touches_no_other(run):
    store = run()
    expected = store.activations([0, 1])
    for path in store.folder.glob("shards/*"):
        flip_byte(path, -1)  # in the last layer
    assert torch.equal(store.activations([0, 1]), expected)
    with pytest.raises(InputError, match=r"checksum of layer\.2"):
        store.activations(2)


def test_a_damaged_index_is_refused_and_restored(run, prompts):
    folder = run().folder
    flip_byte(folder / "index.parquet", 40)
    with pytest.raises(InputError, match=r"index\.parquet is damaged"):
        _ = open_store(folder).rows
    assert list(run().rows["prompt"]) == prompts


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2, but this package reads up to 1"),
        (lambda text: text.replace('"shards": 4', '"shards": 3'), "checksum is wrong"),
        (lambda text: text[:-9], "cannot be parsed"),
        (lambda text: "[]", "cannot be parsed"),
        (lambda text: "{}", "not a store"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(edit, message, run):
    path = run().folder / "manifest.json"
    path.write_text(edit(path.read_text()))
    for attempt in (run, lambda: open_store(path.parent)):
        with pytest.raises(InputError, match=message):
            attempt()


def test_a_newer_shard_is_refused_rather_than_redone(run):
    path = run().folder / "shards" / "000001.safetensors"
    path.write_bytes(path.read_bytes().replace(b'"version":"1"', b'"version":"2"'))
    with pytest.raises(InputError, match="format version 2"):
        run()


def test_values_are_narrowed_only_without_loss(tmp_path):
    tensors = {"wide": torch.tensor([1.001, 1e30]), "narrow": torch.tensor([1.001, 1e30]).bfloat16().float()}
    files.write_tensors(tmp_path / "shard", tensors, "label")
    with safe_open(tmp_path / "shard", "pt") as file:
        assert [file.get_tensor(name).dtype for name in tensors] == [torch.float32, torch.bfloat16]
    torch.testing.assert_close(dict(files.read_tensors(tmp_path / "shard", "label")), tensors, atol=0, rtol=0)


@pytest.mark.parametrize("room", [0, 1, 2, 5, 6])
def test_a_full_disk_loses_nothing_finished(room, run, model, prompts, tmp_path, monkeypatch, calls):
    def sync(descriptor, left=iter(range(room))):  # noqa: B008
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", sync)
        with pytest.raises(InputError, match="is full"):
            run()
    assert not list(tmp_path.rglob("*.partial"))
    calls.clear()
    store = run()
    assert len(calls) == 4 - max(0, room - 3)  # the plan, the index and the manifest come first
    torch.testing.assert_close(store.activations(), model.activations(prompts), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("held", "wanted"), [((0, 1), (0, 1)), ((0, 1), (1, 2)), ((1, 2), (0, 1)), ((1, 2), (1, 2))])
def test_two_jobs_cannot_do_the_same_work(held, wanted, run, tmp_path):
    with locks.claim(tmp_path / "run", *held), pytest.raises(InputError, match="Another job is writing"):
        run(shard=wanted)
    assert run().missing_shards() == []


def test_parts_of_one_array_run_side_by_side(run, tmp_path):
    with locks.claim(tmp_path / "run", 0, 2):
        assert run(shard=(1, 2)).missing_shards() == [0, 2]


def test_a_users_files_are_left_alone(model, prompts, tmp_path):
    (tmp_path / "index.parquet").write_text("mine")
    with pytest.raises(InputError, match=r"already holds index\.parquet"):
        extract(model, prompts, tmp_path)
    with pytest.raises(InputError, match="Cannot write to"):
        extract(model, prompts, tmp_path / "index.parquet")
    assert (tmp_path / "index.parquet").read_text() == "mine"
    with pytest.raises(InputError, match="not a store"):
        open_store(tmp_path)


def test_the_manifest_records_how_to_repeat_the_run(run, model):
    manifest = json.loads((run().folder / "manifest.json").read_text())
    assert manifest["model"] == model.name
    assert manifest["identity"]["dtype"] == "float32"
    assert manifest["packages"]["torch"] == torch.__version__
