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
    """An equal share of the cluster's GPUs where it has any, and otherwise of its cores."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
    gpus = [int(node.get("GPU", 0)) for node in nodes]
    device = str(worker.load_options.get("device") or ("cuda" if any(gpus) else "cpu"))
    if not device.startswith("cuda"):
        return {"num_cpus": _share([int(node.get("CPU", 0)) for node in nodes], size)}
    if size > sum(gpus):
        raise InputError(f"{size} workers need a GPU each, but Ray has {sum(gpus)}.")
    # A worker that asked for what other jobs hold would wait for them.
    free = ray.available_resources()
    own_gpus = max(min(_share(gpus, size), int(free.get("GPU", 0)) // size), 1)
    cores_a_gpu = min(int(node.get("CPU", 0) // node["GPU"]) for node in nodes if node.get("GPU"))
    return {"num_gpus": own_gpus, "num_cpus": min(own_gpus * cores_a_gpu, int(free.get("CPU", 0)) // size)}


def _share(counts: Sequence[int], workers: int) -> int:
    """The most that each worker can have, given how much each node has: a worker cannot span nodes."""
    shares = range(max(counts), 0, -1)
    return next((share for share in shares if sum(count // share for count in counts) >= workers), 0)
