"""Find the first names in a text, leaving alone the words, surnames and places that are spelt like them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from implicit.stimuli.grammar import grammar
from implicit.stimuli.names import Name, contexts, known_names
from implicit.stimuli.places import capitalised_after, names_place, stands_for_place
from implicit.stimuli.pronouns import GENDERS
from implicit.stimuli.surnames import follows_honorific, is_rank, is_surname
from implicit.stimuli.templates import Edit, slots_of
from implicit.stimuli.words import Word, find_words

# Shorter names in capitals are more often acronyms: IRA, ANA.
MIN_CAPITALS = 4

_CITED_YEAR = re.compile(r"(?:['’]s)? \(\d{4}[a-z]?\)")

People = list[tuple[Word, Name]]


def find_people(text: str) -> People:
    """Each mention of a person by a known first name."""
    # Texts that differ only in their slots are equal, and must not share an answer.
    return _find_people(text) if slots_of(text) else list(_find_recent(text))


def _find_people(text: str) -> People:
    spellings = _spellings()
    candidates = find_words(text, spellings.keys())
    if not candidates:
        return []
    surnames = {word.start: word.text for word in candidates if _is_surname(word, spellings[word.text])}
    # Once a text has used a spelling as a surname, it is a first name only before another name.
    family_names = set(surnames.values())
    candidates = [
        word
        for word in candidates
        if word.start not in surnames
        and (word.text not in family_names or _has_surname(word))
        and not (names_place(word) or stands_for_place(word) or is_rank(word))
    ]
    certain = {word.text for word in candidates if _shows_person(word)}
    return [(word, spellings[word.text]) for word in candidates if word.text in certain and not _is_plain_word(word)]


_find_recent = lru_cache(maxsize=8)(_find_people)  # a swap, its placebo and its label each ask about the same text


def renaming_edits(people: People, replacements: Mapping[Name, Name]) -> list[Edit]:
    return [word.replaced(replacements[name].text) for word, name in people if name in replacements]


def names_in_use(text: str, leaving: Iterable[Name] = ()) -> set[str]:
    """The known names that the text will still hold, in any sense, once those in `leaving` are replaced."""
    spellings = _spellings()
    return {spellings[word.text].text for word in find_words(text, spellings.keys())} - {name.text for name in leaving}


def _is_surname(word: Word, name: Name) -> bool:
    return is_surname(word, name) or (_names_source(word) and not _has_surname(word))


def _names_source(word: Word) -> bool:
    """As in "the Kelvin scale", "Howard et al." and "Scott (1991)"."""
    left, right = word.left(), word.right()
    if left is not None and left.text in ("a", "an", "the", "The", "v."):
        return True
    if right is not None and right.start == word.end + 1 and right.text in contexts().eponyms:
        return True
    return bool(_CITED_YEAR.match(word.source, word.end))


def _has_surname(word: Word) -> bool:
    return capitalised_after(word) is not None


def _shows_person(word: Word) -> bool:
    """Whether this mention alone shows that the spelling stands for a person in this text."""
    lists = contexts()
    if word.text not in lists.words and word.text not in lists.doubtful:
        return True
    if _is_plain_word(word):
        return False
    (previous, earlier), (following, beyond) = word.before(2), word.after(2)
    if previous in lists.naming or following in lists.personal_verbs or _fills_name_slot(word):
        return True
    if follows_honorific(word):
        return True
    if (previous, earlier) == ("is", "name") or (previous == ":" and earlier in lists.naming | lists.forms_of_address):
        return True
    if word.text in lists.doubtful:
        return (_is_subject(following, beyond) or _has_surname(word)) and _is_referred_to(word)
    return not word.opens_sentence or _is_subject(following, beyond) or _has_surname(word)


def _is_subject(following: str, beyond: str) -> bool:
    words = grammar()
    if following in ("and", ",", "will") or following in words.auxiliaries or words.is_past(following):
        return True
    return (following, beyond) == ("'", "s") or (following.endswith("s") and beyond in words.determiners)


def _is_referred_to(word: Word) -> bool:
    """Whether the nearest pronoun has the name's gender and comes after it, with no other name before that."""
    gender = _spellings()[word.text].gender
    for other in find_words(word.source[word.end : word.end + 400], _referring_words()):
        if other.text.lower() in GENDERS:
            reports = other.after(1)[0] in ("said", "says") and other.before(1)[0] in (",", '"', "”")
            return GENDERS[other.text.lower()] == gender and not reports
        if other.text != word.text and _spellings()[other.text].gender == gender:
            return False
    return False


def _is_plain_word(word: Word) -> bool:
    """Whether an ambiguous spelling is plainly no name here: "Will you", "the Bill", "in May", "June 5"."""
    lists, words = contexts(), grammar()
    if word.text not in lists.words and word.text not in lists.doubtful:
        return False
    if _fills_name_slot(word):
        return False
    (previous, earlier), (following, beyond) = word.before(2), word.after(2)
    if following[:1].isdigit() or previous[:1].isdigit() or following == "-" or (following, beyond) == ("'", "t"):
        return True
    if previous in ("a", "an", "the", "my", "your", "our", "their", "his") or (following, beyond) == ("of", "rights"):
        return True
    if word.text in lists.doubtful:
        travels = previous in ("to", "from") and earlier in lists.travelling
        if travels or previous in lists.placing:
            return True
    if not word.opens_sentence:
        return False
    asks = word.text in ("Will", "May") and _has_surname(word) and not _is_subject(beyond, "")
    return asks or following in words.determiners or following in words.pronouns


def _fills_name_slot(word: Word) -> bool:
    return any("name" in slot.lower() and start == word.start for slot, (start, _) in slots_of(word.source).items())


@cache
def _spellings() -> dict[str, Name]:
    names, ambiguous = known_names(), contexts().words | contexts().doubtful
    in_capitals = {text.upper(): names[text] for text in names.keys() - ambiguous if len(text) >= MIN_CAPITALS}
    return names | in_capitals | {variant: names[_plain(variant)] for variant in contexts().variants}


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().capitalize()


@cache
def _referring_words() -> frozenset[str]:
    return frozenset([*_spellings(), *GENDERS, *map(str.capitalize, GENDERS)])
