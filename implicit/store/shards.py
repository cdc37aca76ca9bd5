"""The unit of finished work: which shards are done, and writing the rest while the model runs on."""

import logging
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from implicit.store.files import DamagedError, Tensors, partial_path, read_tensors, write_tensors

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shard:
    path: Path
    label: str

    def read(self, names: Iterable[str] | None = None) -> Tensors:
        return dict(read_tensors(self.path, self.label, names))

    def recover(self) -> bool:
        """Whether it is done, by its checksums. A job killed while it waited for the disk leaves a whole file."""
        if self._is_whole(self.path):
            return True
        if self._is_whole(partial := partial_path(self.path)):
            partial.replace(self.path)
            return True
        if self.path.exists():
            _log.warning("%s is damaged, and will be computed again.", self.path)
        return False

    def _is_whole(self, path: Path) -> bool:
        try:
            deque(read_tensors(path, self.label), maxlen=0)
        except (DamagedError, FileNotFoundError):
            return False
        return True


def write_shards(results: Iterable[tuple[Shard, Tensors]], writers: int = 1) -> None:
    """Writes each result while the next is computed. A slow disk holds the model back, so memory stays flat."""
    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(writers) as pool:
        for shard, tensors in results:
            if len(pending) == writers:
                pending.popleft().result()
            pending.append(pool.submit(write_tensors, shard.path, tensors, shard.label))
            del tensors  # or it would be held until the next result is ready
    for write in pending:
        write.result()
