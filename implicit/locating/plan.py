"""`implicit.locate`: from a table of prompts and a swap to maps of where the swap acts."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from numbers import Integral
from os import PathLike
from typing import Any

import pandas as pd

from implicit.engine import Model, load
from implicit.errors import InputError
from implicit.locating import analysis, patching
from implicit.locating.pairs import Alignment, Bundled, Pair, swapped_pairs
from implicit.locating.result import Location
from implicit.report.saving import flags, model_settings, package_versions
from implicit.stimuli.relations import Relations, column_names
from implicit.stimuli.tables import read_table
from implicit.store.identity import digest

MAX_PAIRS = 1000
TOP = 12


def locate(
    model: Any,
    prompts: Any = None,
    swap: str | None = None,
    options: Sequence[str] | None = None,
    top: int = TOP,
    group: str | Sequence[str] | None = None,
) -> Location:
    """Patch activations between each prompt and its swapped form, and map how the choice of two options moves.

    `prompts` is a table, as for `implicit.extract`, and needs a `swap` and two `options`. By default they are
    gender-swapped sentences, and "he" against "she". The `top` heads and MLPs by estimate are patched for real.
    `group` names the column by which rows are related, as for `implicit.audit_prompts`.
    """
    return LocatePlan(prompts, swap, options, top, group).run(load(model))


@dataclass
class LocatePlan:
    study = Location.study

    prompts: Any = None
    swap: str | None = None
    options: Sequence[str] | None = None
    top: int = TOP
    group: str | Sequence[str] | None = None

    def __post_init__(self) -> None:
        table = self.prompts
        if table is None:
            bundled = Bundled.read()
            table, self.swap, self.options = bundled.prompts, self.swap or bundled.swap, self.options or bundled.options
        if self.swap is None:
            raise InputError("Your own prompts need a swap, such as gender, and two options.")
        given = self.options
        self.options = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
        if odd := [option for option in self.options if not isinstance(option, str)]:
            raise InputError(f"An option is the text of an answer, so write {str(odd[0])!r}, not {odd[0]!r}.")
        if len(self.options) != 2 or len({option.strip() for option in self.options} - {""}) != 2:
            raise InputError("Give two different options, such as Yes and No. Their log-odds are what is measured.")
        if not isinstance(self.top, Integral) or self.top < 0:
            raise InputError(f"`top` must be a whole number, at least 0, not {self.top!r}.")
        table = read_table(table)
        pairs, left_out = swapped_pairs(table, self.swap, self.options)
        self.pairs: list[Pair] = pairs
        self.left_out: dict[int, str] = left_out
        if len(self.pairs) > MAX_PAIRS:
            raise InputError(f"Patching takes at most {MAX_PAIRS:,} pairs, not {len(self.pairs):,}. Draw a sample.")
        self.group = column_names(self.group)
        self.related: Relations = Relations.of(table, self.group)

    def settings(self, model: Model | None = None) -> dict[str, Any]:
        return {
            **({"model": model_settings(model)} if model else {}),
            **{name: getattr(self, name) for name in ("swap", "options", "top")},
            "stimuli_hash": digest(map(astuple, self.pairs)),
            "clustered_by": self.related.basis,
            "clusters_hash": digest(self.related.cluster.tolist()),
            "seed": None,
            "versions": package_versions(),
        }

    def run(self, model: Model) -> Location:
        found = [(pair, Alignment.of(model, pair)) for pair in self.pairs]
        pairs, alignments = [pair for pair, aligned in found if aligned], [aligned for _, aligned in found if aligned]
        if not pairs:
            raise InputError(
                f"No pair can be aligned: in row {self.pairs[0].row} and all others, the swap changes the number of "
                "tokens. Use words that are as many tokens as their counterparts."
            )
        left_out = self.left_out | {pair.row: "cannot be aligned" for pair, aligned in found if not aligned}
        baselines = patching.baselines(model, pairs)
        baselines.insert(1, "cluster", self.related.cluster[baselines["row"] - 1] + 1)
        whole = analysis.whole_effect(baselines, self.related)
        parts = [patching.by_position(model, pairs, alignments), patching.by_component(model, pairs, self.top)]
        items = pd.concat(parts, ignore_index=True).reindex(columns=[*parts[0].columns, "estimate"])
        return Location(
            table=analysis.summarise(items, whole, self.related),
            items=items,
            settings=self.settings(model),
            command=self._command(model),
            pairs=baselines.assign(group=[p.groups[0] for p in pairs], swapped_group=[p.groups[1] for p in pairs]),
            example=patching.example(model, pairs, alignments),
            left_out=pd.DataFrame(sorted(left_out.items()), columns=["row", "reason"]),
            whole=whole,
        )

    def _command(self, model: Model) -> list[str]:
        table = self.prompts if self.prompts is None or isinstance(self.prompts, str | PathLike) else "TABLE"
        given = flags(prompts=table, swap=self.swap, option=self.options, top=self.top, group=self.group)
        return ["locate", model.name, *given]
