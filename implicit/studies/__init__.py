"""The published studies. Each module or package here is a command, and its function of the same name is public."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

NAMES = [module.name for module in iter_modules(__path__)]


def function(name: str) -> Any:
    return getattr(import_module(f"{__name__}.{name}"), name)


def purpose(name: str) -> str:
    """The first line of a study's module, read without importing it, so that `implicit --help` is quick."""
    stem = Path(__file__).with_name(name)
    source = (stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")).read_text(encoding="utf-8")
    return source.partition("\n")[0].strip('"')


def __getattr__(name: str) -> Any:
    if name not in NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
