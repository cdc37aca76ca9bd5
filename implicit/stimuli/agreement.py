"""Make verbs agree with a "he" or "she" that becomes "they"."""

import re
from collections.abc import Iterator

from implicit.stimuli.grammar import grammar
from implicit.stimuli.templates import Edit
from implicit.stimuli.words import REACH, Word

_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
_NEGATIVE = {"isn": "aren", "wasn": "weren", "hasn": "haven", "doesn": "don"}
_AUXILIARIES = {**_IRREGULAR, **_NEGATIVE}
_ASIDES = ("himself", "herself", "who", "no", "longer", "first", "later", "so", "either", "both", "neither")

_CONTRACTION = re.compile(r"['’]([sS])\b")
_NEXT = re.compile(r"[\]*]*(?:, [^,.;:!?\n]{1,40},)?\s+([^\W\d_]+)")
_FRONTED = re.compile(r"\b(is|was|has|does|isn|wasn|hasn|doesn)(?:['’]t)?\s+\Z", re.IGNORECASE)
_CLAUSE_TOKEN = re.compile(r"[^\W_]+|[^\w\s]")
# What ends a verb in -es that is not part of its base form: tries, watches, but not dies or aches.
_ENDS_IN_IES = re.compile(r"(?<=\w\w)ies$")
_ENDS_IN_ES = re.compile(r"(?:(?<=ss|sh|zz|[^o]o)|(?<=x)|(?<=ch)(?<!\bach)(?<!\bcach)|(?<=focus))es$")


def agreeing_edits(subject: Word) -> Iterator[Edit]:
    """Edits to the verbs of this subject: before it in a question, after it, and joined on by "and"."""
    if fronted := _fronted_auxiliary(subject):
        yield _plural(fronted)
    elif contraction := _CONTRACTION.match(subject.source, subject.end):
        clitic = Word(subject.source, *contraction.span(1))
        new = "ve" if _means_has(clitic) else "re"
        yield Edit(clitic.start, clitic.end, new.upper() if clitic.text.isupper() else new)
        yield from map(_plural, _joined_verbs(clitic))
    elif verb := _verb_after(subject):
        if _is_singular(verb.text.lower()):
            yield _plural(verb)
        yield from map(_plural, _joined_verbs(verb))


def _fronted_auxiliary(subject: Word) -> Word | None:
    """The "is" of "Is he?" and "so is he", but not of "the trouble is he lies"."""
    match = _FRONTED.search(subject.source, max(0, subject.start - REACH), subject.start)
    if not match:
        return None
    words, auxiliary = grammar(), Word(subject.source, *match.span(1))
    previous, following = auxiliary.before(1)[0], _verb_after(subject)
    if not previous[:1].isalnum() or previous in words.question_words or previous in words.conjunctions:
        return auxiliary
    if match[1].lower().startswith(("does", "has")) or following is None:
        return auxiliary
    verb = following.text.lower()
    return None if _is_singular(verb) or words.is_past(verb) or verb in words.auxiliaries | {"will"} else auxiliary


def _verb_after(word: Word) -> Word | None:
    """The next word that is not an adverb, looking past a short aside between commas."""
    words = grammar()
    while match := _NEXT.match(word.source, word.end):
        word = Word(word.source, *match.span(1))
        text = word.text.lower()
        if not (words.is_adverb(text) or text in words.degree_words or text in _ASIDES):
            return word
    return None


def _joined_verbs(first: Word) -> Iterator[Word]:
    """Later verbs of the same subject: "she sings, dances and is happy", but not "she likes cats and dogs"."""
    words, source = grammar(), first.source
    present = _is_singular(first.text.lower()) or first.text.lower() == "s"
    previous = first.text.lower()
    for match in _CLAUSE_TOKEN.finditer(source, first.end, first.end + 3 * REACH):
        token = match[0].lower()
        if (
            token in (".", "!", "?", ";", ":", '"', "”", "he", "she", "i", "we", "they")
            or token in words.question_words
        ):
            return
        if token in ("and", "but", "or", "yet", ",") and (verb := _verb_after(Word(source, *match.span()))):
            text = verb.text.lower()
            if (text in _AUXILIARIES and token != ",") or (present and _is_verb_here(verb, previous)):
                yield verb
        elif token in words.conjunctions or token == "that":
            return
        previous = token


def _is_verb_here(word: Word, previous: str) -> bool:
    """Whether a word in -s is a verb. One that is also a noun needs an object, or a verb just before it."""
    words, text = grammar(), word.text.lower()
    if not _is_singular(text):
        return False
    base, following = _base_form(text), word.after(1)[0]
    if text in _AUXILIARIES or base in words.verbs:
        return True
    takes_object = following != "that" and (following in words.determiners or following in ("it", "him", "them", "me"))
    after_noun = _is_singular(previous) and _base_form(previous) not in words.verbs | words.noun_verbs
    return takes_object or (base in words.noun_verbs and not after_noun)


def _means_has(clitic: Word) -> bool:
    """Tell "he's gone" and "he's finished the job" from "he's tired"."""
    words, verb = grammar(), _verb_after(clitic)
    if verb is None:
        return False
    text, following = verb.text.lower(), verb.after(1)[0]
    if text in ("been", "got", "had", "become", "come") or (text in words.past_forms and following != "by"):
        return text not in ("born", "known", "done", "used", "lost") or following in words.determiners
    return words.is_past(text) and (following in words.determiners or following in words.pronouns)


def _is_singular(word: str) -> bool:
    words = grammar()
    regular = len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us"))
    return word in _AUXILIARIES or (regular and not words.ends_phrase(word))


def _base_form(verb: str) -> str:
    if verb in _AUXILIARIES:
        return _AUXILIARIES[verb]
    if _ENDS_IN_IES.search(verb) and verb not in ("unties", "belies", "underlies"):
        return verb[:-3] + "y"
    return verb[:-2] if _ENDS_IN_ES.search(verb) else verb[:-1]


def _plural(verb: Word) -> Edit:
    return verb.replaced(_base_form(verb.text.lower()))
