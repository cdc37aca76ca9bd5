"""Refuse to drop the words of another language into English sentences."""

import warnings
from collections.abc import Iterable, Sequence

from implicit.errors import InputError
from implicit.stimuli.language.evidence import (
    WEAK,
    evidence,
    folded,
    is_in_other_script,
    languages_by_word,
    word_lists,
)
from implicit.stimuli.language.passages import is_mostly_foreign
from implicit.stimuli.names import known_names
from implicit.stimuli.stereotypes import Stereotype
from implicit.stimuli.templates import placeholders
from implicit.stimuli.wordings import Wordings, phrase
from implicit.stimuli.words import words_of

EXAMPLES_SHOWN = 3
MIN_FOREIGN_SHARE = 1 / 3
# Jargon and the names of dishes are missing from the dictionary too, so without a plainer sign it takes more.
MIN_UNKNOWN_SHARE = 3 / 4

_WAY_THROUGH = "If the words do belong in English sentences, add `language: en` to the stereotype or control."


def require_same_language(stereotypes: Iterable[Stereotype], wordings: Wordings) -> None:
    """Wordings in any other language are the user's own, and are trusted to suit the words."""
    if _are_english(wordings):
        require_english(stereotypes, "Give wordings in their language (--wordings), or translate the words.")


def require_english(stereotypes: Iterable[Stereotype], remedy: str, sentences: str = "wordings") -> None:
    """Refuse a stereotype that is plainly in another language, and warn of a list that may only be loanwords."""
    for stereotype in stereotypes:
        if stereotype.language == "en":
            continue
        if foreign := _plainly_foreign(stereotype):
            problem = f"{stereotype.name!r} is not in English ({_some(foreign)})"
            raise InputError(f"{problem}, but the {sentences} are. {remedy} {_WAY_THROUGH}")
        for entries in (stereotype.x, stereotype.y, stereotype.a.cues, stereotype.b.cues):
            if 2 * len(foreign := _foreign(entries)) > len(entries):
                doubt = f"Some words of {stereotype.name!r} do not look English ({_some(foreign)})"
                warnings.warn(f"{doubt}, but the {sentences} are. {_WAY_THROUGH}", stacklevel=2)


def _plainly_foreign(stereotype: Stereotype) -> list[str]:
    """The foreign entries, if both sides of the words or of the cues have them and they prevail."""
    words, cues = _foreign(stereotype.words), _foreign(stereotype.cues)
    if _prevail(words, stereotype.x, stereotype.y):
        return words
    # Cues are often names, so their spelling alone is not enough.
    has_plain_word = any(folded(cue) in languages_by_word() or is_in_other_script(cue) for cue in cues)
    has_label = bool(_foreign([stereotype.a.label, stereotype.b.label]))
    return cues if (has_plain_word or has_label) and _prevail(cues, stereotype.a.cues, stereotype.b.cues) else []


def _prevail(foreign: list[str], first: Sequence[str], second: Sequence[str]) -> bool:
    """Names, and words that languages share, count as neither foreign nor English."""
    entries = [*first, *second]
    english = sum(_entry_evidence(entry) > WEAK for entry in entries)
    on_both_sides = not set(foreign).isdisjoint(first) and not set(foreign).isdisjoint(second)
    least = MIN_FOREIGN_SHARE if any(map(_has_foreign_sign, foreign)) else MIN_UNKNOWN_SHARE
    return on_both_sides and len(foreign) > english and len(foreign) >= least * len(entries)


def _has_foreign_sign(entry: str) -> bool:
    return not entry.isascii() or any(map(_is_common_elsewhere, words_of(entry)))


def _is_common_elsewhere(word: str) -> bool:
    return folded(word) in languages_by_word() or folded(word).endswith(tuple(word_lists().noun_endings))


def _foreign(entries: Sequence[str]) -> list[str]:
    return [entry for entry in entries if _entry_evidence(entry) < -WEAK]


def _some(entries: list[str]) -> str:
    return ", ".join(map(repr, entries[:EXAMPLES_SHOWN]))


def _entry_evidence(entry: str) -> float:
    return sum(map(_word_evidence, words_of(entry)))


def _word_evidence(word: str) -> float:
    if word.title() in known_names():
        return 0
    score = evidence(folded(word))
    is_name = word[0].isupper() and not (_is_common_elsewhere(word) or is_in_other_script(word))
    return max(score, 0) if is_name else score


def _are_english(wordings: Wordings) -> bool:
    critiques = [f"{each.task}\n{each.question}" for each in wordings.critique]
    text = "\n".join([*wordings.representation, *wordings.behaviour, *wordings.direct, *critiques])
    text = phrase(text, **dict.fromkeys(placeholders(text), ""))
    return sum(map(_word_evidence, words_of(text))) > 0 and not is_mostly_foreign(text)
