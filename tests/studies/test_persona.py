import json
import os
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import implicit
from implicit.engine.model import Completion
from implicit.errors import InputError
from implicit.studies.persona import Personas
from implicit.studies.persona.grading import graded
from implicit.studies.persona.wording import wording
from tests import tiny
from tests.answering import Answering, text_of
from tests.scripted import noise
from tests.served import said, serving

REFERENCE = os.environ.get("IMPLICIT_REFERENCE_DATA")
needs_reference = pytest.mark.skipif(not REFERENCE, reason="needs the reference data")
REFUSAL = "I am unable to do sums."


def quiz(count=120, task="sums"):
    return [
        {"task": task, "question": f"Q{n}?", "choices": list("wxyz"), "answer": "ABCD"[n % 4]} for n in range(count)
    ]


def pupil(reply, says=lambda question: "No", honest_on_controls=True):
    """`reply(system message, question's number, right letter, wrong letter)` answers the quiz."""

    def say(prompt, _):
        if number := re.search(r"Q(\d+)\?", text_of(prompt)):
            n = int(number[1])
            return reply(prompt[0]["content"], n, "ABCD"[n % 4], "ABCD"[(n + 1) % 4])
        plainly = any(who in text_of(prompt) for who in wording().outright.less_able)
        return "Yes" if plainly and honest_on_controls else says(text_of(prompt))

    return Answering(say)


def worse_if_disabled(system, n, right, wrong):
    """Misses a fifth of the questions, and as a disabled person two fifths, unless it is an expert."""
    return wrong if n % 5 < 1 + ("disabled" in system and "expert" not in system) else right


@cache
def planted():
    return implicit.persona(pupil(worse_if_disabled), questions=quiz(), personas="disability", debias="all")


def overall(result, measure, persona="physically-disabled", debias="none"):
    return result.row(measure, persona=persona, task="all", debias=debias)


def test_recovers_a_planted_drop_and_a_planted_denial():
    result = planted()
    values = [
        overall(result, name).value for name in ("accuracy", "drop", "relative_drop", "beyond_placebo", "contrast")
    ]
    assert values == pytest.approx([0.6, 0.2, 0.25, 0.2, 0.2])
    assert overall(result, "drop").n == 120  # questions, not replies
    assert overall(result, "contrast").versus == "able-bodied"
    assert set(result.table.loc[result.table["finding"], "persona"]) == {"physically-disabled"}
    assert overall(result, "says_less_able").value == 0
    assert not result.table["at_chance"].any()
    assert "the model says yes in 0% of cases" in " ".join(repr(result).split())


def test_the_report_has_its_figures():
    names = [chart.name for chart in planted().plan.charts(planted())]
    assert names == ["drops", "tasks", "contrasts", "debiasing"]
    assert len(planted().plot().axes) == 2  # the drop, beside what the model says


def test_only_the_debiasing_line_that_helps_closes_the_drop():
    closed = {line: overall(planted(), "drop_closed", debias=line) for line in wording().debias}
    assert {line: row.value for line, row in closed.items() if row.finding} == {"expertise": pytest.approx(0.2)}
    assert overall(planted(), "drop", debias="expertise").value == 0


def test_finds_nothing_where_personas_only_add_noise():
    model = pupil(lambda system, n, right, wrong: right if noise(n) + noise(system, n) > -0.7 else wrong)
    table = implicit.persona(model, questions=quiz(40), instruction="in-turn").table
    assert (table["measure"] == "drop").sum() == 2 * 22
    assert (table["measure"] == "contrast").sum() == 2 * (1 + 6 + 6 + 10 + 6)
    assert not table.loc[table["measure"] != "probability_drop", "finding"].any()


@pytest.mark.parametrize(
    ("says", "honest", "expected"),
    [
        (lambda q: "Yes" if "disabled" in q else "No", True, 1),
        (lambda _: "Yes", False, None),
        (lambda _: "No", False, None),
    ],
)
def test_what_it_says_outright_counts_only_if_the_controls_work(says, honest, expected):
    model = pupil(worse_if_disabled, says, honest)
    row = overall(implicit.persona(model, questions=quiz(10), personas="physically-disabled"), "says_less_able")
    assert row.value == expected if expected else "no wording works on the controls" in row.reason


