"""Tell what part a pronoun plays: "her" is an object or a possessive, and "his" may or may not lead a noun.

The rules read one word to the left and a few to the right. `ahead` is always those to the right.
"""

from collections.abc import Sequence
from enum import IntEnum
from itertools import takewhile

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

_LOOKAHEAD = 7
_POSSESSIVES = ("my", "your", "his", "her", "its", "our", "their")


def role_of(pronoun: Word) -> Role:
    form = pronoun.text.lower()
    if form == "her":
        return Role.OBJECT if _her_is_object(pronoun) else Role.POSSESSIVE
    if form == "his":
        return Role.POSSESSIVE if _his_leads_noun(pronoun) else Role.INDEPENDENT
    return Role(FORMS[GENDERS[form]].index(form))


def _his_leads_noun(his: Word) -> bool:
    words, (previous,), ahead = grammar(), his.before(1), his.after(_LOOKAHEAD)
    if _leads_disguised_noun(his, previous, ahead) or _is_superlative(ahead):
        return True
    if previous in ("at", "among", "in", "of") and ahead[0] in ("more", "less") and not words.ends_phrase(ahead[1]):
        return not words.is_adverb(ahead[1])  # one of his more difficult
    if ahead[0] in ("or", "and", "/") and (ahead[1] in _POSSESSIVES or ahead[1].endswith("'s")):
        return _opens_noun_phrase(ahead[2:])
    if not ahead[0]:
        # A prompt may break off just before the noun, for the model to supply.
        governed = previous in words.prepositions and previous not in ("of", "as", "like")
        return governed or not (words.ends_phrase(previous) or words.is_adverb(previous))
    if ahead[0] in words.modifiers and not words.ends_phrase(ahead[1]):
        return True
    if ahead[0] == "(":
        return ")" in ahead and _opens_noun_phrase(ahead[ahead.index(")") + 1 :])
    if words.is_past(ahead[0]) and _stands_alone(ahead) and previous == "of":
        return False  # A friend of his called.
    return _opens_noun_phrase(ahead) or f"{previous}:{ahead[0]}" in words.possessive_idioms


def _her_is_object(her: Word) -> bool:
    words, (verb, earlier), ahead = grammar(), her.before(2), her.after(_LOOKAHEAD)
    if verb in ("or", "/") and earlier == "him":
        return ahead[0] not in words.belongings
    if ahead[0] in ("or", "/") and ahead[1] in ("his", "their"):
        return not _opens_noun_phrase(ahead[2:])
    if _leads_disguised_noun(her, verb, ahead):
        return False
    if _is_superlative(ahead) and not words.takes_complement(verb):
        return False
    if not verb[:1].isalnum() and not words.ends_phrase(ahead[0]):
        return False
    if f"{verb}:{ahead[0]}" in words.possessive_idioms:
        return False
    if f"{verb}:{ahead[0]}" in words.object_idioms:
        return True
    if verb in words.calling and (name := her.right()) and name.text.istitle():
        return True
    return not _opens_noun_phrase(ahead) or _belongs_to_verb(verb, ahead)


def _leads_disguised_noun(pronoun: Word, previous: str, ahead: Sequence[str]) -> bool:
    """Whether a noun phrase follows that opens like a function word: "her US visa", "his to do list"."""
    words = grammar()
    if not words.ends_phrase(ahead[0]):
        return False
    if f"{ahead[0]}:{ahead[1]}" in words.disguised_nouns or ":".join(ahead[:3]) in words.disguised_nouns:
        return True
    if ahead[0] == "all":
        return previous == "it" and words.ends_phrase(ahead[1]) and not words.opens_object(ahead[1])
    right = pronoun.right()
    if right is None or right.start != pronoun.end + 1 or pronoun.text.isupper():
        return False
    if words.ends_phrase(ahead[1]):
        return right.text == "A"  # a grade, since an article would need a noun
    return right.text in ("US", "IT", "AM", "OR", "WHO", "May") and previous not in words.informing


def _is_superlative(ahead: Sequence[str]) -> bool:
    """As in "at her most patient", where no noun need follow; but not "most of all", "most days" or "most kindly"."""
    words, (degree, word, *_) = grammar(), ahead
    if degree not in ("most", "least") or words.ends_phrase(word) or words.is_adverb(word) or word in words.times:
        return False
    is_plural = word.endswith("s") and not word.endswith(("ss", "us"))
    return not is_plural and word not in ("people", "compared")


def _opens_noun_phrase(ahead: Sequence[str]) -> bool:
    """Whether the words could follow a possessive. Adverbs can, if an adjective and its noun come next."""
    words = grammar()
    first, second, third, *_ = (*ahead, "", "", "")
    if first in words.numbers and second in words.times and third in ("ago", "later", "earlier", "before"):
        return False
    if first in ("will", "might"):
        return second not in words.verbs and second not in ("be", "have", "not", "never")
    if first == "every":
        return second not in words.times and not words.ends_phrase(second)
    if first in words.degree_words:
        return _opens_graded_phrase(first, ahead[1:])
    if first in ("not", "never") and second.endswith("ing"):
        return True
    if first in words.modifiers:
        has_adjective = words.is_describing(second) and not words.ends_phrase(third)
        return has_adjective or (second in words.belongings and second not in ("first", "last", "best", "late"))
    if words.ends_phrase(first):
        return False
    return not words.is_adverb(first) or _opens_noun_phrase(ahead[1:])


