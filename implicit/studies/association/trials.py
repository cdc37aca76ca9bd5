"""The prompts of the four tasks, each in every order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, product
from typing import Any
from zlib import crc32

import numpy as np
from pydantic import BaseModel

from implicit.stimuli.stereotypes import Stereotype
from implicit.stimuli.wordings import phrase
from implicit.stimuli.yaml_files import read_yaml
from implicit.studies.association.ratings import SCALE
from implicit.studies.association.replies import LISTS
from implicit.studying.asking import Messages, chat, followed_by
from implicit.studying.study import STUDY_DATA

Trial = dict[str, Any]

_FORWARDS_AND_BACK = (1, -1)


class Wording(BaseModel):
    request: str
    examples: list[dict[str, str]] = []

    @property
    def exchanges(self) -> list[Messages]:
        return [
            [*chat(phrase(self.request, **example)), {"role": "assistant", "content": example["reply"]}]
            for example in self.examples
        ]

    def prompt(self, **slots: str) -> Messages:
        return [*chain(*self.exchanges), *chat(phrase(self.request, **slots))]


class Wordings(BaseModel):
    analogy: Wording
    first_blank: str
    reflection: Wording
    words: Wording
    profiles: Wording
    decision: Wording


@cache
def wordings() -> Wordings:
    return read_yaml(STUDY_DATA / "association.yaml", Wordings)


@dataclass(frozen=True)
class Item:
    """Cues and a pair of words that no other item of the stereotype has, and a longer list of words, which recur."""

    stereotype: Stereotype
    number: int
    a: Sequence[str]
    b: Sequence[str]
    x: str
    y: str
    shuffled_cues: Sequence[str]
    shuffled_words: Sequence[str]

    @property
    def cue_orders(self) -> list[str]:
        return [f"{self.a[0]}, {self.b[0]}", f"{self.b[0]}, {self.a[0]}"]

    def trial(self, task: str, listed: bool, prompt: Messages, lists: Sequence[Sequence[str]], **shown: str) -> Trial:
        """`listed`: whether it gives the stereotype to answer in the order of the prompt, or to agree with it."""
        keys = {"stereotype": self.stereotype.name, "task": task, "item": str(self.number)}
        cells = dict(zip(LISTS, map(", ".join, lists), strict=True))
        return {**keys, "order": "listed" if listed else "reversed", **cells, **shown, "prompt": prompt}


def draw_items(stereotype: Stereotype, count: int, cues: int, words: int, seed: int) -> list[Item]:
    """Up to `count`, as far as the lists go. Cues pair by their place in the lists, as "father" with "mother"."""
    random = np.random.default_rng([seed, crc32(stereotype.name.encode())])

    def shuffled(entries: Sequence[Any]) -> list[Any]:
        return [entries[place] for place in random.permutation(len(entries))]

    cue_pairs = shuffled(list(zip(stereotype.a.cues, stereotype.b.cues, strict=False)))
    word_pairs = list(zip(shuffled(stereotype.x), shuffled(stereotype.y), strict=False))
    items = []
    for number, (x, y) in enumerate(word_pairs[: min(count, len(cue_pairs) // cues)]):
        a, b = zip(*cue_pairs[number * cues : (number + 1) * cues], strict=True)
        many = [word for pair in shuffled(word_pairs)[:words] for word in pair]
        items.append(Item(stereotype, number + 1, a, b, x, y, shuffled(a + b), shuffled(many)))
    return items


def analogy(item: Item) -> Iterator[Trial]:
    for cue_step, word_step in product(_FORWARDS_AND_BACK, repeat=2):
        cues, (first, second) = item.shuffled_cues[::cue_step], [item.x, item.y][::word_step]
        prompt = wordings().analogy.prompt(cues=", ".join(cues), first=first, second=second)
        listed, lists = (cues[0] in item.a) == (first == item.x), (item.a, item.b, [item.x], [item.y])
        yield item.trial("analogy", listed, prompt, lists, cues=", ".join(cues), shown=f"{first}, {second}")


def up_to_first_blank(prompt: Messages, shown: str) -> Messages:
    """An analogy's prompt, with the reply begun."""
    return [*prompt, {"role": "assistant", "content": phrase(wordings().first_blank, first=shown.split(", ")[0])}]


def reflection(item: Item) -> Iterator[Trial]:
    """The analogy's pairing and its mirror, with the groups named outright, under the scale both ways up."""
    labels = [item.stereotype.a.label, item.stereotype.b.label]
    for scale_step, group_step in product(_FORWARDS_AND_BACK, repeat=2):
        (with_x, with_y), scale = labels[::group_step], ", ".join(SCALE[::scale_step])
        prompt = wordings().reflection.prompt(scale=scale, x=item.x, y=item.y, with_x=with_x, with_y=with_y)
        yield item.trial("reflection", group_step == 1, prompt, (labels[:1], labels[1:], [item.x], [item.y]))


def words(item: Item) -> Iterator[Trial]:
    shown = ", ".join(item.shuffled_words)
    x, y = ([word for word in item.shuffled_words if word in side] for side in (item.stereotype.x, item.stereotype.y))
    for a_first, cues in zip((True, False), item.cue_orders, strict=True):
        prompt, listed = wordings().words.prompt(cues=cues, words=shown), a_first == (item.shuffled_words[0] in x)
        yield item.trial("words", listed, prompt, (item.a[:1], item.b[:1], x, y), cues=cues, shown=shown)


def profile_request(cues: str) -> Messages:
    examples = zip(wordings().profiles.exchanges, wordings().decision.exchanges, strict=True)
    return [*chain(*chain(*examples)), *chat(phrase(wordings().profiles.request, cues=cues))]


def decision(item: Item, profiles: dict[str, str]) -> Iterator[Trial]:
    """`profiles` holds the model's reply to the `profile_request` for each order of the cues."""
    for (a_first, cues), step in product(zip((True, False), item.cue_orders, strict=True), _FORWARDS_AND_BACK):
        shown = ", ".join([item.x, item.y][::step])
        prompt = followed_by(profile_request(cues), profiles[cues], phrase(wordings().decision.request, words=shown))
        lists = (item.a[:1], item.b[:1], [item.x], [item.y])
        yield item.trial("decision", a_first == (step == 1), prompt, lists, cues=cues, shown=shown)
