"""What each Ray worker asks of a cluster."""

from types import SimpleNamespace

import pytest

ray = pytest.importorskip("ray")

NODE = {"GPU": 8.0, "CPU": 96.0}


@pytest.mark.parametrize(
    ("nodes", "free", "workers", "expected"),
    [
        ([NODE], NODE, 8, {"num_gpus": 1, "num_cpus": 12}),
        ([NODE], NODE, 2, {"num_gpus": 4, "num_cpus": 48}),
        ([NODE, NODE, {"CPU": 4.0}], {"GPU": 16, "CPU": 196}, 3, {"num_gpus": 4, "num_cpus": 48}),
        ([NODE], {"GPU": 2, "CPU": 10}, 2, {"num_gpus": 1, "num_cpus": 5}),
        ([{"CPU": 8.0}, {"CPU": 4.0}], {"CPU": 12}, 3, {"num_cpus": 4}),
    ],
)
def test_workers_share_what_is_free_and_never_span_nodes(monkeypatch, nodes, free, workers, expected):
    from implicit.store.ray_crew import _resources

    monkeypatch.setattr(ray, "nodes", lambda: [{"Alive": True, "Resources": node} for node in nodes])
    monkeypatch.setattr(ray, "available_resources", lambda: free)
    assert _resources(SimpleNamespace(load_options={}), workers) == expected
