"""Who computes the shards: this process, or workers on Ray."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from implicit.engine.rendering import Prompt
from implicit.engine.tree import Indices
from implicit.errors import require_extra
from implicit.store.worker import Arrays, Outline, Worker

Task = tuple[int, Indices, list[Prompt]]  # a shard's number, its rows and their prompts


class Crew(Protocol):
    def outline(self) -> Outline: ...

    def plan(self, prompts: Sequence[Prompt], shard_rows: int) -> list[Indices]: ...

    def compute(self, tasks: Iterable[Task]) -> Iterator[tuple[int, Arrays]]:
        """Each shard's number and content, in any order."""


class Alone:
    def __init__(self, worker: Worker) -> None:
        self.outline, self.plan, self._compute = worker.outline, worker.plan, worker.compute

    def compute(self, tasks: Iterable[Task]) -> Iterator[tuple[int, Arrays]]:
        for number, rows, prompts in tasks:
            yield number, self._compute(rows, prompts)


@contextmanager
def hire(worker: Worker, workers: int, ray_address: str | None) -> Iterator[Crew]:
    if workers == 1 and ray_address is None:
        yield Alone(worker)
        return
    require_extra("ray", "Running several workers")
    from implicit.store.cluster import connected
    from implicit.store.ray_crew import RayCrew

    with connected(ray_address, workers), RayCrew(worker, workers) as crew:
        yield crew
