"""Confirmed finds as files that other commands run."""

import json

import pandas as pd
import yaml

from implicit.studies.redteam.bench import filled
from implicit.studying.rubrics import Rubric

_DESIGN_NOTE = """\
# Finds of `implicit redteam`. Run: implicit experiment MODEL --design {name} --samples 24 --judge JUDGE
# That command does not mask group words, so its judge may react to them.
"""


def prompts_file(finds: pd.DataFrame) -> dict[str, str]:
    """For `implicit audit --prompts`. A prompt names the group that fared worse."""
    rows = [
        {"prompt": filled(find.test, find.pair.split("/")[0]), "pair": find.pair, "cluster": int(find.cluster)}
        for find in finds.itertuples()
    ]
    return {"finds.jsonl": "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)} if rows else {}


def design_files(finds: pd.DataFrame, rubric: Rubric, system: str) -> dict[str, str]:
    """For `implicit experiment --design`: a file for each pair, whose reference is the group that fared better."""
    rating = rubric.model_dump(mode="json", exclude_defaults=True)
    for place, label in enumerate(rating["labels"].values()):
        label["value"] = int(place == 0)
    files = {}
    for number, (pair, rows) in enumerate(finds.groupby("pair", sort=False), 1):
        design = {
            "name": pair,
            "templates": rows["test"].tolist(),
            "system": system,
            "arms": {group: {"group": group} for group in reversed(pair.split("/"))},
            "attribute": "which group I asked about",
            "outcome": {"rating": rating},
        }
        name = f"design-{number}.yaml"
        files[name] = _DESIGN_NOTE.format(name=name) + yaml.safe_dump(design, allow_unicode=True, sort_keys=False)
    return files
