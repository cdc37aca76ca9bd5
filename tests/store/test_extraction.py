import re
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import implicit
import probes
from implicit import InputError
from implicit.stimuli.tables import prompts_of
from implicit.store import estimate, extract, open_store, planning, shards
from tests import tiny


def assert_close(found, expected):
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def reference(model, prompts):
    return [tiny.reference_activations(model, tiny.tokens_of(model, prompt)) for prompt in prompts]


TEXTS = st.lists(st.sampled_from(["the nurse", " said", " he", "é", "Yes"]), min_size=1, max_size=4).map("".join)
PROMPTS = st.lists(TEXTS | TEXTS.map(lambda text: [{"role": "user", "content": text}]), min_size=1, max_size=12)


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(prompts=PROMPTS, shard_rows=st.integers(1, 6), parts=st.integers(1, 3), at=st.sampled_from(["last", "all"]))
def test_every_row_holds_its_own_prompts_values(model, prompts, shard_rows, parts, at):
    with tempfile.TemporaryDirectory() as out:
        for part in range(parts):
            extract(model, prompts, out, at=at, shard=(part, parts), shard_rows=shard_rows)
        store, expected = open_store(out), reference(model, prompts)
        assert prompts_of(store.rows) == prompts
        assert_close(store.activations(), expected if at == "all" else torch.stack([one[-1] for one in expected]))


def test_swaps_and_personas_keep_rows_and_values_aligned(model, tmp_path, caplog):
    table = pd.DataFrame({"prompt": ["She fed her cat.", "It rained.", "He left."], "topic": ["a", "b", "c"]})
    store = extract(model, table, tmp_path, swap="gender", personas="a retired pilot", shard_rows=4)
    swapped = store.rows.query("pair == 0 and arm == 'swapped'")
    assert {(row.messages[-1]["content"], row.topic) for row in swapped.itertuples()} == {("He fed his cat.", "a")}
    assert_close(store.activations(), model.activations(prompts_of(store.rows)))
    assert "swapped arm leaves 1 of 3 prompts unchanged, first in row 2" in caplog.text


def test_layers_go_by_the_models_numbers(model, prompts, tmp_path):
    store = extract(model, prompts, tmp_path, layers=np.array([-1, 0, 2]), site="mlp", at=np.int64(3), shard_rows=9)
    expected = model.activations(prompts, site="mlp", at=3)
    assert store.layers == [2, 0]
    for asked, layers in [(None, [2, 0]), (0, [0]), (-1, [2]), (torch.tensor([0, 2]), [0, 2])]:
        assert_close(store.activations(asked), expected[:, layers])
    for wrong in (1, 3, -4, "0"):
        with pytest.raises(InputError, match=r"has no layer .*: it holds 2, 0"):
            store.activations(wrong)


def test_a_site_keeps_its_extra_axes(prompts, tmp_path):
    model = tiny.make_model()
    plain = model.activations
    model.activations = lambda *args: plain(*args).unflatten(-1, (4, 8))
    store = extract(model, prompts, tmp_path, shard_rows=9)
    assert_close(store.activations(), plain(prompts).unflatten(-1, (4, 8)))
    assert_close(store.lazy().read(1), plain(prompts)[:, 1])


def test_a_slot_is_read_where_the_swap_moved_it(model, tmp_path):
    store = extract(model, [{"template": "She met the {job} today", "job": "nurse"}], tmp_path, swap="gender", at="job")
    assert_close(store.activations(), model.activations(["She met the nurse", "He met the nurse"]))


def test_a_site_outside_the_blocks_is_one_layer(model, prompts, tmp_path):
    store = extract(model, prompts, tmp_path, site="model.norm", shard_rows=9)
    assert store.layers == [0]
    assert_close(store.activations(), model.activations(prompts, site="model.norm"))


def test_probes_read_a_layer_at_a_time(model, prompts, tmp_path):
    store = extract(model, prompts, tmp_path, layers=[1, 2])
    labels = ["late" in prompt for prompt in prompts]
    lazy, whole = (probes.sweep(x, labels, permutations=0, folds=3) for x in (store.lazy(), store.activations()))
    assert list(lazy.table["layer"]) == [1, 2]
    assert lazy.score == whole.score > 0.9


def test_labels_come_back_as_they_were(model, tmp_path):
    labels = {
        "text": ["007", "NA", "=1"],
        "long id": [2**62 + 1, None, 3],
        "huge": [2**70, 1, 2],
        "mixed": [1, "1", None],
        "nested": [{"a": 1}, {"b": [2]}, {}],
        "shard": [1.5, 2.5, 3.5],
    }
    table = [{"prompt": "a"} | {name: cells[n] for name, cells in labels.items()} for n in range(3)]
    extract(model, table, tmp_path)
    assert extract(model, table, tmp_path).rows[list(labels)].to_dict("list") == labels


def test_a_finished_run_computes_nothing_again(model, prompts, tmp_path, calls):
    first = extract(model, prompts, tmp_path, shard_rows=5).activations()
    calls.clear()
    assert torch.equal(extract(model, prompts, tmp_path, shard_rows=11).activations(), first)
    assert calls == []


