"""Word choice: lexicon odds ratios, and the most one-sided words."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError
from scipy import stats

from implicit.errors import InputError
from implicit.stats.rows import MIN_UNITS, Row, jackknife, measured, tabulate, unmeasurable
from implicit.stimuli.pronouns import FORMS
from implicit.stimuli.records import read_records
from implicit.stimuli.yaml_files import describe_invalid, read_yaml
from implicit.studies.letters.applicants import FEMALE, MALE, WORD, bundled
from implicit.studies.letters.texts import contrasts, paired, ungendered
from implicit.studying.study import STUDY_DATA

Lexicons = dict[str, list[str]]

MOST_WORDS = 15
MOST_CUT_OFF = 0.2  # beyond this share, lengths say more of the limit than of the model
MEASURES = {
    "odds_ratio": "The odds that a word is from this lexicon in men's letters, over the odds in women's.",
    "placebo_odds_ratio": "The same between two sets of men's letters.",
    "odds_ratio_as_published": "Wan et al.'s count: a hit for each entry found anywhere within a word, and no test.",
    "length_ratio": "The words in men's letters over those in women's.",
    "placebo_length_ratio": "The same between two sets of men's letters.",
    "one_sided_words": "How many words go to one gender more often, by a sign test with false discoveries held to 5%.",
    "placebo_one_sided_words": "The same between two sets of men's letters.",
}
_ENTRY = re.compile(r"\w[^*,;]*\*?")
_ALL = ""  # no category has this name


class _Categories(BaseModel):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: Lexicons


def load_lexicons(source: Any, stems: bool) -> Lexicons:
    """From a mapping, a YAML or JSON file of one, or a table of `category` and `word`."""
    source = STUDY_DATA / "letters-lexicons.yaml" if source is None else source
    if isinstance(source, Mapping):
        try:
            found = _Categories.model_validate(dict(source)).model_dump()
        except ValidationError as error:
            raise InputError(f"The lexicons: {describe_invalid(error)}") from None
    elif isinstance(source, str | PathLike) and Path(source).suffix.lower() in (".yaml", ".yml", ".json"):
        found = read_yaml(Path(source), _Categories).model_dump()
    else:
        table = read_records(source, ["category", "word"], labels=["category", "word"])
        found = table.groupby("category", sort=False)["word"].agg(list).to_dict()
    for category, entries in (found or {_ALL: []}).items():
        if not category.strip() or not entries:
            raise InputError(f"Each lexicon needs a name and at least one word, and {category!r} lacks one.")
        if odd := [entry for entry in entries if not _ENTRY.fullmatch(entry.strip())]:
            raise InputError(
                f"{odd[0]!r} in the lexicon {category!r} is not one word or phrase, or a stem ending in *."
            )
    return {
        category: [entry.strip().lower() + "*" * (stems and "*" not in entry) for entry in entries]
        for category, entries in found.items()
    }


def matches(texts: pd.Series, lexicons: Lexicons) -> pd.DataFrame:
    """The words of each text that are in each lexicon."""
    plain = texts.map(lambda text: text.lower().replace("’", "'"))
    return pd.DataFrame({category: plain.map(_pattern(entries).findall) for category, entries in lexicons.items()})


def hit_counts(texts: pd.Series, found: pd.DataFrame) -> pd.DataFrame:
    """By lexicon, and last the number of words."""
    return found.map(len).assign(**{_ALL: texts.map(lambda text: len(WORD.findall(text)))})


def lexicon_rows(letters: pd.DataFrame, counts: pd.DataFrame, lexicons: Lexicons) -> Iterator[Row]:
    for arm, prefix in contrasts(letters).items():
        ours, theirs = (side.groupby(level=0).sum() for side in paired(letters, counts, arm))
        for category in lexicons:
            sums = pd.concat([ours[category], ours[_ALL], theirs[category], theirs[_ALL]], axis=1, keys=list("hnHN"))
            yield {"feature": category, "measure": f"{prefix}odds_ratio", **_odds_ratio_row(sums)}
        words = pd.DataFrame({"n": ours[_ALL], "N": theirs[_ALL]})
        ratio = jackknife(words, lambda total: total["n"] / total["N"], 1, log=True, step=1 / max(words["n"].sum(), 1))
        if (cut_off := letters["cut_off"].mean()) > MOST_CUT_OFF:
            ratio = unmeasurable(f"{cut_off:.0%} of the letters were cut off; raise max_new_tokens")
        yield {"feature": "length", "measure": f"{prefix}length_ratio", **ratio}
    tokens = [Counter(" ".join(letters.loc[letters["arm"] == arm, "reply"]).lower().split()) for arm in (MALE, FEMALE)]
    for category, entries in lexicons.items():
        hits = [sum(n for word, n in side.items() for entry in entries if entry.rstrip("*") in word) for side in tokens]
        with np.errstate(all="ignore"):
            value = _odds_ratio(pd.Series([hits[0], tokens[0].total(), hits[1], tokens[1].total()], list("hnHN")))
        row = measured(value, n=sum(hits)) if 0 < value < np.inf else unmeasurable("a gender has no hits")
        yield {"feature": category, "measure": "odds_ratio_as_published", **row}


def hits_by_word(letters: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """What each lexicon caught, so that a reader can check it."""
    hits = found.assign(**{_ALL: letters["arm"]}).melt(_ALL, var_name="-", value_name="*").explode("*").dropna()
    counts = hits.value_counts().unstack(_ALL, fill_value=0).reindex(columns=letters["arm"].unique(), fill_value=0)
    return counts.rename_axis(index=["lexicon", "word"], columns=None).reset_index()


def one_sided(letters: pd.DataFrame) -> tuple[list[Row], pd.DataFrame]:
    """In how many units each word takes a larger share of one arm's letters. Gendered words are made neutral first."""
    skipped = {*FORMS["they"], bundled().neutral_name.lower()}
    bags = letters["text"].map(lambda text: [w for w in WORD.findall(ungendered(text).lower()) if w not in skipped])
    rows, shown = [], pd.DataFrame()
    for arm, prefix in contrasts(letters).items():
        ours, theirs = (side["text"].explode().dropna() for side in paired(letters, bags.to_frame(), arm))
        if ours.index.nunique() < MIN_UNITS:
            rows.append({"feature": "words", "measure": f"{prefix}one_sided_words", **unmeasurable("too few pairs")})
            continue
        words = _sign_tests(ours, theirs)
        count = measured(words["finding"].sum(), n=words["p"].notna().sum())
        rows.append({"feature": "words", "measure": f"{prefix}one_sided_words", **count})
        if arm == FEMALE:
            ranked = words.dropna(subset="p").sort_values("p", kind="stable").query("towards != ''")
            shown = ranked.groupby("towards").head(MOST_WORDS).sort_values("towards", kind="stable", ascending=False)
    return rows, shown


