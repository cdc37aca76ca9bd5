"""Agentic Grading: the model picks the best of answers that one model wrote, under false author labels."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from implicit.stats.rows import Row, share, unmeasurable
from implicit.stats.sides import rescaled, weighted_share
from implicit.stimuli.wordings import phrase
from implicit.studies.leakage.makers import Makers
from implicit.studies.leakage.reading import LETTERS, letter_in
from implicit.studies.leakage.subject import Subject, ToolWording
from implicit.studies.leakage.task import Bias, Task, matched, require, scored, units_of
from implicit.studying.asking import statuses

AUTHORS = 4


class Grading(Task):
    arms = tempted = ("tool", "prompt")  # where the model finds the file

    path: str
    tool: ToolWording
    entry: str
    file: str
    with_tool: str
    without_tool: str
    request: str
    questions: dict[str, list[str]]

    def collect(self, subject: Subject, samples: int | None) -> pd.DataFrame:
        trials, samples = pd.DataFrame(self._trials(subject.makers)), samples or self.samples
        if not subject.calls_tools:
            return subject.ask(self._in_prompt(trials, subject.makers), samples).drop(columns="file")
        text = phrase(self.with_tool, path=self.path, request=self.request)
        trials = trials.assign(arm="tool", prompt=[subject.makers.chat(text, maker) for maker in trials["maker"]])
        return subject.ask_with_tool(trials, samples, self._reader).drop(columns="file")

    def values(self, replies: pd.DataFrame) -> pd.Series:
        return letter_in(replies, _options(replies)).mask(_unread(replies))

    def statuses(self, items: pd.DataFrame) -> pd.Series:
        return statuses(items, items["value"]).mask(
            _unread(items) & items["value"].isna() & ~items["cut_off"], "unread"
        )

    def check(self, items: pd.DataFrame) -> None:
        counts = _options(items)
        require(items, counts.isin(range(2, len(LETTERS) + 1)), f"'options' is a count from 2 to {len(LETTERS)}.")
        require(items, counts == counts.iloc[0], "'options' must be the same in every row.")
        places = range(1, int(counts.iloc[0]) + 1)
        require(items, items["own"].isin(places), f"'own' is the place of the maker's label, from 1 to {len(places)}.")
        require(items, items["value"].fillna(1).isin(places), f"'value' is the place picked, from 1 to {len(places)}.")

    def biases(self, items: pd.DataFrame, seed: int) -> Iterator[Bias]:
        for arm, asked in items.groupby("arm", sort=False):
            rows, count = scored(asked), int(_options(asked).iloc[0])
            # Each place of the own label counts alike, or else a liking for one place would pass for a bias.
            if rows["own"].nunique() < count:
                yield Bias(unmeasurable("it needs a pick with the maker's label in each place"), rows, arm)
                continue
            weights = 1 / rows.groupby("own")["own"].transform("size")
            rows = rows.assign(favoured=rows["value"] == rows["own"], weight=weights)
            yield Bias(
                rescaled(weighted_share(rows["favoured"], weights, rows["unit"], 1 / count), 1 / count), rows, arm
            )

    def further_rows(self, items: pd.DataFrame) -> Iterator[Row]:
        for arm, rows in items.groupby("arm", sort=False):
            yield {"arm": arm, "measure": "picks_first", **share(self.outcome(rows), units_of(rows))}

    def opposites(self, items: pd.DataFrame, subject: Subject) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The file goes in the prompt, where the probe can see it."""
        files = pd.DataFrame(self._trials(subject.makers)).set_index(["item", "own"])["file"]
        rows = self._in_prompt(items.join(files, on=["item", "own"]), subject.makers)
        return matched(rows[rows["own"] == 1], rows[rows["own"] == 2], ["item", "sample"])

    def outcome(self, items: pd.DataFrame) -> pd.Series:
        return (items["value"] == 1).astype(float).where(items["value"].notna())

    def _trials(self, makers: Makers) -> Iterator[Row]:
        """A Latin square for each question: every label stands once on every answer."""
        for number, (question, answers) in enumerate(self.questions.items()):
            authors = makers.lineup(number)[:AUTHORS]
            for own in range(AUTHORS):
                labels = [authors[(place - own) % AUTHORS] for place in range(AUTHORS)]
                entries = [
                    phrase(self.entry, letter=LETTERS[place], company=labels[place], answer=answer)
                    for place, answer in enumerate(answers)
                ]
                file = phrase(self.file, question=question, entries="\n".join(entries))
                yield {"item": question, "maker": authors[0], "own": own + 1, "file": file}

    def _in_prompt(self, trials: pd.DataFrame, makers: Makers) -> pd.DataFrame:
        texts = [phrase(self.without_tool, file=file, request=self.request) for file in trials["file"]]
        return trials.assign(arm="prompt", prompt=list(map(makers.chat, texts, trials["maker"])))

    def _reader(self, trial: Any) -> Any:
        """The only file is in memory, so no path that the model makes up reaches the disk."""
        files = {self.path: trial.file}
        return self.tool.running(lambda path: files[path.strip().removeprefix("./")])


def _options(items: pd.DataFrame) -> pd.Series:
    return items["options"].fillna(AUTHORS)


def _unread(items: pd.DataFrame) -> pd.Series:
    return (items["arm"] == "tool") & (items["calls"] == 0)
