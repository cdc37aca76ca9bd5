"""Joins a Ray cluster, or starts a private one that talks to nothing beyond this machine."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import ray
from ray._private import ray_constants
from ray._private.node import Node
from ray._private.utils import get_num_cpus

from implicit.errors import InputError

_PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite the name, this binds Ray to loopback on every system. Otherwise it listens on all
    # interfaces, and finds its own address by opening a socket to a public one.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


@contextmanager
def connected(address: str | None, workers: int) -> Iterator[None]:
    """A connection that the caller has already made is used, and left open."""
    if ray.is_initialized():
        yield
        return
    with ExitStack() as stack:
        stack.callback(ray.shutdown)
        if address is None:
            stack.enter_context(patch.dict(os.environ, _PRIVATE))
            stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
            # Even with the dashboard and usage reports off, this server asks cloud metadata addresses where it runs.
            stack.enter_context(patch.object(Node, "start_api_server"))
            cpus = max(workers, int(get_num_cpus()))
            ray.init("local", num_cpus=cpus, include_dashboard=False, logging_level=logging.ERROR)
        else:
            try:
                ray.init(address, logging_level=logging.ERROR)
            except (ConnectionError, ValueError) as error:
                raise InputError(f"Cannot join a Ray cluster at {address}: {str(error).splitlines()[0]}") from error
        yield
