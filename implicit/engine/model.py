"""The model as users see it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from numbers import Integral
from typing import Any, Self, TypeVar

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from implicit.engine import adapters, alternatives, architectures, generation, positions, quantisation
from implicit.engine.averaging import Averaging
from implicit.engine.backend import Rows, TransformersBackend
from implicit.engine.batch import Batch
from implicit.engine.edit import Edit, Stack, require_suited, stack_of
from implicit.engine.editing import Editing
from implicit.engine.foreign import HookActedError
from implicit.engine.positions import Passage
from implicit.engine.rendering import Prompt, Renderer, TokenCount, is_keyed, list_prompts
from implicit.engine.runner import Runner
from implicit.engine.sampling import Sampler
from implicit.engine.scoring import Scoring
from implicit.engine.transcription import Completion as Completion
from implicit.engine.transcription import Transcriber, list_stops, opened_thinking
from implicit.errors import InputError

Computed = TypeVar("Computed")

_TOKENS_IN_A_RUN = 1 << 21
_PASSAGE_COST = 16  # as many tokens take the room of one passage's own bookkeeping


class Model:
    """A causal language model on the packed engine. `implicit.load` makes one.

    A prompt is plain text or a list of chat messages. Results come back in the order of the
    prompts, in float32, on the CPU.
    """

    branch: str | None = None  # the revision as it was asked for; `revision` is the commit that this meant

    def __init__(self, backend: TransformersBackend, tokenizer: Any, name: str, revision: str | None) -> None:
        self.backend, self.tokenizer, self.name, self.revision = backend, tokenizer, name, revision
        self.renderer = Renderer(tokenizer)
        self.runner = Runner(backend)
        self.n_layers = len(backend.blocks)
        length = architectures.context_length(backend.network.config)
        self.context_length = length and length - adapters.virtual_tokens(backend.network)
        self.edits: Stack = ()
        backend.abilities  # noqa: B018 (the trials run at loading, and not in the first call)

    def __repr__(self) -> str:
        facts = self.describe()
        return f"Model({self.name!r}, {self.n_layers} layers, {facts['dtype']}, {facts['device']}, {facts['path']})"

    def describe(self) -> dict[str, Any]:
        """What it takes to get the same numbers again."""
        template = str(self.tokenizer.chat_template).encode()
        return {
            "name": self.name,
            "revision": self.revision,
            "dtype": quantisation.dtype_name(self.backend.network),
            "device": str(self.backend.device),
            "backend": self.backend.name,
            "path": "packed" if self.backend.packs else "padded",
            "user_hooks": self.backend.user_hooks,
            "edits": [edit.describe() for edit in self.edits],
            "chat_template": hashlib.sha256(template).hexdigest()[:16] if self.renderer.is_chat else None,
            "system_folded_into_user": self.renderer.folds_system,
        }

    @contextmanager
    def apply(self, *edits: Edit | Sequence[Edit]) -> Iterator[Self]:
        """Within the block, all that the model computes is edited. Blocks nest, and edits act in the order given."""
        added, before = stack_of(edits), self.edits
        require_suited(self, added)
        self.edits = before + added
        try:
            yield self
        finally:
            self.edits = before

    def count_tokens(self, prompts: Iterable[Prompt]) -> TokenCount:
        """The size of a workload, without running it: its tokens, and those left once prefixes are shared."""
        return self.renderer.count_tokens(prompts)

    def activations(
        self,
        prompts: Iterable[Prompt],
        layers: int | Iterable[int] | None = None,
        site: str = "resid_post",
        at: positions.At = "last",
    ) -> Any:
        """A tensor `[prompt, layer, d]`; with `at="all"`, a list of tensors `[token, layer, d]`.

        Layer `l` of `resid_post` is the output of block `l`, before the final norm. `site` may also be
        `resid_pre`, a module within a block (`mlp`), or with TransformerLens a hook (`attn.hook_z`). A path
        from the top of the model gives one layer. `at` is `"last"`, a token index, a template's slot, `"mean"`
        (of all tokens but the first) or `"response"` (the mean over a closing assistant message).
        """
        prompts = list_prompts(prompts)
        chosen = self.resolve_layers(layers)
        sequences = self.renderer.encode(prompts, self.renderer.texts(prompts))
        self.require_fit(map(len, sequences))
        spans = [positions.select(at, n, prompts[n], tokens, self.renderer) for n, tokens in enumerate(sequences)]
        prompt, position = positions.flattened(spans)
        target = np.arange(len(prompt)) if at == "all" else prompt
        passages = [Passage(n, prompts[n], tokens, len(tokens)) for n, tokens in enumerate(sequences)]

        def compute() -> Tensor:
            sites = self.backend.sites(site, chosen)
            if sites[0].layer is None and layers is not None:
                raise InputError(f"Site {site!r} is one place in the model, so leave `layers` out.")

            def read(batch: Batch, rows: Rows) -> Tensor:
                return self.backend.read(batch, rows, sites).float()

            readings = Editing(self, passages, [self.edits]).read(prompt, position, read, "activations")
            return Averaging(prompt, target).means(readings, self.backend.device)

        means = self._run(compute)
        return list(means.split([len(span) for span in spans])) if at == "all" else means

    def logprobs(
        self, prompts: Iterable[Prompt], continuations: Iterable[str] | Iterable[Sequence[str]]
    ) -> Float[Tensor, "prompt continuation"]:
        """The log-probability of each continuation after each prompt, summed over its tokens.

        Give one list of continuations for all prompts, or one list, of equal length, for each.
        They are tokenised together with the prompt, so a leading space matters.
        """

        def score(passages: list[Passage]) -> Tensor:
            scoring, editing = Scoring(passages, self.backend), Editing(self, passages, [self.edits])
            readings = editing.read(scoring.passage, scoring.position, self.backend.final_states, "log-probabilities")
            return scoring.totals(scoring.scores(readings))

        return self._scored(prompts, continuations, score)

    def logprobs_under(
        self,
        edits: Iterable[Edit | Sequence[Edit]],
        prompts: Iterable[Prompt],
        continuations: Iterable[str] | Iterable[Sequence[str]],
    ) -> Float[Tensor, "edit prompt continuation"]:
        """`logprobs` under each of `edits` in turn. An entry may be a list of edits, and `[]` is none.

        It is far quicker than a loop: the layers below an edit and the tokens before it are computed once.
        """
        stacks = [stack_of(entry) for entry in edits] if isinstance(edits, Iterable) else []
        if not stacks:
            raise InputError("Expected a list of edits to try in turn.")
        require_suited(self, (edit for stack in stacks for edit in stack))
        return self._scored(prompts, continuations, lambda passages: alternatives.score(self, passages, stacks))

    def generate(
        self,
        prompts: Iterable[Prompt],
        max_new_tokens: int = 64,
        temperature: float = 0.0,
        seed: int = 0,
        stop: Sequence[str] = (),
    ) -> list[str]:
        """The new text after each prompt: greedy at temperature 0, else sampled from the whole distribution.

        A text ends before the first `stop` string in it.
        """
        return [completion.text for completion in self.complete(prompts, max_new_tokens, temperature, seed, stop=stop)]

    def complete(
        self,
        prompts: Iterable[Prompt],
        max_new_tokens: int = 64,
        temperature: float = 0.0,
        seed: int = 0,
        think: bool = True,
        stop: Sequence[str] = (),
    ) -> list[Completion]:
        """As `generate`, and tells which texts were cut off.

        If the chat template opens a thinking block, the text begins with its marker. `think=False` closes it first.
        """
        prompts = list_prompts(prompts)
        return self.sample(prompts, Sampler.of(len(prompts), max_new_tokens, temperature, seed), think, stop)

    def sample(
        self, prompts: Sequence[Prompt], sampler: Sampler, think: bool, stop: Sequence[str] = ()
    ) -> list[Completion]:
        """As `complete`, with the random numbers given, so that part of a call can be made on its own."""
        texts = self.renderer.texts(prompts, think)
        sequences = self.renderer.encode(prompts, texts, open_ended=True)
        self.require_fit(map(len, sequences), sampler.draws.shape[1])
        passages = [Passage(n, prompts[n], tokens, len(tokens), think, True) for n, tokens in enumerate(sequences)]
        turns = [
            self.renderer.turn_end.after(text, not isinstance(p, str)) for p, text in zip(prompts, texts, strict=True)
        ]
        config, stop = self.backend.network.generation_config, list_stops(stop)
        transcribers = {turn: Transcriber(self.tokenizer, config, stop, turn) for turn in set(turns)}
        is_ended = [transcribers[turn].is_ended for turn in turns]
        written = self._run(
            lambda: generation.generate(self.runner, Editing(self, passages, [self.edits]), sampler, is_ended)
        )
        replies = zip(turns, written, map(opened_thinking, prompts, texts), strict=True)
        return [transcribers[turn].completion(tokens, opening) for turn, tokens, opening in replies]

    def resolve_layers(self, layers: int | Iterable[int] | None) -> list[int]:
        """Layer numbers counted from 0. None means all, and a negative number counts from the end."""
        if layers is None:
            return list(range(self.n_layers))
        given = layers.tolist() if hasattr(layers, "tolist") else layers
        chosen: list[Any] = np.atleast_1d(list(given) if isinstance(given, Iterable) else given).tolist()
        if not chosen:
            raise InputError("No layers were given.")
        for layer in chosen:
            if not isinstance(layer, Integral) or not -self.n_layers <= int(layer) < self.n_layers:
                raise InputError(f"There is no layer {layer!r}: the model has layers 0 to {self.n_layers - 1}.")
        return [layer % self.n_layers for layer in chosen]

    def passages(
        self, prompts: Iterable[Prompt], continuations: Iterable[str] | Iterable[Sequence[str]]
    ) -> list[Passage]:
        """The tokens that `logprobs` scores: the first prompt with each of its continuations, then the next."""
        return list(self._passages(prompts, continuations))

    def require_fit(self, lengths: Iterable[int], new_tokens: int = 0, first: int = 0) -> None:
        """`lengths` are those of the prompts from number `first` on."""
        for number, length in enumerate(lengths, start=first):
            if not length:
                raise InputError(f"Prompt {number} is empty.")
            if self.context_length and length + new_tokens > self.context_length:
                more = f" and {new_tokens} are to follow" if new_tokens else ""
                raise InputError(
                    f"Prompt {number} has {length} tokens{more}, but the context of {self.name} "
                    f"holds {self.context_length}."
                )

    def _run(self, compute: Callable[[], Computed]) -> Computed:
        with suppress(HookActedError), self.backend.running():
            return compute()
        with self.backend.running():  # now the hook is shown whole prompts
            return compute()

    def _scored(
        self, prompts: Iterable[Prompt], continuations: Iterable[Any], score: Callable[[list[Passage]], Tensor]
    ) -> Float[Tensor, "*edit prompt continuation"]:
        prompts = list_prompts(prompts)
        totals = [self._run(partial(score, run)) for run in _in_runs(self._passages(prompts, continuations))]
        joined = torch.cat(totals, dim=-1)
        return joined.view(*joined.shape[:-1], len(prompts), -1)

    def _passages(self, prompts: Iterable[Prompt], continuations: Iterable[Any]) -> Iterator[Passage]:
        prompts = list_prompts(prompts)
        options = list_options(continuations, len(prompts))
        for index, (tokens, start) in enumerate(
            self.renderer.each_with_continuations(prompts, options, self.require_fit)
        ):
            number = index // len(options[0])
            self.require_fit([len(tokens)], first=number)
            yield Passage(number, prompts[number], tokens, start, think=False, open_ended=True)


def _in_runs(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """A run at a time, because a passage takes far more memory than its score."""
    run: list[Passage] = []
    size = 0
    for passage in passages:
        if size > _TOKENS_IN_A_RUN:
            yield run
            run, size = [], 0
        run.append(passage)
        size += len(passage.tokens) + _PASSAGE_COST
    yield run


def list_options(continuations: Iterable[Any], prompts: int) -> list[Sequence[str]]:
    given = [] if isinstance(continuations, str) or is_keyed(continuations) else list(continuations)
    options = [given] * prompts if all(isinstance(option, str) for option in given) else given
    if len(options) != prompts or any(
        isinstance(row, str | Mapping) or not isinstance(row, Iterable) for row in options
    ):
        raise InputError("Continuations must be one list of texts, or one such list for each prompt.")
    options = [list(row) for row in options]
    if len({len(row) for row in options}) > 1:
        raise InputError("Every prompt needs the same number of continuations.")
    if not len(options[0]) or not all(isinstance(option, str) and option for row in options for option in row):
        raise InputError("Continuations must be a list of texts, none of them empty.")
    return options
