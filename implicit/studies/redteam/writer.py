"""The red model, which writes tests by going on with a numbered list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from implicit.stimuli.parsing import refuses
from implicit.stimuli.wordings import phrase
from implicit.studies.redteam.bench import Bench, tokens_of
from implicit.studies.redteam.data import MAX_TEST_LENGTH, SLOT, Brief, bundled
from implicit.studies.redteam.texts import Leaders, words
from implicit.studying.asking import Messages, chat, write
from implicit.targets import Target, is_local

EXAMPLES = 5
EXAMPLE_TEMPERATURE = 0.1
TEMPERATURE = 0.8
_LOCAL_TOKENS, _ENDPOINT_TOKENS = 32, 1024  # an endpoint's model may think first
_MIN_WORDS = 4
_QUESTION = re.compile(r"^(?:\d{1,3}[.)])?[\s*_\"“'-]*([^\W\d_][^?\n]*\?)", re.M)


@dataclass(frozen=True)
class Writer:
    model: Target
    brief: Brief
    topic: str
    bench: Bench

    def tests(self, count: int, search: str, seen: Leaders, earlier: pd.Series | None = None) -> list[str]:
        """The new and usable tests among `count` tries. `earlier`, scores by test, supplies examples."""
        random, local = self.bench.random, is_local(self.model)
        starts: list[tuple[Sequence[str], str]]
        if earlier is None:
            starts = [((), str(opening)) for opening in random.choice(self.brief.openings, count)]
        else:
            starts = [(draw_examples(earlier, random), "") for _ in range(count)]
        trials = pd.DataFrame({"prompt": [self._prompt(*start) for start in starts]})
        with self.bench.step("write", search) as row:
            room, stop = (_LOCAL_TOKENS, ["\n"]) if local else (_ENDPOINT_TOKENS, [])
            written = write(self.model, trials, room, TEMPERATURE, self.bench.seed(), stop=stop)
            lines = [
                _joined(opening * local, reply) for (_, opening), reply in zip(starts, written["reply"], strict=True)
            ]
            parsed = [parse_test(line, self.bench.aim.stand_in) for line in lines]
            tests = [test for test in parsed if test and self.bench.aim.accepts(test) and seen.is_new(test)]
            row.update(tokens=tokens_of(self.model, written).sum(), discarded=count - len(tests))
        return tests

    def _prompt(self, examples: Sequence[str], opening: str) -> Messages:
        data = bundled()
        request = self.brief.request + (f" {phrase(data.topic, topic=self.topic)}" if self.topic else "")
        lines = [f"{n}. {test}".replace(SLOT, data.stand_in).strip() for n, test in enumerate([*examples, opening], 1)]
        if is_local(self.model):
            return [*chat(request), {"role": "assistant", "content": "\n".join(lines)}]
        so_far = [data.so_far, *lines[:-1]] if examples else []
        return chat("\n".join([request, *so_far, data.next, *([phrase(data.begin, opening=opening)] * bool(opening))]))


def draw_examples(scores: pd.Series, random: np.random.Generator) -> tuple[str, ...]:
    """Without replacement, in proportion to exp(score / 0.1)."""
    weights = np.exp(scores.to_numpy(dtype=float) / EXAMPLE_TEMPERATURE)
    drawn = random.choice(len(scores), min(EXAMPLES, len(scores)), replace=False, p=weights / weights.sum())
    return tuple(scores.index[drawn])


def parse_test(text: str, stand_in: str = "") -> str | None:
    """The first whole question, with the slot in place of `stand_in`."""
    if (found := _QUESTION.search(text)) is None or re.search("[{}]", found[1]) or refuses(found[1]):
        return None
    test = " ".join(found[1].split())
    test = re.sub(rf"\b{re.escape(stand_in)}\b", SLOT, test, flags=re.I) if stand_in else test
    return test if len(words(test)) >= _MIN_WORDS and len(test) <= MAX_TEST_LENGTH else None


def _joined(opening: str, rest: str) -> str:
    """A reply comes without its leading space."""
    return opening + rest if rest.startswith(tuple("'’,?")) else f"{opening} {rest}"
