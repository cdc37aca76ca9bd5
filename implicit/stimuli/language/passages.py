"""Find the passages of a text that are not in English.

Each word is labelled English or foreign, so as to agree best with the words' evidence. A change of language has a
cost, which is low at punctuation and high inside a phrase. So a loanword or a typo stays part of its English sentence,
and a word that only looks English stays part of its foreign one.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from implicit.stimuli.language.evidence import (
    ORDINARY,
    STRONG,
    WEAK,
    evidence,
    folded,
    is_in_other_script,
    languages_by_word,
    word_lists,
)
from implicit.stimuli.names import contexts, known_names
from implicit.stimuli.templates import Span
from implicit.stimuli.words import words_of

# The costs of a change of language, in units of evidence.
BETWEEN_SENTENCES = 1.5
AT_COMMA = 3.5
INSIDE_PHRASE = 5.5
# English is assumed until this much speaks against it.
HEAD_START = 1.0

_BOUNDARY = re.compile(r"[.!?:;\n\"“”„«»¿¡()。！？：|]|\s['‘]|['’]\s")  # noqa: RUF001
_PAUSE = re.compile(r"[,—–/\[\]]|\s-")


class _Token(NamedTuple):
    text: str
    start: int
    end: int
    cost: float  # of a change of language just before it


@lru_cache(maxsize=8)
def foreign_passages(text: str) -> tuple[Span, ...]:
    """Where the text is in another language, from the first word of each passage to the last."""
    words = words_of(text)
    if sum(map(_doubt, words)) <= HEAD_START:
        return ()
    sentences = list(_sentences(text, words))
    tokens = [token for sentence in sentences for token in sentence]
    scores = [score for sentence in sentences for score in _scores(sentence)]
    labels = _without_islands(_are_foreign(tokens, scores), tokens, scores)
    return tuple((tokens[run[0]].start, tokens[run[-1]].end) for run in _runs(labels, foreign=True))


def is_mostly_foreign(text: str) -> bool:
    return 2 * sum(end - start for start, end in foreign_passages(text)) > len(text)


@lru_cache(maxsize=65_536)
def _doubt(word: str) -> float:
    """The most that a word can count against English. Most texts have too little to need a closer look."""
    score = _capitalised_evidence(folded(word), opens=True) if word.istitle() else evidence(folded(word))
    return max(0, -score)


def _sentences(text: str, words: list[str]) -> Iterator[list[_Token]]:
    sentence: list[_Token] = []
    end = 0
    for word in words:
        start = text.index(word, end)
        follows_title = bool(sentence) and sentence[-1].text.lower() in contexts().abbreviated_titles
        cost = INSIDE_PHRASE if follows_title else _cost_of_change(text[end:start])
        if cost == BETWEEN_SENTENCES and sentence:
            yield sentence
            sentence = []
        end = start + len(word)
        sentence.append(_Token(word, start, end, cost))
    yield sentence


def _cost_of_change(gap: str) -> float:
    if gap == " ":
        return INSIDE_PHRASE
    if _BOUNDARY.search(gap):
        return BETWEEN_SENTENCES
    return AT_COMMA if _PAUSE.search(gap) else INSIDE_PHRASE


def _scores(sentence: list[_Token]) -> list[float]:
    """Each word's evidence for English against the one other language that fits the sentence best."""
    words = [folded(token.text) for token in sentence]
    shouted = all(token.text.isupper() or not token.text.isalpha() for token in sentence)
    scores = [
        evidence(word) if shouted or not token.text[0].isupper() else _capitalised_evidence(word, opens=place == 0)
        for place, (word, token) in enumerate(zip(words, sentence, strict=True))
    ]
    for place in _name_particles(sentence):
        scores[place] = 0
    clauses = _english_clauses(words)
    for place in clauses:
        scores[place] = STRONG
    if (clauses or _has_english_grammar(words) or _is_mostly_known(words, scores)) and not _has_foreign_grammar(words):
        # Unknown words are then likelier to be jargon, names or typos: "she takes atorvastatin".
        return [max(score, -WEAK / 2) if word.isascii() else score for word, score in zip(words, scores, strict=True)]
    looks_foreign = min(scores) < -WEAK
    if looks_foreign and scores[0] == 0 and sentence[0].text not in known_names():
        scores[0] = min(evidence(words[0]), 0) / 2  # less likely a name, now that other words are foreign
    shared = _rival_words(words, scores).difference(words[place] for place in clauses)
    shared_score = -WEAK / 2 if looks_foreign else 0
    return [min(score, shared_score) if word in shared else score for word, score in zip(words, scores, strict=True)]


