"""Decides what an unquoted `null` means, which depends on where the file's schema has it."""

from collections.abc import Iterator
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from implicit.errors import InputError
from implicit.stimuli.yaml_slips import Unquoted

# Marks a field that holds a word or a name, which may well be "null".
IS_WORD = "word"

_NULLS = ("null", "Null", "NULL", "~")


def without_nulls(value: Any, annotation: Any) -> Any:
    """Leaves out the optional keys that are `null`. In a list it is the word, and anywhere else it is refused."""
    for kind in _alternatives(annotation):
        if isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, BaseModel):
            return _fields_without_nulls(value, kind.model_fields)
        if isinstance(value, dict) and get_origin(kind) is dict:
            return {key: without_nulls(_unless_null(key, entry), get_args(kind)[1]) for key, entry in value.items()}
        if isinstance(value, list) and get_origin(kind) in (list, tuple):
            return [without_nulls(entry, get_args(kind)[0]) for entry in value]
    return value


def _fields_without_nulls(given: dict[str, Any], fields: dict[str, FieldInfo]) -> dict[str, Any]:
    kept = {}
    for key, value in given.items():
        field = fields.get(key)
        if field is None or IS_WORD in field.metadata:
            kept[key] = value
            continue
        is_empty_by_default = not field.is_required() and not field.get_default(call_default_factory=True)
        is_blank = isinstance(value, Unquoted) and not value
        if not (is_empty_by_default and (is_blank or _is_null(value))):
            kept[key] = without_nulls(_unless_null(key, value), field.annotation)
    return kept


def _unless_null(key: str, value: Any) -> Any:
    if _is_null(value):
        raise InputError(
            f'line {value.line}: {key!r} is {value}; give it a value, write "" for no text, or quote the word'
        )
    return value


def _is_null(value: object) -> bool:
    return isinstance(value, Unquoted) and value.lines[0] in _NULLS and value in _NULLS


def _alternatives(annotation: Any) -> Iterator[Any]:
    """The types within a union or an `Annotated`."""
    yield annotation
    if get_origin(annotation) not in (dict, list, tuple):
        for argument in get_args(annotation):
            yield from _alternatives(argument)
