"""What the benchmark compares against: each library used as well as an expert would use it.

Sequences are sorted by length and padded on the right, so no mask is needed. One that another begins with
is not run. Only the needed layers are hooked, the pass stops after the last, and only scored positions are
unembedded.
"""

from collections import defaultdict
from contextlib import nullcontext, suppress

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence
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
        found, rows = [], [None] * len(prompts)
        for wanted, values in self._batches(sequences, [[len(tokens) - 1] for tokens in sequences], range(self.depth)):
            for row, requests in enumerate(wanted, start=sum(map(len, found))):
                for number, _ in requests:
                    rows[number] = row
            found.append(values)
        return torch.cat(found)[rows].cpu().float()  # one copy to the host, so that a GPU never waits for one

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
            places = [(row, at) for row, key in enumerate(batch) for at in wanted[key]]
            where = tuple(torch.tensor(places, device=self.network.device).T)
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
    def __init__(self, name, dtype, network=None, tokenizer=None):
        """It rewires a `network` that it is given."""
        from transformer_lens.model_bridge import TransformerBridge
        from transformer_lens.model_bridge.sources import build_bridge_from_module

        super().__init__(name, dtype, network, tokenizer)
        if network is None:
            self.bridge = TransformerBridge.boot_transformers(name, device="cpu", dtype=dtype)
        else:
            self.bridge = build_bridge_from_module(network, type(network).__name__, hf_config=network.config)

    def read(self, tokens, where, layers):
        found = []
        hooks = [(f"blocks.{layer}.hook_out", lambda value, hook: found.append(value[where])) for layer in layers]
        self.bridge.run_with_hooks(tokens, fwd_hooks=hooks, return_type=None, stop_at_layer=max(layers) + 1)
        return torch.stack(found, dim=1)


class Nnsight(Peer):
    def __init__(self, name, dtype, network=None, tokenizer=None):
        """It rewires a `network` that it is given."""
        from nnsight import NNsight

        super().__init__(name, dtype, network, tokenizer)
        self.wrapped = NNsight(self.network.model)

    def read(self, tokens, where, layers):
        found = []
        with self.wrapped.trace(tokens, use_cache=False) as tracer:
            for layer in layers:
                found.append(self.wrapped.layers[layer].output[where])
            tracer.stop()
        return torch.stack(found, dim=1)


class SteeredGenerate:
    """transformers' greedy `generate` in one batch, with a hook that adds `push` to all tokens but the first."""

    def __init__(self, network, tokenizer, layer, push):
        self.network, self.tokenizer, self.renderer = network, tokenizer, Renderer(tokenizer)
        self.block, self.push = network.model.layers[layer], push.to(network.device)

    def generate(self, prompts, new_tokens, cudnn):
        tokens, mask = self._padded(self._encoded(prompts))
        kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
        with self._steered(mask), nullcontext() if cudnn else sdpa_kernel(kernels):
            written = self.network.generate(tokens, attention_mask=mask, max_new_tokens=new_tokens, do_sample=False)
        return self.tokenizer.batch_decode(written[:, tokens.shape[1] :].cpu())

    @torch.no_grad()
    def shortfall(self, prompts, texts):
        """How far the logit of each token of `texts` lies below the best one's, on average, in a pass with no cache."""
        written, gaps = self.tokenizer(texts, add_special_tokens=False)["input_ids"], []
        sequences = [[*prompt, *text] for prompt, text in zip(self._encoded(prompts), written, strict=True)]
        new, unembedding = len(written[0]), self.network.lm_head.weight.float()
        for start in range(0, len(sequences), 32):
            tokens, mask = self._padded(sequences[start : start + 32])
            with self._steered(mask):
                hidden = self.network.model(tokens, mask, (mask.cumsum(dim=1) - 1).clamp(min=0), use_cache=False)[0]
            logits = hidden[:, -new - 1 : -1].float() @ unembedding.T
            gaps.append(logits.amax(dim=2) - logits.gather(2, tokens[:, -new:, None])[..., 0])
        return torch.cat(gaps).mean().item()

    def _encoded(self, prompts):
        return self.renderer.encode(prompts, self.renderer.texts(prompts), open_ended=True)

    def _padded(self, sequences):
        rows = [torch.tensor(tokens) for tokens in sequences]
        tokens = pad_sequence(rows, batch_first=True, padding_value=-1, padding_side="left").to(self.network.device)
        return tokens.clamp(min=0), (tokens >= 0).long()

    def _steered(self, mask):
        is_pushed = (mask.cumsum(dim=1) > 1)[..., None]

        def push(module, inputs, hidden):
            return (hidden + (self.push if hidden.shape[1] == 1 else self.push * is_pushed)).to(hidden.dtype)

        return self.block.register_forward_hook(push)
