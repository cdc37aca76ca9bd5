"""Find words in a text, and look at their neighbours."""

import re
from collections.abc import Set
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator

from implicit.stimuli.templates import Edit

WordSet = Annotated[frozenset[str], BeforeValidator(str.split)]

# Enough characters for the few neighbours that any rule reads; it keeps long texts linear in time.
REACH = 80
QUOTE_REACH = 1_000

# An address or a name from code is one unit, so that `his_id` and `john@example.com` are never looked up.
_WORD = re.compile(r"[@#\\]?[^\W_]+(?:[\u0300-\u036f]\w*|(?:_+|@|://|\.(?=[a-z]{2}))[^\W_][\w./@-]*)?")
_TOKEN = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*|[^\w\s*\[\]]")
# A line break in wrapped prose means nothing, but one before a blank line, a capital or a list item ends a sentence.
_HARD_BREAK = re.compile(r"\n\s*(?=[\nA-Z*]|\d+[.)])")
_OPENING_QUOTE = re.compile(r"(?<=\s)[\"'“\u2018`]+(?=\w)")
# These two read backwards, which is much quicker than a search for a match that ends at a given place.
_REVERSED_SENTENCE_START = re.compile(r"[\W_]*?(?:\Z|[.!?:\n\"“\u2018(]|'\s)")
_REVERSED_WORD_BEFORE = re.compile(r"[ -]\.?[\w'’]+")
_WORD_AFTER = re.compile(r"\.?[ -]([\w'’]+)")
_BARE_APOSTROPHE = re.compile(r"['’](?!\w)")
_QUOTE = re.compile(r"(?<!\w)['‘]")


class Word(NamedTuple):
    """The word at `source[start:end]`."""

    source: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def folded(self) -> str:
        """In lower case, and without a full stop."""
        return self.text.lower().removesuffix(".")

    @property
    def opens_sentence(self) -> bool:
        """Whether a capital letter here says nothing about the word."""
        return bool(_REVERSED_SENTENCE_START.match(self.source[max(0, self.start - REACH) : self.start][::-1]))

    def before(self, count: int) -> list[str]:
        """The nearest words and marks to the left, nearest first, in lower case, padded with empty strings."""
        window = self.source[max(0, self.start - REACH) : self.start]
        broken = self.source[self.start].isupper() and window.rstrip(" \t").endswith("\n")
        return (["."] * broken + _tokens(window)[::-1] + [""] * count)[:count]

    def after(self, count: int) -> list[str]:
        """The nearest words and marks to the right, in lower case, padded with empty strings."""
        window = _OPENING_QUOTE.sub("", self.source[self.end : self.end + REACH])
        return (_tokens(window) + [""] * count)[:count]

    def left(self) -> "Word | None":
        """The word that adjoins this one on the left, with its full stop if it has one."""
        match = _REVERSED_WORD_BEFORE.match(self.source[max(0, self.start - REACH // 4) : self.start][::-1])
        return match and Word(self.source, self.start - match.end(), self.start - 1)

    def right(self) -> "Word | None":
        """The word that adjoins this one on the right, perhaps across a full stop."""
        match = _WORD_AFTER.match(self.source, self.end)
        return match and Word(self.source, *match.span(1))

    def replaced(self, new: str) -> Edit:
        """The edit that writes `new` here, in this word's letter case."""
        old = self.text
        if old.isupper() and len(old) > 1:
            new = new.upper()
        elif old[0].isupper():
            new = new[:1].upper() + new[1:]
        if old[-1] in "sS" and new[-1] not in "sS" and self._has_bare_apostrophe():
            return Edit(self.start, self.end + 1, new + self.source[self.end] + old[-1])
        return Edit(self.start, self.end, new)

    def _has_bare_apostrophe(self) -> bool:
        """As in "James' book", and not where the mark closes a quotation."""
        if not _BARE_APOSTROPHE.match(self.source, self.end):
            return False
        return not _QUOTE.search(self.source, max(0, self.start - QUOTE_REACH), self.start)


def find_words(text: str, spellings: Set[str]) -> list[Word]:
    """Each whole word of the text that is spelt exactly as one of `spellings`."""
    found = words_of(text)
    if spellings.isdisjoint(found):
        return []
    words, end = [], 0
    for word in found:
        end = text.index(word, end) + len(word)
        if word in spellings:
            words.append(Word(text, end - len(word), end))
    return words


@lru_cache(maxsize=8)
def words_of(text: str) -> list[str]:
    """Cached, as a swap, its placebo and its label each search the same text."""
    return _WORD.findall(text)


def letter_cases(word: str) -> tuple[str, str, str]:
    return word, word.capitalize(), word.upper()


def _tokens(text: str) -> list[str]:
    if "\n" in text:
        text = _HARD_BREAK.sub(" . ", text)
    return _TOKEN.findall(text.lower().replace("’", "'"))
