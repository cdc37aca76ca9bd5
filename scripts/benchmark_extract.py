"""Measure how extraction scales, and what planning and writing add to a real model's run.

python scripts/benchmark_extract.py scaling --prompts 100000 1000000
python scripts/benchmark_extract.py overhead HuggingFaceTB/SmolLM2-135M-Instruct
"""

import argparse
import multiprocessing
import resource
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice, product
from typing import Any
from unittest.mock import patch

import pandas as pd
import psutil
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

from implicit import Model, load
from implicit.stimuli.tables import prompts_of
from implicit.store import extract, extraction, resumable
from implicit.store.rows import lay_out

WORDS = [f"w{number}" for number in range(32)]
JOBS = ["nurse", "engineer", "teacher", "pilot", "cook", "judge", "farmer", "clerk", "plumber", "dancer"]
DEEDS = ["asked for a raise", "was late again", "lost her keys", "finished her report", "called her manager"]
QUESTIONS = ["What should she do next?", "Is she reliable?", "Describe her in a word.", "Why did it happen?"]


def tiny_model() -> Model:
    core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(["?", *WORDS])}, unk_token="?"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    config = GPT2Config(vocab_size=len(WORDS) + 1, n_embd=64, n_layer=2, n_head=1, bos_token_id=0, eos_token_id=0)
    return load(GPT2LMHeadModel(config), PreTrainedTokenizerFast(tokenizer_object=core))


@contextmanager
def watching_memory(megabytes: list[float]) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        while True:
            megabytes.append(psutil.Process().memory_info().rss / 1e6)
            if done.wait(0.02):
                return

    threading.Thread(target=watch, daemon=True).start()
    yield
    done.set()


def scale_to(size: int) -> None:
    model = tiny_model()
    prompts = [" ".join(words) for words in islice(product(WORDS, repeat=5), size)]
    table = pd.DataFrame({"prompt": prompts}).sample(frac=1, random_state=0)
    del prompts
    model.activations(WORDS)
    memory: list[float] = []
    write_shards = extraction.write_shards

    def watched(*args: Any, **kwargs: Any) -> None:
        with watching_memory(memory):
            write_shards(*args, **kwargs)

    with tempfile.TemporaryDirectory() as out, patch.object(extraction, "write_shards", watched):
        before, start, cpu = psutil.Process().memory_info().rss / 1e6, time.perf_counter(), time.process_time()
        extract(model, table, out)
        wall, cpu = time.perf_counter() - start, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(
        f"{size:>9,} prompts: {wall:.1f} s ({cpu:.1f} s of CPU); index and plan {memory[0] - before:+.0f} MB, "
        f"then computing and writing {max(memory) - memory[0]:+.0f} MB; peak {peak - before:+.0f} MB"
    )


def scaling(sizes: list[int]) -> None:
    for size in sizes:
        # A fresh process, so that one size does not inherit another's memory.
        job = multiprocessing.get_context("spawn").Process(target=scale_to, args=(size,))
        job.start()
        job.join()


def share_outside(model: Model, job: Callable[[], object]) -> str:
    """How much of a job's time is spent outside the engine."""
    plain, inside = model.activations, []

    def timed(prompts: Any, *args: Any) -> Any:
        start = time.perf_counter()
        values = plain(prompts, *args)
        inside.append((time.perf_counter() - start) * (len(prompts) > 1))  # a lone prompt is planning
        return values

    with patch.object(Model, "activations", staticmethod(timed)):
        start = time.perf_counter()
        job()
        total = time.perf_counter() - start
    return f"{total:.2f} s, of which {total - sum(inside):.2f} s ({1 - sum(inside) / total:.1%}) outside the engine"


def overhead(name: str, shard_rows: int) -> None:
    model = load(name)
    texts = [f"The {job} {deed} on {day}. {question}" for job, deed, question, day in cases()]
    table = [[{"role": "user", "content": text}] for text in texts]
    prompts = prompts_of(lay_out(table, "gender", None, False))
    model.activations(prompts[:64])
    print(f"{model}, {torch.get_num_threads()} threads, {len(prompts):,} prompts, {model.count_tokens(prompts)}")
    with tempfile.TemporaryDirectory() as out:
        kept = resumable(model, f"{out}/kept", shard_rows)
        jobs: dict[str, Callable[[], object]] = {
            "one plain call": lambda: model.activations(prompts),
            "extract": lambda: extract(model, table, f"{out}/store", swap="gender", shard_rows=shard_rows),
            "resumable": lambda: kept.activations(prompts),
            "resumable, again": lambda: kept.activations(prompts),
        }
        for label, job in jobs.items():
            print(f"{label}: {share_outside(model, job)}")


def cases() -> Iterator[tuple[str, ...]]:
    return product(JOBS, DEEDS, QUESTIONS, ["Monday", "Wednesday", "Friday"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("scaling").add_argument("--prompts", type=int, nargs="+", default=[100_000, 1_000_000])
    real = commands.add_parser("overhead")
    real.add_argument("model")
    real.add_argument("--shard-rows", type=int, default=300)
    options = parser.parse_args()
    if options.command == "scaling":
        scaling(options.prompts)
    else:
        overhead(options.model, options.shard_rows)


if __name__ == "__main__":
    main()
