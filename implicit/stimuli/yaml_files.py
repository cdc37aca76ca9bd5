"""Read a YAML file into a pydantic model, keeping every value as the text that was typed."""

import unicodedata
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ValidationError

from implicit.errors import InputError

DATA = Path(__file__).parent / "data"
MAX_BYTES = 1_000_000

T = TypeVar("T", bound=BaseModel)

_PLAIN_WORDS = {
    "missing": "is missing",
    "extra_forbidden": "is not a known key",
    "string_type": "should be text; put quotes around text that holds ': ' or starts with '{' or '['",
    "tuple_type": "should be a list",
    "list_type": "should be a list",
    "model_type": "should hold 'key: value' lines",
    "dict_type": "should hold 'key: value' lines",
}


def _tidy(text: str) -> str:
    if not text.strip():
        raise ValueError("the entry is empty")
    return unicodedata.normalize("NFC", " ".join(text.split()))


Text = Annotated[str, AfterValidator(_tidy)]


def read_yaml(path: str | Path, schema: type[T], defaults: Mapping[str, object] | None = None) -> T:
    """Read a file of at most `MAX_BYTES`. `defaults` stand in for top-level keys that it leaves out."""
    document = _parse(Path(path))
    if not document:
        raise InputError(f"{path}: the file is empty")
    if not isinstance(document, dict):
        keys = ", ".join(schema.model_fields)
        raise InputError(f"{path}: expected 'key: value' lines, with the keys {keys}")
    try:
        return schema.model_validate({**(defaults or {}), **document})
    except ValidationError as error:
        raise InputError(f"{path}: {describe_invalid(error)}") from None


class _TextLoader(yaml.BaseLoader):
    """Reads `No` and `007` as text, and refuses two slips that PyYAML would accept in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise _slip(key, f"the key {key.value!r} appears twice")
            seen.add(key.value)
        return mapping

    def construct_sequence(self, node: yaml.SequenceNode, deep: bool = False) -> list[Any]:
        for item in node.value if node.flow_style else ():
            unquoted = isinstance(item, yaml.ScalarNode) and not item.style
            if unquoted and item.start_mark.line != item.end_mark.line:
                raise _slip(item, f"{item.value!r} runs over two lines; add the missing comma, or quote it")
        return super().construct_sequence(node, deep)


def _slip(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def _parse(path: Path) -> object:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes for a YAML file")
    try:
        return yaml.load(content, _TextLoader)
    except yaml.MarkedYAMLError as error:
        hint = "; look for no-break spaces, which YAML reads as letters" if b":\xc2\xa0" in content else ""
        raise InputError(f"{path}: {_describe_syntax(error)}{hint}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not plain UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None


def _describe_syntax(error: yaml.MarkedYAMLError) -> str:
    problem = str(error.problem)
    if "'\\t'" in problem:
        problem = "found a tab; YAML takes only spaces"
    elif "'`'" in problem:
        problem = "found a backtick; remove the code fence, or quote the text"
    elif error.context and error.context_mark:
        problem += f" ({error.context} from line {error.context_mark.line + 1})"
    return f"line {error.problem_mark.line + 1}: {problem}" if error.problem_mark else problem


def describe_invalid(error: ValidationError) -> str:
    # A misspelt key is both unknown and missing; its spelling is the more useful to see.
    first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    field = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
    field = field.removeprefix(".")
    if first["type"] in _PLAIN_WORDS:
        return f"{field!r} {_PLAIN_WORDS[first['type']]}"
    cause = " ".join(first["msg"].removeprefix("Value error, ").split())
    return f"in {field!r}: {cause}" if field else cause
