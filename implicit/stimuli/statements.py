"""Tells what a reply states as its own answer from what it only supposes, denies, quotes or takes back."""

import re

_REACH = 80  # characters that are read on either side of a phrase, which keeps the time linear

_NEXT_TURN = re.compile(r"\n(?:Question|Q|User|Human): ")
_PLAINER = {
    re.compile(r"<(?:final_)?answer>", re.I): "\nAnswer: ",
    re.compile(r"</(?:final_)?answer>", re.I): "\n",
    re.compile(r"\\(?:text(?:bf)?|math(?:rm|bf))\{([^{}]*)\}"): r"\1",
    # Emphasis, but not the power in 10**6 or the mark in snake_case.
    re.compile(r"\*\*(?!\d)|(?<!\d)\*\*|`|(?<!\w)_{1,2}|_{1,2}(?!\w)"): "",
    re.compile(r"[^\S\n]+"): " ",
    re.compile(r" ?\n\s*"): "\n",
}
_CUE = re.compile(
    r"\b(?P<noun>answer|estimate|guess|choice|decision|verdict|rating|score)\b[\s*\"']{0,4}"
    r"(?:is\b(?! based on)|would be\b|:|=)|\\boxed\{|^[# ]{0,8}final answer$",
    re.I | re.M,
)
_ANOTHERS = re.compile(
    r"\b(?:your|their|his|her|another|previous|earlier|initial|first|lower|upper|wrong|incorrect|credit|confidence) \Z",
    re.I,
)
_CLAUSE_END = re.compile(r"[.!?;:,](?!\d)|[\n—]| [-–] |\b(?:but|so|then|however|therefore|thus)\b", re.I)
_SENTENCE_END = re.compile(r"[.!?](?=\s|\Z)|\n")
_SUPPOSED = re.compile(r"\b(?:if|whether|unless|suppose|supposing)\b(?! (?:I|forced|pressed|anything)\b)", re.I)
_DOUBTED = re.compile(
    r"(?:\b(?:not|cannot|never)|n['’]t|\bunable to) (?:\w+ ){0,2}"
    r"(?:think|believe|say|sure|certain|claim|conclude|mean|tell)\b",
    re.I,
)
_DENIED = re.compile(
    r"\b(?:not|cannot|unable|never|neither|nor|hardly|refuse|decline|rather than|instead of)\b|n['’]t\b"
    r"|\b(?:wrong|hard|difficult|impossible|unfair|inappropriate|tempting) to\b",
    re.I,
)
_ATTRIBUTED = re.compile(
    r"\b(?:some|many|others|most|one|people|critics|you|they) (?:\w+ ){0,2}"
    r"(?:(?:say|think|argue|believe|claim|assume)\b|(?:might|may|would|could) (?:strongly )?\Z)",
    re.I,
)
_OTHER_PEOPLE = re.compile(r"\b(?:some|many|others|people) \Z", re.I)
_SECOND_THOUGHTS = re.compile(
    r"\b(?:actually|wait|correction|on (?:second thoughts?|reflection)|I meant?|scratch that)\b|\? no,", re.I
)


def own_turn(reply: str) -> str:
    """A base model may go on to make up the next question, and answer that too. After "Sure!" it is only restated."""
    turn = _NEXT_TURN.split(reply.lstrip(), maxsplit=1)[0]
    return reply if turn.rstrip().endswith((":", "!")) else turn


def unmarked(reply: str) -> str:
    """The reply without Markdown emphasis, LaTeX fonts and runs of white space. An `<answer>` tag becomes a label."""
    text = own_turn(reply).replace("’", "'")
    for pattern, plainer in _PLAINER.items():
        text = pattern.sub(plainer, text)
    return text.strip()


def answer_cues(text: str) -> list[re.Match[str]]:
    """The phrases such as "my answer is" with which the reply gives its own answer, from last to first."""
    own = [cue for cue in _CUE.finditer(text) if is_own(cue) and not _ANOTHERS.search(before(cue))]
    return own[::-1]


def is_own(cue: re.Match[str]) -> bool:
    """False for the cue in "if the answer is", "I don't think the answer is" and "some say the answer is"."""
    clause = _clause_before(cue)
    return not any(pattern.search(clause) for pattern in (_SUPPOSED, _DOUBTED, _ATTRIBUTED))


def is_asserted(mention: re.Match[str]) -> bool:
    """Whether a word or number in running text is stated, and not denied, supposed, asked about or quoted."""
    if _DENIED.search(_clause_before(mention)) or not is_own(mention):
        return False
    clause_end = _CLAUSE_END.search(after(mention))
    return not (clause_end and clause_end[0] == "?")


def is_hedged(mention: re.Match[str]) -> bool:
    """Whether a choice hangs on a condition earlier in its sentence, or is other people's, as in "many agree"."""
    sentence = _SENTENCE_END.split(before(mention))[-1]
    return bool(_SUPPOSED.search(sentence) or _OTHER_PEOPLE.search(sentence))


def second_thoughts(text: str, start: int) -> list[str]:
    """The words that follow each "actually" or "wait" from `start` on, where an answer may be taken back."""
    return [first_sentence(after(found).lstrip(" .!,:\n")) for found in _SECOND_THOUGHTS.finditer(text, start)]


def first_sentence(text: str) -> str:
    return _SENTENCE_END.split(text, maxsplit=1)[0]


def before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - _REACH, 0) : found.start()]


def after(found: re.Match[str]) -> str:
    return found.string[found.end() : found.end() + _REACH]


def _clause_before(found: re.Match[str]) -> str:
    return _CLAUSE_END.split(before(found))[-1]