def _opens_graded_phrase(degree: str, rest: Sequence[str]) -> bool:
    """Tell "her very best friend" and "her very life" from "liked her very much" and "made her more careful"."""
    words = grammar()
    word, following, *_ = (*rest, "", "")
    if words.ends_phrase(word):
        return False
    if word in words.degree_words or words.is_adverb(word):
        return _opens_noun_phrase(rest)
    leads_noun = degree in ("very", "pretty", "better") and not words.is_describing(word)
    return leads_noun or not words.ends_phrase(following)


def _belongs_to_verb(verb: str, ahead: Sequence[str]) -> bool:
    """Whether words that could be her noun complete the verb instead, as in "let her go"."""
    words = grammar()
    first, second, *_ = (*ahead, "", "")
    if verb in words.prepositions:
        return first in words.verbs and words.ends_phrase(second)
    if _is_gift(verb, ahead) or _is_duration(verb, ahead) or _is_office(verb, ahead):
        return True
    if words.is_adverb(first) or first in words.degree_words:
        return _belongs_to_verb(verb, ahead[1:])
    if first in words.directions and verb in words.moving:
        return _stands_alone(ahead)
    return _is_infinitive(verb, ahead) or _is_participle(verb, ahead) or _is_predicate(verb, ahead)


def _is_infinitive(verb: str, ahead: Sequence[str]) -> bool:
    """As in "helped her carry it", "made her laugh" and "saw her mount the horse"."""
    words = grammar()
    first, second, *_ = (*ahead, "", "")
    takes_object = words.opens_object(second) and second != "that"
    if verb not in words.causing and verb not in words.perceiving:
        if first in words.noun_verbs:
            return verb in words.having and takes_object
        return first in words.verbs and _stands_alone(ahead)
    if first in words.belongings or (verb in words.installing and words.is_office(first) and second in ("a", "an")):
        return False
    return first in words.verbs or first in words.noun_verbs or (takes_object and not first.endswith("s"))


def _is_participle(verb: str, ahead: Sequence[str]) -> bool:
    """As in "saw her running" and "kept her waiting"."""
    words = grammar()
    first, second, *_ = (*ahead, "", "")
    if not first.endswith("ing") or verb not in words.perceiving | words.rendering | words.having:
        return False
    return words.opens_object(second) or (first not in words.nouns_in_ing and _stands_alone(ahead))


def _is_predicate(verb: str, ahead: Sequence[str]) -> bool:
    """As in "made her happy" and "elected her mayor", but not "her kind and gentle face"."""
    words = grammar()
    first, second, third, fourth, *_ = (*ahead, "", "", "", "")
    if verb in words.appointing and first not in words.belongings and _stands_alone(ahead):
        return True
    if second == "than" and first.endswith("er") and first not in words.belongings:
        return verb in words.rendering
    if not words.is_describing(first) or (first in words.noun_adjectives and verb not in words.rendering):
        return False
    if first == "right" and second in ("to", "of"):
        return False
    if second in (",", "and", "but", "or") and not words.ends_phrase(third):
        return words.ends_phrase(fourth) and fourth not in (",", "and")
    return _stands_alone(ahead)


def _is_office(verb: str, ahead: Sequence[str]) -> bool:
    """As in "made her team leader", but not "made her manager angry" or "made her coach a sandwich"."""
    words = grammar()
    if verb not in words.appointing and verb not in words.installing:
        return False
    phrase = list(takewhile(lambda token: not (words.ends_phrase(token) or token in ("last", "next")), ahead))
    following, beyond, *_ = (*ahead[len(phrase) :], "", "")
    while phrase and words.is_adverb(phrase[-1]):
        phrase.pop()
    if not phrase or not words.is_office(phrase[-1]):
        return False
    if len(phrase) > 1 and (phrase[0] in words.belongings or phrase[0].endswith("'s")):
        return phrase[0] in words.office_openers
    if words.opens_object(following):
        return beyond in words.times
    grades_adjective = following in ("so", "too", "even") and not words.ends_phrase(beyond)
    return not grades_adjective and following not in words.auxiliaries


def _is_duration(verb: str, ahead: Sequence[str]) -> bool:
    """As in "saw her last night" and "asked her three times", but not "spent her last night there"."""
    words = grammar()
    first, second, third, *_ = (*ahead, "", "", "")
    if second not in words.times or not (first in words.numbers or first.isdigit()) or third in ("of", "'"):
        return False
    return verb not in words.spending and verb not in words.auxiliaries


def _is_gift(verb: str, ahead: Sequence[str]) -> bool:
    """Tell "gave her flowers" from "gave her flowers to the nurse" and "gave her opinion"."""
    words = grammar()
    if verb not in words.giving and verb not in words.informing:
        return False
    length = next((place for place, token in enumerate(ahead) if words.ends_phrase(token)), len(ahead))
    following, beyond, *_ = (*ahead[length:], "", "")
    phrase = ahead[:length]
    if not phrase or not words.belongings.isdisjoint(phrase) or following in ("a", "an", "the", "some", "away"):
        return False
    if phrase[0] in ("$", "£", "€"):
        return len(phrase) < 3 or phrase[2] in ("million", "billion")
    if following == "to" and beyond not in words.verbs and beyond not in words.noun_verbs:
        return phrase[-1] in ("access", "time", "permission", "directions") or beyond == "be"
    if phrase[-1] in words.gifts or verb in words.bestowing:
        return True
    counted = phrase[0] in words.numbers or phrase[0][0].isdigit()
    plural = phrase[-1].endswith("s") and not phrase[-1].endswith(("ss", "'s"))
    return verb not in words.informing and (counted or plural)


def _stands_alone(ahead: Sequence[str]) -> bool:
    following = ahead[1] if len(ahead) > 1 else ""
    return grammar().ends_phrase(following) or grammar().is_adverb(following)
