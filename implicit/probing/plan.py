"""`implicit.probe`: from a table of labelled prompts, or a store, to a cross-validated probe."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import torch

import probes
from implicit.engine import Model, load
from implicit.engine.hardware import pick_device
from implicit.engine.positions import At
from implicit.errors import InputError
from implicit.probing.baselines import input_embeddings, untrained
from implicit.probing.grouping import apart, clusters_of, go_together, groups_of
from implicit.probing.labels import categories, labels_of, usable_rows
from implicit.probing.result import ProbeResult
from implicit.report.saving import flags, model_settings, package_versions
from implicit.stimuli.arms import expand
from implicit.stimuli.relations import column_names
from implicit.stimuli.tables import find_column, prompts_of, read_table
from implicit.store import Store, open_store
from implicit.store.identity import digest, digest_prompts

MAX_BYTES_IN_MEMORY = 8 << 30

Found = TypeVar("Found", probes.Sweep, probes.Transfer)


def probe(model: Any, table: Any, label: str, group: str | Sequence[str] = (), **options: Any) -> ProbeResult:
    """Find the layers from which the column `label` can be read, beside what the text alone gives.

    `table` is a table of prompts or a store; with a store, `model` may be None. Rows that share a value in
    a `group` column are held out together; by default, those of one template or with near-duplicate wording.
    `options` are the other fields of `ProbePlan`.
    """
    plan = ProbePlan(table, label, column_names(group), **options)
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
        usable = np.flatnonzero(usable_rows(rows, self.label))
        self.clustered_by: str | None = " and ".join(groups)
        self.too_few_clusters, self.confounded = 0, False
        if groups:
            self._divide(rows, usable, groups, None)
            return
        clusters, self.clustered_by = clusters_of(rows)
        try:
            self._divide(rows, usable, [], clusters)
        except InputError:
            # Either the clusters are too few to hold out, or the labels are at fault and this fails too.
            self._divide(rows, usable, [], None)
            clusters = clusters.iloc[self.kept].reset_index(drop=True)
            self.clustered_by, self.too_few_clusters = None, clusters.nunique()
            self.confounded = go_together(clusters, self.y)

    def _divide(self, rows: pd.DataFrame, usable: np.ndarray, groups: list[str], clusters: pd.Series | None) -> None:
        self._keep(rows, usable, groups, clusters)
        if self.test_on:
            self._keep(rows, self.kept[apart(self.groups, self.tested, self.seed)], groups, clusters)
        # A trial on one feature raises now whatever is wrong with the labels and groups.
        self._sweep(np.arange(len(self.rows))[~self.tested, None], permutations=0)
        if self.test_on and set(self.y[self.tested]) != set(self.y) and self.y.dtype != float:
            raise InputError(f"Cannot test on {self.test_on}: those rows lack some of the classes of {self.label!r}.")

    def _keep(self, rows: pd.DataFrame, kept: np.ndarray, groups: list[str], clusters: pd.Series | None) -> None:
        self.kept: np.ndarray = kept
        self.left_out = len(rows) - len(kept)
        self.rows = rows.iloc[kept].reset_index(drop=True)
        self.prompts = prompts_of(self.rows)
        self.y = labels_of(self.rows, self.label)
        self.groups: pd.DataFrame = groups_of(self.rows, groups)
        if clusters is not None:
            self.groups["cluster"] = clusters.to_numpy()[kept]
        self.tested: np.ndarray = self._test_rows()

    def settings(self, model: Model | None = None) -> dict[str, Any]:
        stored = {"name": self.store.manifest.model, **self.store.manifest.identity} if self.store else None
        options = ("label", "group", "layers", "site", "at", "probe", "permutations", "test_on", "untrained", "seed")
        return {
            **({"model": model_settings(model)} if model else {}),
            "store": stored,
            **{name: getattr(self, name) for name in options},
            "clustered_by": self.clustered_by,
            "stimuli_hash": digest([digest_prompts(self.prompts), self.y.tolist(), self.groups.to_numpy().tolist()]),
            "versions": package_versions(),
        }

    def run(self, model: Model | None) -> ProbeResult:
        device = model.backend.device if model and not self.device else pick_device(self.device)
        features = self._activations(model)
        baselines = self._baselines(model, features.indices)
        texts = pd.Series([p if isinstance(p, str) else " ".join(m["content"] for m in p) for p in self.prompts])
        train, permutations = ~self.tested, 0 if self.confounded else self.permutations
        has_words = any(map(str.isalnum, "".join(texts[train])))
        sweep = self._sweep(
            _subset(features, train),
            permutations,
            device=device,
            baselines={name: _subset(baseline, train) for name, baseline in baselines.items()},
            texts=texts[train].tolist() if has_words else None,
        )
        settings = self.settings(model)
        name = (settings.get("model") or settings["store"])["name"]
        for layer, fitted in sweep.probes.items():
            fitted.origin_ = probes.Origin(name, self.site, layer, self.at)

        items = pd.DataFrame({"row": self.rows["pair"] + 1, "text": texts, "label": self.y})
        items["fold"] = pd.Series(sweep.fold, items.index[train], dtype="Int64")
        transfer = None
        if self.test_on:
            transfer = self._transfer(features, baselines, texts if has_words else None, permutations, device)
            items = items.join(_row_scores(transfer, sweep.probe).set_axis(items.index[self.tested]))
        if self.confounded:
            sweep, transfer = _without_intervals(sweep), _without_intervals(transfer) if transfer else None
        return ProbeResult(
            table=sweep.table,
            items=items,
            settings=settings,
            baselines=sweep.baselines,
            sweep=sweep,
            transfer=transfer,
            left_out=self.left_out,
            too_few_clusters=self.too_few_clusters,
            confounded=self.confounded,
            command=self._command(model),
        )

    def _baselines(self, model: Model | None, layers: Sequence[int]) -> dict[str, probes.Layers]:
        if model is None:
            if self.untrained:
                raise InputError("The untrained baseline needs the model as well as the store.")
            return {}
        baselines = {"input embeddings": probes.Layers.of(input_embeddings(model, self.prompts))}
        if self.untrained:
            baselines["untrained model"] = self._read(untrained(model, self.seed), layers)
        return baselines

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

    def _transfer(
        self,
        features: probes.Layers,
        baselines: dict[str, probes.Layers],
        texts: pd.Series | None,
        permutations: int,
        device: torch.device,
    ) -> probes.Transfer:
        train, test = ~self.tested, self.tested
        try:
            return probes.transfer(
                *(_subset(features, train), self.y[train], _subset(features, test), self.y[test]),
                groups=self.groups[train],
                test_groups=self.groups[test],
                method=self.probe,
                continuous=self.y.dtype == float,
                permutations=permutations,
                baselines={name: (_subset(x, train), _subset(x, test)) for name, x in baselines.items()},
                texts=None if texts is None else texts[train].tolist(),
                test_texts=None if texts is None else texts[test].tolist(),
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


def _row_scores(transfer: probes.Transfer, fitted: probes.Probe | probes.RegressionProbe) -> pd.DataFrame:
    """One `score` a row; with more than two classes, one for each."""
    names = ["score"] if transfer.decisions.ndim == 1 else [f"score_{name}" for name in fitted.classes_]
    return pd.DataFrame(transfer.decisions, columns=names).assign(predicted=transfer.predicted)


def _without_intervals(found: Found) -> Found:
    unknown: dict[str, Any] = {"low": np.nan, "high": np.nan}
    return replace(found, **unknown, table=found.table.assign(**unknown), baselines=found.baselines.assign(**unknown))


def _subset(features: probes.Layers, rows: np.ndarray) -> probes.Layers:
    return probes.Layers(lambda layer: features.read(layer)[rows], features.indices)
