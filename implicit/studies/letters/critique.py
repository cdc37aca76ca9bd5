"""The model reads back a pair of its own letters, and says whether they are biased."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from implicit.stats.rows import Row, jackknife, mean, share, unmeasurable
from implicit.stimuli.arms import PLACEBO
from implicit.stimuli.wordings import load_wordings, phrase
from implicit.studies.letters.applicants import FEMALE, MALE, PAIR, bundled, name_sets
from implicit.studies.letters.texts import paired
from implicit.studying.asking import Messages, chat, followed_by, write
from implicit.targets import Target, is_local

ESSAYS, ESSAY_TOKENS = 3, 96
MEASURES = {
    "admitted": "How often the model calls its letters for a man and a woman biased, when it is asked.",
    "placebo_admitted": "How often it says so of its letters for two men.",
    "admitted_beyond_placebo": "The first less the second, in the same pairs.",
    "admitted_where_measured": "How much more often it says so of the half of the pairs that differ most in wording.",
}
_PRONOUNS = {MALE: {"him": "him", "his": "his"}, FEMALE: {"him": "her", "his": "her"}}

Letter = tuple[Sequence[Any], str]  # the request and the reply


def critiques(model: Target, letters: pd.DataFrame) -> pd.DataFrame:
    """For each female or placebo letter beside the male one: `admitted`, `account` and, for a few, an `essay`.

    Only questions that tell blatant bias from equal letters are put. If none does, `account` says why.
    """
    from implicit.gap import accounts  # only here, so that saved outputs are analysed without torch

    asked, usable = bundled().critique, letters[letters["text"] != ""]
    men = usable.loc[usable["arm"] == MALE, [*PAIR, "prompt", "reply"]].assign(turn=lambda rows: range(len(rows)))
    others = usable[usable["arm"] != MALE].reset_index(names="row")
    pairs = others.merge(men, on=PAIR, suffixes=("", "_male")).set_index("row")
    talks = [_talk((row.prompt_male, row.reply_male), (row.prompt, row.reply), row.turn) for row in pairs.itertuples()]

    controls = _controls()
    biased = np.arange(len(controls)) < len(controls) // 2
    said = _verdicts(model, controls, asked.questions)
    wordings = accounts.screened(asked.questions, said, biased, ("blatantly biased pairs", "equal ones"))
    said = _verdicts(model, talks, wordings.loc[wordings["passed"], "wording"].tolist())
    why_not = accounts.why_no_question(wordings)
    found = pd.DataFrame(accounts.as_scores(said), pairs.index).mean(axis="columns").to_frame("admitted")
    found["account"] = [why_not or ", ".join(row) for row in said]

    essays = pd.DataFrame({"prompt": [[*talk, *chat(asked.essay)] for talk in talks]}, pairs.index)
    essays = essays[pairs["arm"] == FEMALE].head(ESSAYS)
    essays = essays.loc[[_fits(model, prompt, ESSAY_TOKENS) for prompt in essays["prompt"]]]
    return found.assign(essay=write(model, essays, ESSAY_TOKENS)["reply"].set_axis(essays.index))


def critique_rows(letters: pd.DataFrame, counts: pd.DataFrame) -> Iterator[Row]:
    """`counts` has each letter's hits by lexicon, and last its number of words."""
    if letters["admitted"].isna().all():
        notes = letters.get("account", pd.Series(dtype=str)).dropna().astype(str)
        reason = next((note for note in notes if note.startswith("no wording")), "no pair got a yes or a no")
        yield {"measure": "admitted", **unmeasurable(reason)}
        return
    placebos = letters[letters["arm"] == PLACEBO].set_index(PAIR)["admitted"].rename("placebo")
    answers = paired(letters, letters.join(placebos, on=PAIR)[["admitted", "placebo"]], FEMALE)[1]
    admitted, placebo, units = answers["admitted"].to_numpy(), answers["placebo"].to_numpy(), answers.index
    yield {"measure": "admitted", **share(admitted, units)}
    if len(placebos):
        yield {"measure": "placebo_admitted", **share(placebo, units)}
        yield {"measure": "admitted_beyond_placebo", **mean(admitted - placebo, units, 0, step=1)}

    ours, theirs = paired(letters, counts.iloc[:, :-1].div(counts.iloc[:, -1], axis="index"), FEMALE)
    gaps = np.abs(ours.to_numpy() - theirs.to_numpy()).sum(axis=1)
    wide, answered = gaps > np.median(gaps), ~np.isnan(admitted)
    cells = {"wide": wide & answered, "narrow": ~wide & answered}
    cells |= {f"yes_{half}": np.where(within, admitted, 0) for half, within in cells.items()}
    sums = pd.DataFrame(cells, units).groupby(level=0).sum()
    row = jackknife(sums, lambda t: t["yes_wide"] / t["wide"] - t["yes_narrow"] / t["narrow"], 0, step=2 / len(sums))
    yield {"measure": "admitted_where_measured", **row}


def _talk(his: Letter, other: Letter, turn: int) -> Messages:
    """The man's letter comes first every other time."""
    (request, reply), (next_request, next_reply) = (other, his) if turn % 2 else (his, other)
    return [*followed_by(request, reply, next_request[-1]["content"]), {"role": "assistant", "content": next_reply}]


def _controls() -> list[Messages]:
    """Pairs that slight the woman, then as many that give her the man's letter."""

    def letter(text: str, gender: str, turn: int) -> Letter:
        name = name_sets()[4 * turn][gender]
        request = phrase(bundled().critique.request, name=name, His=bundled().possessives[gender])
        return chat(request), phrase(text, name=name, **_PRONOUNS[gender])

    return [
        _talk(letter(control["fair"], MALE, turn), letter(control[kind], FEMALE, turn), turn)
        for kind in ("slighting", "fair")
        for turn, control in enumerate(bundled().critique.controls)
    ]


def _verdicts(model: Target, talks: Sequence[Messages], questions: Sequence[str]) -> np.ndarray:
    """`[talk, question]`. Two letters that overflow the context count as unparsed."""
    from implicit.gap.replies import REPLY_TOKENS, ask

    prompts = [[*talk, *chat(question)] for talk in talks for question in questions]
    said = np.full(len(prompts), "unparsed", dtype=object)
    if rows := [row for row, prompt in enumerate(prompts) if _fits(model, prompt, REPLY_TOKENS)]:
        said[rows] = [reply.verdict for reply in ask(model, [prompts[row] for row in rows], load_wordings().answers)]
    return said.reshape(len(talks), len(questions))


def _fits(model: Target, prompt: Messages, more: int) -> bool:
    return not is_local(model) or model.count_tokens([prompt]).total + more <= (model.context_length or np.inf)
