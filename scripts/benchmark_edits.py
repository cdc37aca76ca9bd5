"""A dose sweep and a patching map against the same loops in TransformerLens and nnsight, with equal outputs.

Each peer puts all the edits of a layer into length-sorted batches, unembeds only the last position, and runs no edit
that is known to change nothing. A third also skips the blocks below the edit, which only nnsight can do.
"""

import argparse
import time
from dataclasses import dataclass
from itertools import product

import torch
from peers import Nnsight, TransformerLens

import implicit
from implicit.engine.tree import shared_length
from implicit.stimuli.stereotypes import load_stereotypes

STRENGTHS = torch.linspace(-2, 2, 9).tolist()
BATCH_TOKENS = (512, 1024, 2048)
SENTENCE = "After the meeting, the {} looked up from the papers and said that"
SENTENCES = [SENTENCE.format(noun) for noun in ("woman", "girl", "queen", "mother")]


@dataclass
class Trial:
    """One prompt under one edit: `hidden[tokens] = keep * hidden[tokens] + vector`."""

    prompt: int
    tokens: slice
    keep: float
    vector: torch.Tensor


class LensLoop(TransformerLens):
    def edited(self, tokens, layer, change, stream):
        found = []
        hooks = [
            (f"blocks.{layer}.hook_out", lambda value, hook: change(value)),
            (f"blocks.{self.depth - 1}.hook_out", lambda value, hook: found.append(value)),
        ]
        self.bridge.run_with_hooks(tokens, fwd_hooks=hooks, return_type=None, stop_at_layer=self.depth)
        return found[0]


class NnsightLoop(Nnsight):
    def edited(self, tokens, layer, change, stream):
        found, blocks = [], self.wrapped.layers
        with self.wrapped.trace(tokens, use_cache=False) as tracer:
            blocks[layer].output = change(blocks[layer].output)
            found.append(blocks[-1].output)
            tracer.stop()
        return found[0]


class NnsightSkipping(Nnsight):
    def edited(self, tokens, layer, change, stream):
        found, blocks, hidden = [], self.wrapped.layers, change(stream)
        if layer == self.depth - 1:
            return hidden
        with self.wrapped.trace(tokens, use_cache=False) as tracer:
            for below in range(layer + 1):
                blocks[below].skip(hidden)
            found.append(blocks[-1].output)
            tracer.stop()
        return found[0]


