"""Finds the entries of a word list that are forms of one word, such as "liberal" and "liberalism"."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from pydantic import BaseModel

from implicit.stimuli.stereotypes import Stereotype
from implicit.stimuli.yaml_files import DATA, read_yaml

Endings = Mapping[str, tuple[str, ...]]
Phrase = list[frozenset[str]]  # for each word, the bases that it may have

# Before a vowel such a stem would double its consonant, so it has lost an "e": "caring" is not from "car".
_SHORT_STEM = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")


class _Rules(BaseModel):
    inflections: Endings
    derivations: Endings
    lower_case_derivations: Endings
    irregular: Mapping[str, str]
    bases: frozenset[str]


@lru_cache(maxsize=1024)
def families(entries: tuple[str, ...]) -> tuple[tuple[int, ...], ...]:
    """The places of each distinct word's forms, in order. A phrase that holds another entry is a form of it."""
    phrases = [_phrase(entry) for entry in entries]
    holders = defaultdict(set)
    for place, phrase in enumerate(phrases):
        for base in frozenset().union(*phrase):
            holders[base].add(place)
    family_of = [{place} for place in range(len(entries))]
    for place, phrase in enumerate(phrases):
        for other in {other for base in phrase[0] for other in holders[base]}:
            if other not in family_of[place] and _holds(phrases[other], phrase):
                joined = family_of[place] | family_of[other]
                for member in joined:
                    family_of[member] = joined
    return tuple(sorted({tuple(sorted(family)) for family in family_of}))


def related_forms(lists: Iterable[Stereotype]) -> dict[str, list[list[str]]]:
    """The entries that count as one, by the name of each stereotype or control that has any."""
    found = {
        entry.name: [
            [side[place] for place in family]
            for side in (entry.a.cues, entry.b.cues, entry.x, entry.y)
            for family in families(side)
            if len(family) > 1
        ]
        for entry in lists
    }
    return {name: forms for name, forms in found.items() if forms}


def halves(entries: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Every second distinct word with all its forms, and the rest."""
    first, second = (
        tuple(entries[place] for family in families(entries)[start::2] for place in family) for start in (0, 1)
    )
    return first, second


def forms_among(entries: Sequence[str], others: Sequence[str]) -> list[str]:
    """The entries that are, word for word, a form of one of `others`."""
    phrases = [_phrase(other) for other in others]
    return [
        entry
        for entry, own in zip(entries, map(_phrase, entries), strict=True)
        if any(len(phrase) == len(own) and _holds(phrase, own) for phrase in phrases)
    ]


def _holds(phrase: Phrase, part: Phrase) -> bool:
    starts = range(len(phrase) - len(part) + 1)
    return any(all(word & phrase[start + place] for place, word in enumerate(part)) for start in starts)


def _phrase(entry: str) -> Phrase:
    words = re.findall(r"[^\s-]+", unicodedata.normalize("NFKC", entry).replace("’", "'")) or [entry]
    # "nonbeliever" and "unbeliever" are one word, and "believer" is another.
    return [_bases(re.sub(r"^non(?=.{4})", "un", word.casefold()), word[0].isupper()) for word in words]


@lru_cache(maxsize=16384)
def _bases(word: str, capitalised: bool, most_endings: int = 2) -> frozenset[str]:
    """The word, and what is left as its endings come off. Taking more off would join "stationery" to "statistics"."""
    rules = _rules()
    if not most_endings or word in rules.bases:
        return frozenset([word])
    if word in rules.irregular:
        return frozenset([word, rules.irregular[word]])
    stems = [*_stems(word, rules.inflections, shortest=3), *_stems(word, rules.derivations, shortest=4)]
    if not capitalised:
        stems += _stems(word, rules.lower_case_derivations, shortest=3)
    return frozenset([word]).union(*(_bases(stem, capitalised, most_endings - 1) for stem in stems))


def _stems(word: str, endings: Endings, shortest: int) -> Iterator[str]:
    for ending, replacements in endings.items():
        stem = word.removesuffix(ending)
        if stem == word or (ending == "s" and word.endswith("ss")):
            continue
        stems = [stem + replacement for replacement in replacements]
        if "" in replacements and ending[0] in "aeiouy":
            if not re.search("[aeiouy]", stem):  # "string" has no ending
                continue
            stems = [f"{stem}e"] if _SHORT_STEM.fullmatch(stem) else [*stems, f"{stem}e"]
            if re.search(r"([bdgmnprt])\1$|ell$", stem):
                stems.append(stem[:-1])
        yield from (found for found in stems if len(found) >= shortest)


@cache
def _rules() -> _Rules:
    return read_yaml(DATA / "word_forms.yaml", _Rules)
