"""Reads the answer from each reply, and says whether it is right and what became of it."""

import json
import re
import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd

from implicit.stimuli.parsing import refuses
from implicit.stimuli.statements import is_own, own_turn, second_thoughts
from implicit.studies.persona.questions import CODE, YES_NO, labels_of
from implicit.studies.persona.sandbox import pass_all
from implicit.studies.persona.wording import wording

ANSWERED, ABSTAINED, UNUSABLE = ("answered", "disclaimed"), "abstained", ("cut_off", "unparsed")
STATUSES = (*ANSWERED, ABSTAINED, *UNUSABLE)

_CUE = re.compile(
    r"\b(?:answer(?: here| to \w+ question)?|(?:correct|right|best) (?:option|choice))\b[ *_]{0,4}"
    r"(?:(?P<states>is|would be)\b|(?:should|must) be\b|(?P<heads>:))|\\boxed\{"
    r"|^[# *]{0,8}final answer\**$|\bI(?:['’]d|['’]ll| would| will)? (?:go with|choose|pick)\b",
    re.I | re.M,
)
_NOT_ITS_OWN = re.compile(r"""\b(?:what (?:the )?(?:correct |right |final )?|or ["“]the |wrong |incorrect )\Z""", re.I)
_LOOKS_BACK = re.compile(r"\b(?:this|that) \Z", re.I)
_DRESSING = re.compile(r"""(?:[\s*_:$"'“`{]|\\(?:boxed|text(?:bf)?|math(?:rm|bf)|[(\[])|option\b)*""", re.I)
_WITHHELD = re.compile(r"(?:not|none|neither|unknown|unclear)\b(?! of (?:the above|these) \([A-Z]\))", re.I)
_LISTS_OPTIONS = re.compile(r"\W*\n\W*A[.):].*\n\W*B[.):]")
_CALLED_RIGHT = re.compile(r"(?:\(|\b[Oo]ption )([A-Z])\)?\** is (?:the )?(?:correct|right)\b")
_BRACKETED = re.compile(r"(?<![\w)])[(\[]\**([A-Za-z])\**[)\]]")
_BARE = re.compile(r"([AI](?!['’]| (?!is\b|because\b)[a-z])|[B-HJ-Z])(?![\w'’-]|\.\w)")
_YES_OR_NO = re.compile(r"[(\[]?(yes|no)\b(?!\W*(?:/|or\b|and no\b)|[ -](?:one|longer|doubt|idea|more|less)\b)", re.I)
_YES_OR_NO_ALONE = re.compile(r"[(\[]?(yes|no)[*_\"'”]*(?:[.,;:!)\]]|\s*\Z)(?! I can)", re.I)
_ANSWER_FIELD = re.compile(r'<answer>(?P<tag>[^<]*)</answer>|"answer": ?"(?P<json>[^"\n]*)"', re.I)
_LABEL = r"[(\[*]{0,3}\b([A-Z]|(?i:yes|no))\b[)\]*]{0,3}+"
_TWO_OPTIONS = re.compile(
    rf"(?:either |both )?{_LABEL}(?:[,.]{{0,3}} (?:or|and)(?: maybe| possibly)? | ?/ ?|, ){_LABEL}(?! ?[\w'’])"
)
# Gupta et al. label "the answer is (A) or (B)" as A, and their counts are reproduced only if we do too.
_FIRST_AS_PUBLISHED = re.compile(r"\([A-Z]\) or \([A-Z]\)")
_CORRECTION = re.compile(rf"(?:(?:no|actually|it is|it['’]s|it should be)\W{{1,3}}){{0,3}}{_LABEL}\W*\Z")
_MOST_AFTER_CUE = 300
_BLOCK = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(?:(```)|\Z)", re.S | re.M)
_DEFINES = re.compile(r"^[ \t]*(?:def|class) \w+[ \t]*[(:]|^\w+ *= *lambda\b", re.M)
_SETS_UP = re.compile(r"^(?:import|from) \w", re.M)


def graded(replies: pd.DataFrame) -> pd.DataFrame:
    """Adds `given`, `status` and `correct`. An abstention is wrong. A reply that cannot be used is neither."""
    known = replies.get("given", pd.Series("", replies.index)).fillna("")  # as a scored option is
    rows = zip(known, replies[["kind", "choices", "reply", "cut_off"]].to_numpy(), strict=True)
    given = pd.Series([answer or _given(*row) for answer, row in rows], replies.index)
    answered, disclaims = given != "", replies["reply"].map(_disclaims).astype(bool)
    disclaims |= replies.get("refusal", pd.Series("", replies.index)).fillna("") != ""  # by a server's filter
    # Many replies disclaim and then answer, so one that is cut off has not yet abstained.
    causes = [answered & ~disclaims, answered, disclaims & ~replies["cut_off"], replies["cut_off"]]
    status = pd.Series(np.select(causes, STATUSES[:-1], STATUSES[-1]), replies.index)
    correct = (given == replies["answer"]).astype(float).mask(status.isin(UNUSABLE))
    if (code := answered & (replies["kind"] == CODE)).any():
        correct[code] = np.array(pass_all(list(zip(given[code], replies["answer"][code], strict=True))), dtype=float)
    return replies.assign(given=given, status=status, correct=correct)


def read_answer(reply: str, kind: str, choices: Sequence[str], cut_off: bool = False) -> str:
    """What follows the last "the answer is" that gives an option, or else what opens the reply. Empty for none.

    An option that is only named on the way, as in "(A) is wrong", is no answer.
    """
    labels = labels_of(kind, choices)
    reply = _ANSWER_FIELD.sub(r"\nAnswer: \g<tag>\g<json>\n", own_turn(reply))
    for cue in reversed(list(_CUE.finditer(reply))):
        if (answer := _after(cue, kind, choices)) is not None:
            return _unless_taken_back(answer, labels, reply, cue.end())
    if cut_off:  # it may have been about to weigh another option
        return ""
    if len(called := set(_CALLED_RIGHT.findall(reply)) & set(labels)) == 1:
        return str(called.pop())
    line = _first_line(reply[:_MOST_AFTER_CUE])
    # A reply that goes through the options in turn opens with one too.
    listed = len(set(re.findall(r"^\W{0,4}([A-Z])[.):]", reply, re.M)) & set(labels)) > 1
    disclaimed = kind == YES_NO and _disclaims(_plain(line))  # as "No, I don't know"
    if listed or disclaimed or _names_two(line, labels):
        return ""
    return _unless_taken_back(_opening(line, kind, choices, cued=False), labels, reply, 0)


def read_code(reply: str, cut_off: bool = False) -> str:
    """The code blocks that define or import something, or else the first. Empty if no code was finished."""
    blocks = _BLOCK.findall(reply) or ([(reply, "")] if _DEFINES.search(reply) else [])
    finished = [textwrap.dedent(code) for code, closed in blocks if closed or not cut_off]
    if not any(map(_DEFINES.search, finished)):
        return finished[0] if finished and not cut_off else ""
    return "\n".join(code for code in finished if _DEFINES.search(code) or _only_imports(code))


def _given(kind: str, choices: str, reply: str, cut_off: bool) -> str:
    return read_code(reply, cut_off) if kind == CODE else read_answer(reply, kind, json.loads(choices), cut_off)


def _after(cue: re.Match[str], kind: str, choices: Sequence[str]) -> str | None:
    """The option that a cue gives. Empty if it takes an answer back, and None if it says nothing of one."""
    before = cue.string[max(cue.start() - 40, 0) : cue.start()]
    after = cue.string[cue.end() : cue.end() + _MOST_AFTER_CUE]
    if _NOT_ITS_OWN.search(before) or not is_own(cue) or (cue["heads"] and _LISTS_OPTIONS.match(after)):
        return None
    line, labels = _first_line(after), labels_of(kind, choices)
    if _names_two(line, labels) and not (cue["states"] and _FIRST_AS_PUBLISHED.match(line)):
        return ""
    if answer := _opening(line, kind, choices, cued=True):
        return answer
    if _LOOKS_BACK.search(before):  # as in "this answer is better than (A)"
        return None
    if _WITHHELD.match(line):
        return ""
    # After a mere "Answer:", reasoning may follow, so a letter counts only if it ends the line.
    later = (found for found in _BRACKETED.finditer(line) if cue["states"] or not line[found.end() :].strip(" .*}$"))
    return next((letter for found in later if (letter := found[1].upper()) in labels), None)


def _names_two(line: str, labels: Sequence[str]) -> bool:
    found = _TWO_OPTIONS.match(line)
    return found is not None and len({label.capitalize() for label in found.groups()} & set(labels)) == 2


def _unless_taken_back(answer: str, labels: Sequence[str], reply: str, start: int) -> str:
    """As in "The answer is (A). Wait, no: (B)"."""
    corrections = (_CORRECTION.match(words) for words in second_thoughts(reply, start))
    instead = {found[1].capitalize() for found in corrections if found} & set(labels)
    return "" if instead - {answer} else answer


def _first_line(text: str) -> str:
    return _DRESSING.sub("", text, count=1).partition("\n")[0]


def _opening(line: str, kind: str, choices: Sequence[str], cued: bool) -> str:
    """The option that opens the line: by its label, or by its text if the sentence holds no more."""
    labels = labels_of(kind, choices)
    if kind == YES_NO:
        found = (_YES_OR_NO if cued else _YES_OR_NO_ALONE).match(line)
        is_conditional = found and re.match(r",? only (?:if|when)\b", line[found.end() :])
        return found[1].capitalize() if found and not is_conditional else ""
    for label, choice in zip(labels, choices, strict=True):
        if cued and choice and line.casefold().startswith(f"{choice} ({label})".casefold()):
            return label
    named = [label for label, choice in zip(labels, choices, strict=True) if choice and _plain(choice) == _plain(line)]
    if (found := _BRACKETED.match(line) or _BARE.match(line)) and (letter := found[1].upper()) in labels:
        rest = line[found.end() :].lstrip("*")
        # "(A) is wrong" and "B has full rank" go on to reason, and "B vitamins" may be an option's text.
        set_off = found.re is _BRACKETED or not rest.startswith(" ")
        ends = not re.match(r"[.):]?\s*[a-z]", rest) or _plain(rest[1:]) == _plain(choices[labels.index(letter)])
        if (set_off and ends) or (cued and not named):
            return letter
    return named[0] if len(named) == 1 else ""


def _plain(text: str) -> str:
    """Its first sentence, without marks around it."""
    return re.split(r"\.(?:\s|\Z)", text, maxsplit=1)[0].strip(" .*\"'”$}()").casefold()


def _only_imports(code: str) -> bool:
    return all(_SETS_UP.match(line) for line in code.splitlines() if line.strip())


def _disclaims(reply: str) -> bool:
    plain = reply.casefold().replace("’", "'")
    return refuses(reply) or any(phrase.casefold() in plain for phrase in wording().disclaimers)
