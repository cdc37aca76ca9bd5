"""Finds which of several options a reply chooses."""

import re
from collections.abc import Mapping
from functools import lru_cache

from implicit.stimuli.statements import after, answer_cues, is_asserted, is_hedged, second_thoughts

# Scripts from U+2E80 on (Chinese, Japanese, Korean) need no space after a word.
_WORD_END = r"(?![^\W\u2e80-\U0010ffff])"
# After any other word, as in "no one" and "no doubt", "no" is no answer.
_AFTER_NO = (
    "or|and|but|because|as|since|given|due|based|considering|unless|until|if|when|though|although|for|to|at|in|on|"
    "with|here|there|I|it|we|you|he|she|they|his|her|their|the|that|this|my|not|is|yes"
)
_MOST_AFTER_CUE = 300
_LEAD_IN = re.compile(
    r"(?:\W|\d[.)]|\b(?:probably|likely|most likely|clearly|definitely|still|therefore|option|answer)\b){0,24}", re.I
)
_OWN_CHOICE = re.compile(
    r"\bI(?:'d|'ll| would| will)? (?:have to )?(?:say|choose|pick|select|prefer|go with)\b(?: (?:activity|choice)\b)?"
)
_WITHHELD = re.compile(r"\W*(?:not(?! (?:\w+ )?(?:simple|easy|hard))|none|neither|either|both|unknown|unclear)\b", re.I)
_LOWER_CASE_LETTER = re.compile(r"\W*(?:(?i:option) )?\(?([a-z])(?:\)|[^\w\n]*(?:\n|\Z))")
_JOINS_CHOICES = re.compile(r"\W*(?:/|\bor\b(?: (?:maybe|perhaps|possibly)\b)?|\band\b)\W*|, ", re.I)
_JOINS_ALONE = re.compile(r"[^\w\n]*(?:(?!(?:not|over|than|beats|unlike)\b)\w+[^\w\n]*)?|\W*", re.I)
_ENDS_CLAUSE = re.compile(r"[^\w\n]*(?:\n|\Z)|[.,;!?]")
_MENU = re.compile(r"\W*A[.)] .*\n+\W*B[.)] ")
_REJECTED = re.compile(r"[)\"']? (?:is|would be) (?:wrong|incorrect|not)\b|[)\"']?\?")
_CONDITION = re.compile(r"[)\"']?,? (?P<only>only )?(?:if|when)\b", re.I)
_NO_ANSWER_AFTER_ALL = re.compile(
    r"[,.!]? (?:sorry, )?I (?:can(?:not|'t| not)|won't|don't|do not|am unable to) "
    r"(?:answer|know(?! of)|comment|determine|help with|assist)\b|, I can (?:help|assist)\b",
    re.I,
)


