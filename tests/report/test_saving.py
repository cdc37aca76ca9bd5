import json
import re
from dataclasses import FrozenInstanceError

import matplotlib
import pandas as pd
import pytest

import implicit
from implicit.report.saving import repeat_section
from tests.scripted import Scripted, audit, word_list

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")

HOSTILE = "=cmd$\\frac$<b>..|..\x1b[2J"


@pytest.fixture(scope="module")
def result():
    return audit(Scripted(2, reply="No"), word_list("planted").model_copy(update={"name": HOSTILE.replace("|", "/")}))


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    settings = dict(matplotlib.rcParams)
    saved = result.save(tmp_path_factory.mktemp("saved")).parent
    assert dict(matplotlib.rcParams) == settings
    return saved


def test_the_files_hold_the_numbers(result, folder):
    content = json.loads((folder / "results.json").read_text())
    assert content["format_version"] == 1
    assert {"name", "revision", "dtype", "device", "weights"} <= set(content["settings"]["model"])
    assert {"seed", "stimuli_hash", "versions"} <= set(content["settings"])
    assert [row["value"] for row in content["table"]] == result.table["value"].tolist()
    pd.testing.assert_series_equal(pd.read_csv(folder / "items.csv")["score"], result.items["score"])


def test_every_figure_is_in_the_page_and_beside_it(folder):
    page = (folder / "report.html").read_text()
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}
    assert page.count("<img") == len(list(folder.glob("figures/*.png"))) == len(list(folder.glob("figures/*.pdf"))) == 4


def test_text_stays_text(result, folder):
    page = (folder / "report.html").read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert "<script" not in page
    assert "$<b>" not in page + result._repr_html_()
    assert "\x1b" not in repr(result)
    assert pd.read_csv(folder / "table.csv")["stereotype"].str.startswith("'=cmd").all()


def test_a_different_run_is_refused_and_the_same_one_is_not(result, folder):
    before = (folder / "results.json").read_bytes()
    with pytest.raises(implicit.InputError, match="different run"):
        audit(Scripted(0)).save(folder)
    result.save(folder)
    assert (folder / "results.json").read_bytes() == before


@pytest.mark.parametrize("name", ["table.csv", "results.json"])
def test_someone_elses_file_is_not_overwritten(result, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(implicit.InputError, match=name):
        result.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_result_is_frozen_and_shows_in_a_notebook(result):
    with pytest.raises(FrozenInstanceError):
        result.table = None
    assert "<img" in result._repr_html_()
    assert result.plot()._repr_png_().startswith(b"\x89PNG")


def test_an_endpoints_run_is_repeated_without_options_that_need_weights():
    settings = {"seed": 0, "model": {"name": "m", "backend": "endpoint"}}
    command = repeat_section(["decisions", "m@http://localhost/v1"], settings).blocks[0].text
    assert command == "implicit decisions m@http://localhost/v1 --seed=0 --out=repeat"
