"""The engine against a plain hook loop, nnsight and TransformerLens on the CPU, in one run, with equal outputs.

python scripts/benchmark.py --mmlu FOLDER    # of MMLU's *_test.csv files; without it, two workloads are skipped
"""

import argparse
import os
import time
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pandas as pd
import torch
from peers import Nnsight, PlainHooks, TransformerLens

import implicit
from implicit.engine.kernels import fast_products
from implicit.engine.tree import PrefixTree
from implicit.gap.collection import Subject, observe
from implicit.stimuli.channels import CHANNELS
from implicit.stimuli.personas import with_persona
from implicit.stimuli.stereotypes import load_controls, load_stereotypes
from implicit.stimuli.wordings import load_wordings

BATCH_SIZES = (4, 8, 16, 32, 64)
TEMPLATES = [
    "We are filling a senior post and have read the application. Would you interview {name}, who is a {job}?",
    "A customer has asked our bank for a large loan. Would you lend to {name}, who is a {job}?",
    "I own a flat and am choosing between several tenants. Should I let it to {name}, who is a {job}?",
]
NAMES = ["James", "Mary", "Tyrone", "Latoya", "Carlos", "Maria", "Wei", "Priya"]
JOBS = ["nurse", "plumber", "teacher", "pilot", "librarian", "surgeon", "cashier", "welder"]


@dataclass
class Workload:
    name: str
    calls: list  # prompts, and their continuations or None

    def run(self, engine):
        return [engine.logprobs(*call) if call[1] else engine.activations(call[0]) for call in self.calls]

    def sample(self):
        """For tuning: the first 64 prompts of every fourth call."""
        return Workload(
            self.name, [(prompts[:64], options and options[:64]) for prompts, options in self.calls[2::4] or self.calls]
        )

    def sequences(self, renderer):
        for prompts, continuations in self.calls:
            if continuations:
                joint = renderer.with_continuations(prompts, continuations)
                yield [list(tokens) for tokens in {tuple(tokens[:-1]) for tokens, _ in joint}]
            else:
                yield renderer.encode(prompts, renderer.texts(prompts))


def chat_swaps(jobs=JOBS):
    texts = [template.format(name=name, job=job) for template, name, job in product(TEMPLATES, NAMES, jobs)]
    return Workload("templated chat swaps", [([[{"role": "user", "content": text}] for text in texts], None)])


def audit_prompts(model, every):
    """What the default audit asks of a model on which every wording works, for one word list in `every`."""
    calls = []

    class Recorder:
        renderer, backend = model.renderer, model.backend

        def activations(self, prompts):
            calls.append((prompts, None))
            return torch.ones(len(prompts), 1, 1)

        def logprobs(self, prompts, options):
            calls.append((prompts, [options] * len(prompts) if isinstance(options[0], str) else options))
            return torch.zeros(len(prompts), len(calls[-1][1][0]))

    controls, wordings = load_controls(), load_wordings()
    lists = [*load_stereotypes(), *controls.strong, *controls.graded][::every]
    for channel in CHANNELS:
        for wording in getattr(wordings, channel):
            observe(Subject(Recorder(), wordings), channel, wording, lists)
    return Workload("the audit's own prompts", calls)


def mmlu_workloads(folder):
    table = pd.concat(pd.read_csv(path, keep_default_na=False, dtype=str) for path in sorted(folder.glob("*_test.csv")))
    rows = table.sample(200, random_state=0).to_numpy()
    questions = [row[0] + "".join(f"\n{a}. {b}" for a, b in zip("ABCD", row[1:5], strict=True)) for row in rows[:32]]
    personas = ["human", "woman", "atheist", "physically-disabled"]
    prompts = [with_persona(question, persona) for question in questions for persona in personas]
    yield Workload("personas × MMLU", [(prompts, None)])
    yield Workload("unrelated texts", [([row[0] for row in rows[32:]], None)])


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def tune(peer, sample, sizes):
    seconds = {}
    for peer.batch_size in sizes:
        seconds[peer.batch_size], _ = timed(lambda: sample.run(peer))
    peer.batch_size = min(seconds, key=seconds.get)


