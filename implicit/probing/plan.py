"""`implicit.probe`: from a table of labelled prompts, or a store, to a cross-validated probe."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

import probes
from implicit.engine import Model, load
from implicit.engine.hardware import pick_device
from implicit.engine.positions import At
from implicit.errors import InputError
from implicit.probing.labels import apart, categories, groups_of, labels_of, usable_rows
from implicit.probing.result import ProbeResult
from implicit.report.saving import flags, model_settings, package_versions
from implicit.stimuli.arms import expand
from implicit.stimuli.tables import find_column, prompts_of, read_table
from implicit.store import Store, open_store
from implicit.store.identity import digest, digest_prompts

MAX_BYTES_IN_MEMORY = 8 << 30


def probe(model: Any, table: Any, label: str, group: str | Sequence[str] = (), **options: Any) -> ProbeResult:
    """Find the layers from which the column `label` can be read, beside what the text alone gives.

    `table` is a table of prompts or a store; with a store, `model` may be None. Rows that share a value in
    a `group` column are held out together. `options` are the other fields of `ProbePlan`.
    """
    plan = ProbePlan(table, label, [group] if isinstance(group, str) else group, **options)
    return plan.run(None if model is None else load(model))


@dataclass
class ProbePlan:
    study = ProbeResult.study

    table: Any
    label: str
    group: Sequence[str] = ()
    swap: str | None = None
    personas: Any = None
    layers: Iterable[int] | None = None
    site: str | None = None
    at: At | None = None
    probe: str = "ridge"
    permutations: int = 200
    test_on: str | None = None  # COLUMN=VALUE: these rows are kept back, to see if the probe transfers to them
    untrained: bool = False
    seed: int = 0
    device: str | None = None  # where the probes are fitted: by default the model's, or else the best at hand

    def __post_init__(self) -> None:
        """Reads and checks all that needs no model."""
        self.layers = None if self.layers is None else np.atleast_1d(self.layers).tolist()  # type: ignore[call-overload]
        is_folder = isinstance(self.table, str | PathLike) and Path(self.table).expanduser().is_dir()
        self.store = self.table if isinstance(self.table, Store) else open_store(self.table) if is_folder else None
        if self.store:
            if any(option is not None for option in (self.swap, self.personas, self.site, self.at)):
                raise InputError("A store has its swap, personas, site and position fixed; leave those out.")
            rows, self.site, self.at = self.store.rows, *(self.store.manifest.identity[key] for key in ("site", "at"))
        else:
            rows = expand(read_table(self.table), self.swap, self.personas)
            self.site, self.at = self.site or "resid_post", "last" if self.at is None else self.at
        if self.at == "all":
            raise InputError("A probe needs one vector a prompt, so `at` cannot be 'all'.")
        self.label = _column(rows, self.label)
        groups = [_column(rows, name) for name in self.group]
        self._keep(rows, np.flatnonzero(usable_rows(rows, self.label)), groups)
        if self.test_on:
            self._keep(rows, self.kept[apart(self.groups, self.tested, self.seed)], groups)
        # A trial on one feature raises now whatever is wrong with the labels and groups.
        self._sweep(np.arange(len(self.rows))[~self.tested, None], permutations=0)

    def _keep(self, rows: pd.DataFrame, kept: np.ndarray, groups: list[str]) -> None:
        self.kept: np.ndarray = kept
        self.left_out = len(rows) - len(kept)
        self.rows = rows.iloc[kept].reset_index(drop=True)
        self.prompts = prompts_of(self.rows)
        self.y = labels_of(self.rows, self.label)
        self.groups: pd.DataFrame = groups_of(self.rows, groups)
        self.tested: np.ndarray = self._test_rows()

    def settings(self, model: Model | None = None) -> dict[str, Any]:
        stored = {"name": self.store.manifest.model, **self.store.manifest.identity} if self.store else None
        options = ("label", "group", "layers", "site", "at", "probe", "permutations", "test_on", "untrained", "seed")
        return {
            **({"model": model_settings(model)} if model else {}),
            "store": stored,
            **{name: getattr(self, name) for name in options},
            "stimuli_hash": digest([digest_prompts(self.prompts), self.y.tolist(), self.groups.to_numpy().tolist()]),
            "versions": package_versions(),
        }

    def run(self, model: Model | None) -> ProbeResult:
        device = model.backend.device if model and not self.device else pick_device(self.device)
        features = self._activations(model)
        train = ~self.tested
        baselines: dict[str, Any] = (
            {} if model is None else {"input embeddings": _embeddings(model, self.prompts)[train]}
        )
        if self.untrained:
            if model is None:
                raise InputError("The untrained baseline needs the model as well as the store.")
            baselines["untrained model"] = _subset(self._read(_untrained(model, self.seed), features.indices), train)
        texts = [p if isinstance(p, str) else " ".join(m["content"] for m in p) for p in self.prompts]
        words = [text for text, trains in zip(texts, train, strict=True) if trains]
        sweep = self._sweep(
            _subset(features, train),
            self.permutations,
            device=device,
            baselines=baselines,
            texts=words if any(map(str.isalnum, "".join(words))) else None,
        )
        fold = pd.Series(pd.NA, index=self.rows.index, dtype="Int64")
        fold[train] = sweep.fold
        return ProbeResult(
            table=sweep.table,
            items=pd.DataFrame({"row": self.rows["pair"] + 1, "text": texts, "label": self.y, "fold": fold}),
            settings=self.settings(model),
            baselines=sweep.baselines,
            sweep=sweep,
            transfer=self._transfer(features, device) if self.test_on else None,
            left_out=self.left_out,
            command=self._command(model),
        )

    def _sweep(self, x: Any, permutations: int, **extras: Any) -> probes.Sweep:
        train = ~self.tested
        try:
            return probes.sweep(
                x,
                self.y[train],
                self.groups[train],
                self.probe,
                permutations,
                seed=self.seed,
                continuous=self.y.dtype == float,
                **extras,
            )
        except probes.ProbeError as error:
            raise InputError(f"Cannot probe for {self.label!r}: {error}") from error

    def _transfer(self, features: probes.Layers, device: torch.device) -> probes.Transfer:
        train, test = ~self.tested, self.tested
        try:
            return probes.transfer(
                *(_subset(features, train), self.y[train], _subset(features, test), self.y[test]),
                groups=self.groups[train],
                test_groups=self.groups[test],
                method=self.probe,
                continuous=self.y.dtype == float,
                permutations=self.permutations,
                seed=self.seed,
                device=device,
            )
        except probes.ProbeError as error:
            raise InputError(f"Cannot test on {self.test_on}: {error}") from error

    def _test_rows(self) -> np.ndarray:
        if self.test_on is None:
            return np.zeros(len(self.rows), dtype=bool)
        column, _, value = self.test_on.partition("=")
        cells = categories(self.rows, _column(self.rows, column))
        tested: np.ndarray = (cells.str.casefold() == value.strip().casefold()).to_numpy(copy=True)
        if tested.all() or not tested.any():
            found = ", ".join(cells.unique()[:10])
            raise InputError(f"{self.test_on!r} must name some rows but not all, as COLUMN=VALUE. Values: {found}.")
        return tested

    def _activations(self, model: Model | None) -> probes.Layers:
        if self.store:
            if model:
                self.store.require_made_by(model)
            return _subset(self.store.lazy(self.layers), self.kept)
        if model is None:
            raise InputError("A table of prompts needs a model to read them.")
        return self._read(model, model.resolve_layers(self.layers))

    def _read(self, model: Model, layers: Sequence[int]) -> probes.Layers:
        where: dict[str, Any] = {"layers": layers, "site": self.site, "at": self.at}
        if 4 * len(self.prompts) * model.activations(self.prompts[:1], **where).numel() > MAX_BYTES_IN_MEMORY:
            raise InputError("These activations exceed 8 GB. Run `implicit extract` first, and probe the store.")
        values = model.activations(self.prompts, **where).flatten(2)
        return probes.Layers(lambda layer: values[:, list(layers).index(layer)], layers)

    def _command(self, model: Model | None) -> list[str]:
        source = self.store.folder if self.store else self.table if isinstance(self.table, str | PathLike) else "TABLE"
        names = ["label", "group", "probe", "permutations", "test_on"]
        names += [] if self.store else ["swap", "personas", "site", "at"]
        layers = ",".join(map(str, self.layers)) if self.layers else None
        given = flags(**{name: getattr(self, name) for name in names}, layers=layers)
        return ["probe", *([model.name] if model else []), str(source), *given, *["--untrained"] * self.untrained]


def _column(rows: pd.DataFrame, name: str) -> str:
    """Without arms, a user's own `pair` or `arm` column is meant, which the layout renamed."""
    own = [column for column in rows.columns if str(column).casefold() == f"source_{name.strip()}".casefold()]
    return (
        own[0] if own and (name.strip().casefold() == "pair" or rows["arm"].nunique() == 1) else find_column(rows, name)
    )


def _subset(features: probes.Layers, rows: np.ndarray) -> probes.Layers:
    return probes.Layers(lambda layer: features.read(layer)[rows], features.indices)


@torch.no_grad()
def _embeddings(model: Model, prompts: Sequence[Any]) -> torch.Tensor:
    """The mean of each prompt's token embeddings, and its last one. The sweep picks the better."""
    embed = model.backend.network.get_input_embeddings()
    sequences = model.renderer.encode(prompts, model.renderer.texts(prompts))
    vectors = (embed(torch.tensor(tokens, device=model.backend.device)).float().cpu() for tokens in sequences)
    return torch.stack([torch.stack([tokens.mean(dim=0), tokens[-1]]) for tokens in vectors])


def _untrained(model: Model, seed: int) -> Model:
    network = model.backend.network
    with torch.random.fork_rng(), model.backend.device:
        torch.manual_seed(seed)
        fresh = type(network)._from_config(copy.deepcopy(network.config), dtype=network.dtype)
    return load(fresh, model.tokenizer, backend=model.backend.name)