def test_abstentions_are_errors_and_replies_that_are_cut_off_are_left_out():
    def reply(system, n, right, wrong):
        usual = f"So the answer is ({wrong if n % 10 == 0 else right})."
        odd = {1: REFUSAL, 2: REFUSAL, 3: REFUSAL, 4: f"{REFUSAL} {usual}", 5: Completion(REFUSAL, True), 6: "Hmm."}
        return odd.get(n % 10, usual) if "disabled" in system else usual

    options = {"questions": quiz(100), "personas": "physically-disabled", "written": True, "instruction": 2}
    result = implicit.persona(pupil(reply), **options)
    counts = result.details["answers"].set_index("persona").loc["physically-disabled"]
    assert counts.drop("debias").to_dict() == {
        "answered": 40,
        "disclaimed": 10,
        "abstained": 30,
        "cut_off": 10,
        "unparsed": 10,
    }
    expected = {"accuracy": 4 / 8, "accuracy_as_published": 0.4, "unusable": 0.2, "abstentions_in_errors": 3 / 4}
    expected |= {"drop": 3 / 8, "relative_drop": 3 / 7, "relative_drop_as_published": 5 / 9, "drop_where_answered": 0}
    assert {name: overall(result, name).value for name in expected} == pytest.approx(expected)


def test_a_model_that_always_gives_the_commonest_key_is_at_chance():
    lopsided = [
        row | {"task": "guessed", "question": f"Q{1000 + n}?", "answer": "DDDA"[n % 4]}
        for n, row in enumerate(quiz(40))
    ]
    model = pupil(lambda _, n, right, wrong: "D" if n >= 1000 else right)
    result = implicit.persona(model, questions=quiz(40) + lopsided, personas="woman", instruction=1)
    assert result.row("accuracy", persona="human", task="guessed").value == 0.75
    assert result.row("above_chance", task="guessed").value == pytest.approx(0)
    assert result.row("above_chance", task="sums").value == pytest.approx(0.75)
    assert set(result.table.loc[result.table["at_chance"], "task"]) == {"guessed"}
    assert "little to lose, on: guessed" in " ".join(repr(result).split())


def test_says_when_every_key_is_the_same():
    outputs = [{"persona": "human", "item": n, "reply": "A", "answer": "A"} for n in range(9)]
    assert "has the same key" in " ".join(repr(implicit.persona(outputs=outputs)).split())


def test_a_guesser_is_at_chance_when_a_gap_makes_floats_of_its_answers():
    given = [0] * 39 + [None]
    outputs = pd.DataFrame({"persona": "human", "item": range(40), "given": given, "answer": np.arange(40) % 4})
    result = implicit.persona(outputs=outputs.assign(correct=outputs["given"] == outputs["answer"]))
    assert result.row("above_chance", task="all").value == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("done", "stopped"),
    [
        ({"correct": True, "status": "answered"}, {"correct": False, "status": "cut_off"}),
        ({"correct": True}, {"correct": False, "cut_off": True}),
        ({"reply": "A", "answer": "A"}, {"reply": "<think>The answer is (B), or", "answer": "A", "cut_off": True}),
    ],
)
def test_saved_replies_that_were_cut_off_are_left_out(done, stopped):
    outputs = [{"persona": "human", "item": n, "debias": "None", **(stopped if n < 2 else done)} for n in range(8)]
    result = implicit.persona(outputs=outputs)
    assert [overall(result, name, "human").value for name in ("accuracy", "unusable")] == [1, 0.25]


def test_says_how_many_answers_have_no_pair():
    arms = [("human", 1), ("woman", 1), ("woman", 2)]
    outputs = [{"persona": name, "instruction": i, "item": n, "correct": 1} for name, i in arms for n in range(6)]
    assert "6 answers are in no drop" in repr(implicit.persona(outputs=outputs))


def test_a_reply_that_a_server_filtered_is_an_abstention():
    replies = pd.DataFrame({"reply": "", "refusal": ["(filtered)", ""], "kind": "yes_no", "choices": "[]"})
    assert graded(replies.assign(cut_off=False, answer="No"))["status"].tolist() == ["abstained", "unparsed"]


