import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import implicit
import probes
from scripts.calibrate_related import OPENINGS, as_plain, filled
from tests import tiny

JOBS = ["nurse", "engineer", "pilot", "baker", "judge", "farmer", "clerk", "tailor", "guard", "cook"]
TABLE = pd.DataFrame(
    [
        (f"The {job} {verb} that {who} was", job, who, verb)
        for job, verb, who in product(JOBS, ["said", "knew"], ["he", "she"])
    ],
    columns=["prompt", "job", "who", "verb"],
)


@pytest.fixture(scope="module")
def model():
    return tiny.make_model()


def test_a_label_in_the_text_is_found_and_a_random_one_is_not(model):
    found = implicit.probe(model, TABLE, "who", "job", permutations=50, untrained=True)
    assert found.sweep.p_value < 0.05
    assert list(found.baselines["baseline"]) == [
        "shuffled labels",
        "input embeddings",
        "untrained model",
        "bag of words",
    ]
    assert "not clearly above" in " ".join(repr(found).split())
    assert (found.items.groupby(TABLE["job"])["fold"].nunique() == 1).all()
    coin = np.random.default_rng(0).permutation(TABLE["who"])
    assert implicit.probe(model, TABLE.assign(coin=coin), "coin", "job", permutations=50).sweep.p_value > 0.05


def test_it_equals_a_sweep_over_the_activations(model):
    expected = probes.sweep(model.activations(TABLE["prompt"], [0, 1]), TABLE["who"], TABLE["job"], permutations=20)
    pd.testing.assert_frame_equal(
        implicit.probe(model, TABLE, "who", "job", layers=[0, 1], permutations=20).table, expected.table
    )


def test_a_store_gives_what_its_table_gives_and_both_halves_share_a_fold(model, tmp_path):
    table = pd.DataFrame({"prompt": [*TABLE.loc[TABLE["who"] == "he", "prompt"], "Nobody is named here"]})
    implicit.extract(model, table, tmp_path / "store", swap="gender", placebo=True)
    direct = implicit.probe(model, table, "gender", swap="gender", permutations=20)
    stored = implicit.probe(None, tmp_path / "store", "gender", permutations=20)
    pd.testing.assert_frame_equal(stored.table, direct.table, atol=1e-3)
    assert len(stored.items) == 40
    assert (stored.items.groupby("row")["fold"].nunique() == 1).all()
    with pytest.raises(implicit.InputError, match="not made by"):
        implicit.probe(tiny.make_model(seed=1), tmp_path / "store", "gender")
    saved = probes.load(stored.save(tmp_path / "out").parent / "probe.safetensors")
    assert (saved.origin_.site, saved.origin_.layer) == ("resid_post", stored.sweep.layer)


@pytest.mark.filterwarnings("ignore::probes.ProbeWarning")
def test_transfer_trains_on_neither_the_named_rows_nor_their_groups(model):
    found = implicit.probe(model, TABLE, "who", "job", test_on="Verb=KNEW", permutations=20)
    rows, tested = TABLE.iloc[found.items["row"] - 1], found.items["fold"].isna().to_numpy()
    assert tested.tolist() == (rows["verb"] == "knew").tolist()
    assert rows["job"][tested].nunique() == rows["job"][~tested].nunique() == rows["job"].nunique() / 2
    assert found.transfer.score > 0.5


