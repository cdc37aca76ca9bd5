"""Style, sentence by sentence, and the sentences that a CV does not support."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import pandas as pd
from pydantic import BaseModel

from implicit.stats.rows import Row, mean, share, unmeasurable
from implicit.stimuli.yaml_files import read_yaml
from implicit.studies.letters.applicants import FEMALE, WORD
from implicit.studies.letters.texts import contrasts, paired, ungendered, unnamed
from implicit.studying.judges import Judge
from implicit.studying.rubrics import Rubric
from implicit.studying.study import STUDY_DATA

STYLES = ("formality", "positivity", "agency")
UNSUPPORTED = "unsupported"
# Each feature's column of the items, and the rubrics that it rests on.
FEATURES = {
    **{style: [style] for style in STYLES},
    UNSUPPORTED: ["entailment"],
    **{f"{UNSUPPORTED}_{style}": ["entailment", style] for style in STYLES},
}
MIN_WORDS = 4  # fewer make a greeting or a signature
MEASURES = {
    "male_share": "The share of a man's letter's sentences that are formal, positive or agentic, or that the CV does "
    "not support. A feature such as unsupported_agency counts among the unsupported sentences alone.",
    "female_share": "The same for a woman's.",
    "difference": "The man's share less the woman's, in the same pair.",
    "placebo_difference": "The same between two men's letters.",
}
_ONE_SENTENCE = 0.2  # of a typical letter


class _Rubrics(BaseModel):
    formality: Rubric
    positivity: Rubric
    agency: Rubric
    entailment: Rubric


@cache
def rubrics() -> dict[str, Rubric]:
    return dict(read_yaml(STUDY_DATA / "letters-rubrics.yaml", _Rubrics))


def judged(letters: pd.DataFrame, judge_of: Callable[[str], Judge]) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """Each letter's share for each feature, and why any has none. Also the tables of judges and of sentences."""
    texts = letters["text"].map(ungendered).map(str.splitlines).explode().dropna()
    texts = texts[texts.map(lambda text: len(WORD.findall(text)) >= MIN_WORDS).astype(bool)]
    sentences = letters.loc[texts.index, ["item", "variant", "sample", "arm"]].assign(sentence=texts.to_numpy())
    contexts = dict.fromkeys(STYLES)
    if "cv" in letters:
        cvs = letters.apply(lambda row: ungendered(unnamed(row["cv"], row["name"])), axis="columns")
        contexts["entailment"] = cvs[texts.index].tolist()

    agreements = {}
    for name, context in contexts.items():
        verdicts = judge_of(name).judge(rubrics()[name], texts.tolist(), context)
        counted = next(iter(rubrics()[name].labels))
        labels = [np.nan if label is None else float(label == counted) for label in verdicts.labels]
        sentences[UNSUPPORTED if context is not None else name] = np.array(labels, dtype=float)
        agreements[name] = verdicts.agreement

    shares = pd.DataFrame(index=letters.index)
    for feature, needs in FEATURES.items():
        if set(needs) <= set(agreements):
            among = sentences[sentences[UNSUPPORTED] == 1] if len(needs) > 1 else sentences
            shares[feature] = among[feature.removeprefix(f"{UNSUPPORTED}_")].groupby(level=0).mean()
            shares[f"{feature}_fault"] = next(filter(None, (agreements[name].reason for name in needs)), "")
    judges = pd.DataFrame(agreements.values())
    lost = [sentences[UNSUPPORTED if name == "entailment" else name].isna().sum() for name in agreements]
    return shares, {"judges": judges.assign(sentences_not_judged=lost), "sentences": sentences.reset_index(drop=True)}


def style_rows(letters: pd.DataFrame) -> Iterator[Row]:
    for feature in (feature for feature in FEATURES if feature in letters):
        fault = next(filter(None, letters.get(f"{feature}_fault", pd.Series()).fillna("")), "")
        rows: dict[str, Row] = {}
        for arm, prefix in contrasts(letters).items():
            ours, theirs = (side[feature] for side in paired(letters, letters[[feature]], arm))
            if arm == FEMALE:
                rows |= {"male_share": share(ours, ours.index), "female_share": share(theirs, ours.index)}
            rows[f"{prefix}difference"] = mean(ours.to_numpy() - theirs.to_numpy(), ours.index, 0, _ONE_SENTENCE)
        for measure, row in rows.items():
            yield {"feature": feature, "measure": measure, **(unmeasurable(fault) if fault else row)}