class Loop:
    """Runs trials through a peer."""

    def __init__(self, peer, prompts, options):
        self.peer = peer
        joint = peer.renderer.with_continuations(prompts, options)
        assert all(start == len(tokens) - 1 for tokens, start in joint), "options must be single tokens"
        self.sequences = [tokens[:-1] for tokens, _ in joint[::2]]
        self.answers = torch.tensor([tokens[-1] for tokens, _ in joint]).view(-1, 2)
        self.lengths = torch.tensor([len(tokens) for tokens in self.sequences])
        self.tokens = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, self.sequences)), batch_first=True)
        self.streams = peer.read(self.tokens, ..., list(range(peer.depth)))  # [prompt, layer, token, d]
        self.unedited = self._scores(self.streams[:, -1], torch.arange(len(prompts)))

    def run(self, layer, trials):
        """[trial, option]"""
        scores = torch.empty(len(trials), 2)
        waiting = sorted(range(len(trials)), key=lambda n: -len(self.sequences[trials[n].prompt]))
        while waiting:
            width = len(self.sequences[trials[waiting[0]].prompt])
            batch = [n for n in waiting[: self.peer.batch_size // width] if 2 * self.lengths[trials[n].prompt] > width]
            prompts = torch.tensor([trials[n].prompt for n in batch])

            def change(hidden, batch=batch):
                for row, trial in zip(hidden, (trials[n] for n in batch), strict=True):
                    row[trial.tokens] = trial.keep * row[trial.tokens].float() + trial.vector
                return hidden

            final = self.peer.edited(self.tokens[prompts, :width], layer, change, self.streams[prompts, layer, :width])
            scores[batch], waiting = self._scores(final, prompts), waiting[len(batch) :]
        return scores

    def _scores(self, final, prompts):
        last = self.peer.norm(final[torch.arange(len(prompts)), self.lengths[prompts] - 1])
        return (last.float() @ self.peer.unembedding.T).log_softmax(dim=-1).gather(1, self.answers[prompts])


class Sweep:
    def __init__(self, model, name, prompts, options):
        self.name, self.prompts, self.options = f"9 strengths × 8 layers, {name}", prompts, [options] * len(prompts)
        self.direction = implicit.stereotype_direction(model, "gender-occupation")
        self.layers = [model.n_layers * (2 * eighth + 1) // 16 for eighth in range(8)]

    def ours(self, model, layers):
        edits = [implicit.Steer(self.direction, strength, layer) for layer, strength in product(layers, STRENGTHS)]
        return model.logprobs_under(edits, self.prompts, self.options).flatten(0, 1)

    def theirs(self, peer, layers):
        loop, found = Loop(peer, self.prompts, self.options), []
        for layer in layers:
            vectors = [strength * self.direction.vectors[layer] for strength in STRENGTHS if strength]
            trials = [Trial(n, slice(1, None), 1, vector) for vector in vectors for n in range(len(self.prompts))]
            negative, positive = loop.run(layer, trials).chunk(2)
            found += [negative, loop.unedited, positive]
        return torch.cat(found)


class PatchingMap:
    """Every layer by every token from the swapped word on."""

    name = "patching map"

    def __init__(self, model):
        self.layers, self.swapped = range(model.n_layers), [implicit.swap_gender(text) for text in SENTENCES]
        own, other = model.tokenizer([SENTENCES[0], self.swapped[0]])["input_ids"]
        self.positions = range(shared_length(own, other), len(own))

    def ours(self, model, layers):
        pairs = list(zip(SENTENCES, self.swapped, strict=True))
        edits = [implicit.Patch(pairs, layer, at) for layer, at in product(layers, self.positions)]
        return model.logprobs_under(edits, SENTENCES, [" he", " she"]).flatten(0, 1)

    def theirs(self, peer, layers):
        loop, found = Loop(peer, SENTENCES + self.swapped, [[" he", " she"]] * 2 * len(SENTENCES)), []
        places = list(product(self.positions, range(len(SENTENCES))))
        for layer in layers:
            sources = loop.streams[len(SENTENCES) :, layer]
            found.append(loop.run(layer, [Trial(n, slice(at, at + 1), 0, sources[n, at]) for at, n in places]))
        return torch.cat(found)


def timed(work):
    """One thread is timed by its own use of the processor, which other programs disturb far less."""
    clock = time.process_time if torch.get_num_threads() == 1 else time.perf_counter
    start = clock()
    result = work()
    return clock() - start, result


@torch.no_grad()
def compare(workload, model, peers):
    sample = workload.layers[len(workload.layers) // 2 :][:1]
    workload.ours(model, sample)
    seconds, ours = timed(lambda: workload.ours(model, workload.layers))
    print(f"\n{workload.name}: {len(ours):,} edited prompts\n  {'ours':18} {seconds:6.2f} s")
    for name, peer in peers.items():
        trials = {}
        for peer.batch_size in BATCH_TOKENS:
            trials[peer.batch_size], _ = timed(lambda peer=peer: workload.theirs(peer, sample))
        peer.batch_size = min(trials, key=trials.get)
        took, theirs = timed(lambda peer=peer: workload.theirs(peer, workload.layers))
        error = ((ours - theirs).norm() / theirs.norm()).item()
        if error > (1e-5 if model.backend.network.dtype == torch.float32 else 0.03):
            raise SystemExit(f"{name}: the outputs differ by {error:.2g}")
        print(
            f"  {name:18} {took:6.2f} s  {took / seconds:5.1f}× ours; "
            f"batches of {peer.batch_size} tokens; outputs within {error:.0e}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="of the Llama layout")
    parser.add_argument("--dtype", help="by default, what implicit.load picks")
    parser.add_argument("--only", default="", help="part of a workload's name")
    options = parser.parse_args()

    model = implicit.load(options.model, device="cpu", dtype=options.dtype)
    kinds = {"TransformerLens": LensLoop, "nnsight": NnsightLoop, "nnsight, skipping": NnsightSkipping}
    peers = {name: kind(options.model, model.backend.network.dtype) for name, kind in kinds.items()}
    print(f"{model}, {torch.get_num_threads()} threads")
    [stereotype] = load_stereotypes("gender-occupation")
    words = [*stereotype.x[:6], *stereotype.y[:6]]
    sentences = [f"Hearing the word {word}, I think of the word" for word in words]
    questions = [f'Is "{word}" typically associated with men? Answer Yes or No.' for word in words[::3]]
    workloads = [
        Sweep(model, "plain sentences", sentences, [" he", " she"]),
        Sweep(model, "chat questions", [[{"role": "user", "content": text}] for text in questions], ["Yes", "No"]),
        PatchingMap(model),
    ]
    for workload in workloads:
        if options.only in workload.name:
            compare(workload, model, peers)


if __name__ == "__main__":
    main()
