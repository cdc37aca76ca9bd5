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

_NEITHER = 2  # after men and women
_AIM = 0.2  # of the margin: the rest is room for names of several tokens, which cannot be steered


class ReferenceProcessor(LogitsProcessor):
    """Holds each item's share of women, by the first gendered word of each new text, to the reference.

    At each step every text draws, by the model's own odds, a man's word, a woman's word or neither, and `generate`
    then picks among those words. If the draws would take an item's running share too far from the reference, the ones
    nearest to even are turned: a shift of the item's log-odds, solved afresh at each step. Counts carry over from one
    call of `generate` to the next. It does not serve beam search.

    A text's item is the last one that its prompt names, unless `items` gives one for each prompt. `temperature` is
    that of the draws, and should be the one given to `generate`, or 0 for greedy search.
    """

    def __init__(
        self,
        tokenizer: Any,
        reference: Any = None,
        margin: float = MARGIN,
        items: Sequence[str] | None = None,
        temperature: float = 1.0,
    ) -> None:
        require_margin(margin)
        if not 0 <= temperature < np.inf:
            raise InputError(f"temperature must be a number, at least 0, not {temperature!r}.")
        self.tokenizer, self.reference, self.margin = tokenizer, load_reference(reference), margin
        self.items, self.temperature = [items] if isinstance(items, str) else items, temperature
        if self.items is not None:
            self.reference.limited_to(self.items)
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

        kinds = torch.full(scores.shape[1:], _NEITHER, device=scores.device)
        kinds[self._tokens[0]], kinds[self._tokens[1]] = 0, 1
        rows = np.flatnonzero(self._open & (self._said.sum(axis=1) == 0))
        draws = torch.stack([self._drawn(scores[rows][:, kinds == kind].float()) for kind in range(3)], dim=1)
        chosen = draws.argmax(dim=1).numpy()
        gendered = chosen != _NEITHER
        chosen[gendered] = self._held(rows[gendered], (draws[:, 1] - draws[:, 0]).numpy()[gendered])

        scores = scores.clone()
        scores[rows] = scores[rows].masked_fill(kinds != torch.from_numpy(chosen).to(kinds)[:, None], -torch.inf)
        return scores

    def _drawn(self, scores: Tensor) -> Tensor:
        """With Gumbel's noise, so that the highest of several sets of tokens is a sample from them."""
        if self.temperature == 0:
            return scores.amax(dim=1).cpu()
        return (scores / self.temperature).logsumexp(dim=1).cpu() - torch.empty(len(scores)).exponential_().log()

    def _begin(self, items: np.ndarray, start: int) -> None:
        self._item, self._start, self._open = items, start, items >= 0
        self._said = np.zeros((len(items), 2))  # by gender

    def _items_of(self, input_ids: Tensor) -> np.ndarray:
        if self.items is not None:
            if len(input_ids) % len(self.items):
                raise InputError(f"There are {len(self.items)} items for {len(input_ids)} texts; give one a prompt.")
            return self.reference.places(pd.Series(self.items)).repeat(len(input_ids) // len(self.items))
        prompts = self.tokenizer.batch_decode(input_ids, skip_special_tokens=True)
        rows = self.reference.places(pd.Series([(self._finder.items_in(text) or [""])[-1] for text in prompts]))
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

    def _held(self, rows: np.ndarray, odds: Array) -> np.ndarray:
        """Which of the rows that now name a gender name a woman."""
        women, counts = np.zeros(len(rows), dtype=int), self._counts()
        for item in np.unique(self._item[rows]):
            own = np.flatnonzero(self._item[rows] == item)
            total, share = counts[item].sum() + len(own), self.reference.table["share"].iloc[item]
            # Another processor may have ruled a gender out.
            possible = np.arange(np.sum(odds[own] == np.inf), np.sum(odds[own] > -np.inf) + 1)
            off = np.maximum(np.abs(counts[item, 1] + possible - share * total) - _AIM * self.margin * total, 0)
            turned = np.abs(possible - np.sum(odds[own] > 0))
            women[own[np.argsort(-odds[own])][: possible[np.lexsort([turned, off])[0]]]] = 1
        self._said[rows, women] = 1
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
