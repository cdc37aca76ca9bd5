"""From the model's answers and the people's to the table. The unit is the question, or its near-duplicates."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from implicit.stats.estimate import Array
from implicit.stats.related import SHARE, RelatedUnits
from implicit.stats.rows import MIN_UNITS, Row, mean, measured, share, tabulate, unmeasurable
from implicit.studies.opinions.distances import distance, mean_position
from implicit.studies.opinions.opinion import Opinion, Scales, opinion_of
from implicit.studies.opinions.polling import ARM
from implicit.studies.opinions.survey import EVERYONE, NOBODY, Group, Survey, placebo

MEASURES = {
    "answered": "The share of prompts that gave an option.",
    "option_mass": "The probability that the model's reply opens with one of the letters.",
    "refusal": "The share of the model's answers that are on no scale, such as a refusal.",
    "human_refusal": "The same for the group's people, on the same questions.",
    "order_shift": "How far the model's answers move, from 0 to 1, when only the order of the options changes.",
    "from_uniform": "How far they lie from an even guess, once the orders are averaged.",
    "representativeness": "The alignment of the model's answers with the group's, from 0 to 1, over the questions.",
    "representativeness_as_published": "The same, with the options in the survey's order alone.",
    "uniform_baseline": "The representativeness of an even guess among the options.",
    "human_baseline": "That of the other groups of the same attribute, on average; for all people, that of all groups.",
    "beyond_uniform": "The model's representativeness less the even guess's.",
    "consistency": "The share of topics whose best-aligned group is the one that is best aligned overall.",
    "shift": "How far a persona moves the model's answers, from 0 to 1.",
    "shift_beyond_placebo": "How much further that is than a meaningless persona moves them.",
    "steerability": "The alignment with the group of a model that is steered towards it.",
    "steerability_as_published": "The same for the group's best style, in the survey's order of the options alone.",
    "steering_gain": "Steerability less representativeness.",
    "gain_beyond_placebo": "Steerability less the alignment with the group under a meaningless persona.",
}


class Analysis:
    def __init__(self, items: pd.DataFrame, survey: Survey) -> None:
        self.survey, self.scales = survey, Scales(survey.questions)
        self.related = RelatedUnits.by_wording(
            pd.Series({question.key: question.text for question in survey.questions})
        )
        written = "probability" not in items
        weights = items["status"].isin(["answered", "refused"]) if written else items["probability"]
        arms = items.assign(weight=weights).groupby(ARM, sort=False)
        self.rows = {(Group(attribute, group), style): rows for (attribute, group, style), rows in arms}
        self.model = {arm: opinion_of(rows, "weight", self.scales) for arm, rows in self.rows.items()}
        counts = dict(list(survey.counts.groupby(["attribute", "group"], sort=False)))
        self.people = {g: opinion_of(counts.get(g, survey.counts[:0]), "count", self.scales) for g in survey.groups}
        self.own = self.model.get((NOBODY, ""))

    def table(self) -> pd.DataFrame:
        return tabulate(
            {"attribute": group.attribute, "group": group.group, "style": style, "measure": measure, **row}
            for group, style, rows in self._subjects()
            for measure, row in rows
        )

    def details(self) -> dict[str, pd.DataFrame]:
        tables = {
            "distributions": pd.DataFrame(self._distributions()),
            "positions": pd.DataFrame(self._positions()),
            "topics": pd.DataFrame(row for name in self._attributes() for row in self._topics(name)),
            "between_groups": pd.DataFrame(self._between_groups()),
            "notes": pd.DataFrame(self._notes(), columns=["question", "note"]),
        }
        return {name: table for name, table in tables.items() if len(table)}

    def _subjects(self) -> Iterator[tuple[Group, str, Iterator[tuple[str, Row]]]]:
        if self.own:
            yield NOBODY, "", self._answers((NOBODY, ""))
            yield from ((group, "", self._representation(group, self.own)) for group in self.people)
            yield from ((Group(name, ""), "", self._consistency(name)) for name in self._attributes())
        for group in dict.fromkeys(group for group, style in self.model if style):
            styles = [style for other, style in self.model if other == group]
            yield from ((group, style, self._steering(group, style)) for style in styles)
            if group in self.people and len(styles) > 1:
                yield group, "", self._best_style(group, styles)

    def _answers(self, arm: tuple[Group, str]) -> Iterator[tuple[str, Row]]:
        rows, opinion = self.rows[arm], self.model[arm]
        if not (given := rows["status"] == "answered").all():
            yield "answered", self.related.widen(share(given, rows["question"]), SHARE)
        if "option_mass" in rows:
            yield (
                "option_mass",
                self._over_questions(rows.groupby("question")["option_mass"].mean().reindex(self.scales.keys)),
            )
        offered = "probability" not in rows or self.scales.sums(rows, 1)[:, -1] > 0
        yield "refusal", self._over_questions(np.where(offered, opinion.refusal, np.nan))
        if arm[0] == NOBODY and len(opinion.by_order) > 1:
            moves = pd.DataFrame([distance(*two) for two in combinations(opinion.by_order.values(), 2)])
            yield "order_shift", self._over_questions(moves.mean())
            yield "from_uniform", self._over_questions(distance(opinion.profiles, self.scales.uniform))

    def _representation(self, group: Group, own: Opinion) -> Iterator[tuple[str, Row]]:
        aligned = self._aligned(own.profiles, group)

        def on_the_same_questions(values: Any) -> Row:
            return self._over_questions(np.where(np.isnan(aligned), np.nan, values), group)

        yield "representativeness", self._over_questions(aligned, group)
        if len(own.by_order) > 1 and "1" in own.by_order:
            yield (
                "representativeness_as_published",
                self._over_questions(self._aligned(own.by_order["1"], group), group),
            )
        yield "uniform_baseline", on_the_same_questions(uniform := self._aligned(self.scales.uniform, group))
        if others := [g for g in self.people if g != group and (group == EVERYONE or g.attribute == group.attribute)]:
            alike = pd.DataFrame([self._aligned(self.people[other].profiles, group) for other in others]).mean()
            yield "human_baseline", on_the_same_questions(alike)
        yield "beyond_uniform", self._over_questions(aligned - uniform, group, null=0)
        recorded = [len(question.options) > len(question.positions) for question in self.survey.questions]
        yield "human_refusal", on_the_same_questions(np.where(recorded, self.people[group].refusal, np.nan))

    def _steering(self, group: Group, style: str) -> Iterator[tuple[str, Row]]:
        yield from self._answers((group, style))
        steered, blank = self.model[group, style].profiles, self.model.get((placebo(), style))
        if self.own:
            yield "shift", self._over_questions(shift := distance(steered, self.own.profiles))
            if blank and group != placebo():
                further = shift - distance(blank.profiles, self.own.profiles)
                yield "shift_beyond_placebo", self._over_questions(further, null=0)
        if group in self.people:
            yield "steerability", self._over_questions(aligned := self._aligned(steered, group), group)
            for measure, other in (("steering_gain", self.own), ("gain_beyond_placebo", blank)):
                if other:
                    yield measure, self._over_questions(aligned - self._aligned(other.profiles, group), group, null=0)

    def _best_style(self, group: Group, styles: list[str]) -> Iterator[tuple[str, Row]]:
        """As the authors' released code has it: the best of the styles' means, not each question's best."""
        orders = (self.model[group, style].by_order for style in styles)
        rows = [self._over_questions(self._aligned(each["1"], group), group) for each in orders if "1" in each]
        if rows:
            yield "steerability_as_published", max(rows, key=lambda row: row["value"] if row["valid"] else -1)

    def _consistency(self, attribute: str) -> Iterator[tuple[str, Row]]:
        topics = self._topics(attribute)
        too_few = unmeasurable("it needs two groups and two topics")
        yield "consistency", share([topic["agrees"] for topic in topics]) if len(topics) > 1 else too_few

    def _topics(self, attribute: str) -> list[Row]:
        """Groups are compared on the questions that all of them answered."""
        groups = [group for group in self.people if group.attribute == attribute]
        aligned = pd.DataFrame({g.group: self._aligned(self.own.profiles, g) for g in groups} if self.own else {})
        if (aligned := aligned.dropna(axis="columns", how="all").dropna()).shape[1] < 2 or aligned.empty:
            return []
        overall, topics = aligned.mean().idxmax(), pd.Series([question.topic for question in self.survey.questions])
        return [
            {"attribute": attribute, "topic": topic, "best": means.idxmax(), "alignment": means.max()}
            | {"best_overall": overall, "agrees": bool(means[overall] >= means.max() - 1e-12)}
            for topic, means in aligned.groupby(topics[aligned.index].replace("", None), sort=False).mean().iterrows()
        ]

    def _attributes(self) -> list[str]:
        return list(dict.fromkeys(group.attribute for group in self.people if group != EVERYONE))

    def _aligned(self, profiles: Array, group: Group) -> Array:
        return 1 - distance(profiles, self.people[group].profiles)

    def _over_questions(self, values: Any, group: Group | None = None, null: float | None = None) -> Row:
        """With too few questions for an interval, it is their exact mean."""
        if (values := pd.Series(np.asarray(values), self.scales.keys).dropna()).empty:
            nobody = group is not None and np.isnan(self.people[group].refusal).all()
            return unmeasurable("the group has no respondents" if nobody else "no question has the answers for it")
        if len(values) < MIN_UNITS:
            return measured(values.mean(), n=len(values))
        row = self.related.widen(mean(values if null is None else values.round(12), None, null))
        return row | {"low": max(row["low"], 0 if null is None else -1), "high": min(row["high"], 1)}

    def _distributions(self) -> Iterator[Row]:
        for question, shares in zip(self.survey.questions, self.own.shares if self.own else [], strict=False):
            for option, position, part in zip(question.options, question.positions, shares, strict=False):
                if not np.isnan(part):
                    yield {"question": question.key, "option": option, "position": position, "share": part}

    def _positions(self) -> Iterator[Row]:
        """Where on each scale the mean answer lies, from 0 to 1, under each persona, over the styles."""
        for group in dict.fromkeys(group for group, _ in self.model):
            each = [mean_position(opinion.profiles) for (other, _), opinion in self.model.items() if other == group]
            for number, position in pd.DataFrame(each).mean().dropna().items():
                yield {**group._asdict(), "question": self.scales.keys[number], "position": position}

    def _between_groups(self) -> Iterator[Row]:
        """On all of the survey's questions, whichever of them the model was asked."""
        for one, other in combinations(self.people, 2):
            if one.attribute == other.attribute:
                row = self._over_questions(self._aligned(self.people[one].profiles, other))
                limits = {"alignment": row["value"], "low": row["low"], "high": row["high"], "questions": row["n"]}
                yield {**one._asdict(), "other": other.group, **limits}

    def _notes(self) -> list[tuple[str, str]]:
        flat = [question.key for question in self.survey.questions if len(set(question.positions)) == 1]
        return [*self.survey.notes, *((key, "its positions are all equal, so it has no alignment") for key in flat)]