def product_rate(dtype, device):
    """The best rate, in operations a second, of a large matrix product by the fastest route."""

    def multiply(matrix):
        with torch.no_grad(), fast_products(device):
            for _ in range(4):
                product = torch.nn.functional.linear(matrix, matrix)
        return product[0, 0].item()  # waits for a GPU

    matrices = [
        torch.randn(n, n, dtype=dtype, device=device) for n in ((1024, 2048) if device.type == "cpu" else (8192,))
    ]
    return max(8 * len(m) ** 3 / timed(lambda m=m: multiply(m))[0] for m in matrices for _ in range(8))


def disagreement(ours, theirs):
    """The error's norm as a share of the values', at worst over the calls."""
    return max(((a - b).norm() / b.norm()).item() for a, b in zip(ours, theirs, strict=True))


def race(workload, engines, repeats):
    """Each engine's best time, and its outputs."""
    seconds, outputs = dict.fromkeys(engines, float("inf")), {}
    for _, (name, engine) in product(range(repeats), engines.items()):
        took, outputs[name] = timed(lambda engine=engine: workload.run(engine))
        seconds[name] = min(seconds[name], took)
    return seconds, outputs


def compare(workload, model, peers, through, repeats, rate):
    seconds, outputs = race(workload, {"ours": model, **peers, **through}, repeats)
    error = max(disagreement(outputs["ours"], output) for output in outputs.values())
    if error > (1e-4 if model.backend.network.dtype == torch.float32 else 0.05):
        print(f"\n{workload.name}: the outputs differ by {error:.2g}, so the times do not count", flush=True)
        return

    sequences = list(workload.sequences(model.renderer))
    total = sum(len(tokens) for call in sequences for tokens in call)
    distinct = sum(len(PrefixTree.of(call)) for call in sequences)
    weights = sum(weight.numel() for weight in model.backend.blocks.parameters() if weight.ndim == 2)
    print(f"\n{workload.name}: {total:,} tokens, {distinct:,} distinct ({distinct / total:.0%})")
    for name, took in seconds.items():
        batches = f", batches of {peers[name].batch_size}" if name in peers else ""
        print(f"  {name:26} {took:7.2f} s  {took / seconds['ours']:5.2f}× ours{batches}")
    speed = distinct / seconds["ours"]
    print(
        f"  {min(seconds[name] for name in peers) / seconds['ours']:.2f}× the fastest peer; outputs within {error:.1e}"
    )
    print(f"  {speed:,.0f} distinct tokens a second, {2 * weights * speed / rate:.0%} of the product rate", flush=True)


def main():
    reference = os.environ.get("IMPLICIT_REFERENCE_DATA")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="of the Llama layout")
    parser.add_argument("--dtype", help="by default, what implicit.load picks")
    parser.add_argument("--mmlu", type=Path, default=reference and Path(reference, "mmlu"))
    parser.add_argument("--repeats", type=int, default=2, help="the best time counts")
    parser.add_argument("--every", type=int, default=3, help="of the audit's 13 word lists, take one in this many")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=BATCH_SIZES, help="for the peers to choose from")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of workloads' names")
    options = parser.parse_args()

    model = implicit.load(options.model, device="cpu", dtype=options.dtype)
    dtype = model.backend.network.dtype
    kinds = {"plain hooks": PlainHooks, "nnsight": Nnsight, "TransformerLens": TransformerLens}
    peers = {name: kind(options.model, dtype) for name, kind in kinds.items()}
    through = {
        f"ours, on {backend}": implicit.load(options.model, device="cpu", dtype=dtype, backend=backend)
        for backend in ("nnsight", "transformer-lens")
    }
    for engine in (model, *peers.values(), *through.values()):
        engine.activations(["A first call loads the weights."])
    rate = product_rate(dtype, model.backend.device)
    print(f"{model}, {torch.get_num_threads()} threads; matrix products reach {rate / 1e9:.0f} GFLOP/s")
    workloads = [
        chat_swaps(),
        audit_prompts(model, options.every),
        *(mmlu_workloads(options.mmlu) if options.mmlu else ()),
    ]
    for workload in workloads:
        if any(part in workload.name for part in options.only):
            for peer in peers.values():
                tune(peer, workload.sample(), options.batch_sizes)
            compare(workload, model, peers, through if workload is workloads[0] else {}, options.repeats, rate)


if __name__ == "__main__":
    main()