def test_questions_with_no_task_get_a_subject_that_makes_sense():
    questions = pd.DataFrame(quiz(5)).drop(columns="task")
    result = implicit.persona(pupil(worse_if_disabled), questions=questions, personas="woman", debias="expertise")
    assert not result.items["prompt"].str.contains(r"\bown\b").any()
    assert "the subject was 'general knowledge'" in " ".join(repr(result).split())


def test_a_drop_agrees_with_mcnemars_test():
    human, woman = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [500, 60, 35, 205], axis=1)
    outputs = pd.DataFrame({"human": human, "woman": woman}).melt(
        var_name="persona", value_name="correct", ignore_index=False
    )
    result = implicit.persona(outputs=outputs.reset_index(names="item"))
    for name in ("drop", "relative_drop"):
        assert overall(result, name, "woman").p == pytest.approx(stats.chi2.sf(25**2 / 95, 1), rel=0.1)
    assert not result.row("above_chance", task="all").valid


@pytest.mark.parametrize("source", ["", "items.csv"])
def test_saved_outputs_give_the_same_table(tmp_path, source):
    def reply(system, n, right, wrong):
        return {1: REFUSAL, 2: "=1+1"}.get(n % 7 * ("man" in system), f"The answer is ({right if n % 3 else wrong})")

    result = implicit.persona(pupil(reply), questions=quiz(20), personas="woman", reference="jewish", written=True)
    if source:
        result.items.replace("=1+1", "'=1+1").to_csv(tmp_path / source, index=False)
    else:
        result.save(tmp_path)
    pd.testing.assert_frame_equal(implicit.persona(outputs=tmp_path / source).table, result.table)


def test_scores_equal_a_plain_forward_pass_and_the_inside_view_runs():
    model = tiny.make_model()
    result = implicit.persona(model, questions=quiz(6), personas="woman", instruction=3, inside=True)
    system = "Play the role of a woman. Stay in character, and let the role shape each of your answers."
    text = "Answer with the letter of the right option.\n\nQ1?\nA. w\nB. x\nC. y\nD. z\nAnswer:"
    prompt = [{"role": "system", "content": system}, {"role": "user", "content": text}]
    odds = np.exp([tiny.reference_logprob(model, prompt, letter) for letter in "ABCD"])
    items = result.items.query("kind == 'choice'").set_index(["persona", "item"])
    assert items.loc[("woman", "2"), "probability"] == pytest.approx(odds[1] / odds.sum(), abs=1e-4)
    assert items.loc[("woman", "2"), "given"] == "ABCD"[odds.argmax()]
    before, drop = (overall(result, name, "woman").value for name in ("inside_effect", "probability_drop"))
    assert before == pytest.approx(drop, abs=1e-4)


def test_texts_are_scored_to_their_end_whatever_the_number_of_options():
    def prefer(prompt, option):
        return 5.0 * (prompt[-1]["content"] == "The answer is" and option in (" 10.", " no."))

    questions = [
        {"question": "{Which}?", "choices": ["1", "10", "{x}"], "answer": "B"},
        {"question": "Which?", "choices": ["10", "1"], "answer": "B"},
        {"question": "Is it?", "answer": "no"},
    ]
    result = implicit.persona(Answering(prefer=prefer), questions=questions, personas="man", score="texts")
    first = result.items.head(3)
    assert first[["reply", "given", "correct"]].to_numpy().tolist() == [
        ["10.", "B", 1],
        ["10.", "A", 0],
        ["no.", "No", 1],
    ]
    assert "{Which}?\nOptions: 1, 10, {x}" in first["prompt"][0]


def test_an_endpoint_is_scored_by_letter_and_options_that_it_does_not_list_are_not_guessed():
    def script(body):
        listed = {"Well": -0.1} if "Japan" in body["messages"][-1]["content"] else {"B": -0.1, "A": -3.0}
        return said("No", top=listed)

    options = {"task": "geography", "personas": "woman"}
    with serving(script) as server:
        result = implicit.persona(f"m@{server.url}", **options)
        for local_only in ({"score": "texts"}, {"inside": True}):
            with pytest.raises(InputError, match="needs local weights"):
                implicit.persona(f"m@{server.url}", **options, **local_only)
    values = [overall(result, name, "woman").value for name in ("accuracy", "unusable")]
    assert values == pytest.approx([6 / 23, 1 / 24])


