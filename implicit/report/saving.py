"""The files of a saved result."""

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd

from implicit.errors import InputError
from implicit.report.page import Code, Page, Section, Table
from implicit.targets import is_local

FORMAT_VERSION = 1
_FILES = ("report.html", "table.csv", "items.csv", "figures", "probe.safetensors", "edit.safetensors")
_FORMULA = re.compile(r"'* *[=+\-@\t\r]")
_PACKAGES = ("implicit-gap", "torch", "transformers", "numpy", "scipy")


def package_versions() -> dict[str, str]:
    return {package: version(package) for package in _PACKAGES}


def model_settings(model: Any) -> dict[str, Any]:
    """With a digest of the weights, which can change under one name. An endpoint shows none."""
    from implicit.store.identity import identify  # only here, so that saved outputs are analysed without torch

    if not is_local(model):
        return dict(model.describe())
    network = model.backend.network
    facts = {"parameters": network.num_parameters(), "branch": model.branch, "adapter": hasattr(network, "peft_config")}
    return identify(model) | model.describe() | {name: fact for name, fact in facts.items() if fact}


def require_free(folder: Path, study: str, settings: Mapping[str, Any], partial: bool = False) -> None:
    """Refuses a folder whose contents saving would destroy, unless they came from these same settings.

    `partial` settings leave out what is not yet known, to check a folder before the model loads.
    """
    advice = "Choose another folder, or remove this one."
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder.")
    if not os.access(
        next(place for place in (folder, *folder.absolute().parents) if place.exists()), os.W_OK | os.X_OK
    ):
        raise InputError(f"Cannot write to {folder}. Choose another folder.")
    if not (folder / "results.json").exists():
        if taken := [name for name in _FILES if (folder / name).exists()]:
            raise InputError(f"{folder} already holds {taken[0]}, which is not part of a saved result. {advice}")
        return
    try:
        saved = json.loads((folder / "results.json").read_bytes())
        earlier = _flat({"format": saved["format_version"], "study": saved["study"], **saved["settings"]})
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} holds a results.json that is not a saved result. {advice}") from error
    current = _flat({"format": FORMAT_VERSION, "study": study, **json.loads(json.dumps(settings))})
    for key in current if partial else current | earlier:
        if earlier.get(key) != current.get(key):
            raise InputError(f"{folder} holds a different run: its {key} was {_brief(earlier.get(key))}. {advice}")


def save(folder: Path, study: str, settings: Mapping[str, Any], tables: Mapping[str, pd.DataFrame], page: Page) -> Path:
    folder = folder.expanduser()
    require_free(folder, study, settings)
    folder.mkdir(parents=True, exist_ok=True)
    about = {"format_version": FORMAT_VERSION, "study": study, "settings": settings, "page": page.record()}
    # First, and whole: it marks the folder as this run's, and holds every number.
    draft = folder / ".results.json.part"
    draft.write_text(_as_json(about, tables), encoding="utf-8")
    draft.replace(folder / "results.json")
    for name in ("table", "items"):
        write_csv(tables[name], folder / f"{name}.csv")
    (folder / "report.html").write_text(page.html(), encoding="utf-8")
    (folder / "figures").mkdir(exist_ok=True)
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # journals refuse the default, Type 3
        for chart in page.charts():
            chart.figure.set_layout_engine("none")  # it was laid out for the page, which takes longer than drawing
            for suffix in ("png", "pdf"):
                chart.figure.savefig(folder / "figures" / f"{chart.name}.{suffix}", dpi=200)
    return folder / "report.html"


def _as_json(about: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> str:
    """A row a line. Indenting them would be several times slower, since json does that in Python."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode
    parts = {
        name: json.dumps(part, indent=1, ensure_ascii=False, allow_nan=False, default=str)
        for name, part in about.items()
    }
    parts |= {name: "[\n" + ",\n".join(map(encode, _records(table))) + "\n]" for name, table in tables.items()}
    return "{\n" + ",\n".join(f"{encode(name)}: {part}" for name, part in parts.items()) + "\n}\n"


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A user's own columns may hold infinities, for which JSON has no number."""
    cells = table.astype(object).where(table.notna(), None)
    for name in table.select_dtypes(float):
        cells[name] = cells[name].mask(table[name].abs().isin([float("inf")]), table[name].astype(str))
    return list(cells.to_dict("records"))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    table = table.apply(_inert_column) if len(table) else table
    # Only a cell that holds a character of the line ending is quoted, and a reply may hold a lone carriage return.
    table.rename(columns=_inert).to_csv(path, index=False, lineterminator="\r\n")


def flags(**given: Any) -> list[str]:
    """Options as a command takes them. Stimuli given as objects are named as the files that would hold them."""
    return [
        f"--{name.replace('_', '-')}={_as_argument(value)}"
        for name, values in given.items()
        for value in (values if isinstance(values, list | tuple) else [values])
        if value is not None
    ]


def _as_argument(value: Any) -> str:
    if isinstance(value, str | int | float | Path):
        return str(value)
    return f"{getattr(value, 'name', type(value).__name__.lower())}.yaml"


def repeat_section(command: Sequence[str], settings: Mapping[str, Any]) -> Section:
    model = settings.get("model", {})
    implied = ("transformers", "endpoint")
    loading = {name: model.get(name) for name in ("dtype", "revision", "backend") if model.get(name) not in implied}
    named = any(word.startswith("--edit=") for word in command)
    edits = [] if named else [f"{edit['kind']}.safetensors" for edit in model.get("edits", [])]
    command = ["implicit", *command, *flags(edit=edits, seed=settings["seed"], **loading, out="repeat")]
    facts = _flat({key: value for key, value in settings.items() if key != "stimuli"})
    rows = pd.DataFrame({"setting": list(facts), "value": [_brief(value, 200) for value in facts.values()]})
    return Section("Repeat this run", [Code(shlex.join(command)), Table(rows, "All settings")])


def _flat(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= _flat(value, f"{prefix}{key} ") if isinstance(value, Mapping) and value else {prefix + key: value}
    return flat


def _brief(value: Any, most: int = 80) -> str:
    shown = value if isinstance(value, str) and value.isprintable() else json.dumps(value, ensure_ascii=False)
    return shown if len(shown) <= most else f"{shown[:most]}…"


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _inert_column(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.StringDtype) and not cells.str.match(_FORMULA.pattern).any():
        return cells
    return cells.map(_inert) if cells.dtype.kind == "O" else cells


def as_written(value: Any) -> Any:
    """A cell of a saved CSV file, without the quote that kept it from being a formula."""
    return value.removeprefix("'") if isinstance(value, str) and _FORMULA.match(value) else value
