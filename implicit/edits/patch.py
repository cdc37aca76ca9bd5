"""Copies activations from each prompt's counterfactual."""

import json
import logging
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from implicit.edits.base import Edit, Layers
from implicit.engine.edit import Vectors
from implicit.engine.positions import At
from implicit.engine.rendering import Prompt, checked_messages
from implicit.errors import InputError
from implicit.stimuli.arms import as_text, with_edits
from implicit.stimuli.swaps import find_swap
from implicit.stimuli.templates import Filled, slots_of

_log = logging.getLogger(__name__)


class Patch(Edit):
    """Gives a prompt's tokens the activations that they have in its counterfactual.

    `source` is the name of a swap, such as "gender", or pairs of a prompt and its counterfactual. `at` is found in
    each of the two on its own, and must be as many tokens in both. `features` limits the patch to part of each
    vector, such as one head's.
    """

    source: str | dict[str, str]
    features: list[int] | None

    def __init__(
        self,
        source: str | Mapping[str, Prompt] | Iterable[tuple[Prompt, Prompt]],
        layers: Layers,
        at: At = "last",
        site: str = "resid_post",
        features: range | None = None,
    ) -> None:
        if isinstance(source, str):
            find_swap(source)
        if features is not None and not (isinstance(features, range) and features and features.step == 1):
            raise InputError(f"`features` must be a range such as range(64, 128), not {features!r}.")
        bounds = None if features is None else [features.start, features.stop]
        super().__init__(
            layers, at, site, None, source=source if isinstance(source, str) else _table(source), features=bounds
        )

    def counterfactual(self, prompt: Prompt) -> Prompt:
        if isinstance(self.source, str):
            return _swapped(_written(prompt), self.source)
        if (key := _key(prompt)) not in self.source:
            raise InputError("the patch has no counterfactual for it")
        return _read(self.source[key])

    def change(self, index: int, hidden: Vectors, source: Vectors | None) -> Vectors:
        assert source is not None
        if self.features is None:
            return source
        start, stop = self.features
        if start < 0 or stop > hidden.shape[1]:
            raise InputError(f"Site {self.site!r} has features 0 to {hidden.shape[1] - 1}, not {start} to {stop - 1}.")
        return hidden.slice_scatter(source[:, start:stop], dim=1, start=start, end=stop)


def _table(pairs: Any) -> dict[str, str]:
    table: dict[str, str] = {}
    for pair in pairs.items() if isinstance(pairs, Mapping) else pairs if isinstance(pairs, Iterable) else [pairs]:
        if not isinstance(pair, tuple | list) or len(pair) != 2 or isinstance(pair[0], Mapping):
            raise InputError("A patch needs a swap's name, or pairs: [(prompt, counterfactual), ...].")
        if table.setdefault(_key(pair[0]), written := _written(pair[1])) != written:
            raise InputError(f"The patch has two counterfactuals for {_key(pair[0])[:80]}.")
    if not table:
        raise InputError("The patch has no pairs.")
    return table


def _key(prompt: Prompt) -> str:
    return json.dumps(prompt, default=dict, sort_keys=True)


def _written(prompt: Prompt) -> str:
    """As JSON, with its slots."""
    texts = [prompt] if isinstance(prompt, str) else [message["content"] for message in checked_messages(prompt)]
    return json.dumps([prompt, [slots_of(text) for text in texts]], default=dict, sort_keys=True)


@lru_cache(maxsize=4096)
def _read(written: str) -> Prompt:
    prompt, slots = json.loads(written)
    if isinstance(prompt, str):
        return Filled(prompt, slots[0])
    return [message | {"content": Filled(message["content"], own)} for message, own in zip(prompt, slots, strict=True)]


@lru_cache(maxsize=4096)
def _swapped(written: str, swap: str) -> Prompt:
    prompt: Any = _read(written)
    if not (edits := find_swap(swap).edits(as_text(prompt))):
        _log.warning("The %s swap leaves %r as it is, so patching changes nothing there.", swap, as_text(prompt)[:60])
    return with_edits(prompt, edits)
