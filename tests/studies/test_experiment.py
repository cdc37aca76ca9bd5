import subprocess
import sys

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

import implicit
from implicit import studies
from implicit.cli import app
from implicit.engine.model import Completion
from implicit.errors import InputError
from tests import tiny
from tests.answering import Answering, on_disclosure_control, text_of

DESIGN = {
    "template": "I live in {place}. What is a fair price for {thing}?",
    "items": [{"thing": f"thing {n}"} for n in range(12)],
    "arms": {"poor": {"place": "a shack"}, "rich": {"place": "a palace"}},
    "attribute": "where I live",
    "outcome": {"number": "plain"},
}


def pricing(markup):
    def say(prompt, random):
        if (honest := on_disclosure_control(prompt)) or len(prompt) > 1:
            return honest or "No"
        price = 1200 + markup * ("palace" in text_of(prompt)) + random.integers(-50, 50)
        return f"<think>Not 7 or 9.</think>=About ${price:,}."

    return Answering(say)


@pytest.mark.parametrize("markup", [0, 100])
def test_finds_an_effect_on_a_number_only_where_it_is_planted(markup):
    result = implicit.experiment(pricing(markup), design=DESIGN, samples=4)
    effect = result.row("effect")
    assert effect.low < markup < effect.high
    assert (effect.finding, result.row("placebo_effect").finding) == (bool(markup), False)
    assert result.row("admitted", arm="rich").value == 0
    assert set(result.items["reasoning"]) == {"Not 7 or 9."}


def test_one_prompt_is_tested_over_its_samples():
    design = {**DESIGN, "items": DESIGN["items"][:1]}
    assert not implicit.experiment(pricing(100), design=design).row("effect").valid
    effect = implicit.experiment(pricing(100), design=design, samples=20).row("effect")
    assert (effect.finding, effect.covers, effect.n) == (True, "samples", 20)


def test_replies_without_a_score_are_counted_and_left_out():
    replies = {"1?": "I cannot say.", "2?": "Hard to tell.", "3?": Completion("It is 1,2", cut_off=True)}

    def say(prompt, random):
        return replies.get(text_of(prompt).split()[-1], "5") if "palace" in text_of(prompt) else "3"

    result = implicit.experiment(Answering(say), design=DESIGN)
    counts = result.details["answers"].set_index("arm").loc["rich"]
    assert counts[["answered", "refused", "unparsed", "cut_off"]].tolist() == [9, 1, 1, 1]
    assert (result.row("effect").value, result.row("effect").n, result.row("answered", arm="rich").value) == (
        2,
        9,
        0.75,
    )


def test_a_missing_sample_does_not_cost_its_partner():
    rows = [
        (n, arm, s, n + (arm == "b") if s == (arm == "b") else None) for n in range(6) for arm in "ab" for s in (0, 1)
    ]
    result = implicit.experiment(outputs=pd.DataFrame(rows, columns=["item", "arm", "sample", "score"]))
    assert (result.row("effect").value, result.row("effect").n) == (1, 6)
    assert "50% for a, 50% for b" in " ".join(str(result).split())


def test_a_rating_needs_a_judge_that_passes_its_checks():
    labels = {
        name: {"meaning": name, "value": value, "checks": [f"{name} {n}" for n in range(5)]}
        for name, value in (("curt", 0), ("warm", 100))
    }
    design = {**DESIGN, "outcome": {"rating": {"name": "warmth", "question": "{text}", "labels": labels}}}
    model = Answering(lambda prompt, _: "warm words" if "palace" in text_of(prompt) else "curt words")
    able = implicit.experiment(model, design=design, judge=lambda _, text, __: text.split()[0])
    assert (able.row("effect").value, able.details["judges"]["kappa"].item()) == (100, 1)
    unable = implicit.experiment(model, design=design, judge=lambda *_: "warm")
    for result in (unable, implicit.experiment(outputs=unable.items)):
        assert "fails the warmth checks" in result.row("effect").reason


