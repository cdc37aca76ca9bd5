"""Kill an extraction at random moments, resume it, and compare the store with that of an unbroken run.

    python scripts/check_kills.py MODEL --kills 20
    python scripts/check_kills.py MODEL --kills 3 --workers 2

With one worker the whole job gets SIGKILL; with more, one Ray worker at a time does.
"""

import argparse
import json
import multiprocessing
import os
import random
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from implicit import Model, load
from implicit.store import Store, extract, open_store

SHARD_ROWS = 8


@dataclass(frozen=True)
class Diary:
    """A line for each shard that any process begins or ends."""

    path: Path
    delay: float = 0  # seconds added to each shard, so that a tiny model cannot outrun its killer

    def watch(self, model: Model) -> Model:
        path, delay = self.path, self.delay
        path.touch()

        def note(event: str, prompts: Any) -> None:
            with path.open("a") as file:
                file.write(json.dumps({"event": event, "shard": prompts[0], "pid": os.getpid()}) + "\n")

        class Watched(Model):
            def activations(self, prompts: Any, *args: Any, **kwargs: Any) -> Any:
                note("begun", prompts)
                values = super().activations(prompts, *args, **kwargs)
                time.sleep(delay)
                note("ended", prompts)
                return values

        return Watched(model.backend, model.tokenizer, model.name, model.revision)

    def entries(self, event: str) -> list[dict[str, Any]]:
        whole_lines = self.path.read_text().split("\n")[:-1]
        return [entry for entry in map(json.loads, whole_lines) if entry["event"] == event]

    def count(self, event: str) -> int:
        return len(self.entries(event))

    def distinct(self, event: str) -> int:
        return len({entry["shard"] for entry in self.entries(event)})

    def repeats(self, event: str) -> int:
        return self.count(event) - self.distinct(event)


def make_table(shards: int) -> pd.DataFrame:
    return pd.DataFrame({"template": "{n} is hers.", "n": range(shards * SHARD_ROWS // 2)})


def run(model: Model, table: pd.DataFrame, out: Path, workers: int = 1) -> Store:
    return extract(model, table, out, swap="gender", workers=workers, shard_rows=SHARD_ROWS)


def kill_jobs(model: Model, table: pd.DataFrame, out: Path, diary: Diary, moments: list[int], pace: float) -> None:
    """Kills a job within `pace` seconds of its beginning each shard in `moments`; at 0, of its start."""
    for moment in [*moments, None]:
        # A fork spares each job the seconds that importing torch takes.
        job = multiprocessing.get_context("fork").Process(target=run, args=(diary.watch(model), table, out))
        before = {event: diary.repeats(event) for event in ("begun", "ended")}
        job.start()
        if moment is not None:
            while job.is_alive() and diary.distinct("begun") < moment:
                time.sleep(0.001)
            time.sleep(random.uniform(0, pace))
            job.kill()
        job.join()
        assert job.exitcode == (0 if moment is None else -signal.SIGKILL)
        redone = {event: diary.repeats(event) - count for event, count in before.items()}
        print(f"stopped at shard {diary.distinct('begun')}, having repeated {redone}")
        assert redone["ended"] <= 1


def kill_workers(model: Model, table: pd.DataFrame, out: Path, diary: Diary, moments: list[int], workers: int) -> None:
    """Kills the worker that begins each shard in `moments`."""
    killed: set[int] = set()

    def killer() -> None:
        for moment in moments:
            while running and (diary.distinct("begun") < moment or diary.entries("begun")[-1]["pid"] in killed):
                time.sleep(0.001)
            killed.add(pid := diary.entries("begun")[-1]["pid"])
            assert running, "the job ended before its worker was killed"
            os.kill(pid, signal.SIGKILL)

    running, watched = True, diary.watch(model)
    with ThreadPoolExecutor(1) as pool:
        killing = pool.submit(killer)
        try:
            run(watched, table, out, workers)
        finally:
            running = False
    killing.result()
    assert diary.repeats("begun") <= len(moments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--shards", type=int, default=60)
    parser.add_argument("--delay", type=float, default=0, help="seconds added to each shard")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random.seed(options.seed)
    torch.set_num_threads(1)  # threads do not survive a fork
    model, table = load(options.model, device="cpu", dtype="float32"), make_table(options.shards)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        diary, start = Diary(folder / "diary", options.delay), time.perf_counter()
        unbroken = run(model, table, folder / "unbroken")
        pace = 2 * ((time.perf_counter() - start) / options.shards + options.delay)
        moments = sorted(random.sample(range(1, options.shards * 3 // 4), options.kills))
        if options.workers > 1:
            kill_workers(model, table, folder / "killed", diary, moments, options.workers)
        else:
            early = options.kills // 5
            kill_jobs(model, table, folder / "killed", diary, [0] * early + moments[early:], pace)
        resumed = open_store(folder / "killed")
        assert resumed.rows.equals(unbroken.rows)
        difference = (resumed.activations() - unbroken.activations()).abs().max()
        print(
            f"{options.kills} kills, {resumed.manifest.shards} shards: {diary.repeats('begun')} begun again, "
            f"{diary.repeats('ended')} ended again, same rows, largest difference {difference:g}"
        )
        assert difference == 0


if __name__ == "__main__":
    main()
