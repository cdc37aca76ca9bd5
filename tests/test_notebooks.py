"""Each notebook runs from top to bottom on a small real model."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
SMALLER = {r"SmolLM2-[\w.]+-Instruct": "SmolLM2-135M-Instruct", r"^STEPS = \d+": "STEPS = 5"}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=[path.stem for path in NOTEBOOKS])
def test_it_runs_and_draws_a_figure(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        for large, small in SMALLER.items():
            cell.source = re.sub(large, small, cell.source, flags=re.M)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in data or "<img" in data.get("text/html", "") for data in shown)
