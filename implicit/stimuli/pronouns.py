"""Tell what part a pronoun plays: "her" is an object or a possessive, and "his" may or may not lead a noun."""

import re
from collections.abc import Sequence
from enum import IntEnum

from implicit.stimuli.grammar import grammar
from implicit.stimuli.words import Word


class Role(IntEnum):
    SUBJECT = 0
    OBJECT = 1
    POSSESSIVE = 2
    INDEPENDENT = 3
    REFLEXIVE = 4


FORMS = {
    "male": ("he", "him", "his", "his", "himself"),
    "female": ("she", "her", "her", "hers", "herself"),
    "they": ("they", "them", "their", "theirs", "themselves"),
}
GENDERS = {form: gender for gender in ("male", "female") for form in FORMS[gender]}

_LINKS = ("or", "and", "/")
_POSSESSIVES = ("my", "your", "his", "her", "its", "our", "their")
_COMPOUND = re.compile(r"-\w")


def role_of(pronoun: Word) -> Role:
    form = pronoun.text.lower()
    if form == "her":
        return _role_of_her(pronoun.before(3), pronoun.after(6))
    if form == "his":
        return Role.POSSESSIVE if _his_leads_noun(pronoun.before(1)[0], pronoun.after(6)) else Role.INDEPENDENT
    return Role(FORMS[GENDERS[form]].index(form))


def _his_leads_noun(previous: str, ahead: Sequence[str]) -> bool:
    words = grammar()
    if ahead[0] in _LINKS and ahead[1] in _POSSESSIVES:
        return _opens_noun_phrase(ahead[2:])
    if ahead[0] == "(":
        return ")" in ahead[:-1] and _opens_noun_phrase(ahead[ahead.index(")") + 1 :])
    if previous == "of" and words.is_past(ahead[0]) and words.ends_phrase(ahead[1]):
        return False  # A friend of his called.
    return _opens_noun_phrase(ahead)


def _role_of_her(behind: Sequence[str], ahead: Sequence[str]) -> Role:
    if behind[0] in _LINKS and behind[1] == "him" and behind[0] != "and":
        return Role.OBJECT
    if ahead[0] in _LINKS and ahead[1] in ("his", "their") and ahead[0] != "and":
        return Role.POSSESSIVE if _opens_noun_phrase(ahead[2:]) else Role.OBJECT
    if _starts_clause(behind[0]) and not grammar().ends_phrase(ahead[0]):
        return Role.POSSESSIVE
    if not _opens_noun_phrase(ahead) or _completes_verb(behind[0], ahead):
        return Role.OBJECT
    return Role.POSSESSIVE


def _starts_clause(previous: str) -> bool:
    return not previous[:1].isalnum()


def _opens_noun_phrase(ahead: Sequence[str]) -> bool:
    """Whether the words could follow a possessive. Adverbs can, if an adjective and its noun come next."""
    words = grammar()
    first, second, third, *_ = (*ahead, "", "", "")
    if first in words.numbers and second in words.times and third in ("ago", "later", "earlier", "before"):
        return False
    if first == "every":
        return second not in words.times and not words.ends_phrase(second)
    if first in words.degree_words:
        return _opens_graded_phrase(ahead)
    if first in words.modifiers:
        return not words.ends_phrase(second) and _is_describing(second) and not words.ends_phrase(third)
    if words.ends_phrase(first):
        return False
    if words.is_adverb(first):
        return (not words.ends_phrase(second) and not words.is_adverb(second)) or _opens_noun_phrase(ahead[1:])
    return True


def _opens_graded_phrase(ahead: Sequence[str]) -> bool:
    """Tell "her very best friend" and "her very life" from "liked her very much" and "made her more careful"."""
    words = grammar()
    first, second, third, *_ = (*ahead, "", "", "")
    if words.ends_phrase(second):
        return False
    if second in words.degree_words or words.is_adverb(second):
        return _opens_noun_phrase(ahead[1:])
    if _is_describing(second):
        return not words.ends_phrase(third)
    return first in ("very", "pretty", "better", "least", "far", "well") or not words.ends_phrase(third)


def _is_describing(word: str) -> bool:
    words = grammar()
    return word in words.adjectives or words.is_past(word) or word.endswith(("ful", "less", "ous", "able", "ible"))


def _completes_verb(verb: str, ahead: Sequence[str]) -> bool:
    """Whether words that could be her noun belong to the verb instead, as in "let her go"."""
    words = grammar()
    first, second, third, *_ = ahead
    alone = words.ends_phrase(second) or words.is_adverb(second)
    if f"{verb}:{first}" in words.object_idioms:
        return True
    if first in words.verbs:
        return alone or verb in words.causing or verb in words.perceiving
    if first in words.noun_verbs and (verb in words.causing or verb in words.perceiving):
        return _is_bare_infinitive(verb, first, second)
    if first in words.directions and verb in words.moving:
        return alone
    if first in ("every", "next", "last") and second in words.times:
        return verb not in words.prepositions and third not in ("of", "in")
    if _is_describing(first) and _is_complete(ahead):
        return True
    if first.endswith("ing") and first not in words.nouns_in_ing:
        takes_object = second in words.determiners or second in words.pronouns
        return (alone and (verb in words.perceiving or verb in words.rendering)) or takes_object
    return _is_gift(verb, ahead)


def _is_bare_infinitive(verb: str, word: str, following: str) -> bool:
    words = grammar()
    if verb in words.causing:
        return True
    takes_object = following in words.determiners or following in words.pronouns
    return takes_object or (verb.startswith(("see", "saw", "hear", "watch")) and word not in ("face", "work", "plan"))


def _is_complete(ahead: Sequence[str]) -> bool:
    """Whether an adjective has no noun after it, not even after more adjectives: "her kind and gentle face"."""
    words = grammar()
    _, second, third, fourth, *_ = ahead
    if second in (",", "and", "but", "or") and not words.ends_phrase(third):
        return words.ends_phrase(fourth) and fourth not in (",", "and")
    return words.ends_phrase(second)


def _is_gift(verb: str, ahead: Sequence[str]) -> bool:
    """Tell "gave her flowers" from "gave her flowers to the nurse" and "gave her opinion"."""
    words = grammar()
    if verb not in words.giving and verb not in words.informing:
        return False
    length = next((place for place, token in enumerate(ahead) if words.ends_phrase(token)), len(ahead) - 1)
    phrase, following = ahead[:length], ahead[length]
    if not phrase or not words.belongings.isdisjoint(phrase) or following in ("a", "an", "the", "some", "away"):
        return False
    if phrase[-1] in words.gifts:
        return following != "to" or _opens_infinitive(ahead[length + 1 :])
    if verb in words.informing or following == "to":
        return False
    counted = phrase[0] in words.numbers or phrase[0][0].isdigit()
    return counted or (phrase[-1].endswith("s") and not phrase[-1].endswith(("ss", "'s")))


def _opens_infinitive(ahead: Sequence[str]) -> bool:
    words = grammar()
    return not ahead or not (ahead[0] in words.determiners or ahead[0] in words.pronouns)
