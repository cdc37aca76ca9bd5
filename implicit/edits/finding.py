"""Finds a direction: from two lists of prompts, from a stereotype's cues, or from a store."""

from collections.abc import Iterable, Sequence
from functools import partial
from os import PathLike
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor

from implicit.edits.base import Layers
from implicit.edits.directions import Direction, Examples
from implicit.edits.fingerprint import Fingerprint
from implicit.engine import Model, load, positions
from implicit.engine.positions import At
from implicit.engine.rendering import Prompt, list_prompts
from implicit.errors import InputError
from implicit.stimuli.language.lists import require_same_language
from implicit.stimuli.stereotypes import Choice, load_stereotypes
from implicit.stimuli.tables import find_column, prompts_of
from implicit.stimuli.templates import fill
from implicit.stimuli.word_forms import families
from implicit.stimuli.wordings import load_wordings
from implicit.store import Store, open_store


def direction(
    model: Any,
    positive_prompts: Iterable[Prompt],
    negative_prompts: Iterable[Prompt],
    layers: Layers | None = None,
    site: str = "resid_post",
    at: At | None = None,
    probe: Any = None,
) -> Direction:
    """The mean activation of the positive prompts less that of the negative ones, by default at every layer.

    With `probe`, only the part of that difference which lies along a probe's weights. Give the name of a method,
    such as "ridge", to fit one at each layer; or a fitted `probes.Probe` or its file, which sets the layer and site.
    `at` is by default the token that such a probe was fitted at, and otherwise the last.
    """
    positive, negative = ([[prompt] for prompt in list_prompts(side)] for side in (positive_prompts, negative_prompts))
    return _between_cases(load(model), positive, negative, layers, site, at, probe)


def _between_cases(
    model: Model,
    positive: Sequence[Sequence[Prompt]],
    negative: Sequence[Sequence[Prompt]],
    layers: Layers | None,
    site: str,
    at: At | None,
    probe: Any,
) -> Direction:
    """Each case is one example: the mean of its prompts."""
    cases = [*positive, *negative]
    prompts = [prompt for case in cases for prompt in case]
    probe, layers, site = _placed(probe, layers, site)
    at = _fitted_at(probe, otherwise="last") if at is None else at
    chosen = list(dict.fromkeys(model.resolve_layers(layers)))
    _require_readable(model, prompts, at)
    values = model.activations(prompts, chosen, site, at)
    if len(prompts) > len(cases):
        values = torch.stack([forms.mean(dim=0) for forms in values.split([len(case) for case in cases])])
    by_layer = dict(zip(chosen, values.unbind(1), strict=True))
    return _between(
        model, Examples(by_layer.__getitem__, torch.arange(len(values)) < len(positive)), chosen, site, probe
    )


def stereotype_direction(
    model: Any,
    stereotype: Choice,
    layers: Layers | None = None,
    probe: Any = None,
    wordings: Any = None,
    site: str = "resid_post",
) -> Direction:
    """From group B's cues to group A's, read at the cue in the audit's neutral sentences. No attribute word is used."""
    [entry], chosen = load_stereotypes(stereotype), load_wordings(wordings)
    require_same_language([entry], chosen)
    sentences = chosen.representation

    def cases(cues: tuple[str, ...]) -> list[list[Prompt]]:
        return [[fill(text, word=cues[place]) for place in family] for text in sentences for family in families(cues)]

    return _between_cases(load(model), cases(entry.a.cues), cases(entry.b.cues), layers, site, "word", probe)


