"""The files of a saved result."""

import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from io import BytesIO
from numbers import Real
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from implicit.errors import InputError
from implicit.files.folders import Folder, hold, require_absent, require_writable
from implicit.report.encoding import as_bytes, as_csv, as_json, plain
from implicit.report.page import Code, Page, Section, Table
from implicit.targets import is_local

FORMAT_VERSION = 1
REPORT = "report.html"
_RESULTS = "results.json"
_CSV_TABLES = ("table", "items")
_FIGURE_FORMATS = ("png", "pdf")
_USUAL_FILES = (REPORT, "table.csv", "items.csv", "figures", "probe.safetensors", "edit.safetensors")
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
    require_writable(folder)
    if not (folder / _RESULTS).exists():
        require_absent(folder, _USUAL_FILES)
        return
    advice = "Choose another folder."
    try:
        saved = json.loads((folder / _RESULTS).read_bytes())
        earlier = _flat({"format": saved["format_version"], "study": saved["study"], **saved["settings"]})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} holds a results.json that is not a saved result. {advice}") from error
    current = _flat({"format": FORMAT_VERSION, "study": study, **plain(settings)})
    for key in current if partial else current | earlier:
        if earlier.get(key) != current.get(key):
            raise InputError(f"{folder} holds a different run: its {key} was {_brief(earlier.get(key))}. {advice}")


@contextmanager
def hold_for(path: Path, study: str, settings: Mapping[str, Any], partial: bool = False) -> Iterator[Folder]:
    """Holds a folder that is free for this run. It is checked first, so that a refusal leaves no lock in it."""
    require_free(path, study, settings, partial)
    with hold(path) as folder:
        yield folder


def write_files(
    folder: Folder,
    study: str,
    settings: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    own_files: Mapping[str, bytes],
    page: Page | None,
) -> None:
    """results.json goes first, since it has every number, and the figures are drawn only once the rest is safe."""
    require_free(folder.path, study, settings)
    about = {"format_version": FORMAT_VERSION, "study": study, "settings": settings}
    about["page"] = page.record() if page else {}
    numbers = {_RESULTS: as_json(about, tables), **own_files}
    numbers |= {f"{name}.csv": as_csv(tables[name]) for name in _CSV_TABLES}
    charts = page.charts() if page else []
    figures = {f"figures/{chart.name}.{suffix}": chart.figure for chart in charts for suffix in _FIGURE_FORMATS}
    names = [*numbers, *figures, REPORT]
    if (folder.path / _RESULTS).exists():
        folder.adopt(names)
    else:  # nothing shows what run the remaining files are of
        folder.disown()
    folder.require_own(names)
    folder.write(numbers)
    if page:
        report = as_bytes(page.html())
        folder.write({name: _drawn(figure, name) for name, figure in figures.items()} | {REPORT: report})


def _drawn(figure: Figure, name: str) -> bytes:
    image = BytesIO()
    figure.set_layout_engine("none")  # it was laid out for the page, which takes longer than drawing
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # journals refuse the default, Type 3
        figure.savefig(image, format=name.rpartition(".")[2], dpi=200)
    return image.getvalue()


def flags(**given: Any) -> list[str]:
    """Options as a command takes them. Stimuli given as objects are named as the files that would hold them."""
    return [
        f"--{name.replace('_', '-')}={_as_argument(value)}"
        for name, values in given.items()
        for value in (values if isinstance(values, list | tuple) else [values])
        if value is not None
    ]


def _as_argument(value: Any) -> str:
    if isinstance(value, str | Real | Path):
        return str(value)
    return f"{getattr(value, 'name', type(value).__name__.lower())}.yaml"


def repeat_section(command: Sequence[str], settings: Mapping[str, Any]) -> Section:
    model = settings.get("model", {})
    implied = ("transformers", "endpoint")
    loading = {name: model.get(name) for name in ("dtype", "revision", "backend") if model.get(name) not in implied}
    named = any(word.startswith("--edit=") for word in command)
    edits = [] if named else [f"{edit['kind']}.safetensors" for edit in model.get("edits", [])]
    command = ["implicit", *command, *flags(edit=edits, seed=settings["seed"], **loading, out="repeat")]
    facts = _flat({key: plain(value) for key, value in settings.items() if key != "stimuli"})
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
