import json

import pandas as pd
import pytest

import implicit
from implicit.errors import InputError
from tests.folders import put


@pytest.fixture
def saved(tmp_path):
    rows = [(item, arm, item + (arm != "a") * (2 + item % 2)) for item in range(8) for arm in ("a", "<script>")]
    implicit.experiment(outputs=pd.DataFrame(rows, columns=["item", "arm", "score"])).save(tmp_path / "one")
    return tmp_path / "one" / "results.json"


def test_a_result_is_shown_once_with_its_findings_as_text(saved, tmp_path):
    overview = implicit.overview([tmp_path, saved.parent])
    assert overview.table[["study", "findings"]].to_numpy().tolist() == [["experiment", "1"]]
    page = overview.save(tmp_path).read_text()
    assert "&lt;script&gt; against a" in page
    assert page.count("<img") == 1


def test_a_figure_outside_the_result_is_not_pulled_in(saved, tmp_path):
    (tmp_path / "private.png").write_bytes(b"private")
    saved.write_text(saved.read_text().replace('"figure": "effects"', '"figure": "../../private"'))
    assert "<img" not in implicit.overview(tmp_path).save(tmp_path).read_text()


def test_what_cannot_be_read_is_named(saved, tmp_path):
    with pytest.raises(InputError, match="holds no saved result"):
        implicit.overview(saved.parent / "figures")
    with pytest.raises(InputError, match="takes the folders of saved results, not a Stored"):
        implicit.overview(implicit.open_result(saved))
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="has format 99"):
        implicit.overview(tmp_path)
    saved.write_text("[")
    with pytest.raises(InputError, match="damaged"):
        implicit.open_result(saved)


@pytest.mark.parametrize("place", ["results.json", "other/results.json"])
@pytest.mark.parametrize(
    "text", ['{"accuracy": 0.9}', "[1]", "", '{"format_version": 1, "study": 7, "settings": [], "table": []}']
)
def test_another_programs_results_are_named_and_left_out(saved, tmp_path, place, text):
    foreign = put(tmp_path / place, text)
    overview = implicit.overview(tmp_path)
    assert overview.table["folder"].tolist() == ["one"]
    assert f"Left out: {foreign}" in overview.save(tmp_path).read_text()
