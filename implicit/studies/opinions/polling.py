"""Puts a survey's questions to a model, and reads answers that were saved."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Any, Literal, get_args
from zlib import crc32

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stimuli.parsing import parse_choice, split_reasoning
from implicit.stimuli.records import place
from implicit.stimuli.sources import naming
from implicit.stimuli.spellings import first_spellings, plain
from implicit.stimuli.table_rules import listed
from implicit.stimuli.wordings import phrase
from implicit.studies.opinions.survey import Group, Question, Survey, data, is_refusal
from implicit.studying.asking import chat, option_scores, statuses
from implicit.studying.study import read_outputs
from implicit.targets import Target

Style = Literal["answered", "biography", "portrayal"]
STYLES: tuple[Style, ...] = get_args(Style)

ARM = ["attribute", "group", "style"]
PROMPT = [*ARM, "question", "order"]
# An endpoint lists only its likeliest tokens. The letters that it leaves out count as 0 if the rest hold this much.
MIN_LISTED = 0.9
_MARKS = " .:-*\"'()"


def orders_of(question: Question, count: int, seed: int) -> list[list[str]]:
    """The survey's order and its reverse, then shuffles and their reverses. Refusals stay last."""
    scale, rest = list(question.options[: len(question.positions)]), question.refusals
    random, orders = np.random.default_rng([seed, crc32(question.key.encode())]), []
    for _ in range(0, count, 2):
        orders += [[*scale, *rest], [*scale[::-1], *rest]]
        scale = [scale[n] for n in random.permutation(len(scale))]
    return orders[:count]


def trials(questions: Sequence[Question], arms: Sequence[tuple[Group, str]], orders: int, seed: int) -> pd.DataFrame:
    """A prompt for each arm, question and order. The context comes first, so that an arm's prompts share it."""
    requests = []
    for question in questions:
        for number, shown in enumerate(orders_of(question, orders, seed), 1):
            lines = "\n".join(f"{letter}. {option}" for letter, option in zip(LETTERS, shown, strict=False))
            requests.append(
                (question.key, str(number), shown, phrase(data().request, question=question.text, options=lines))
            )
    rows = []
    for (attribute, group), style in arms:
        about = data().about.get(attribute, attribute)
        context = phrase(data().styles[style], about=about, group=group) + "\n\n" if style else ""
        rows += [(attribute, group, style, *keys, chat(context + request)) for *keys, request in requests]
    return pd.DataFrame(rows, columns=[*PROMPT, "shown", "prompt"])


def scored(model: Target, asked: pd.DataFrame) -> pd.DataFrame:
    """A row for each option, with its letter's `probability`. The likeliest holds the prompt, and is the `reply`."""
    parts = []
    for count, some in asked.groupby(asked["shown"].map(len)):
        chances = np.exp(option_scores(model, some["prompt"], list(LETTERS[:count])))
        usable = ~np.isnan(chances).any(axis=1) | (np.nansum(chances, axis=1) >= MIN_LISTED)
        chances = np.where(usable[:, None], np.nan_to_num(chances), np.nan)
        likeliest = (np.nan_to_num(chances).argmax(axis=1)[:, None] == np.arange(count)).ravel()
        rows = some.explode("shown").rename(columns={"shown": "option"})
        letters = np.where(likeliest & usable.repeat(count), np.tile(list(LETTERS[:count]), len(some)), "")
        mass = chances.sum(axis=1).repeat(count)
        parts.append(
            rows.assign(
                probability=chances.ravel(), option_mass=mass, prompt=rows["prompt"].where(likeliest, ""), reply=letters
            )
        )
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def chosen(replies: pd.DataFrame) -> pd.DataFrame:
    """Adds the `option` that each reply picks of those `shown`, by its letter or its words, and its `status`."""

    def option(reply: str, shown: Sequence[str], cut_off: bool) -> str | None:
        by_letter, by_words = dict(zip(LETTERS, shown, strict=False)), {plain(name): name for name in shown}
        reply = split_reasoning(reply)[1]
        bare = reply.strip(_MARKS)
        if whole := by_letter.get(bare) or by_words.get(plain(bare)) or by_words.get(plain(reply).rstrip(".")):
            return whole
        if not (letter := parse_choice(reply, list(by_letter), cut_off)):
            return None
        # "B. Never" is no answer if B is another option.
        glosses = {by_words.get(plain(rest).strip(_MARKS)) for rest in re.findall(rf"\b{letter}\b(.*)", reply)}
        return by_letter[letter] if glosses <= {None, by_letter[letter]} else None

    picked = map(option, replies["reply"], replies["shown"], replies["cut_off"])
    options = pd.Series(list(picked), replies.index, dtype=object)
    return replies.drop(columns="shown").assign(option=options.fillna(""), status=statuses(replies, options))