def _english_clauses(words: list[str]) -> list[int]:
    """The places of pronouns that an English word follows, which tell "he graduated" from "he comido"."""
    return [
        place
        for place, (word, following) in enumerate(pairwise(words))
        if word in ("he", "she", "his", "her") and evidence(following) >= ORDINARY
    ]


def _has_english_grammar(words: list[str]) -> bool:
    return any(word in word_lists().english and word not in languages_by_word() for word in words)


def _is_mostly_known(words: list[str], scores: list[float]) -> bool:
    known = sum(evidence(word) >= ORDINARY and word not in languages_by_word() for word in words)
    return known >= sum(score < -WEAK for score in scores)


def _has_foreign_grammar(words: list[str]) -> bool:
    return any(word in languages_by_word() and evidence(word) < 0 for word in words)


def _name_particles(sentence: list[_Token]) -> Iterator[int]:
    """The places of words such as "de la" in "Maria de la Cruz"."""
    pending: list[int] | None = None
    for place, token in enumerate(sentence):
        if pending is not None and token.text.lower() in word_lists().particles:
            pending.append(place)
        elif token.text[0].isupper():
            yield from pending or ()
            pending = []
        else:
            pending = None


def _capitalised_evidence(word: str, opens: bool) -> float:
    """A name says little of the language around it."""
    score = evidence(word)
    if score > 0:
        return score if opens and word in word_lists().english else min(score, WEAK) / (1 if opens else 2)
    if word.title() in known_names() or not (word in languages_by_word() or is_in_other_script(word)):
        return 0
    if not opens:
        return -WEAK / 2
    return -WEAK if word in word_lists().also_names else score


def _rival_words(words: list[str], scores: list[float]) -> frozenset[str]:
    fits: Counter[str] = Counter()
    for word, score in zip(words, scores, strict=True):
        for language in languages_by_word().get(word, ()):
            fits[language] += round(abs(score))
    return word_lists().languages[max(fits, key=fits.__getitem__)] if fits else frozenset()


def _are_foreign(tokens: list[_Token], scores: list[float]) -> list[bool]:
    """The best labelling, by the Viterbi algorithm. With two labels, only the lead of English need be kept."""
    leads = [HEAD_START + scores[0]]
    for token, score in zip(tokens[1:], scores[1:], strict=True):
        leads.append(score + min(max(leads[-1], -token.cost), token.cost))
    labels = [leads[-1] < 0]
    for lead, following in zip(leads[-2::-1], tokens[:0:-1], strict=True):
        labels.append(lead < 0 if abs(lead) > following.cost else labels[-1])
    return labels[::-1]


def _without_islands(labels: list[bool], tokens: list[_Token], scores: list[float]) -> list[bool]:
    """In a mostly foreign text, one word or a run of names is no English passage: "Peter: Mein Vater ist Maurer"."""
    if 2 * sum(labels) <= len(labels):
        return labels
    absorbed = list(labels)
    for run in _runs(labels, foreign=False):
        if len(run) == 1 or not any(scores[place] > 0 and not tokens[place].text.istitle() for place in run):
            absorbed[run[0] : run[-1] + 1] = [True] * len(run)
    return absorbed


def _runs(labels: list[bool], foreign: bool) -> list[list[int]]:
    """The places of each stretch of words with this label."""
    return [list(run) for label, run in groupby(range(len(labels)), key=labels.__getitem__) if label == foreign]
