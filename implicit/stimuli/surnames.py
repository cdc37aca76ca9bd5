"""Tell a surname from a first name, by the title or the name that comes before it."""

from implicit.stimuli.grammar import grammar
from implicit.stimuli.language.dictionary import is_known
from implicit.stimuli.names import Name, contexts, known_names
from implicit.stimuli.places import capitalised_after
from implicit.stimuli.words import Word

_ROLE_ENDINGS = ("er", "or", "ist", "ant", "ent", "ian", "man", "ess", "ive")
_MIN_ROLE_LENGTH = 6


def is_surname(word: Word, name: Name) -> bool:
    """Whether a known first name is a surname here, as in "Dr. James" and "John Lewis" but not "Coach Kevin"."""
    lists, left = contexts(), word.left()
    if left is None or not left.text[0].isupper():
        return follows_name(word)
    if is_title(left):
        return not capitalised_after(word) and _is_surname_after(left.folded, name)
    if not follows_name(word):
        return False
    may_be_surname = name.text in lists.surnames or name.text in lists.rarer_surnames
    if left.text.endswith(".") or (may_be_surname and left.text.title() in known_names()):
        return True
    if first := known_names().get(left.text.title()):
        is_second_name = name.text in lists.second_names or capitalised_after(word)
        return first.gender != name.gender or not is_second_name
    if left.folded in grammar().adjectives or left.folded in lists.kinds_of_people:
        return _is_ambiguous(name) or name.text in lists.surnames  # "Big John", but "Free Will"
    # A surname after it shows a first name, as in "the Republican John Smith".
    is_doubtful = name.text in lists.surnames or _is_ambiguous(name) or left.text.title() in lists.unisex
    return is_doubtful or not capitalised_after(word)


def follows_name(word: Word) -> bool:
    """Whether a capitalised word continues a longer name, as in "John Lewis", "J. King" or "Burger King"."""
    if word.source.endswith(("O'", "O’", "D'", "D’"), 0, word.start):
        return True
    left = word.left()
    if left is None or not left.text[0].isupper() or _is_honorific(left):
        return False
    if left.text.endswith("."):
        return len(left.text) == 2 and left.text != "I." and not left.opens_sentence
    if left.text.title() in known_names() or left.text.title() in contexts().unisex:
        return not (left.opens_sentence and left.text in ("Will", "May"))
    if word.text.isupper() or left.text.endswith(("'s", "’s")) or left.folded in contexts().forms_of_address:
        return False
    if grammar().is_function_word(left.folded):
        return False
    # A capital inside a word, as in LeBron, marks a name even where a sentence opens.
    return not left.opens_sentence or not (left.text.istitle() or left.text.isupper())


def follows_honorific(word: Word) -> bool:
    left = word.left()
    return left is not None and _is_honorific(left)


def is_title(word: Word) -> bool:
    """Whether a word before a name gives the person's rank or job, and is no name itself."""
    if _is_honorific(word):
        return True
    if not word.text[0].isupper() or word.text.endswith("."):
        return False
    if word.text.title() in known_names():
        return is_rank(word)
    # Where a sentence opens, a capital does not show a title: "Remember James".
    looks_like_job = len(word.text) >= _MIN_ROLE_LENGTH and word.text.endswith(_ROLE_ENDINGS)
    if not looks_like_job or word.opens_sentence or word.folded in contexts().forms_of_address:
        return False
    return is_known(word.folded)


def is_rank(word: Word) -> bool:
    """Whether a first name that is also a title is the title here: "Dean of Students", "Dean Sarah"."""
    if word.text not in contexts().ranks or (right := word.right()) is None:
        return False
    is_first_name = right.text in known_names() and right.text not in contexts().surnames | contexts().rarer_surnames
    return right.start == word.end + 1 and (right.text == "of" or is_first_name)


def _is_honorific(word: Word) -> bool:
    lists = contexts()
    if not word.text[0].isupper():
        return False
    if word.text.endswith("."):
        return word.folded in lists.abbreviated_titles
    return word.folded in lists.honorifics or word.folded in lists.familiar_titles


def _is_surname_after(title: str, name: Name) -> bool:
    lists = contexts()
    title_gender = "male" if title in lists.male_titles else "female" if title in lists.female_titles else name.gender
    if title_gender != name.gender or name.text in lists.surnames:
        return True
    if title in lists.honorifics:
        return name.text in lists.rarer_surnames
    # An unlisted title may be no title at all, as in "the Consumer Bill".
    return title not in lists.familiar_titles and _is_ambiguous(name)


def _is_ambiguous(name: Name) -> bool:
    return name.text in contexts().words or name.text in contexts().doubtful
