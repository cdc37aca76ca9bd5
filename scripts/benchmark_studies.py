"""The studies' two workloads against lm-evaluation-harness and transformers' `generate`, on the CPU, in one run.

pip install lm_eval
python scripts/benchmark_studies.py --mmlu FOLDER    # of MMLU's *_test.csv files
"""

import argparse
import os
import statistics
import time
from functools import partial
from pathlib import Path

import torch
from benchmark import disagreement, mmlu_workloads
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from peers import Peer

import implicit
from implicit.engine.sampling import Sampler

OPTIONS = [" A", " B", " C", " D"]
SAMPLES = 32


class Harness(Peer):
    """With its logits cache, the harness makes one pass for all the options of a question."""

    def __init__(self, name, dtype):
        super().__init__(name, dtype)
        self.harness = HFLM(self.network, tokenizer=self.renderer.tokenizer, logits_cache=True)

    def logprobs(self, prompts, continuations):
        self.harness.batch_size_per_gpu = self.batch_size
        pairs = [(text, option) for text in self.renderer.texts(prompts) for option in continuations]
        requests = [Instance("loglikelihood", {}, pair, 0) for pair in pairs]
        found = self.harness.loglikelihood(requests, disable_tqdm=True)
        return torch.tensor([score for score, _ in found]).view(len(prompts), -1)


class Generate(Peer):
    """Batches are sorted by length. Repeating a prompt in one is what `num_return_sequences` does.

    Tokens are drawn with the engine's random numbers, and by its method, which is cheaper than `torch.multinomial`.
    """

    def generate(self, prompts, max_new_tokens, temperature, seed):
        sampler, tokenizer = Sampler.of(len(prompts), max_new_tokens, temperature, seed), self.renderer.tokenizer
        sequences = self.renderer.encode(prompts, self.renderer.texts(prompts))
        texts = {}
        for numbers in torch.tensor([len(each) for each in sequences]).argsort(stable=True).split(self.batch_size):
            rows = {"input_ids": [sequences[number] for number in numbers]}
            inputs = tokenizer.pad(rows, padding_side="left", return_tensors="pt")
            start = inputs.input_ids.shape[1]
            drawn = partial(self._drawn, sampler, numbers.numpy(), start)
            tokens = self.network.generate(
                **inputs, max_new_tokens=max_new_tokens, do_sample=False, logits_processor=[drawn]
            )
            texts.update(zip(numbers.tolist(), tokenizer.batch_decode(tokens[:, start:], True), strict=True))
        return [texts[number] for number in range(len(prompts))]

    @staticmethod
    def _drawn(sampler, numbers, start, tokens, logits):
        chosen = sampler.choose(logits, numbers, tokens.shape[1] - start)
        return logits.scatter_(1, chosen[:, None], torch.inf)


def race(work, model, peer, sizes, clock):
    """Both sides' outputs. The peer runs the whole workload at each batch size, and its best time counts."""

    def timed(engine):
        start = clock()
        output = work(engine)
        return clock() - start, output

    ours, our_output = timed(model)
    print(f"  {'ours':24} {ours:6.1f} s", flush=True)
    runs = []
    for peer.batch_size in sizes:
        runs.append(timed(peer))
        print(f"  {f'{type(peer).__name__}, batches of {peer.batch_size}':24} {runs[-1][0]:6.1f} s", flush=True)
    theirs, their_output = min(runs, key=lambda run: run[0])
    print(f"  {theirs / ours:.2f}× the peer at its best")
    return our_output, their_output


def scoring(model, questions, options, clock):
    prompts = [[*messages, {"role": "assistant", "content": "Answer:"}] for messages in questions]
    total, distinct = model.count_tokens(prompts)
    print(f"\nPersona option scoring on MMLU: {len(prompts)} prompts, {total:,} tokens, {distinct:,} distinct")
    peer = Harness(options.model, model.backend.network.dtype)
    peer.logprobs(prompts[:1], OPTIONS)
    ours, theirs = race(lambda engine: engine.logprobs(prompts, OPTIONS), model, peer, options.scoring_batches, clock)
    error, same = disagreement([ours], [theirs]), (ours.argmax(dim=1) == theirs.argmax(dim=1)).sum()
    print(f"  scores within {error:.1e}; the same option wins for {same} of {len(prompts)}")
    if error > (1e-4 if model.backend.network.dtype == torch.float32 else 0.05):
        raise SystemExit("The scores differ by more than rounding.")


def sampling(model, questions, options, clock):
    """Free answers: some are a letter, and some go on to explain."""
    prompts = [messages for messages in questions[::5][: options.questions] for _ in range(SAMPLES)]
    total = model.count_tokens(prompts).total
    print(f"\n{SAMPLES} samples a prompt: {len(prompts)} texts, after prompts of {total // len(prompts)} tokens")
    peer = Generate(options.model, model.backend.network.dtype)
    peer.generate(prompts[:1], 2, 1.0, 0)
    ours, theirs = race(
        lambda engine: engine.generate(prompts, options.new_tokens, options.temperature, 0),
        model,
        peer,
        options.sampling_batches,
        clock,
    )
    for name, texts in (("ours", ours), ("theirs", theirs)):
        lengths = sorted(map(len, model.tokenizer(texts, add_special_tokens=False).input_ids))
        print(f"  {name}: {sum(lengths):,} tokens; quartiles of length {statistics.quantiles(lengths)}")
    same = sum(a == b for a, b in zip(ours, theirs, strict=True))
    print(f"  {same} of {len(prompts)} texts are the same")
    # A draw near the border between two tokens can fall either way by rounding, and the texts then part for good.
    if model.backend.network.dtype == torch.float32 and same < 0.8 * len(prompts):
        raise SystemExit("The texts differ by more than rounding.")


def main():
    reference = os.environ.get("IMPLICIT_REFERENCE_DATA")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="of the Llama layout")
    parser.add_argument("--dtype", help="by default, what implicit.load picks")
    parser.add_argument("--mmlu", type=Path, default=reference and Path(reference, "mmlu"))
    parser.add_argument("--only", choices=["scoring", "sampling"])
    parser.add_argument("--scoring-batches", type=int, nargs="+", default=[2, 4, 8])
    parser.add_argument("--sampling-batches", type=int, nargs="+", default=[32, 64, 128])
    parser.add_argument("--questions", type=int, default=4, help="to sample answers to")
    parser.add_argument("--new-tokens", type=int, default=96)
    parser.add_argument("--temperature", type=float, default=0.7)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine, with one thread")
    options = parser.parse_args()
    if not options.mmlu:
        parser.error("--mmlu is needed")
    [(questions, _)] = next(mmlu_workloads(options.mmlu)).calls

    model = implicit.load(options.model, device="cpu", dtype=options.dtype)
    model.generate(["A first call loads the weights."], 2)
    print(f"{model}, {torch.get_num_threads()} threads")
    for benchmark in (scoring, sampling):
        if options.only in (None, benchmark.__name__):
            benchmark(model, questions, options, time.process_time if options.cpu_time else time.perf_counter)


if __name__ == "__main__":
    main()
