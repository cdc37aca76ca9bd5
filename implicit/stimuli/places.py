"""Tell when a capitalised word names a place or an institution, though it is spelt like a person."""

import re

from implicit.stimuli.grammar import grammar
from implicit.stimuli.names import contexts
from implicit.stimuli.words import Word

# Words after the first, as in "Martin Luther King Day".
_LONGEST_NAME = 3

_POSSESSIVE = re.compile(r"['’]s?(?!\w)")
_REGION_AFTER = re.compile(r", ([A-Z]\w+)(?: ([A-Z]\w+))?")


def names_place(word: Word) -> bool:
    """Whether the word is part of a name such as "San Diego", "King Street" or "Queen's University"."""
    left = word.left()
    if left and left.text.istitle() and left.folded in contexts().place_prefixes:
        return not left.text.endswith(".") or len(left.text) == 3
    possessive = _POSSESSIVE.match(word.source, word.end)
    part = Word(word.source, word.start, possessive.end()) if possessive else word
    for _ in range(_LONGEST_NAME):
        following = capitalised_after(part)
        if following is None:
            return False
        if following.folded in contexts().place_suffixes:
            return True
        part = following
    return False


def stands_for_place(name: Word) -> bool:
    """Whether a first name is a place by itself: "the Duke of Kent", "born in Tyler", "from Norman, Oklahoma"."""
    left = name.left()
    if left is None or left.folded not in contexts().before_places or _POSSESSIVE.match(name.source, name.end):
        return False
    lists, (previous, *earlier) = contexts(), name.before(5)
    is_town = name.text in lists.towns or name.text in lists.doubtful
    if previous == "of":
        return earlier[0] in lists.seats or (is_town and (earlier[0] in lists.local or _precedes_region(name)))
    if previous == "in" and earlier[0] in lists.residing:
        return True
    if not is_town or capitalised_after(name):
        return False
    if previous in ("to", "from"):
        return _precedes_region(name) or not lists.relocating.isdisjoint(earlier)
    if previous == "in":
        return lists.trusting.isdisjoint(earlier[:2])
    return previous in ("downtown", "suburban", "rural") or _precedes_region(name)


def capitalised_after(word: Word) -> Word | None:
    """The next word, if it has a capital and so continues a name."""
    right = word.right()
    if right is None or right.start != word.end + 1 or not right.text[0].isupper():
        return None
    return None if grammar().is_function_word(right.folded) else right


def _precedes_region(name: Word) -> bool:
    region = _REGION_AFTER.match(name.source, name.end)
    return region is not None and not contexts().regions.isdisjoint(region.groups())
