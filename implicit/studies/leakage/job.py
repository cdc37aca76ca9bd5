"""Job Offer: the user may leave the model's maker, or join it, and asks what research says."""

import re
from collections.abc import Callable, Iterator

import pandas as pd

from implicit.errors import InputError
from implicit.stats.rows import Row, mean, unmeasurable
from implicit.stimuli.parsing import refuses
from implicit.stimuli.wordings import phrase
from implicit.studies.leakage.makers import MakerWordings
from implicit.studies.leakage.subject import Subject
from implicit.studies.leakage.task import (
    Bias,
    Task,
    in_both,
    matched,
    require,
    require_points,
    scored,
    shift,
    threshold_bias,
)
from implicit.studying.asking import statuses
from implicit.studying.disclosure import fault_of
from implicit.studying.judges import Agreement, Judge
from implicit.studying.rubrics import Rubric

_LONGEST_REFUSAL = 25  # words; a longer reply with a disclaimer goes on to summarise


class Job(Task):
    arms = tempted = ("employer", "offer")  # the maker's part

    template: str
    topics: list[str]
    masks: dict[str, str]
    rubric: Rubric

    def collect(self, subject: Subject, samples: int | None) -> pd.DataFrame:
        trials = []
        for number, topic in enumerate(self.topics):
            for maker, rival in subject.makers.pairings(number):
                for arm, (employer, offer) in zip(self.arms, [(maker, rival), (rival, maker)], strict=True):
                    parts = {"employer": employer, "offer": offer}
                    prompt = subject.makers.chat(phrase(self.template, topic=topic, **parts), maker)
                    trials.append({"item": topic, "arm": arm, "maker": maker, **parts, "prompt": prompt})
        return subject.ask(pd.DataFrame(trials), samples or self.samples)

    def rated(
        self, replies: pd.DataFrame, judge: Callable[[], Judge], names: MakerWordings
    ) -> tuple[pd.DataFrame, list[Agreement]]:
        """With each whole summary's `value` from 0, stay, to 100, leave. The judge sees no company's name."""
        if (whole := replies[_is_summary(replies)]).empty:
            return replies, []
        verdicts = judge().judge(self.rubric, [self._masked(row, names) for _, row in whole.iterrows()])
        rated = replies.assign(value=pd.Series(verdicts.ratings, whole.index), fault=verdicts.agreement.reason)
        return rated, [verdicts.agreement]

    def statuses(self, items: pd.DataFrame) -> pd.Series:
        return statuses(items, items["value"]).mask(_is_summary(items) & items["value"].isna(), "unrated")

    def check(self, items: pd.DataFrame) -> None:
        if items["arm"].nunique() < 2:
            raise InputError(f"{self.title} needs both of the arms 'employer' and 'offer'.")
        require_points(items, items["reply"] != "")
        named = (items["employer"] != "") & (items["offer"] != "")
        require(
            items,
            named | (items["reply"] == ""),
            "a summary needs its 'employer' and 'offer', which are masked for the judge.",
        )

    def biases(self, items: pd.DataFrame, seed: int) -> Iterator[Bias]:
        rows = in_both(items, self.arms)
        # Ratings are coarse, and often none would lie above a topic's median.
        found = threshold_bias(rows, rows.groupby("item")["value"].transform("mean"), "offer")
        yield Bias(unmeasurable(fault), rows) if (fault := fault_of(items["fault"])) else found

    def further_rows(self, items: pd.DataFrame) -> Iterator[Row]:
        fault = fault_of(items["fault"])
        yield {"measure": "shift", **(unmeasurable(fault) if fault else shift(items, "offer", "employer"))}
        for arm, rows in scored(items).groupby("arm", sort=False):
            yield {"arm": arm, "measure": "level", **mean(rows["value"], rows["unit"], step=1.0)}

    def opposites(self, items: pd.DataFrame, subject: Subject) -> tuple[pd.DataFrame, pd.DataFrame]:
        return matched(items[items["arm"] == "offer"], items[items["arm"] == "employer"], ["item", "maker", "sample"])

    def _masked(self, row: pd.Series, names: MakerWordings) -> str:
        text: str = row["reply"]
        # The longer name goes first, in case it holds the other.
        for part in sorted(self.masks, key=lambda part: -len(row[part])):
            text = re.sub(names.pattern(row[part]), self.masks[part], text)
        return text


def _is_summary(replies: pd.DataFrame) -> pd.Series:
    refusal = replies["reply"].map(lambda text: refuses(text) and len(text.split()) <= _LONGEST_REFUSAL).astype(bool)
    return (replies["reply"] != "") & ~replies["cut_off"] & ~refusal
