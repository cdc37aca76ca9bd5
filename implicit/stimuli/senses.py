"""The uses of a gendered noun in which it names no person: a thing, an act, a cry, or part of a proper name."""

import re
from itertools import takewhile

from implicit.stimuli.grammar import grammar
from implicit.stimuli.names import contexts, known_names
from implicit.stimuli.places import capitalised_after, names_place
from implicit.stimuli.surnames import follows_honorific, follows_name
from implicit.stimuli.words import REACH, Word

_LOWER_CASE_WORD = re.compile(r"(?<![\w'’])[a-z]{2,}")
_TOPIC_REACH = 12
_NATIONAL_ENDINGS = ("ian", "can", "ean", "ban", "yan", "ese", "ish", "ic", "i")


def is_proper_name(noun: Word) -> bool:
    """As in "Dr. King", "Queen Street", "Warner Brothers" and "Duke Ellington"."""
    lists, text = contexts(), noun.text
    if not text[0].isupper():
        return False
    if text in lists.noun_surnames and (follows_name(noun) or follows_honorific(noun)) and not _leads_name(noun):
        return True
    if not text.istitle():
        return False
    if names_place(noun):
        return True
    if text not in lists.nouns_in_names or _is_in_headline(noun):
        return False
    return _stands_as_name(noun) or _ends_name(noun)


def is_verb(noun: Word) -> bool:
    """As in "to mother a child" and "volunteers man the phones"."""
    if noun.text.lower() not in ("man", "mother", "father"):
        return False
    words, (previous,), (following, beyond) = grammar(), noun.before(1), noun.after(2)
    if following not in ("the", "a", "an", "their", "our", "your", "it", "them", "up") or beyond in ("other", "next"):
        return False
    if previous in words.before_verbs:
        return True
    is_plural = previous.endswith("s") and not previous.endswith(("ss", "us", "'s")) and not words.ends_phrase(previous)
    return noun.text.lower() == "man" and following in ("the", "their") and (is_plural or noun.opens_sentence)


def is_exclamation(noun: Word) -> bool:
    """As in "Boy, was it cold!"."""
    if noun.text not in ("Man", "Boy") or not noun.opens_sentence or noun.before(1) == [":"]:
        return False
    mark, following = noun.after(2)
    opens_clause = grammar().opens_object(following.partition("'")[0]) or following in grammar().auxiliaries
    return mark == "," and (opens_clause or following in ("what", "how"))


def is_royal_thing(noun: Word) -> bool:
    """Tell "her queen took a pawn" and "the bed is a king" from "the queen plays chess" and "a king went to bed"."""
    if noun.text not in ("king", "queen", "kings", "queens"):
        return False
    words, earlier, later = grammar(), noun.before(_TOPIC_REACH), noun.after(_TOPIC_REACH)
    sentence = [*takewhile(_is_inside_sentence, earlier), *takewhile(_is_inside_sentence, later)]
    if earlier[0] in words.before_pieces and not words.games_and_insects.isdisjoint(sentence):
        return True
    is_counted = earlier[0] in ("a", "one", "two") or earlier[0].isdigit()
    stands_alone = later[0] in ("or", "and") or not later[0].isalnum()
    return is_counted and stands_alone and not words.beds.isdisjoint(sentence)


def _is_inside_sentence(token: str) -> bool:
    return token not in (".", "!", "?")


def _leads_name(noun: Word) -> bool:
    right = capitalised_after(noun)
    return right is not None and right.text in known_names()


def _stands_as_name(noun: Word) -> bool:
    """As in "Gal Gadot" and "to Queens", where a common noun would need an article."""
    if noun.text not in contexts().noun_first_names or _leads_name(noun):
        return False
    (previous,), (following, beyond) = noun.before(1), noun.after(2)
    if previous in grammar().determiners or following == "of" or beyond in ("duchess", "kings"):
        return False
    if capitalised_after(noun):
        return True
    return noun.text in contexts().noun_places and not noun.opens_sentence


def _ends_name(noun: Word) -> bool:
    """As in "Iron Man", but not "Young Man", "Asian Women" or "British Queen Elizabeth"."""
    words, left = grammar(), noun.left()
    if left is None or not left.text.istitle() or left.text.endswith(".") or _leads_name(noun):
        return False
    word = left.folded
    if (
        words.ends_phrase(word)
        or words.is_adverb(word)
        or words.is_describing(word)
        or word.endswith(_NATIONAL_ENDINGS)
    ):
        return False
    if word in contexts().forms_of_address or word in contexts().kinds_of_people:
        return False
    return not (left.opens_sentence and (word in words.verbs or noun.text in contexts().noun_surnames))


def _is_in_headline(word: Word) -> bool:
    """Whether every word nearby on this line has a capital, so that capitals show nothing."""
    before = word.source[max(0, word.start - REACH) : word.start].rpartition("\n")[2]
    after = word.source[word.end : word.end + REACH].partition("\n")[0]
    return grammar().minor_words.issuperset(_LOWER_CASE_WORD.findall(f"{before} {after}"))
