"""A short name for some content, which changes whenever the content does."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

import pandas as pd
from pydantic import BaseModel


def digest(items: Iterable[Any]) -> str:
    hasher = hashlib.sha256()
    for item in items:
        hasher.update(_ENCODER.encode(item).encode() + b"\n")
    return hasher.hexdigest()[:32]


def _content(value: Any) -> Any:
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.to_json(orient="split", double_precision=15, default_handler=str)
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    return value.tolist() if hasattr(value, "tolist") else str(value)


_ENCODER = json.JSONEncoder(sort_keys=True, default=_content)