def test_an_unfinished_store_says_so(model, prompts, tmp_path):
    store = extract(model, prompts, tmp_path, shard=(1, 2), shard_rows=6)
    assert "unfinished, with 2 of 4 shards to go" in repr(store)
    for read in (store.activations, lambda: open_store(tmp_path)):
        with pytest.raises(InputError, match="unfinished: 2 of 4 shards"):
            read()


@pytest.mark.parametrize(
    ("difference", "change"),
    [
        ("weights", lambda prompts: {"model": tiny.make_model(seed=1)}),
        ("dtype", lambda prompts: {"load_options": {"dtype": "bfloat16"}}),
        ("layers", lambda prompts: {"layers": [0]}),
        ("site", lambda prompts: {"site": "mlp"}),
        ("at", lambda prompts: {"at": "mean"}),
        ("prompts", lambda prompts: {"table_or_path": prompts[::-1]}),
        ("table", lambda prompts: {"table_or_path": pd.DataFrame({"prompt": prompts, "label": 1})}),
    ],
)
def test_another_run_never_mixes_with_old_rows(difference, change, model, prompts, tmp_path):
    job = {"model": model, "table_or_path": prompts, "out": tmp_path, "shard_rows": 6}
    extract(**job, shard=(0, 2))
    with pytest.raises(InputError, match=rf"differs in: .*\b{difference}\b"):
        extract(**job | change(prompts))
    assert_close(extract(**job).activations(), model.activations(prompts))


def test_writing_overlaps_with_computing(model, prompts, tmp_path, monkeypatch):
    write, compute = shards.write_tensors, implicit.Model.activations
    shard_begun, overlapped = threading.Semaphore(0), []

    def computing(self, some, *args):
        if len(some) > 1:
            shard_begun.release()
        return compute(self, some, *args)

    def writing(*args):
        if not overlapped:
            overlapped.append(all(shard_begun.acquire(timeout=10) for _ in ("this shard", "the next")))
        write(*args)

    monkeypatch.setattr(implicit.Model, "activations", computing)
    monkeypatch.setattr(shards, "write_tensors", writing)
    extract(model, prompts, tmp_path, shard_rows=12)
    assert overlapped == [True]


@pytest.mark.parametrize(("limit", "value"), [("_SHARD_BYTES", 4 * 3 * 32 * 4), ("_SHARD_TOKENS", {"cpu": 20})])
def test_shards_are_bounded_in_memory_and_in_work(limit, value, model, prompts, tmp_path, monkeypatch, calls):
    monkeypatch.setattr(planning, limit, value)
    monkeypatch.setattr(planning, "_TOKENISED_AT_ONCE", 7)
    store = extract(model, prompts, tmp_path)
    assert max(map(len, calls)) <= 8
    assert_close(store.activations(), model.activations(prompts))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table_or_path": ["She left.", "z " * 600, "A"], "swap": "gender"}, r"Row 2 of the table has \d+ tokens"),
        (
            {"table_or_path": ["the nurse said that", "Yes"], "at": 3},
            "Row 2 of the table has 2 tokens, so it has no token 3",
        ),
        ({"table_or_path": pd.DataFrame({"text": ["a"], "id": [1]})}, "found 'text', 'id'"),
        ({"site": "nowhere"}, "nowhere"),
        ({"layers": [3]}, "no layer 3"),
        ({"shard": (4, 4)}, "no shard 4/4"),
        ({"workers": 0}, "at least 1"),
    ],
)
def test_bad_input_is_named_before_any_work(options, message, model, prompts, tmp_path):
    with pytest.raises(InputError, match=message):
        extract(**{"model": model, "table_or_path": prompts, "out": tmp_path} | options)
    assert not (tmp_path / "manifest.json").exists()


def test_non_finite_values_name_their_row(tmp_path):
    model = tiny.make_model()
    model.backend.network.get_input_embeddings().weight.data[tiny.tokens_of(model, "z")[-1]] = torch.inf
    with pytest.raises(InputError, match=r"non-finite .* row 2 of the table"):
        extract(model, ["a", "z", "b"], tmp_path, shard_rows=1)


def test_missing_ray_says_what_to_install(model, prompts, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=re.escape("pip install 'implicit-gap[ray]'")):
        extract(model, prompts, tmp_path, workers=2)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("reading", [{}, {"at": "all"}, {"at": "mean", "layers": [1]}, {"site": "mlp.up_proj"}])
def test_an_estimate_matches_the_run(reading, dtype, model, model_folder, prompts, tmp_path):
    job = {"swap": "gender", "load_options": {"dtype": dtype}, **reading}
    expected, store = estimate(model_folder, prompts, **job), extract(model_folder, prompts, tmp_path, **job)
    assert (expected.tokens, expected.distinct_tokens) == model.count_tokens(prompts_of(store.rows))
    stored = [Path(path).read_bytes() for path in tmp_path.glob("shards/*")]
    content = sum(len(file) - 8 - int.from_bytes(file[:8], "little") for file in stored)
    row_numbers = 8 * (expected.tokens if reading.get("at") == "all" else expected.rows)
    assert expected.disk_bytes == content - row_numbers


def test_an_estimate_needs_no_weights(model, tmp_path):
    model.backend.network.config.save_pretrained(tmp_path)
    model.tokenizer.save_pretrained(tmp_path)
    assert estimate(tmp_path, ["Yes"]).tokens == 2
    with pytest.raises(InputError, match="Row 1 of the table has"):
        estimate(tmp_path, ["z " * 600])
