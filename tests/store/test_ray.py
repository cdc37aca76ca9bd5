import ipaddress

import psutil
import pytest
import torch

from implicit import InputError
from implicit.edits import Patch
from implicit.store import extract, open_store
from scripts import check_kills

ray = pytest.importorskip("ray")


@pytest.fixture(scope="module", autouse=True)
def cluster():
    from implicit.store.cluster import connected

    with connected(None, workers=2):
        yield


def test_the_private_cluster_keeps_to_this_machine():
    processes = psutil.Process().children(recursive=True)
    addresses = [end.ip for p in processes for link in p.net_connections() for end in (link.laddr, link.raddr) if end]
    assert addresses
    assert all(ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in addresses)
    assert not any(word.endswith("dashboard.py") for process in processes for word in process.cmdline())


def test_a_dead_workers_shard_is_redone(model, tmp_path, caplog):
    table, diary = check_kills.make_table(shards=40), check_kills.Diary(tmp_path / "diary", delay=0.05)
    check_kills.kill_workers(model, table, tmp_path / "killed", diary, moments=[5], workers=2)
    resumed, unbroken = open_store(tmp_path / "killed"), check_kills.run(model, table, tmp_path / "unbroken")
    assert "A worker died" in caplog.text
    assert resumed.rows.equals(unbroken.rows)
    torch.testing.assert_close(resumed.activations(), unbroken.activations())


def test_an_edit_and_a_slot_reach_the_worker(model, tmp_path):
    table, options = check_kills.make_table(shards=2), {"at": "n", "swap": "gender"}
    table = table.assign(template="She has {n} cats.")
    plain = extract(model, table, tmp_path / "plain", **options).activations()
    with model.apply(Patch("gender", layers=1, at="n")):
        remote = extract(model, table, tmp_path / "remote", ray_address="auto", **options).activations()
    torch.testing.assert_close(remote[0::2, 1], plain[1::2, 1], atol=1e-4, rtol=1e-4)
    assert not torch.allclose(remote[0::2, 1], plain[0::2, 1], atol=1e-2)


def test_a_workers_complaint_arrives_as_one_line(model_folder, tmp_path):
    with pytest.raises(InputError, match=r"^Row 2 of the table has \d+ tokens[^\n]*$"):
        extract(model_folder, ["a", "z " * 600], tmp_path, ray_address="auto")


@pytest.mark.skipif(torch.cuda.device_count() > 1, reason="needs too few GPUs")
def test_too_few_gpus_are_reported(model_folder, tmp_path):
    with pytest.raises(InputError, match="2 workers need a GPU each"):
        extract(model_folder, ["a"], tmp_path, workers=2, load_options={"device": "cuda"})