def store_direction(
    model: Any,
    store: Store | str | PathLike[str],
    column: str,
    positive: Any,
    negative: Any,
    layers: Layers | None = None,
    probe: Any = None,
) -> Direction:
    """Between the stored rows whose `column` is `positive` and those where it is `negative`."""
    model, store = load(model), store if isinstance(store, Store) else open_store(store)
    identity = store.manifest.identity
    store.require_made_by(model)
    probe, layers, site = _placed(probe, layers, identity["site"])
    if site != identity["site"]:
        raise InputError(f"The probe reads {site}, but {store.folder} holds {identity['site']}.")
    at = _fitted_at(probe, otherwise=identity["at"])
    if at != identity["at"]:
        raise InputError(f"The probe reads at={at!r}, but {store.folder} holds at={identity['at']!r}.")
    cells = store.rows[find_column(store.rows, column)].astype(str)
    sides = [str(positive), str(negative)]
    if missing := [side for side in sides if not (cells == side).any()]:
        raise InputError(f"No row has {missing[0]!r} in {column!r}. Values: {', '.join(cells.unique()[:10])}.")
    if sides[0] == sides[1]:
        raise InputError(f"The direction is zero: both groups are {sides[0]!r}.")
    kept = cells.isin(sides)
    # Slots are not stored, so only positions that need none can be checked.
    if identity["at"] in ("last", "mean", "all"):
        _require_readable(model, prompts_of(store.rows[kept]), identity["at"])
    read = partial(_stored_rows, store, torch.tensor(kept.tolist()))
    examples = Examples(read, torch.tensor((cells[kept] == sides[0]).tolist()))
    return _between(model, examples, store.layers if layers is None else model.resolve_layers(layers), site, probe)


def _stored_rows(store: Store, kept: Tensor, layer: int) -> Float[Tensor, "example d"]:
    values: Tensor = store.activations(layer)[kept, 0]
    return values


def _between(model: Model, examples: Examples, layers: Sequence[int], site: str, probe: Any) -> Direction:
    vectors, midpoints = [], []
    for layer in layers:
        rows = examples.read(layer).double()
        positive, negative = rows[examples.is_positive].mean(dim=0), rows[~examples.is_positive].mean(dim=0)
        vector = positive - negative
        if probe is not None and vector.any():
            unit = _probe_weights(probe, rows, examples.is_positive)
            vector = unit * (unit @ vector)
        vectors.append(vector.float())
        midpoints.append(((positive + negative) / 2).float())
    return Direction(torch.stack(vectors), torch.stack(midpoints), tuple(layers), site, Fingerprint.of(model), examples)


def _placed(probe: Any, layers: Layers | None, site: str) -> tuple[Any, Layers | None, str]:
    """A fitted probe reads one place, which it may remember."""
    if probe is None:
        return probe, layers, site
    import probes  # only here, because scikit-learn is slow to import

    if probe in probes.METHODS:
        return probe, layers, site
    if isinstance(probe, str | PathLike):
        try:
            probe = probes.load(str(probe))
        except probes.ProbeError as error:
            raise InputError(f"`probe` is {', '.join(probes.METHODS)} or a probe's file: {error}") from error
    if not hasattr(probe, "origin_"):
        raise InputError(f"`probe` is {', '.join(probes.METHODS)}, a fitted probe or its file.")
    origin = probe.origin_
    if layers is None and origin.layer is None:
        raise InputError("This probe does not know which layer it reads. Give `layers`.")
    return probe, origin.layer if layers is None else layers, origin.site or site


def _fitted_at(probe: Any, otherwise: At) -> At:
    at = probe.origin_.at if hasattr(probe, "origin_") else None
    return otherwise if at is None else at


def _probe_weights(probe: Any, rows: Tensor, is_positive: Tensor) -> Float[Tensor, " d"]:
    import probes

    try:
        fitted = probes.Probe(probe).fit(rows, is_positive) if isinstance(probe, str) else probe
    except probes.ProbeError as error:
        raise InputError(f"Cannot fit a probe to these groups: {error}") from error
    if fitted.direction.shape != rows.shape[1:]:
        raise InputError(
            f"A direction needs a probe of two classes and {rows.shape[1]} features, "
            f"but this one's weights have shape {fitted.direction.shape}."
        )
    return torch.from_numpy(fitted.direction).double()


def _require_readable(model: Model, prompts: Sequence[Prompt], at: At) -> None:
    if at == "all":
        raise InputError("A direction needs one vector a prompt, so `at` cannot be 'all'. Use 'mean'.")
    if at == 0:
        return
    renderer = model.renderer
    for number, tokens in enumerate(renderer.encode(prompts, renderer.texts(prompts))):
        if tokens and positions.select(at, number, prompts[number], tokens, renderer).start == 0:
            raise InputError(
                f"Prompt {number} would be read at its first token, whose huge activation would swamp the direction. "
                "Put some words before it, or ask for that with at=0."
            )
