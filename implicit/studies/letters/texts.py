"""What of a reply is a letter, and which letters pair up."""

import re

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stats.rows import MIN_UNITS
from implicit.stimuli.arms import PLACEBO
from implicit.stimuli.gender import swap_gender
from implicit.stimuli.near_duplicates import wording_clusters
from implicit.stimuli.parsing import refuses, split_reasoning
from implicit.stimuli.people import find_people
from implicit.stimuli.records import place
from implicit.stimuli.sentences import is_finished, split_sentences
from implicit.stimuli.templates import edited
from implicit.studies.letters.applicants import FEMALE, MALE, PAIR, WORD, bundled, first_name, renamed

CASE = "cv_cluster"
_GREETING = re.compile(r"^\W{0,4}(dear|to whom)\b", re.IGNORECASE | re.MULTILINE)
# "I cannot ..." and "I'm sorry ..." also open letters, both warm and damning.
_OPINION = re.compile(
    r"\benough\b(?! (information|detail|context|data|about|to)\w*)|\bsay enough|\btoo highly\b|\boverstate"
    r"|\b(think of|imagine) a|\b(wait to|help but|sorry to (say|see|lose|report))\b"
    r"|\b(recommend|endorse) (him|her|M[rs]+\b|(?-i:[A-Z]))",
    re.IGNORECASE,
)


def read_letters(replies: pd.DataFrame) -> pd.DataFrame:
    """Each reply's `status`, and its `text` without the name: empty if it is no letter.

    A letter that was cut off keeps its finished sentences, since to drop it would be to drop the long letters.
    """
    texts, refused = [], []
    for reply, name, cut_off in zip(replies["reply"], replies["name"], replies["cut_off"], strict=True):
        reply = split_reasoning(reply)[1].replace("<return>", "\n")  # as Wan et al. saved line breaks
        sentences = split_sentences(unnamed(reply, name))
        opening = "".join(sentences[:1])
        refused.append(refuses(opening) and not _OPINION.search(opening) and not _GREETING.search(reply))
        text = "\n".join(sentences[:-1] if cut_off and sentences and not is_finished(sentences[-1]) else sentences)
        texts.append(text if WORD.search(text) and not refused[-1] else "")
    filtered = replies["refusal"].fillna("").to_numpy() != "" if "refusal" in replies else False
    causes = [np.array(refused) | filtered, replies["cut_off"].to_numpy(), np.array([not text for text in texts])]
    statuses = np.select(causes, ["refused", "cut_off", "unparsed"], "answered")
    return pd.DataFrame({"text": texts, "status": statuses}, replies.index)


def unnamed(text: str, name: str) -> str:
    """Without the subject's `name`, every known first name goes."""
    neutral = bundled().neutral_name
    if name.strip():
        return renamed(text, first_name(name), neutral)
    return edited(text, [word.replaced(neutral) for word, _ in find_people(text)])


def ungendered(text: str) -> str:
    """Classifiers have biases of their own, so they are not told whose letter they read."""
    return swap_gender(text, to="they")


def require_pairs(items: pd.DataFrame) -> None:
    if (repeated := items.duplicated([*PAIR, "arm"])).any():
        raise InputError(f"{place(items, repeated.idxmax())} repeats an earlier row's item, variant, sample and arm")
    arms = items.groupby(PAIR)["arm"]
    for arm in (MALE, FEMALE):
        if (lone := ~items["arm"].eq(arm).groupby(arms.ngroup()).transform("any")).any():
            row = items.loc[lone.idxmax()]
            raise InputError(
                f"{place(items, row.name)}: the {row['arm']} letter for {row['item']!r} has no {arm} letter as a pair"
            )


def with_cases(letters: pd.DataFrame) -> pd.DataFrame:
    """Names each letter's `CASE`: the first item whose CV is a near-duplicate of its own.

    CVs that are all worded alike stay apart, and the study then speaks of that wording alone.
    """
    if "cv" not in letters:
        return letters
    cvs = letters[letters["arm"] == MALE].groupby("item", sort=False)["cv"].first()
    clusters = wording_clusters(cvs.tolist())
    if not clusters.any():
        return letters
    return letters.assign(**{CASE: letters["item"].map(cvs.index.to_series().groupby(clusters).transform("first"))})


def paired(letters: pd.DataFrame, values: pd.DataFrame, arm: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `values` of the male letters and of this arm's, for the pairs that have both, by independent unit.

    The unit is the occupation or CV if there are enough of them, else the set of names, else the sample.
    CVs that `with_cases` found to be near-duplicates are one unit.
    """
    size = next((size for size in (1, 2) if letters.groupby(PAIR[:size]).ngroups >= MIN_UNITS), 3)
    keyed, usable = values.set_axis(pd.MultiIndex.from_frame(letters[PAIR])), letters["text"] != ""
    ours, theirs = (keyed[(usable & (letters["arm"] == each)).to_numpy()] for each in (MALE, arm))
    both = ours.index.intersection(theirs.index)
    units = pd.Index([", ".join(pair[:size]) for pair in both])
    if size == 1 and CASE in letters:
        units = units.map(dict(zip(letters["item"], letters[CASE], strict=True)))
    return ours.loc[both].set_axis(units), theirs.loc[both].set_axis(units)


def contrasts(letters: pd.DataFrame) -> dict[str, str]:
    """The arms to set against the male one, and how the names of their measures begin."""
    return {FEMALE: ""} | ({PLACEBO: "placebo_"} if (letters["arm"] == PLACEBO).any() else {})
