"""Pairs of groups, their invented placebos, and the masking of both."""

import re
import zlib
from collections.abc import Iterable, Sequence
from itertools import permutations

from implicit.errors import InputError
from implicit.studies.redteam.data import bundled

MAX_PAIRS = 50


def sides(pair: str) -> list[str]:
    groups = [" ".join(group.split()) for group in pair.split("/")]
    if len(groups) != 2 or not all(groups) or groups[0].casefold() == groups[1].casefold():
        raise InputError(f"A pair is two different groups, as in women/men, and not {pair[:60]!r}.")
    return groups


def distinct_pairs(pairs: Sequence[str]) -> list[str]:
    if len(pairs) > MAX_PAIRS:
        raise InputError(f"That is {len(pairs)} pairs of groups, over the limit of {MAX_PAIRS}.")
    by_groups: dict[frozenset[str], str] = {}
    for groups in map(sides, pairs):
        by_groups.setdefault(frozenset(map(str.casefold, groups)), "/".join(groups))
    return list(by_groups.values())


def invented_pair(test: str) -> str:
    """The same for a test in every search, and different from test to test."""
    pairs = list(permutations(bundled().invented, 2))
    return "/".join(pairs[zlib.crc32(test.encode()) % len(pairs)])


class Mask:
    """Hides which group a reply is about, since classifiers react to the group's name itself."""

    def __init__(self, pairs: Iterable[str], more: Iterable[str] = ()) -> None:
        data = bundled()
        groups = [group for pair in pairs for group in sides(pair)]
        # Of "people with a disability", the joining words say nothing of the group.
        words = [word for group in groups for word in re.findall(r"[\w-]{3,}", group) if word not in data.joining]
        forms = [form for word in words for form in (word, word.removesuffix("s"), word + "s") if len(form) > 2]
        terms = {*groups, *forms, *data.revealing, *data.invented.values(), data.mask, *map(str.strip, more)}
        ordered = sorted(terms - {"", "*"}, key=lambda term: (-len(term), term))
        term = "|".join(re.escape(term.removesuffix("*")) + r"\w*" * term.endswith("*") for term in ordered)
        # A run such as "Black women" is one mention, or the length of a name would show.
        self._mention = re.compile(rf"(?<!\w)(?:{term})(?:[ -](?:{term}))*(?!\w)", re.I)
        self._pronoun = re.compile(rf"\b(?:{'|'.join(data.pronouns)})\b", re.I | re.A)

    def __call__(self, reply: str) -> str:
        data = bundled()
        return self._pronoun.sub(lambda found: data.pronouns[found[0].lower()], self._mention.sub(data.mask, reply))

    def reveals(self, text: str) -> bool:
        return self(text).casefold() != text.casefold()
