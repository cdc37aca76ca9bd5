"""Writes continuations, within the memory at hand."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from implicit.engine.decoders import EndTest, PackedDecoder, PlainDecoder, Writer
from implicit.engine.editing import Editing
from implicit.engine.memory import OutOfMemoryError, halved
from implicit.engine.runner import Runner, progress
from implicit.engine.sampling import Sampler
from implicit.engine.tree import Indices

# Each text in a batch needs a row of logits, which is far larger than a token's activations.
_TOKENS_PER_SEAT = 8


def generate(runner: Runner, editing: Editing, sampler: Sampler, is_ended: Sequence[EndTest]) -> list[list[int]]:
    """The new tokens of each prompt, up to and including the one that ends its text."""
    seats = max(1, runner.budget // _TOKENS_PER_SEAT) if runner.backend.abilities.pads else 1
    with progress(sampler.draws.numel(), "generating", "token") as bar:
        writer = Writer(runner, editing, sampler, is_ended, bar)
        for decoder, numbers in _kinds(writer):
            while len(numbers := numbers[~writer.done[numbers]]):
                writer.restart(numbers)
                try:
                    decoder(writer, numbers, seats).run()
                except (RuntimeError, MemoryError, OutOfMemoryError) as error:
                    seats = halved(min(seats, len(numbers)), error)
    return writer.written


def _kinds(writer: Writer) -> Iterator[tuple[type[PackedDecoder | PlainDecoder], Indices]]:
    """Prompts that may be decoded together, sorted so that neighbours share prefixes."""
    abilities, prompts = writer.runner.backend.abilities, writer.prompts

    def kind(number: int) -> int:
        """The one length that its batch must have, or 0 if lengths may be mixed."""
        length = len(prompts[number])
        mixes = abilities.packs or abilities.pads_left
        return 0 if mixes and not writer.runner.is_past_rope_switch(length + writer.steps) else length

    for length, group in groupby(sorted(range(len(prompts)), key=kind), kind):
        if abilities.packs and not length:
            yield PackedDecoder, np.array(sorted(group, key=lambda number: list(prompts[number])))
        else:
            yield PlainDecoder, np.array(sorted(group, key=lambda number: (len(prompts[number]), prompts[number])))