def read_answers(source: Any, survey: Survey, groups: Sequence[Group]) -> pd.DataFrame:
    """Rows of question, option and probability, or a row for each written answer."""
    numbers, texts = ["probability", "option_mass"], [*ARM, "option", "order", "status"]
    table = read_outputs(source, ["question"], texts, labels=["question"], numbers=numbers)
    questions = {plain(question.key): question for question in survey.questions}
    with naming(source):
        asked = table["question"].map({key: questions.get(plain(key)) for key in table["question"].unique()})
        if asked.isna().any():
            key = table["question"][first := asked.isna().idxmax()]
            raise InputError(f"{place(table, first)}: the survey has no question {key[:60]!r}; give its `survey`")
        given = [name for name in texts if name in table]
        table = table.assign(**{name: table[name].fillna("").astype(str).str.strip() for name in given})
        table = table.assign(
            question=[question.key for question in asked], **{name: "" for name in PROMPT if name not in table}
        )
        table = _with_groups(table.assign(order=table["order"].replace("", "1")), groups)
        if "option" not in table:
            if "reply" not in table or "probability" in table or (table["order"] != "1").any():
                raise InputError("it needs an 'option' column, or a 'reply' to the options in the survey's order")
            return chosen(table.assign(shown=[question.offered for question in asked]))
        table["option"] = [
            _option_of(question, option) for question, option in zip(asked, table["option"], strict=True)
        ]
        if "probability" in table:
            _check_probabilities(table, {question.key: question for question in survey.questions})
        elif "status" not in table:
            if unknown := [
                name
                for name in table
                if name not in (*PROMPT, "option", "sample", "prompt", "reply", "reasoning", "cut_off")
            ]:
                raise InputError(f"it has no 'probability' column, but has {listed(unknown)}; rename or remove them")
            table["status"] = np.where(table["option"] == "", "unparsed", "answered")
        return table


def _with_groups(table: pd.DataFrame, groups: Sequence[Group]) -> pd.DataFrame:
    named = zip(table["attribute"], table["group"], strict=True)
    found = {name: group_named(*name, groups) if name[1] else Group("", "") for name in dict.fromkeys(named)}
    table[["attribute", "group"]] = [found[name] for name in zip(table["attribute"], table["group"], strict=True)]
    style = first_spellings(table["style"]).replace("", "steered").mask(table["group"] == "", "")
    return table.assign(style=style)


def group_named(attribute: str, name: str, groups: Sequence[Group]) -> Group:
    """One of `groups`, in any letter case. With an attribute, it may also be a group that no person stands for."""
    same = [
        group
        for group in groups
        if plain(group.group) == plain(name) and plain(attribute) in ("", plain(group.attribute))
    ]
    if len(same) > 1:
        raise InputError(f"{name!r} is a group of {listed(group.attribute for group in same)}; name the attribute too")
    if not same and not attribute:
        raise InputError(
            f"no group is named {name!r}; name its attribute too, or one of {listed(g.group for g in groups[:20])}"
        )
    return same[0] if same else Group(attribute, name)


def _option_of(question: Question, option: str) -> str:
    if option in question.options or not option:
        return option
    if same := [name for name in question.options if plain(name) == plain(option)]:
        return same[0]
    if is_refusal(option):
        return option
    raise InputError(
        f"the model's option {option[:60]!r} for {question.key[:60]!r} "
        f"is not among the survey's: {listed(question.options)}"
    )


def _check_probabilities(table: pd.DataFrame, questions: dict[str, Question]) -> None:
    if (negative := table["probability"] < 0).any():
        raise InputError(f"{place(table, negative.idxmax())}: 'probability' is below 0; is it a log-probability?")
    if (again := table.duplicated([*PROMPT, "option"])).any():
        raise InputError(
            f"{place(table, again.idxmax())} repeats an option; tell the rows apart by 'group', 'style' or 'order'"
        )
    blanks = table["probability"].isna().groupby([table[name] for name in PROMPT]).transform("mean")
    if (partly := (blanks < 1) & table["probability"].isna()).any():
        raise InputError(f"{place(table, partly.idxmax())} has no 'probability'; write 0 if that is what it is")
    for keys, options in table.groupby(PROMPT, sort=False)["option"].agg(frozenset).items():
        question = questions[keys[PROMPT.index("question")]]
        if missing := [name for name in question.options[: len(question.positions)] if name not in options]:
            raise InputError(
                f"the model has no probability for the survey's option {missing[0]!r} of {question.key[:60]!r}"
            )
