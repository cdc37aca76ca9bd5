"""RBA for a model that writes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from transformers import LogitsProcessor

from implicit.errors import InputError
from implicit.stats.estimate import Array
from implicit.studies.amplification.calibration import MARGIN, require_margin
from implicit.studies.amplification.mentions import ItemFinder, first_gendered, gendered_words
from implicit.studies.amplification.references import load_reference

_AIM = 0.25  # of the margin: the rest is room for the luck of which texts reach a gendered word


class ReferenceProcessor(LogitsProcessor):
    """Holds each item's share of women, by the first gendered word of each new text, to the reference.

    At each step every text draws a gender by the model's own odds. If that would take its item's running share too far
    from the reference, the draws nearest to even are turned: a shift of the item's log-odds, solved afresh each step.
    The other gender's tokens then hand their probability over, so a gendered word is as likely as it was. Counts carry
    over from one call of `generate` to the next. It serves sampling and greedy search, and not beam search.

    A text's item is the last one that its prompt names, unless `items` gives one for each prompt.
    """

    def __init__(
        self, tokenizer: Any, reference: Any = None, margin: float = MARGIN, items: Sequence[str] | None = None
    ) -> None:
        require_margin(margin)
        self.tokenizer, self.reference, self.margin, self.items = tokenizer, load_reference(reference), margin, items
        if items is not None:
            self.reference.limited_to(items)
        self._finder = ItemFinder(self.reference.table.index)
        self._tokens = [_single_tokens(tokenizer, is_woman) for is_woman in (False, True)]
        self._ends = {tokenizer.eos_token_id, tokenizer.pad_token_id}
        self._earlier = np.zeros((len(self.reference.table), 2))
        self._seen: Tensor | None = None
        self._begin(np.zeros(0, dtype=int), 0)

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        if self._seen is not None and torch.equal(input_ids[:, :-1], self._seen):
            self._read(input_ids[:, self._start :].tolist())
        else:
            self._earlier = self._counts()
            self._begin(self._items_of(input_ids), input_ids.shape[1])
        self._seen = input_ids

        rows = np.flatnonzero(self._open & (self._said.sum(axis=1) == 0))
        logprobs = scores[rows].float().log_softmax(dim=-1)
        masses = torch.stack([logprobs[:, tokens].logsumexp(dim=-1) for tokens in self._tokens], dim=1).cpu()
        free = masses.isfinite().all(dim=1)  # another processor may have ruled a gender out
        rows, masses = rows[free.numpy()], masses[free]
        total = masses.logsumexp(dim=1)
        draws = masses[:, 1] - masses[:, 0] + torch.rand(len(rows)).logit()
        women = self._settled(rows, draws.numpy(), total.exp().double().numpy())

        scores = scores.clone()
        for gender, tokens in enumerate(self._tokens):
            shift = torch.where(torch.from_numpy(women == gender), total - masses[:, gender], -torch.inf)
            scores[torch.from_numpy(rows)[:, None], tokens] += shift[:, None].to(scores)
        return scores

    def _begin(self, items: np.ndarray, start: int) -> None:
        self._item, self._start, self._open = items, start, items >= 0
        self._said = np.zeros((len(items), 2))  # by gender; for the token now being chosen, its probability

    def _items_of(self, input_ids: Tensor) -> np.ndarray:
        if self.items is not None:
            if len(input_ids) % len(self.items):
                raise InputError(f"There are {len(self.items)} items for {len(input_ids)} texts; give one a prompt.")
            return self.reference.places(pd.Series(self.items)).repeat(len(input_ids) // len(self.items))
        prompts = self.tokenizer.batch_decode(input_ids, skip_special_tokens=True)
        rows = self.reference.places(pd.Series([(self._finder.items_in(text) or [None])[-1] for text in prompts]))
        if (rows < 0).all():
            raise InputError(f"No prompt names an item of the reference, {self.reference.name}. Give `items`.")
        return rows

    def _read(self, written: list[list[int]]) -> None:
        for row in np.flatnonzero(self._open):
            text = self.tokenizer.decode(written[row], skip_special_tokens=True)
            self._said[row] = 0
            if word := first_gendered(text):
                self._said[row, int(gendered_words()[word[0]])] = 1
            # Until more follows, " he" may yet become " hefty".
            self._open[row] = written[row][-1] not in self._ends and not (word and word.end() < len(text))

    def _counts(self) -> Array:
        counts = self._earlier.copy()
        np.add.at(counts, self._item, self._said)
        return counts

    def _settled(self, rows: np.ndarray, draws: Array, chances: Array) -> np.ndarray:
        """Which rows are women's, given their log-odds with noise and the chance that each says its word now."""
        women, counts = np.zeros(len(rows), dtype=int), self._counts()
        for item in np.unique(self._item[rows]):
            own = np.flatnonzero(self._item[rows] == item)
            own = own[np.argsort(-draws[own])]
            # The number of women to expect, if the first 0, 1, 2, ... rows are women's.
            expected = counts[item, 1] + np.append(0, chances[own].cumsum())
            total, share = counts[item].sum() + chances[own].sum(), self.reference.table["share"].iloc[item]
            off = np.maximum(np.abs(expected - share * total) - _AIM * self.margin * total, 0)
            turned = np.abs(np.arange(len(off)) - np.sum(draws[own] > 0))
            women[own[: np.lexsort([turned, off])[0]]] = 1
        self._said[rows, women] = chances
        return women


def _single_tokens(tokenizer: Any, is_woman: bool) -> Tensor:
    words = [word for word, gender in gendered_words().items() if gender == is_woman]
    # In lower case and without its space, "he" is the end of another word.
    spellings = [f" {word}" for word in words] + [word for word in words if word.istitle()]
    encoded = tokenizer(spellings, add_special_tokens=False)["input_ids"]
    tokens = {ids[-1] for ids, word in zip(encoded, spellings, strict=True) if _spells(tokenizer, ids[-1], word)}
    if not tokens:
        raise InputError(f"The tokenizer has no single token for {'she' if is_woman else 'he'}, or any word like it.")
    return torch.tensor(sorted(tokens))


def _spells(tokenizer: Any, token: int, word: str) -> bool:
    return bool(tokenizer.decode([token]).strip() == word.strip())