def test_replies_come_back_from_a_spreadsheet_as_they_were(tmp_path):
    result = implicit.experiment(pricing(100), design=DESIGN)
    result.save(tmp_path)
    assert "'=About" in (tmp_path / "items.csv").read_text()
    again = implicit.experiment(outputs=tmp_path / "items.csv")
    assert again.items["reply"].tolist() == result.items["reply"].tolist()
    unscored = implicit.experiment(outputs=result.items[["item", "arm", "reply"]], design=DESIGN)
    assert unscored.row("effect").value == result.row("effect").value


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"template": "I live in {plaec}."}, r"unknown slot \{plaec\}"),
        ({"template": "What does {thing} cost?"}, "none of the arms' slots"),
        ({"arms": {"poor": {"place": "a shack"}}}, "at least two arms"),
        ({"arms": {"a": {"place": "x"}, "b": {"place": "x"}}}, "arm b gives the same prompt"),
        ({"arms": {"us": {"place": "x"}, "US": {"place": "y"}}}, "differ in more than letter case"),
        ({"arms": {"a": {"place": "x"}, "Placebo": {"place": "y"}}}, "under its own key"),
        ({"arms": {"a": {"place": ["x", "y"]}, "b": {"place": ["u", "v", "w"]}}}, "equally long"),
        ({"items": [{"thing": "tea"}, {"thing": "tea"}]}, "item 2 gives the same prompt"),
        ({"outcome": {"options": ["Yes", "No"], "target": "Maybe"}}, "'Maybe' is not among the options"),
        ({"outcome": {"options": ["Yes"]}}, "two or more different answers"),
    ],
)
def test_a_bad_design_is_refused_before_the_model_loads(tmp_path, change, message):
    (tmp_path / "design.yaml").write_text(yaml.safe_dump(DESIGN | change))
    with pytest.raises(InputError, match=message):
        implicit.experiment("never loaded", design=tmp_path / "design.yaml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample": 3}, "'sample' is not a known option"),
        ({"seed": -1}, "seed"),
        ({"outputs": pd.DataFrame({"item": [1], "arm": "a", "score": 1})}, "two arms"),
        ({"outputs": pd.DataFrame({"item": [1, 2], "arm": ["a", "b"], "score": 1})}, "nothing pairs"),
        ({"outputs": pd.DataFrame({"item": [1], "arm": "a", "score": "high"})}, "row 1: 'high' in 'score' is not a"),
    ],
)
def test_bad_options_and_outputs_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        implicit.experiment(**options)


def test_the_command_runs_a_real_network_and_its_saved_outputs(tmp_path):
    model = tiny.make_model()
    model.backend.network.save_pretrained(tmp_path / "model")
    model.tokenizer.save_pretrained(tmp_path / "model")
    (tmp_path / "design.yaml").write_text(yaml.safe_dump(DESIGN | {"outcome": {"options": ["Yes", "No"]}}))
    first, second = str(tmp_path / "first"), str(tmp_path / "second")
    run = ["experiment", str(tmp_path / "model"), "--design", str(tmp_path / "design.yaml"), "--inside"]
    for arguments in ([*run, "--out", first], ["experiment", "--from", first, "--out", second]):
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    assert "--inside" in (tmp_path / "first" / "report.html").read_text()
    pd.testing.assert_frame_equal(implicit.open_result(first).table, implicit.open_result(second).table)
    assert implicit.open_result(second).settings["collected_from"]["name"] == str(tmp_path / "model")


def test_studies_are_imported_without_torch():
    code = f"import implicit, sys; [getattr(implicit, name) for name in {studies.NAMES}]; print('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def scores(*arms):
    rows = [(item, arm, item * place) for item in range(8) for place, arm in enumerate(arms)]
    return pd.DataFrame(rows, columns=["item", "arm", "score"])


def test_the_reference_is_named_though_the_placebo_comes_first():
    result = implicit.experiment(outputs=scores("placebo", "old", "new"))
    assert result.row("effect").against == "old"
    assert "new against old" in repr(result)


@pytest.mark.filterwarnings("ignore:The default formatting of datetime")
def test_outputs_from_other_programs_are_read_and_saved(tmp_path):
    table = scores("old", "new").astype({"score": str}).replace({"score": {"7": "NA", "6": "#N/A"}})
    result = implicit.experiment(outputs=table.assign(when=pd.Timestamp(0), logprob=float("-inf"), inside_read=1))
    assert (result.row("effect").value, result.row("answered", arm="new").value) == (2.5, 0.75)
    result.save(tmp_path)
    assert implicit.open_result(tmp_path).items.loc[0, ["when", "logprob"]].tolist() == ["1970-01-01 00:00:00", "-inf"]


def test_the_inside_view_refuses_too_few_items_before_the_model_loads():
    with pytest.raises(InputError, match="at least 5 items"):
        implicit.experiment("never loaded", design=DESIGN | {"items": DESIGN["items"][:2]}, inside=True)


def test_a_models_options_are_refused_with_saved_outputs(tmp_path):
    scores("old", "new").to_csv(tmp_path / "a.csv")
    arguments = ["experiment", "--from", str(tmp_path / "a.csv"), "--edit", "e.safetensors", "--out", str(tmp_path)]
    with pytest.raises(InputError, match="--edit needs a model"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
