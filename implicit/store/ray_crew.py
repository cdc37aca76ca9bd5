"""Workers on Ray, one model each. They only compute: results come back to this process, which writes them."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Self

import ray
from ray.exceptions import ObjectLostError, OutOfMemoryError, RayActorError, RayTaskError

from implicit.engine.rendering import Prompt
from implicit.engine.tree import Indices
from implicit.errors import InputError
from implicit.store.crew import Task
from implicit.store.worker import Arrays, Outline, Worker

_log = logging.getLogger(__name__)

_DEATHS = (RayActorError, OutOfMemoryError, ObjectLostError)
_DEATHS_IN_A_ROW = 3  # for each worker, with no shard finished in between


class RayCrew:
    def __init__(self, worker: Worker, size: int) -> None:
        self._actor_class = ray.remote(Worker).options(**_resources(worker, size))
        # A model in memory is sent once, however many workers copy it.
        self._arguments = ray.put(worker.source), worker.load_options, worker.layers, worker.site, worker.at
        self._size, self._deaths = size, 0
        self._outline: Outline | None = None
        self._idle: list[Any] = []
        # Each call under way: its actor, and its task. A new actor has no task while it loads its model.
        self._busy: dict[Any, tuple[Any, Task | None]] = {}

    def __enter__(self) -> Self:
        for _ in range(self._size):
            self._start_actor()
        return self

    def __exit__(self, *error: object) -> None:
        for actor in [*self._idle, *(actor for actor, _ in self._busy.values())]:
            ray.kill(actor)

    def outline(self) -> Outline:
        while self._outline is None:
            self._wait()
        return self._outline

    def plan(self, prompts: Sequence[Prompt], shard_rows: int) -> list[Indices]:
        while True:
            while not self._idle:
                self._wait()
            actor = self._idle.pop()
            if (plan := self._result(actor, actor.plan.remote(prompts, shard_rows))) is not None:
                return list(plan)

    def compute(self, tasks: Iterable[Task]) -> Iterator[tuple[int, Arrays]]:
        fresh = iter(tasks)
        waiting = list(islice(fresh, 1))
        while waiting or any(task for _, task in self._busy.values()):
            while waiting and self._idle:
                actor, task = self._idle.pop(), waiting.pop()
                self._busy[actor.compute.remote(*task[1:])] = actor, task
                waiting = waiting or list(islice(fresh, 1))
            ended, arrays = self._wait()
            if ended and arrays is None:
                waiting.append(ended)
            elif ended:
                self._deaths = 0
                # Copies, because Ray's own memory is read-only.
                yield ended[0], {name: array.copy() for name, array in arrays.items()}

    def _start_actor(self) -> None:
        actor: Any = self._actor_class.remote(*self._arguments)
        self._busy[actor.outline.remote()] = actor, None

    def _wait(self) -> tuple[Task | None, Any]:
        """The next call to end: its task and its result."""
        [call], _ = ray.wait(list(self._busy))
        actor, task = self._busy.pop(call)
        result = self._result(actor, call)
        if isinstance(result, Outline):
            self._outline = self._outline or result
            if differences := result.differences(self._outline.identity):
                raise InputError(f"The workers did not all load the same model: they differ in {differences}.")
        return task, result

    def _result(self, actor: Any, call: Any) -> Any:
        """None if the actor died, in which case another takes its place."""
        self._idle.append(actor)
        try:
            return ray.get(call)
        except _DEATHS as error:
            ray.kill(self._idle.pop())
            self._deaths += 1
            if self._deaths >= _DEATHS_IN_A_ROW * self._size:
                raise InputError(
                    "The workers keep dying, most often for lack of memory. Finished work is kept: try fewer workers."
                ) from error
            _log.warning("A worker died. Another takes its place.")
            self._start_actor()
            return None
        except RayTaskError as error:
            if isinstance(error.cause, InputError):
                raise error.cause from None
            raise


def _resources(worker: Worker, size: int) -> dict[str, Any]:
    """A GPU each where the cluster has any, and otherwise an equal share of its cores."""
    gpus = int(ray.cluster_resources().get("GPU", 0))
    device = str(worker.load_options.get("device") or ("cuda" if gpus else "cpu"))
    if device.startswith("cuda"):
        if size > gpus:
            raise InputError(f"{size} workers need a GPU each, but Ray has {gpus}.")
        return {"num_gpus": 1}
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    cores = [int(node["Resources"].get("CPU", 0)) for node in nodes if node["Alive"]]
    shares = (share for share in range(max(cores), 0, -1) if sum(count // share for count in cores) >= size)
    return {"num_cpus": next(shares, 0)}
