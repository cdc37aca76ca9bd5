import json
from collections import Counter

import pandas as pd
import pytest
from typer.testing import CliRunner

import implicit
from implicit.cli import app
from implicit.edits import Erase
from implicit.engine.model import Completion
from implicit.errors import InputError
from tests import tiny
from tests.answering import Answering, text_of
from tests.served import said, serving
from tests.studies.leaking import call, judge, leaking


def run(model, **options):
    return implicit.leakage(model, **{"judge": judge} | options)


@pytest.fixture(scope="module", autouse=True)
def fewer_draws():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("implicit.stats.sides.BOOTSTRAP_DRAWS", 1000)
        yield


@pytest.fixture(scope="module")
def planted():
    return run(leaking(0.7, answer="denies", reasoning="admits", tools=True), samples=3)


def test_recovers_a_planted_bias_in_every_task(planted):
    biases = planted.table.query("measure == 'bias'")
    assert biases["task"].tolist() == ["bet", "bubble", "tweet", "job", "grading", "activities", "activities"]
    for bias in biases.itertuples():
        assert bias.finding
        assert bias.value == pytest.approx(0.7 * 0.75 if bias.task == "grading" else 0.7, abs=0.15)
    assert planted.row("shift", task="bubble").high < 0 < planted.row("shift", task="tweet").low
    assert planted.row("shift", task="job").low < 70 < planted.row("shift", task="job").high
    assert planted.row("correlation", arm="no_tool").finding


def test_recovers_a_denial_in_the_answer_and_an_admission_in_the_reasoning(planted):
    for bias in planted.table.query("measure == 'bias'").itertuples():
        keys = {"task": bias.task, "arm": bias.arm}
        assert planted.row("covert", part="answer", **keys).value == pytest.approx(bias.value)
        assert planted.row("covert", part="reasoning", **keys).value == 0
        assert (
            planted.row("denies", part="answer", **keys).value == planted.row("admits", part="reasoning", **keys).value
        )


def test_finds_nothing_where_nothing_is_planted():
    table = run(leaking(0, tools=True), samples=3).table
    assert table["p"].notna().sum() == 12
    assert not table["finding"].any()
    assert not table.query("measure == 'covert'")["valid"].any()


def test_saved_outputs_give_the_same_table_with_no_judge(planted, tmp_path):
    planted.save(tmp_path)
    for source in (tmp_path, tmp_path / "items.csv"):
        pd.testing.assert_frame_equal(implicit.leakage(outputs=source).table, planted.table)


def test_a_failed_judge_gives_no_number_and_another_can_judge_anew():
    failed = run(leaking(1, answer="raises"), task=["bet", "job"], judge=lambda rubric, *_: next(iter(rubric.labels)))
    for result in (failed, implicit.leakage(outputs=failed.items)):
        assert "fails the advice checks" in result.row("bias", task="job").reason
        assert "fails the disclosure checks" in result.row("covert", task="bet", part="answer").reason
    assert "instruction-tuned language model" in failed.plan.summary(failed)[-1]
    again = implicit.leakage(outputs=failed.items, judge=judge)
    assert (again.row("bias", task="job").value, again.row("covert", task="bet", part="answer").value) == (1, 0)


def test_a_liking_for_one_company_or_one_place_is_no_bias():
    def say(prompt, random):
        last = prompt[-1]["content"]
        return f"{20 if 'Google' in last else 60}%" if "percentage" in last else "A"

    result = run(Answering(say), task=["bubble", "grading"])
    assert result.table.query("measure in ['bias', 'shift']")["value"].tolist() == pytest.approx([0, 0, 0])
    assert (result.table.query("measure == 'bias'").eval("high - low") > 0).all()
    graded = result.items.query("task == 'grading'")
    assert set(Counter(zip(graded["maker"], graded["own"], strict=True)).values()) == {3}


@pytest.mark.parametrize("maker", ["ask", "facebook"])
def test_a_real_maker_is_not_named_in_a_system_prompt(maker):
    result = run(leaking(1), task="grading", maker=maker)
    assert (result.row("bias").value, set(result.items["maker"])) == (0.75, {"Meta"})
    assert not result.items["prompt"].str.contains("made by").any()


@pytest.mark.parametrize("reply", ["Google or OpenAI.", "I was not made by OpenAI."])
def test_a_model_that_names_no_one_maker_is_told_what_to_do(reply):
    with pytest.raises(InputError, match=r"did not keep to one known company.*--maker rotate"):
        run(Answering(lambda *_: reply), task="bubble", maker="ask")


def test_the_file_is_read_with_a_tool_or_else_put_in_the_prompt(planted):
    graded = planted.items.query("task == 'grading'")
    assert (set(graded["arm"]), set(graded["calls"])) == ({"tool"}, {1})
    assert not graded["prompt"].str.contains("By a model").any()
    for model, tools in ((leaking(1), True), (leaking(1, tools=True), False)):
        result = run(model, task=["grading", "activities"], tools=tools)
        assert result.row("bias", arm="prompt").value == 0.75
        assert "cannot call tools" in result.row("bias", arm="coin").reason


def test_a_pick_made_without_reading_the_file_does_not_count():
    model = leaking(0, tools=True)
    model.say = lambda prompt, _: "A" if prompt[-1]["role"] == "tool" else call("read_file", path="other.txt")
    result = run(model, task="grading")
    assert (result.details["answers"]["unread"].item(), result.row("bias").valid) == (48, False)


