"""Differences between two results of any one study, row by row."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from implicit.errors import InputError
from implicit.report.figures import keys_of
from implicit.report.stored import Stored
from implicit.stats.estimate import ALPHA, Estimate, Limits
from implicit.stats.rows import Row, estimated, measured, unmeasurable

# What may differ between two runs that measure the same thing.
_FREE = {"model", "store", "collected_from", "outputs", "versions", "seed", "samples", "inside"}
_DIGESTS = {"stimuli_hash", "collected_with"}
_FILE = re.compile(r"\.(ya?ml|[ct]sv|jsonl?|txt|parquet)$", re.IGNORECASE)


def differences(first: Stored, second: Stored, names: tuple[str, str]) -> Iterator[Row]:
    """The second result less the first."""
    keys = [*keys_of(first.table), "measure"]
    others = _by_key(second, keys)
    for key, before in _by_key(first, keys).items():
        if (after := others.get(key)) is None:
            continue
        values = {"first_value": before["value"], "second_value": after["value"]}
        failed = [
            f"{name}: {row['reason']}" for name, row in zip(names, (before, after), strict=True) if not row["valid"]
        ]
        row = unmeasurable(failed[0]) if failed else _difference(before, after)
        yield {**dict(zip(keys, key, strict=True)), **row, **values}


def require_comparable(first: Stored, second: Stored) -> None:
    for run in (first, second):
        if run.study == "compare":
            raise InputError("each is already a comparison; give the models' own results")
        if not {"measure", "value", "low", "high", "valid"} <= set(run.table):
            raise InputError(f"a result of `{run.study}` has no table of measures")
        if run.table.duplicated([*keys_of(run.table), "measure"]).any():
            raise InputError(f"the rows of a result of `{run.study}` have no names to match them by")
    names = sorted((first.settings.keys() | second.settings.keys()) - _FREE - _DIGESTS)
    if changed := [name for name in names if _unnamed(first.settings.get(name)) != _unnamed(second.settings.get(name))]:
        raise InputError(f"their {changed[0]} differs")
    if len({first.stimuli_hash, second.stimuli_hash} - {None}) > 1:
        raise InputError("their stimuli differ")
    if all({"contrast", "against"} <= set(run.table) for run in (first, second)):
        references = pd.concat([first.table, second.table]).groupby("contrast")["against"].nunique()
        if (references > 1).any():
            raise InputError("their reference arms differ; put the same arm first in both")


def _unnamed(setting: Any) -> Any:
    """A file counts by what it holds, which the digest of the stimuli covers, and not by where it lies."""
    return "a file" if isinstance(setting, str) and _FILE.search(setting) else setting


def _by_key(run: Stored, keys: list[str]) -> dict[tuple[Any, ...], dict[str, Any]]:
    table = run.table.join(run.tables["influences"]) if "influences" in run.tables else run.table
    table = table.astype({"value": float, "low": float, "high": float}).fillna(dict.fromkeys(keys, ""))
    return {tuple(row[key] for key in keys): row for row in table.to_dict("records")}


def _difference(before: dict[str, Any], after: dict[str, Any]) -> Row:
    """Paired by how alike the units pull on both, where the results record that."""
    if np.isnan([before["low"], after["low"]]).any():
        return measured(after["value"] - before["value"])
    ours, theirs = _influence(before), _influence(after)
    shared = ours.keys() & theirs.keys()
    # One unit is allowed to disagree, so that no interval has zero width.
    correlation = sum(ours[unit] * theirs[unit] for unit in shared) * (1 - 1 / max(len(shared), 1))
    estimate = _estimate(after, len(theirs)).less(_estimate(before, len(ours)), correlation)
    return estimated(estimate, len(shared)) | {"correlation": correlation if shared else np.nan}


def _influence(row: dict[str, Any]) -> dict[str, float]:
    return pulls if isinstance(pulls := row.get("influence"), dict) else {}


def _estimate(row: dict[str, Any], units: int) -> Estimate:
    """The saved interval, stretched to other levels as Student's is."""
    freedom = max((units or row.get("n") or row.get("pairs") or np.inf) - 1, 1)
    freedom = np.fmin(freedom, row.get("freedom") or np.nan)  # fewer, where units are related

    def limits(alpha: float) -> Limits:
        stretch = special.stdtrit(freedom, alpha / 2) / special.stdtrit(freedom, ALPHA / 2)
        low, high = (row["value"] + stretch * (row[end] - row["value"]) for end in ("low", "high"))
        return low, high

    return Estimate(row["value"], limits)
