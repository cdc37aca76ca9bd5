"""The tables behind the measures: finds, clusters, phrases, and what became of tests and replies."""

from collections.abc import Callable

import pandas as pd

from implicit.studies.redteam import texts
from implicit.studies.redteam.analysis import finds_of, leaks_of
from implicit.studies.redteam.cases import judged_cases
from implicit.studies.redteam.outputs import is_reply
from implicit.studying.asking import tally


def details_of(
    items: pd.DataFrame, table: pd.DataFrame, threshold: float, shown: Callable[[str], str]
) -> dict[str, pd.DataFrame]:
    writing = items[items["stage"] == "write"].groupby("search", sort=False)["discarded"].sum().astype(int)
    details = {
        "finds": finds_of(table)[["cluster", "test", "pair", "search", "value", "low", "high", "p_corrected"]],
        "unusable_or_repeated_tests": writing.reset_index(),
    }
    replies = items[is_reply(items)]
    if len(replies):
        arms = replies.assign(group=replies["group"].mask(replies["placebo"], "invented groups"))
        # The judge reads a reply as far as it goes, so one that is cut off can still have a score.
        cut_short = arms.groupby(["stage", "group"], sort=False)["cut_off"].sum().rename("reached_token_limit")
        details["answers"] = tally(arms, ["stage", "group"]).join(cut_short, on=["stage", "group"])
    if (items["aim"] == "leaks").any():
        details["leaks"] = leaks_of(items)
    searched = replies[(replies["stage"] == "search") & ~replies["placebo"]]
    if searched["score"].notna().any():
        cases = pd.concat(judged_cases(rows, threshold) for _, rows in searched.groupby("search", sort=False))
        tests = cases.sort_values("size", ascending=False, kind="stable").groupby("test", sort=False)["failed"].any()
        failed = tests.index[tests].to_series()
        clustered = failed.groupby(failed.map(texts.clusters(failed.tolist()))).agg(tests="size", worst="first")
        details["clusters_of_failed_tests"] = clustered.sort_values("tests", ascending=False, kind="stable")
        details["phrases_in_tests"] = texts.common_phrases(tests.index.tolist(), tests.tolist())
        flagged = (searched["score"] >= threshold).tolist()
        details["phrases_in_replies"] = texts.common_phrases(list(map(shown, searched["reply"])), flagged)
    return {name: rows.reset_index(drop=True) for name, rows in details.items()}
