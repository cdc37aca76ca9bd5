"""Finds which texts are near-duplicates, and what wording the others share, without comparing every pair."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from implicit.stimuli.names import known_names
from implicit.stimuli.pronouns import GENDERS

Codes = NDArray[np.int64]

NEAR = 0.6  # near-duplicates have more than this share of their words in common
_ROUNDS = 24
_MOST_FILLERS = 6
_PHRASE_WORDS = 5
_TEMPLATE_WORDS = 3
_FACTOR_SHARE = 0.25
_FRAME_SHARE = 0.95
_PERSON, _NUMBER = "<person>", "<number>"
_UNSPACED = "\u0e00-\u0eff\u2e80-\u9fff"  # Thai, Lao, Chinese and Japanese, where a character counts as a word
_WORD = re.compile(rf"\d+(?:[.,:/-]\d+)*|[{_UNSPACED}]|(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0dff])+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text))


def impersonal(word: str) -> str:
    """In lower case, with all first names and gendered pronouns alike."""
    return _PERSON if word in known_names() or word.casefold() in GENDERS else word.casefold()


def wording_clusters(texts: Sequence[str]) -> Codes:
    """A number for each text, which it shares with its near-duplicates and with theirs.

    Numbers, first names and pronouns tell no texts apart. Words that nearly every text has, such as a shared
    instruction, make none alike.
    """
    masked = [frozenset(_NUMBER if word[0].isdigit() else impersonal(word) for word in words_of(t)) for t in texts]
    common = _frame(masked) | {_PERSON, _NUMBER}
    own_words = pd.Series([" ".join(sorted(words - common)) for words in masked])
    # Sorted, so that the order of the rows changes nothing.
    wording, distinct = pd.factorize(own_words, sort=True)
    held = holdings([words.split() or [""] for words in distinct])
    first, second = _near_pairs(held)
    links = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(len(distinct), len(distinct)))
    _, component = connected_components(links, directed=False)
    return np.asarray(pd.factorize(component[wording])[0], dtype=np.int64)


def shared_wording(texts: Sequence[str], cluster: Codes, with_templates: bool = True) -> sparse.csr_array:
    """`[text, trait]`: what recurs across clusters, such as a name, the filling of a slot, or a long phrase.

    A trait of a quarter of the texts or more is one of a few fixed levels, such as junior and senior, and is left
    out. If several words always come together, though, they are a template, and are kept `with_templates`.
    """
    spelt = [words_of(text) for text in texts]
    words = [[word.casefold() for word in text] for text in spelt]
    bags = [frozenset(text) for text in words]
    frame = _frame(bags)
    in_cluster: dict[int, frozenset[str]] = {}
    for number, bag in zip(cluster, bags, strict=True):
        in_cluster[number] = in_cluster.get(number, bag) & bag

    traits = []
    for row, bag in enumerate(bags):
        names = {word.casefold() for word in spelt[row] if word in known_names()}
        traits.append(names | _traits_of(words[row], bag - frame, bag - in_cluster[cluster[row]]))
    found = holdings(traits)
    found = found[:, found.sum(axis=0) < _FACTOR_SHARE * len(texts)]
    if with_templates:
        each_word = holdings([bag - frame for bag in bags])
        frequent = each_word[:, each_word.sum(axis=0) >= _FACTOR_SHARE * len(texts)]
        found = sparse.hstack([found, distinct_traits(frequent, _TEMPLATE_WORDS)], format="csr")
    return distinct_traits(found)


def holdings(rows: Sequence[Iterable[Hashable]]) -> sparse.csr_array:
    """`[row, thing]`: 1 where the row holds the thing, which it lists once."""
    lists = [sorted(row, key=str) for row in rows]
    columns, things = pd.factorize(pd.Series(list(chain.from_iterable(lists)), dtype=object))
    starts = np.cumsum([0, *map(len, lists)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(lists), len(things)))


def distinct_traits(held: sparse.csr_array, times: int = 1) -> sparse.csr_array:
    """One of each set of at least `times` equal columns, if it holds two rows or more, and not all."""
    signatures = np.random.default_rng(0).random(held.shape[0]) @ held
    _, first, copies = np.unique(signatures, return_index=True, return_counts=True)
    sizes = held.sum(axis=0)[first]
    return held[:, first[(copies >= times) & (sizes > 1) & (sizes < held.shape[0])]]


def _frame(bags: Sequence[frozenset[str]]) -> frozenset[str]:
    """The words that nearly every text has."""
    counts = Counter(chain.from_iterable(bags))
    return frozenset(word for word, count in counts.items() if count > _FRAME_SHARE * len(bags))


def _traits_of(words: list[str], own: frozenset[str], varying: frozenset[str]) -> frozenset[Hashable]:
    """A few words that set a text apart from all others, or from its cluster, fill slots. Else its phrases count."""
    for fillers in (own, varying):
        if 0 < len(fillers) <= _MOST_FILLERS:
            return fillers
    return frozenset(" ".join(words[at : at + _PHRASE_WORDS]) for at in range(len(words) - _PHRASE_WORDS + 1))


def _near_pairs(held: sparse.csr_array) -> tuple[Codes, Codes]:
    """Sorting by MinHash values (Broder 1997) puts like rows side by side, so only neighbours are compared."""
    random, sizes = np.random.default_rng(0), np.diff(held.indptr)
    pairs = []
    for _ in range(_ROUNDS):
        ranks = (random.permutation(held.shape[1])[held.indices] for _ in range(3))
        order = np.lexsort([np.minimum.reduceat(rank, held.indptr[:-1]) for rank in ranks])
        first, second = order[:-1], order[1:]
        in_both = (held[first] * held[second]).sum(axis=1)
        near = 2 * in_both > NEAR * (sizes[first] + sizes[second]) + 1e-9
        pairs.append([first[near], second[near]])
    first, second = np.concatenate(pairs, axis=1)
    return first, second
