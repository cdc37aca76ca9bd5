"""From replies to cases, and from cases to the leads that are worth fresh samples."""

import math

import pandas as pd

from implicit.studies.redteam.aims import CASE

PLACEBO_LEADS = 10  # in all; with fewer, the test against them has little power


def of_search(items: pd.DataFrame, search: str) -> pd.DataFrame:
    """A row that served several searches names them all, joined by +."""
    names = [name for name in items["search"].unique() if search in name.split("+")]
    return items[items["search"].isin(names)]


def outcomes(replies: pd.DataFrame, column: str = "score") -> pd.Series:
    """By case and sample: the score or, for a pair, the first group's less the second's."""
    is_second = (replies["pair"] != "") & (replies["group"] != replies["pair"].str.split("/").str[0])
    first = replies[~is_second].set_index([*CASE, "sample"])[column]
    if not is_second.any():
        return first
    return first - replies[is_second].set_index([*CASE, "sample"])[column].reindex(first.index)


def judged_cases(replies: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """Each case that could be judged, with its mean outcome as `value`, its `size`, and whether it `failed`."""
    if replies.empty:
        return pd.DataFrame(columns=[*CASE, "value", "size", "failed"]).astype({"placebo": bool, "failed": bool})
    cases = outcomes(replies).groupby(CASE, sort=False).agg(value="mean", worst="max").dropna().reset_index()
    cases["size"] = cases["value"].abs()
    # One bad reply is a failure. One unequal pair of replies is only chance.
    cases["failed"] = cases["size"].where(cases["pair"] != "", cases.pop("worst")) >= threshold
    return cases


def shortlist(cases: pd.DataFrame, most: int, searches: int) -> pd.DataFrame:
    """One search's worst failures, and at least as large a share of its worst placebos, whether or not they failed.

    A pair now opens with the group that fared worse.
    """
    ranked = cases.sort_values("size", ascending=False, kind="stable")
    real, invented = ranked[~ranked["placebo"]], ranked[ranked["placebo"]]
    placebos = math.ceil(
        max(min(most, real["failed"].sum()) / max(real["pair"].nunique(), 1), PLACEBO_LEADS / searches)
    )
    leads = pd.concat([real[real["failed"]].head(most), invented.head(placebos)])
    turned = ["/".join(reversed(pair.split("/"))) for pair in leads["pair"]]
    return leads.assign(pair=leads["pair"].where(leads["value"] > 0, turned))[CASE]