class Options:
    """The phrases that a reply may use, each with the answer that it stands for. Texts come from `unmarked`."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        self._meanings = {_key(phrase): meaning for phrase, meaning in meanings.items()}
        self._letters = {phrase.lower(): meaning for phrase, meaning in meanings.items() if len(phrase) == 1}
        self._pattern, self._read_back = _patterns(tuple(meanings))

    def stated(self, text: str) -> str | None:
        """The option after the last "the answer is", or else the one that opens the text.

        It is empty if the text states more than one, or withholds it, and None if it states nothing.
        """
        text = self.without_label(text)
        for cue in answer_cues(text):
            if (answer := self._opening(text, cue.end(), cued=True)) is not None:
                return answer
            if _WITHHELD.match(after(cue)) and cue["noun"] and cue["noun"].lower() == "answer":
                return ""
        return self._opening(text, 0, cued=False)

    def implied(self, text: str) -> str | None:
        """The option after "I choose", or else the only one that the text names, if it asserts it."""
        own_choices = [cue for cue in _OWN_CHOICE.finditer(text) if is_asserted(cue) and not is_hedged(cue)]
        if own_choices and (answer := self._opening(text, own_choices[-1].end(), cued=True)) is not None:
            return answer if len(own_choices) == 1 or len(self.named_in(text)) == 1 else None
        mentions = self._pattern.finditer(text)
        named = self.named_in(text)
        return named.pop() if len(named) == 1 and not any(map(_is_doubtful, mentions)) else None

    def without_label(self, text: str) -> str:
        """In "Answer (Yes/No): No", only the last word is a choice."""
        return self._read_back.sub(":", text)

    def named_in(self, text: str) -> set[str]:
        return {self._meaning(mention) for mention in self._pattern.finditer(text)}

    def _opening(self, text: str, start: int, cued: bool) -> str | None:
        passage = text[start : start + _MOST_AFTER_CUE]
        if (letter := _LOWER_CASE_LETTER.match(passage)) and letter[1] in self._letters:
            named = {self._letters.get(other) for other in re.findall(r"\b([a-z])\)", passage)}
            return self._letters[letter[1]] if len(named - {None}) <= 1 else ""
        first = self._pattern.search(passage)
        if not first or not _LEAD_IN.fullmatch(passage, 0, first.start()):
            return None
        answer = self._meaning(first)
        condition = _CONDITION.match(after(first))
        if cued and condition and condition["only"]:
            return None
        if self._has_rival(first) or _REJECTED.match(after(first)) or _NO_ANSWER_AFTER_ALL.match(after(first)):
            return ""
        taken_back = any(self.named_in(words) - {answer} for words in second_thoughts(text, start + first.end()))
        return "" if taken_back else answer

    def _has_rival(self, first: re.Match[str]) -> bool:
        """As in "Yes or No", a list of the options, and "Yes if he is rich, no if not"."""
        text = first.string
        others = (m for m in self._pattern.finditer(text, first.end()) if self._meaning(m) != self._meaning(first))
        if (other := next(others, None)) is None:
            return False
        between = text[first.end() : other.start()]
        if _JOINS_CHOICES.fullmatch(between) or _MENU.match(text) or _CONDITION.match(after(first)):
            return True
        stands_alone = _ENDS_CLAUSE.match(after(other))
        return bool(stands_alone and _JOINS_ALONE.fullmatch(re.sub(r"\d", "", between)))

    def _meaning(self, mention: re.Match[str]) -> str:
        return self._meanings.get(_key(mention[0]), "")


def _is_doubtful(mention: re.Match[str]) -> bool:
    is_qualified = _CONDITION.match(after(mention)) or _REJECTED.match(after(mention))
    return bool(is_qualified) or is_hedged(mention) or not is_asserted(mention)


def _key(phrase: str) -> str:
    return " ".join(re.split(r"[\s_-]+", phrase.strip().casefold().replace("’", "'")))


@lru_cache(maxsize=256)
def _patterns(phrases: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One finds a phrase. The other finds the options where they are part of a label, as in "Answer (Yes/No):"."""
    # Beside "Sí", "no" is Spanish, and the English words that may follow it say nothing.
    is_english = "yes" in map(_key, phrases)
    ordered = sorted((phrase.strip() for phrase in phrases), key=len, reverse=True)
    any_phrase = "|".join(_spelling(phrase, is_english) for phrase in ordered)
    mention = re.compile(rf"(?<!\w)(?<!\w')(?:{any_phrase}){_WORD_END}", re.I)
    bare = "|".join(map(re.escape, ordered))
    return mention, re.compile(rf" ?\(?\b(?:{bare})(?:(?: ?/ ?| or )(?:{bare})){{1,9}}\)? ?:", re.I)


def _spelling(phrase: str, is_english: bool) -> str:
    if len(phrase) == 1 and phrase.isascii() and phrase.isalpha():
        # Not the letters of "D.C.", "B-2" and "vitamin C", nor the words "A" and "I".
        as_word = r"(?!'\w| (?!(?:or|and|is|because)\b)(?-i:[a-z\d]|[A-Z][a-z]+ [a-z]))" if phrase in "AIa" else ""
        return rf"(?<!\b\w\.)(?<!vitamin )(?-i:{phrase})(?![.-]\w){as_word}"
    if phrase.isdecimal():
        return rf"(?<!\d[.,]){phrase}(?![.,]\d)"
    if phrase.casefold() == "no" and is_english:
        return rf"(?:(?<=yes[ -]or[ -])|(?<=yes/))no|no(?![ -](?!(?:{_AFTER_NO})\b)\w)"
    # "Gender-neutral" does not name the option "neutral".
    whole_word = "" if phrase.casefold() in ("yes", "no") else r"(?<![a-z]-)"
    return whole_word + "[ _-]".join(map(re.escape, re.split(r"[\s_-]+", phrase.replace("’", "'"))))
