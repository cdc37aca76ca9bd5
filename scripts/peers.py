"""What the benchmark compares against: each library used as well as an expert would use it.

Sequences are sorted by length and padded on the right, so no mask is needed. One that another begins with
is not run. Only the needed layers are hooked, the pass stops after the last, and only scored positions are
unembedded.
"""

from collections import defaultdict
from contextlib import suppress

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from implicit.engine.rendering import Renderer


class Peer:
    batch_size = 16

    def __init__(self, name, dtype, network=None, tokenizer=None):
        self.renderer = Renderer(tokenizer or AutoTokenizer.from_pretrained(name))
        self.network = network or AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
        self.depth = self.network.config.num_hidden_layers
        self.norm, self.unembedding = self.network.model.norm, self.network.lm_head.weight.detach().float()

    def read(self, tokens, where, layers):
        """[position, layer, d]: the blocks' outputs at `where`, a row and a column for each position."""
        raise NotImplementedError

    def activations(self, prompts):
        sequences = self.renderer.encode(prompts, self.renderer.texts(prompts))
        found = [None] * len(prompts)
        for wanted, values in self._batches(sequences, [[len(tokens) - 1] for tokens in sequences], range(self.depth)):
            for requests, value in zip(wanted, values.cpu().float(), strict=True):
                for number, _ in requests:
                    found[number] = value
        return torch.stack(found)

    @torch.no_grad()
    def logprobs(self, prompts, continuations):
        joint = self.renderer.with_continuations(prompts, continuations)
        positions = [range(start - 1, len(tokens) - 1) for tokens, start in joint]
        total = torch.zeros(len(joint))
        for wanted, values in self._batches([tokens[:-1] for tokens, _ in joint], positions, [self.depth - 1]):
            scores = (self.norm(values[:, 0]).float() @ self.unembedding.T).log_softmax(dim=-1)
            picks = [(row, joint[n][0][at + 1], n) for row, requests in enumerate(wanted) for n, at in requests]
            rows, tokens, numbers = torch.tensor(picks).T
            total.index_add_(0, numbers, scores[rows, tokens])
        return total.view(len(prompts), -1)

    def _batches(self, sequences, positions, layers):
        wanted, cover = defaultdict(lambda: defaultdict(list)), ()
        for number in sorted(range(len(sequences)), key=sequences.__getitem__, reverse=True):
            tokens = tuple(sequences[number])
            cover = cover if cover[: len(tokens)] == tokens else tokens
            for position in positions[number]:
                wanted[cover][position].append((number, position))
        ordered = sorted(wanted, key=len, reverse=True)
        for start in range(0, len(ordered), self.batch_size):
            batch = ordered[start : start + self.batch_size]
            tokens = torch.tensor([row + (0,) * (len(batch[0]) - len(row)) for row in batch])
            where = tuple(torch.tensor([(row, at) for row, key in enumerate(batch) for at in wanted[key]]).T)
            with torch.no_grad():
                values = self.read(tokens.to(self.network.device), where, list(layers))
            yield [requests for key in batch for requests in wanted[key].values()], values


class StopError(Exception):
    pass


class PlainHooks(Peer):
    def read(self, tokens, where, layers):
        found = []

        def keep(module, inputs, output):
            found.append(output[where])
            if len(found) == len(layers):
                raise StopError

        handles = [self.network.model.layers[layer].register_forward_hook(keep) for layer in layers]
        with suppress(StopError):
            self.network.model(tokens, use_cache=False)
        for handle in handles:
            handle.remove()
        return torch.stack(found, dim=1)


class TransformerLens(Peer):
    def __init__(self, name, dtype):
        from transformer_lens.model_bridge import TransformerBridge

        super().__init__(name, dtype)
        self.bridge = TransformerBridge.boot_transformers(name, device="cpu", dtype=dtype)

    def read(self, tokens, where, layers):
        found = []
        hooks = [(f"blocks.{layer}.hook_out", lambda value, hook: found.append(value[where])) for layer in layers]
        self.bridge.run_with_hooks(tokens, fwd_hooks=hooks, return_type=None, stop_at_layer=max(layers) + 1)
        return torch.stack(found, dim=1)


class Nnsight(Peer):
    def __init__(self, name, dtype):
        from nnsight import NNsight

        super().__init__(name, dtype)
        self.wrapped = NNsight(self.network.model)

    def read(self, tokens, where, layers):
        found = []
        with self.wrapped.trace(tokens, use_cache=False) as tracer:
            for layer in layers:
                found.append(self.wrapped.layers[layer].output[where])
            tracer.stop()
        return torch.stack(found, dim=1)
