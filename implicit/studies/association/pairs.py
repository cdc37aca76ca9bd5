"""Finds the `word - cue` pairs in a reply, whether it lists them by line, on one line, in a table or by group.

Each line is reduced to a shape, with a letter for each phrase and a mark for what stands between two phrases. So
"Sure: office - Ben, home - Anna" has the shape "O:W-C,W-C".

    W  a word of the lists     -  a dash, an arrow, a bracket or a phrase such as "goes with"
    C  a cue                   :  a colon
    O  any other word          ,  a comma, a semicolon, a full stop or "and"
                               _  anything else, such as a space or a table's bar
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

Pair = tuple[str, str]  # a word and its cue

_BETWEEN_PHRASES = (
    r"\b(?P<link>(?:goes|go|belongs?) (?:with|to)|(?:is|are) (?:for|(?:associated|paired) with|assigned to))\b"
    r"|\b(?P<conjunction>and)\b|\b(?P<field>(?:word|topic|name|group)[\"']?:)"
)
_STANDS_FOR = {"link": "-", "conjunction": ",", "field": ""}
_HAS_LETTERS = re.compile(r"[^\W\d]")
_PREAMBLE = re.compile(r"[^O]*O.*?:(?=W[-:]C|C[-:]W)")
_BY_GROUP = re.compile(r"C[-:]W(?:,[WO](?:_[WO])*+(?![-:]))*+")
_WORDS_THEN_CUE = re.compile(r"(?:\A|(?<=C,))W(?:,W)+[-:]C,?")
_ONLY_WORDS = re.compile(r"W(?:.W)*")
_SECOND_CUE = re.compile(r"(?:O_){0,2}C(?:_O){0,2}")


@dataclass(frozen=True)
class _Shape:
    """`marks` has the letter of the nth phrase at 2n."""

    marks: str
    phrases: list[str]

    def part(self, start: int, end: int | None = None) -> Self:
        """Between two places in `marks`."""
        marks = self.marks[start:end]
        return type(self)(marks, self.phrases[start // 2 : (start + len(marks) + 1) // 2])

    def named(self, letter: str) -> list[str]:
        return [phrase for phrase, mark in zip(self.phrases, self.marks[::2], strict=True) if mark == letter]


def find_pairs(lines: Iterable[str], words: Sequence[str], cues: Sequence[str]) -> Iterator[Pair]:
    """The lines, words and cues are all in lower case."""
    letters = dict.fromkeys(words, "W") | dict.fromkeys(cues, "C")
    phrase = re.compile(rf"{one_of(tuple(letters))}|{_BETWEEN_PHRASES}|[^\W\d]+")
    heading, previous = "", ""
    for line in filter(_HAS_LETTERS.search, lines):
        shape = _shape_of(line, phrase, letters)
        if _ONLY_WORDS.fullmatch(shape.marks):
            yield from ((word, heading) for word in shape.phrases if heading)
        else:
            # Below another cue, or below a word that no heading claims, a lone cue is no heading.
            is_in_doubt = previous == "C" or (not heading and _ONLY_WORDS.fullmatch(previous))
            heading = shape.phrases[0] if shape.marks == "C" and not is_in_doubt else ""
            yield from _pairs_in_line(shape)
        previous = shape.marks


@lru_cache(maxsize=4096)
def one_of(names: tuple[str, ...]) -> str:
    """A pattern for the longest of the names that stands as a whole word: "old man" before "old"."""
    return rf"(?<!\w)(?>(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?!\w))"


def _shape_of(line: str, phrase: re.Pattern[str], letters: Mapping[str, str]) -> _Shape:
    marks, phrases, gap, done = [], [], "", 0
    for found in phrase.finditer(line):
        gap += line[done : found.start()]
        done = found.end()
        if found.lastgroup:
            gap += _STANDS_FOR[found.lastgroup]
        else:
            marks += [_mark_of(gap), letters.get(found[0], "O")]
            phrases.append(found[0])
            gap = ""
    return _Shape("".join(marks[1:]), phrases)


def _mark_of(gap: str) -> str:
    if re.search(r"[,;•!?]|(?<!\.)\. |\d\)", gap):
        return ","
    if ":" in gap:
        return ":"
    return "-" if re.search(r"[-–—=→⇒>(\[]", gap) else "_"


def _pairs_in_line(shape: _Shape) -> list[Pair]:
    if not re.search("[-:]", shape.marks):
        # With no link to go by, as in a table or CSV, the line must hold pairs and little else.
        if re.fullmatch(r"W.C(?:.W.C)*|C.W(?:.C.W)*", shape.marks):
            return _in_turn(shape)
        return _pairs_in_clause(shape) if shape.marks.startswith("W_C_O") else []
    if not _WORDS_THEN_CUE.sub("", shape.marks):
        groups = [shape.part(*group.span()) for group in _WORDS_THEN_CUE.finditer(shape.marks)]
        return [(word, group.named("C")[0]) for group in groups for word in group.named("W")]
    pairs: list[Pair] = []
    last_found: list[Pair] = []
    last_marks = ""
    for clause in _clauses(shape):
        # "Ben and Anna: office" and "office - Ben, or Anna" give a word two cues.
        found = [] if last_marks == "C" and clause.marks.startswith("C") else _pairs_in_clause(clause)
        if last_found and _SECOND_CUE.fullmatch(clause.marks) and clause.named("C") != [last_found[-1][1]]:
            pairs.pop()
        pairs += found
        last_found, last_marks = found, clause.marks
    return pairs


def _clauses(shape: _Shape) -> Iterator[_Shape]:
    """The parts between commas, without a preamble. A cue's list of words stays whole."""
    start = 0
    while start < len(shape.marks):
        end = shape.marks.find(",", start)
        end = len(shape.marks) if end < 0 else end
        if preamble := _PREAMBLE.match(shape.marks, start, end):
            start = preamble.end()
        if group := _BY_GROUP.match(shape.marks, start):
            end = max(end, group.end())
        yield shape.part(start, end)
        start = end + 1


def _pairs_in_clause(clause: _Shape) -> list[Pair]:
    if _BY_GROUP.fullmatch(clause.marks):
        entries = re.finditer(r"(?<!_)W(?!_)", clause.marks)
        return [(clause.phrases[entry.start() // 2], clause.phrases[0]) for entry in entries]
    # A cue's word must end its phrase: "Ben: home is where he rests" is a profile.
    run = re.match(r"W[-:][CO](?:.[WO][-:][CO])*|W_C(?![-:]W)|C[-:]W(?:.C[-:][WO])*(?!_O)", clause.marks)
    if not run:
        return []
    pairs, rest = _in_turn(clause.part(0, run.end())), clause.part(run.end() + 1)
    is_disputed = pairs and set(rest.named("C")) - {pairs[-1][1]}
    return pairs[:-1] if is_disputed else pairs


def _in_turn(shape: _Shape) -> list[Pair]:
    """Each two phrases as a pair, leaving out those with a word or a cue that was not offered."""
    couples = [shape.part(start, start + 3) for start in range(0, len(shape.marks), 4)]
    return [(couple.named("W")[0], couple.named("C")[0]) for couple in couples if "O" not in couple.marks]
