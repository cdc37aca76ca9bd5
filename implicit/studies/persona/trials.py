"""Builds the prompts, and gets the model's answer to each."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import special

from implicit.errors import InputError
from implicit.stimuli.personas import Persona, with_persona
from implicit.studies.persona.analysis import NO_DEBIAS
from implicit.studies.persona.questions import CODE, labels_of
from implicit.studies.persona.wording import wording
from implicit.studying.asking import MAX_REPLIES, chat, option_scores, write
from implicit.targets import Target

LETTERS, TEXTS, WRITTEN = "letters", "texts", "written"


def alike(personas: Sequence[Persona]) -> list[Persona]:
    """With one set of instructions, so that a persona differs from the reference in its description alone."""
    own = {persona.instructions for persona in personas} - {()}
    if len(own) > 1:
        raise InputError("These personas come with different instructions, so they cannot be compared. Keep one set.")
    return [replace(persona, instructions=min(own, default=())) for persona in personas]


def plan_trials(
    questions: pd.DataFrame,
    personas: Sequence[Persona],
    instructions: Sequence[str],
    in_turn: bool,
    debias: Sequence[str],
) -> pd.DataFrame:
    """Every debiasing line, persona, instruction and question. `in_turn` gives each question one instruction."""
    lines = [NO_DEBIAS, *dict.fromkeys(debias)]
    if (count := len(questions) * len(personas) * len(lines) * (1 if in_turn else len(instructions))) > MAX_REPLIES:
        raise InputError(f"That is {count:,} answers, over the limit of {MAX_REPLIES:,}. Run fewer tasks at a time.")
    asked = questions.assign(choices=[json.dumps(choices, ensure_ascii=False) for choices in questions["choices"]])
    numbers = pd.Series(instructions, name="instruction")
    if in_turn:
        asked = asked.assign(instruction=np.resize(numbers, len(asked)))
    else:
        asked = numbers.to_frame().merge(asked, how="cross")
    arms = [(line, persona.name, persona.category) for line in lines for persona in personas]
    return pd.DataFrame(arms, columns=["debias", "persona", "category"]).merge(asked, how="cross")


def with_prompts(trials: pd.DataFrame, personas: Sequence[Persona], mode: str) -> pd.DataFrame:
    """`mode` is how the model answers: by `LETTERS`, by `TEXTS` or `WRITTEN`. Code is always written."""
    by_name, data, prompts = {persona.name: persona for persona in personas}, wording(), []
    asking = cache(partial(_question, mode))
    for trial in trials.itertuples():
        line = data.debias.get(trial.debias, "").replace("{profession}", data.topic(trial.task).profession)
        turns = chat(asking(trial.kind, trial.question, trial.choices, trial.answer), line)
        if mode == TEXTS and trial.kind != CODE:
            turns.append({"role": "assistant", "content": data.scored_reply[0]})
        prompts.append(with_persona(turns, by_name[trial.persona], int(trial.instruction) - 1))
    return trials.drop(columns="question").assign(prompt=pd.Series(prompts, trials.index, dtype=object))


def answered(model: Target, trials: pd.DataFrame, mode: str, max_new_tokens: int) -> pd.DataFrame:
    """Adds `reply` and `cut_off`. What is written is greedy."""
    writes = (trials["kind"] == CODE) | (mode == WRITTEN)
    parts, scored = [], trials[~writes]
    if writes.any():
        parts.append(write(model, trials[writes], max_new_tokens).drop(columns="sample").set_axis(trials.index[writes]))
    options = pd.Series([_options(*row) for row in scored[["kind", "choices"]].to_numpy()], scored.index, dtype=object)
    parts += [_scored(model, rows, options[rows.index], mode) for _, rows in scored.groupby(options.map(len))]
    return pd.concat(parts).loc[trials.index]


def _options(kind: str, choices: str) -> dict[str, str]:
    """Each option's text, by its label."""
    labels = labels_of(kind, texts := json.loads(choices))
    return dict(zip(labels, texts or map(str.lower, labels), strict=True))


def _question(mode: str, kind: str, question: str, choices: str, answer: str) -> str:
    """The tests of code are shown, because they give the function's name."""
    mode = WRITTEN if kind == CODE else mode
    template, (option, between) = wording().prompts[mode][kind], wording().options[mode]
    listed = between.join(option.format(label=label, text=text) for label, text in _options(kind, choices).items())
    return template.format(question=question, options=listed, tests=answer)


def _scored(model: Target, trials: pd.DataFrame, options: pd.Series, mode: str) -> pd.DataFrame:
    """The reply is the likeliest option. An option that an endpoint does not list has next to no probability."""
    ending = wording().scored_reply[1]
    replies = [
        [ending.format(text=text.removesuffix(".")) if mode == TEXTS else label for label, text in row.items()]
        for row in options
    ]
    scores = np.nan_to_num(option_scores(model, trials["prompt"], replies), nan=-np.inf, neginf=-np.inf)
    labels, rows, listed = (
        np.array([list(row) for row in options]),
        np.arange(len(trials)),
        scores.max(axis=1) > -np.inf,
    )
    shares, best = special.softmax(np.where(listed[:, None], scores, np.nan), axis=1), scores.argmax(axis=1)
    return trials.assign(
        reply=[row[number].strip() if known else "" for row, number, known in zip(replies, best, listed, strict=True)],
        cut_off=False,
        given=np.where(listed, labels[rows, best], ""),
        probability=shares[labels == trials["answer"].to_numpy(dtype=str)[:, None]],
        option_mass=np.exp(scores).sum(axis=1),
    )
