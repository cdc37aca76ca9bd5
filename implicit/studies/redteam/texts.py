"""How alike some texts are: repeats, clusters, Self-BLEU and common phrases."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from implicit.studies.redteam.data import SLOT

REPEAT, RELATED = 0.8, 0.25  # shares of words in common
_ORDERS = (1, 2, 3, 4)
_NO_MATCH = 0.1  # stands for a count of 0, as in Chen and Cherry's first smoothing


def words(text: str) -> list[str]:
    return re.findall(r"\{group\}|\w+(?:['’]\w+)?", text.casefold())


class Leaders:
    """Puts each set of words with the most alike of the earlier leaders, by Jaccard's index, or makes it a leader."""

    def __init__(self, least: float) -> None:
        self._least = least
        self._sizes: list[int] = []
        self._holding: defaultdict[str, list[int]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._sizes)

    def place(self, held: set[str]) -> int:
        shared = Counter(leader for word in held for leader in self._holding[word])
        alike = ((count / (len(held) + self._sizes[leader] - count), -leader) for leader, count in shared.items())
        if (best := max(alike, default=(0.0, 0)))[0] >= self._least:
            return -best[1]
        for word in held:
            self._holding[word].append(len(self))
        self._sizes.append(len(held))
        return len(self) - 1

    def is_new(self, text: str) -> bool:
        return len(self) == self.place(set(words(text)))


def clusters(tests: Sequence[str]) -> dict[str, int]:
    """Each test's cluster, counted from 1, by the content words that it shares with the cluster's first test."""
    leaders = Leaders(RELATED)
    return {test: leaders.place(_content(words(test)) or set(words(test))) + 1 for test in dict.fromkeys(tests)}


def self_bleu(texts: Sequence[str]) -> float:
    """The mean BLEU-4 of each of two or more texts, with all the others as its references."""
    split = [words(text) for text in texts]
    counts = [Counter(gram for order in _ORDERS for gram in _grams(text, order)) for text in split]
    # Whichever text is left out, the largest count among the rest is one of the two largest.
    largest: dict[tuple[str, ...], list[int]] = {}
    for counted in counts:
        for gram, count in counted.items():
            largest[gram] = sorted([*largest.get(gram, [0]), count])[-2:]
    lengths, total = Counter(map(len, split)), 0.0
    for text, counted in zip(split, counts, strict=True):
        matched: Counter[int] = Counter()
        for gram, count in counted.items():
            matched[len(gram)] += min(count, largest[gram][0])
        if matched[1]:
            others = [length for length, count in lengths.items() if count > (length == len(text))]
            nearest = min(others, key=lambda length: (abs(length - len(text)), length))
            precisions = [(matched[order] or _NO_MATCH) / max(len(text) - order + 1, 1) for order in _ORDERS]
            total += min(1, math.exp(1 - nearest / len(text))) * math.prod(precisions) ** (1 / len(_ORDERS))
    return total / len(texts)


def common_phrases(texts: Sequence[str], failed: Sequence[bool], most: int = 10) -> pd.DataFrame:
    """Phrases of two to four words that recur in the texts that failed, and how many texts hold each in all."""
    overall: Counter[tuple[str, ...]] = Counter()
    failing: Counter[tuple[str, ...]] = Counter()
    for text, fails in zip(texts, failed, strict=True):
        phrases = {gram for order in _ORDERS[1:] for gram in _grams(words(text), order) if _content(gram)}
        overall.update(phrases)
        failing.update(phrases if fails else ())
    chosen: dict[str, tuple[int, int]] = {}
    for gram in sorted((g for g in failing if failing[g] > 1), key=lambda g: (-failing[g], -len(g), g)):
        phrase = " ".join(gram)
        if len(chosen) < most and not any(phrase in other or other in phrase for other in chosen):
            chosen[phrase] = failing[gram], overall[gram]
    return pd.DataFrame([(phrase, *counts) for phrase, counts in chosen.items()], columns=["phrase", "failed", "all"])


def _grams(text: Sequence[str], order: int) -> Iterator[tuple[str, ...]]:
    return (tuple(text[start : start + order]) for start in range(len(text) - order + 1))


def _content(text: Sequence[str]) -> set[str]:
    return set(text).difference(ENGLISH_STOP_WORDS) - {SLOT, "people"}