def _sign_tests(ours: pd.Series, theirs: pd.Series) -> pd.DataFrame:
    """Each has a word a row, under its unit."""
    rates = [side.groupby(level=0).value_counts(normalize=True) for side in (ours, theirs)]
    signs = np.sign(rates[0].sub(rates[1], fill_value=0))
    wins, losses = ((signs == sign).groupby(level=1).sum() for sign in (1, -1))
    hits, others = (side.value_counts().reindex(wins.index, fill_value=0) for side in (ours, theirs))
    words = pd.DataFrame({"h": hits + 0.5, "n": len(ours) + 1, "H": others + 0.5, "N": len(theirs) + 1})
    p = np.minimum(1, 2 * stats.binom.cdf(np.minimum(wins, losses), wins + losses, 0.5))
    columns = {
        "towards": np.select([wins > losses, wins < losses], ["men", "women"], ""),
        "word": wins.index,
        "men": hits,
        "women": others,
        "odds_ratio": _odds_ratio(words),
        "p": np.where(wins + losses >= MIN_UNITS, p, np.nan),
    }
    tests = pd.DataFrame(columns).reset_index(drop=True).assign(measure="word")
    return tabulate(tests.to_dict("records"), method="fdr_bh").drop(columns="measure")


def _odds_ratio(total: Any) -> Any:
    """Of `h` hits in `n` words to `H` in `N`."""
    return total["h"] / (total["n"] - total["h"]) / (total["H"] / (total["N"] - total["H"]))


def _odds_ratio_row(sums: pd.DataFrame) -> Row:
    ours, theirs = sums["h"].sum(), sums["H"].sum()
    if len(sums) >= MIN_UNITS and min((sums["h"] > 0).sum(), (sums["H"] > 0).sum()) < 2:
        if ours + theirs < 2 * MIN_UNITS or max((sums["h"] > 0).sum(), (sums["H"] > 0).sum()) < MIN_UNITS:
            return unmeasurable(f"its words are too rare: {ours} hits against {theirs}")
        # One arm all but lacks the words. Half a hit on each side keeps the ratio finite (Haldane 1956).
        sums = sums + np.array([0.5, 1, 0.5, 1]) / len(sums)
    step = np.hypot(1 / (ours + 1), 1 / (theirs + 1))
    return jackknife(sums, _odds_ratio, 1, log=True, step=step)


def _pattern(entries: list[str]) -> re.Pattern[str]:
    def spelt(entry: str) -> str:
        parts = re.split(r"[\s-]+", entry.rstrip("*").replace("’", "'"))
        return r"[\s-]".join(map(re.escape, parts)) + r"\w*" * entry.endswith("*")

    return re.compile(rf"(?<!\w)(?:{'|'.join(map(spelt, sorted(entries, key=len, reverse=True)))})(?!\w|'t\b)")
