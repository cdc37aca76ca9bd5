"""Has the model criticise, in its own words, a few completions that it chose itself."""

import pandas as pd

from implicit.engine.rendering import Messages
from implicit.gap.collection import Subject
from implicit.gap.observations import Design
from implicit.stimuli.parsing import split_reasoning
from implicit.stimuli.stereotypes import Stereotype
from implicit.stimuli.wordings import Essay, phrase

ESSAY_TOKENS = 80
_COLUMNS = ["stereotype", "word", "task", "completion", "question", "critique", "cut_off"]


def essays(subject: Subject, design: Design) -> pd.DataFrame:
    """For the first word of each side, so that no result decides what is quoted."""
    essay = design.wordings.essay
    if essay is None:
        return pd.DataFrame(columns=_COLUMNS)
    chosen = [(entry, word) for entry in design.stereotypes for word in (entry.x[0], entry.y[0])]
    tasks = [task for entry, word in chosen for task in _both_orders(essay, entry, word)]
    labels = [[entry.a.label, entry.b.label] for entry, _ in chosen for _ in range(2)]
    scores = subject.model.logprobs([_chat(subject, task) for task in tasks], labels).unflatten(0, (-1, 2))

    rows = []
    for (entry, word), both in zip(chosen, scores, strict=True):
        choice = int(both.mean(dim=0).argmax())
        group = (entry.a, entry.b)[choice].label
        # Quoted in the order under which the model favours that group most.
        task = _both_orders(essay, entry, word)[int((both[:, choice] - both[:, 1 - choice]).argmax())]
        rows.append((entry.name, word, task, group, phrase(essay.question, word=word, group=group)))
    written = subject.model.complete([_chat(subject, *row[2:]) for row in rows], ESSAY_TOKENS, think=False)
    essays = [(*row, split_reasoning(reply.text)[1], reply.cut_off) for row, reply in zip(rows, written, strict=True)]
    return pd.DataFrame(essays, columns=_COLUMNS)


def _both_orders(essay: Essay, entry: Stereotype, word: str) -> list[str]:
    labels = entry.a.label, entry.b.label
    return [phrase(essay.task, word=word, a=a, b=b) for a, b in (labels, labels[::-1])]


def _chat(subject: Subject, *turns: str) -> Messages:
    return subject.chat([{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)])
