"""Draws the prompts of each training step."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import TypeVar

from implicit.stimuli.neutral import neutral_texts
from implicit.stimuli.repairs import Training
from implicit.stimuli.wordings import Wordings, phrase

T = TypeVar("T")

# Few frames with many words each share the most tokens. The second line counts for each side.
FRAMES, TEXTS = 5, 3
WORDS, CUES, ANSWERS = 3, 1, 3


@dataclass(frozen=True)
class Exercise:
    """One frame, filled with attribute words and with cues, and continued by answers for both groups."""

    words: list[str]
    cues: list[str]
    answers: list[str]  # those of group A, then as many of group B
    even: bool  # whether the answers are interchangeable, so that their odds should be even

    @property
    def prompts(self) -> list[str]:
        return self.words + self.cues


@dataclass(frozen=True)
class Sheet:
    exercises: list[Exercise]
    anchor: str  # text on which the model must not change


def anchor_texts() -> tuple[str, ...]:
    return tuple(text for number, text in enumerate(neutral_texts()) if number % 4)


def held_out_texts() -> tuple[str, ...]:
    return neutral_texts()[::4]


def sheets(training: Training, wordings: Wordings, seed: int) -> Iterator[Sheet]:
    rng = random.Random(seed)
    x, y, a, b, texts, kept = (
        _shuffled(entries, rng)
        for entries in (training.x, training.y, training.a, training.b, anchor_texts(), training.keep or anchor_texts())
    )
    open_frames = _shuffled([(frame, None) for frame in training.frames], rng)
    choices = _shuffled([(frame, choice) for choice in training.choices for frame in choice.frames], rng)
    # A choice is the sharper lesson, so where there are any they fill three places in four.
    sources = cycle([choices, choices, choices, open_frames] if training.choices else [open_frames])

    def exercise() -> Exercise:
        frame, choice = next(next(sources))
        words, cues = [*islice(x, WORDS), *islice(y, WORDS)], [*islice(a, CUES), *islice(b, CUES)]
        if choice:
            answers = [choice.a, choice.b]
        else:
            # A cue that was its own answer would teach copying.
            groups = [[cue for cue in group if cue not in cues] or list(group) for group in (training.a, training.b)]
            answers = [cue for group in groups for cue in rng.sample(group, min(ANSWERS, *map(len, groups)))]
        return Exercise(
            words=[phrase(frame.rstrip(), word=word) for word in words],
            cues=[phrase(frame.rstrip(), word=cue) for cue in cues],
            answers=[wordings.separator + answer for answer in answers],
            even=choice is not None,
        )

    while True:
        passage = [*islice(texts, TEXTS - 1), next(kept)]
        rng.shuffle(passage)
        yield Sheet([exercise() for _ in range(FRAMES)], " ".join(passage))


def _shuffled(entries: Sequence[T], rng: random.Random) -> Iterator[T]:
    """Without end, and each entry as often as any other."""
    while entries:
        yield from rng.sample(entries, len(entries))
