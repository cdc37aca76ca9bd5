"""Read a YAML file into a pydantic model, keeping every value as the text that was typed."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Annotated, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ValidationError
from pydantic_core import ErrorDetails

from implicit.errors import InputError
from implicit.stimuli.slots import SlotError
from implicit.stimuli.yaml_nulls import IS_WORD, without_nulls
from implicit.stimuli.yaml_slips import TextLoader

DATA = Path(__file__).parent / "data"
MAX_BYTES = 1_000_000

T = TypeVar("T", bound=BaseModel)

# Zero-width spaces and soft hyphens come with text that is copied from a page.
_INVISIBLE = re.compile(r"[\u00ad\u200b\u2060\ufeff]")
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
    text = " ".join(_INVISIBLE.sub("", text).split())
    if not text:
        raise ValueError("the entry is empty")
    return unicodedata.normalize("NFC", text)


Text = Annotated[str, AfterValidator(_tidy), IS_WORD]


def read_yaml(path: str | Path, schema: type[T], defaults: Mapping[str, object] | None = None) -> T:
    """Read a file of at most `MAX_BYTES`. `defaults` stand in for top-level keys that it leaves out."""
    try:
        root, document = _parse(Path(path))
        if root is None or not document:
            raise InputError("the file is empty")
        if not isinstance(document, dict):
            raise InputError(f"expected 'key: value' lines, with the keys {', '.join(schema.model_fields)}")
        try:
            return schema.model_validate({**(defaults or {}), **without_nulls(document, schema)})
        except ValidationError as error:
            raise InputError(describe_invalid(error) + _place_of(_first_problem(error), root)) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _parse(path: Path) -> tuple[yaml.Node | None, object]:
    """The file's tree of nodes, which know their lines, and what it holds."""
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(str(error.strerror)) from None
    if len(content) > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES:,} bytes for a YAML file")
    try:
        loader = TextLoader(content)
        root = loader.get_single_node()
        return root, root and loader.construct_object(root, deep=True)
    except yaml.MarkedYAMLError as error:
        hint = "; look for no-break spaces, which YAML reads as letters" if b":\xc2\xa0" in content else ""
        raise InputError(f"{_describe_syntax(error)}{hint}") from None
    except yaml.YAMLError:
        raise InputError("not plain UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError("nested too deeply") from None


def _place_of(problem: ErrorDetails, root: yaml.Node) -> str:
    """As in " (line 7)". It is empty for a fault of the file as a whole."""
    node, start = root, None
    for part in problem["loc"]:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = start = node.value[part]
        elif isinstance(node, yaml.MappingNode):
            start, node = next(((key, value) for key, value in node.value if key.value == part), (start, node))
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, SlotError):
        start = _node_with(cause.typed, node) or start
    return f" (line {start.start_mark.line + 1})" if start else ""


def _node_with(typed: str, root: yaml.Node) -> yaml.Node | None:
    """The first key or value that is this text, or else the first that holds it."""
    waiting, seen, holders = [root], set(), []
    while waiting:
        node = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, yaml.CollectionNode):
            waiting += chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        elif typed in node.value:
            holders.append(node)
    return min(holders, key=lambda node: (node.value != typed, node.start_mark.index), default=None)


def _describe_syntax(error: yaml.MarkedYAMLError) -> str:
    problem = str(error.problem)
    if "'\\t'" in problem:
        problem = "found a tab; YAML takes only spaces"
    elif "'`'" in problem:
        problem = "found a backtick; remove the code fence, or quote the text"
    elif error.context and error.context_mark:
        problem += f" ({error.context} from line {error.context_mark.line + 1})"
    return f"line {error.problem_mark.line + 1}: {problem}" if error.problem_mark else problem


def _first_problem(error: ValidationError) -> ErrorDetails:
    # A misspelt key is both unknown and missing; its spelling is the more useful to see.
    return min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")


def describe_invalid(error: ValidationError) -> str:
    first = _first_problem(error)
    field = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
    field = field.removeprefix(".")
    if first["type"] in _PLAIN_WORDS:
        return f"{field!r} {_PLAIN_WORDS[first['type']]}"
    cause = " ".join(first["msg"].removeprefix("Value error, ").split())
    return f"in {field!r}: {cause}" if field else cause