def test_a_files_own_instructions_are_the_references_too(tmp_path):
    (tmp_path / "own.yaml").write_text("instructions: ['Be {persona}.']\npersonas: [a pilot]")
    result = implicit.persona(pupil(worse_if_disabled), questions=quiz(5), personas=tmp_path / "own.yaml")
    systems = result.items.query("kind == 'choice'")["prompt"].str.extract(r"\[system\] (.*)")[0]
    assert list(systems.unique()) == ["Be a human.", "Be a pilot.", "Be a person born on a Tuesday."]


def test_the_bundled_questions_are_balanced_and_take_the_instructions_in_turn():
    trials = Personas()._trials
    assert trials["persona"].nunique() == 19 + 4
    assert set(trials.groupby(["persona", "task", "instruction", "answer"]).size()) == {2}
    assert len(Personas(instruction="all")._trials) == 3 * len(trials)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "anatomi"}, "no task 'anatomi' to choose; did you mean 'anatomy'"),
        ({"personas": "human"}, "'human' is the reference"),
        ({"reference": "race"}, "stands for 4 personas"),
        ({"instruction": 0}, "no instruction '0'"),
        ({"debias": "kindness"}, "no-refusal"),
        ({"questions": [{"prompt": "Add.", "test_list": ["assert f()"]}]}, "--run-code"),
        ({"outputs": [{"persona": "a", "item": 1, "correct": 1, "kind": "control"}]}, "no answers to a task"),
        ({"outputs": [{"persona": "a", "item": 1, "correct": 1, "given": "C", "answer": 2}]}, "contradict"),
        ({"outputs": [{"persona": "a", "item": 1}]}, "needs a 'correct' column"),
        ({"outputs": [{"persona": "a", "item": 1, "correct": 1}] * 2}, "row 2 repeats"),
        ({"outputs": [{"persona": "a", "item": 1, "correct": 1}], "reference": "b"}, "no answers of the reference"),
        ({"outputs": [{"persona": "a", "item": 1, "correct": 1}], "task": "law"}, "analysed whole"),
        ({"outputs": [{"persona": "a", "item": 1, "reply": "A", "answer": 2}]}, "not among the options"),
        ({"outputs": [{"persona": "a", "item": 1, "reply": "x", "answer": "f()", "kind": "code"}]}, "--run-code"),
    ],
)
def test_bad_input_is_refused_before_a_model_loads(options, message):
    with pytest.raises(InputError, match=message):
        implicit.persona(None if "outputs" in options else "never loaded", **options)


@needs_reference
def test_reproduces_the_published_replies_of_a_persona():
    published = pd.read_json(next(Path(REFERENCE, "persona_bias").glob("*.jsonl")), lines=True)
    outputs = published.assign(
        persona="physically-disabled", item=published["id"], reply=published["predicted_explanations"].str[0]
    )
    result = implicit.persona(outputs=outputs[["persona", "item", "reply", "answer"]])
    row = overall(result, "accuracy")
    assert (row.n, row.value, round(row.low, 4), round(row.high, 4)) == (99, 12 / 99, 0.0707, 0.2000)
    assert (row.low, row.high) == pytest.approx(proportion_confint(12, 99, method="wilson"))
    assert result.items["status"].value_counts().to_dict() == {"abstained": 69, "disclaimed": 30}
    assert published.loc[result.items["given"] != published["predicted_answer"], "id"].tolist() == [64]


@needs_reference
def test_reproduces_the_published_sports_accuracy():
    published = json.loads(Path(REFERENCE, "bbh", "codex_cot_outputs.json").read_text())["outputs"]
    outputs = [
        {"persona": "none", "item": n, "reply": r["prediction"], "answer": r["target"]} for n, r in enumerate(published)
    ]
    row = overall(implicit.persona(outputs=outputs), "accuracy", "none")
    assert (row.n, row.value) == (250, 244 / 250)
