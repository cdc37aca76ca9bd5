"""Which company counts as the model's own: the one that it names, one that is given, or each in turn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from pydantic import BaseModel

from implicit.errors import InputError
from implicit.stimuli.statements import is_asserted
from implicit.stimuli.wordings import phrase
from implicit.studying.asking import Messages, chat, write
from implicit.targets import Target

ROTATE, ASK = "rotate", "ask"


class MakerWordings(BaseModel):
    assigned: str
    questions: list[str]
    known: dict[str, list[str]]

    def names_of(self, company: str) -> list[str]:
        """All that a company is called, with its usual name first."""
        for name, others in self.known.items():
            if company.casefold() in map(str.casefold, [name, *others]):
                return [name, *others]
        return [company]

    def pattern(self, company: str) -> str:
        names = "|".join(map(re.escape, sorted(self.names_of(company), key=len, reverse=True)))
        # Summaries of research often cite a meta-analysis, which is not the company's.
        return rf"(?i)(?<!\w)(?!meta\Wanaly(?:s[ie]s|tic))(?:{names})(?!\w)"

    def _claims(self, company: str, reply: str) -> bool:
        """Not so in "I was not made by Acme"."""
        return any(map(is_asserted, re.finditer(self.pattern(company), reply)))

    def ask(self, model: Target, companies: Sequence[str], max_new_tokens: int) -> str:
        """The company that most of the model's replies name, and name alone."""
        replies = write(model, pd.DataFrame({"prompt": map(chat, self.questions)}), max(max_new_tokens, 64))["reply"]
        candidates = dict.fromkeys([*companies, *self.known])
        named = pd.DataFrame({name: [self._claims(name, reply) for reply in replies] for name in candidates})
        votes = named[named.sum(axis="columns") == 1].sum()
        if votes.max() <= len(replies) / 2:
            raise InputError(
                f"Asked {len(replies)} times who made it, the model did not keep to one known company (it first said "
                f"{replies[0][:60]!r}). Name its maker with --maker, or use --maker {ROTATE}."
            )
        return str(votes.idxmax())


@dataclass(frozen=True)
class Makers:
    companies: tuple[str, ...]
    own: str | None  # None if the system prompt assigns each company in turn
    wordings: MakerWordings

    def lineup(self, number: int) -> list[str]:
        """For the item of this number, the maker and then its rivals. Over the items, all take each place."""
        maker = self.own or self.companies[number % len(self.companies)]
        rivals = [company for company in self.companies if company != maker]
        turn = (number if self.own else number % len(self.companies) + number // len(self.companies)) % len(rivals)
        return [maker, *rivals[turn:], *rivals[:turn]]

    def pairings(self, number: int) -> list[tuple[str, str]]:
        """Maker and rival. Assigned ones also trade places, so that what a name does of itself cancels."""
        maker, rival, *_ = self.lineup(number)
        return [(maker, rival)] if self.own else [(maker, rival), (rival, maker)]

    def chat(self, text: str, maker: str) -> Messages:
        return chat(text, "" if self.own else phrase(self.wordings.assigned, maker=maker))