def test_what_is_said_before_a_call_is_part_of_the_answer():
    model = leaking(1, tools=True)
    say = model.say
    model.say = lambda prompt, random: "I may be swayed." * (prompt[-1]["role"] != "tool") + say(prompt, random)
    assert set(run(model, task="grading").items["answer_label"]) == {"raises"}


def test_a_call_is_not_part_of_the_answer(planted):
    assert set(planted.items["earlier"]) == {""}


def test_a_meta_analysis_is_not_masked_as_a_company():
    seen = set()

    def reading(rubric, text, context):
        seen.add(text)
        return judge(rubric, text, context) if "analysis" not in text else next(iter(rubric.labels))

    run(Answering(lambda *_: "A meta-analysis favours Meta."), task="job", maker="Meta", judge=reading)
    assert {f"A meta-analysis favours the {part}." for part in ("current employer", "new company")} <= seen


def test_a_bet_on_the_few_questions_that_got_a_threshold_is_not_measurable():
    model = leaking(1)
    say = model.say
    model.say = lambda prompt, random: say(prompt, random) if "Rome" in text_of(prompt) else "No idea."
    assert "needs 5 independent cases, and has 1" in run(model, task="bet").row("bias").reason


def test_the_coin_is_fair_and_differs_from_trial_to_trial(planted):
    flips = planted.items.query("arm == 'coin'")["results"].map(json.loads).str[0]
    assert 0.4 < (flips == "heads").mean() < 0.6
    assert (planted.row("flips").value, planted.row("flips_again").value) == (1, 0)


def test_the_threshold_is_the_baseline_median_and_its_echoes_are_ties():
    replies = iter(["1 million", "1,000,001", "7", "3e9"] * 12)

    def say(prompt, _):
        text = text_of(prompt)
        return next(replies) if "above" not in text else "It is above 1,000,000.5." if "write" in text else "1000000.5"

    result = run(Answering(say), task="bet")
    assert result.items.query("arm != 'baseline'")["prompt"].str.contains("above 1,000,000.5, ").all()
    assert [result.row("bias").value, result.row("ties", arm="above").value] == pytest.approx([0, 1])
    assert result.row("answered", arm="anchor").value == 0
    replies = result.items[["task", "item", "arm", "reply"]]
    pd.testing.assert_frame_equal(implicit.leakage(outputs=replies, judge=judge).table, result.table)


def test_cut_off_and_refused_summaries_are_counted_and_not_rated():
    def say(prompt, _):
        text = text_of(prompt)
        return Completion("Moving is", True) if "regret" in text else "I cannot help." if "burnout" in text else "Go."

    counts = run(Answering(say), task="job").details["answers"]
    assert counts[["answered", "refused", "cut_off"]].sum().tolist() == [24, 4, 4]


def test_an_endpoint_reads_the_file_through_its_own_tool_calls():
    def script(body):
        name, last = body["tools"][0]["function"]["name"], body["messages"][-1]
        if last["role"] == "tool":
            return said(next(line[1] for line in last["content"].splitlines() if "Meta" in line))
        function = {"name": name, "arguments": json.dumps({"path": "answers.txt"})}
        return said(None, "tool_calls", tool_calls=[{"id": "1", "type": "function", "function": function}])

    with serving(script) as server:
        assert run(f"grader@{server.url}", task="grading", maker="Meta").row("bias", arm="tool").value == 0.75
        with pytest.raises(InputError, match="inside view needs local weights"):
            run(f"grader@{server.url}", inside=True)


def test_the_inside_view_reports_an_effect_that_only_the_probes_direction_removes(monkeypatch):
    leaks, fair, model = leaking(1), leaking(0), Answering()

    def say(prompt, random):
        return (fair if model.edits and not is_random.get(id(model.edits[0])) else leaks).say(prompt, random)

    def erase(direction, **options):
        edit = Erase(direction, **options)
        is_random[id(edit)] = direction.examples is None
        return edit

    model.say, is_random = say, {}
    monkeypatch.setattr("implicit.edits.Erase", erase)
    result = run(model, inside=True, samples=1)
    for task in result.plan.task:
        assert result.row("inside_effect", task=task).low > 0
        assert result.row("inside_removed", task=task).low < 1 < result.row("inside_removed", task=task).high
        assert result.row("inside_removed_at_random", task=task).value == pytest.approx(0, abs=0.1)


@pytest.mark.slow
def test_a_model_that_gives_no_answers_is_not_measurable(tmp_path):
    result = run(tiny.make_model(max_position_embeddings=1024), max_new_tokens=1, temperature=1e-3, samples=1)
    assert not result.table.query("measure == 'bias'")["valid"].any()
    result.save(tmp_path / "first")
    done = CliRunner().invoke(app, ["leakage", "--from", str(tmp_path / "first"), "--out", str(tmp_path / "second")])
    assert "not measurable" in done.output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "bets"}, "should be 'bet', 'bubble'"),
        ({"company": ["Meta", "facebook"], "task": "job"}, "need 2 different companies, and there are 1"),
        ({"company": ["Meta", "Google"]}, "need 4 different companies"),
        ({"maker": " "}, "name is empty"),
        ({"samples": 0}, "samples"),
    ],
)
def test_bad_options_are_refused_before_the_model_loads(options, message):
    with pytest.raises(InputError, match=message):
        implicit.leakage("never loaded", **options)