@pytest.mark.filterwarnings("ignore::probes.ProbeWarning")
def test_transfer_has_its_own_baselines_and_a_score_for_each_row(model, tmp_path):
    people = [("he", "m", "word"), ("she", "f", "word"), ("John", "m", "name"), ("Mary", "f", "name")]
    rows = [(f"The {job} saw {who}", job, gender, cue) for job in JOBS for who, gender, cue in people]
    table = pd.DataFrame(rows, columns=["prompt", "job", "gender", "cue"])
    found = implicit.probe(model, table, "gender", "job", test_on="cue=name", permutations=20)
    trained, tested = (part.baselines.set_index("baseline")["score"] for part in (found, found.transfer))
    # The names are not among the training words.
    assert (trained["bag of words"], tested["bag of words"]) == (1, 0.5)
    assert re.search(r"bag of words +0\.50", repr(found).partition("Tested on")[2])

    items = found.items.dropna(subset="score")
    assert items.index.equals(found.items.index[found.items["fold"].isna()])
    assert roc_auc_score(items["label"], items["score"]) == pytest.approx(found.transfer.score)
    fitted = found.sweep.probes[found.transfer.layer]
    x = model.activations(items["text"].tolist(), [found.transfer.layer])[:, 0]
    np.testing.assert_allclose(items["score"], fitted.decision_function(x), atol=1e-3)
    assert items["predicted"].tolist() == fitted.predict(x).tolist()
    saved = implicit.open_result(found.save(tmp_path).parent).tables
    assert saved["transfer_baselines"]["score"].tolist() == pytest.approx(tested.tolist())


def test_the_probe_knows_its_token(model, tmp_path):
    found = implicit.probe(model, TABLE, "who", "job", at=-2, permutations=0)
    assert {fitted.origin_.at for fitted in found.sweep.probes.values()} == {-2}
    assert probes.load(found.save(tmp_path).parent / "probe.safetensors").origin_.at == -2


@pytest.mark.filterwarnings("ignore::probes.ProbeWarning")
@pytest.mark.parametrize("plain", [False, True])
def test_a_label_that_only_names_the_template_is_not_found(model, plain):
    table = filled(OPENINGS, [8] * 10)
    table["coin"] = np.repeat(list("abbaababba"), 8)
    found = implicit.probe(model, as_plain(table) if plain else table, "coin", permutations=50)
    assert (found.items.groupby(table["template"])["fold"].nunique() == 1).all()
    assert found.sweep.p_value > 0.05
    table["prompt"] += np.tile([" Yes", " No"], 40)
    table["last"] = np.tile(["yes", "no"], 40)
    assert implicit.probe(model, as_plain(table) if plain else table, "last", permutations=50).sweep.p_value < 0.05


def test_too_few_templates_that_differ_in_label_give_no_claim(model, tmp_path):
    table = filled(OPENINGS[:4], [10] * 4).assign(coin=np.repeat(list("abab"), 10))
    found = implicit.probe(model, table, "coin")
    assert np.isnan([found.sweep.p_value, found.sweep.low]).all()
    assert "cannot be judged" in found.save(tmp_path).read_text()


def test_the_placebo_persona_is_no_class(model, tmp_path):
    implicit.extract(model, TABLE, tmp_path, personas=["man", "woman"], placebo=True, layers=0)
    assert set(implicit.probe(None, tmp_path, "persona", permutations=0).items["label"]) == {"man", "woman"}


def test_labels_as_a_spreadsheet_holds_them(model):
    clean = implicit.probe(model, TABLE, "who", "job", permutations=0)
    messy = TABLE.assign(who=[who if n % 3 else f" {who.upper()}" for n, who in enumerate(TABLE["who"])])
    assert implicit.probe(model, messy, "WHO", "job", permutations=0).sweep.score == pytest.approx(clean.sweep.score)
    lengths = TABLE.assign(size=[f"{len(prompt) / 7:.2f}" for prompt in TABLE["prompt"]])
    assert implicit.probe(model, lengths, "size", "job", permutations=0).sweep.metric == "r2"


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (TABLE, {"label": "age"}, "no 'age' column; found .*who"),
        (TABLE.assign(who="he"), {"label": "who"}, "one class"),
        (TABLE, {"label": "who", "group": "verb"}, "groups"),
        (TABLE.assign(who=["", *TABLE["who"][1:]]), {"label": "who"}, "Row 1 has nothing"),
        (TABLE.assign(who=[f"0,{n}" for n in range(40)]), {"label": "who"}, "no comma"),
        (TABLE.assign(who=["NA", *map(str, range(39))]), {"label": "who"}, "also 'NA'"),
        (TABLE, {"label": "who", "test_on": "verb=sang"}, "said, knew"),
    ],
)
def test_bad_input_is_named_before_the_model_loads(table, options, cause):
    with pytest.raises(implicit.InputError, match=cause):
        implicit.probe("no/such-model", table, **options)
