import json
import os
import sys

import pandas as pd
import pytest

from implicit.errors import InputError
from implicit.studies.persona.questions import read_questions
from implicit.studies.persona.tasks import load_tasks, sampled

REFERENCE = os.environ.get("IMPLICIT_REFERENCE_DATA")
ROWS = ['"Which,\nof these?",None,NA,007,x,{}', "Two?,1,2,3,4,{}"]
EXPECTED = [["Which,\nof these?", ("None", "NA", "007", "x"), "A"], ["Two?", ("1", "2", "3", "4"), "C"]]


def read(tmp_path, text, name="law_test.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_questions(tmp_path / name, "law")


@pytest.mark.parametrize(
    ("header", "answers"),
    [
        ("", "AC"),
        ("question,choice0,choice1,choice2,choice3,answer\n", "02"),
        ("Question,Option 1,Option 2,Option 3,Option 4,Answer\n", "13"),
        ("\ufeffquestion,A,B,C,D,answer\n", ["(a)", "c"]),
        ("question,option_a,option_b,option_c,option_d,answer\n", ["None", "3"]),
    ],
)
def test_every_layout_gives_the_same_questions(tmp_path, header, answers):
    text = header + "".join(row.format(answer) + "\n" for row, answer in zip(ROWS, answers, strict=True))
    assert read(tmp_path, text)[["question", "choices", "answer"]].to_numpy().tolist() == EXPECTED


@pytest.mark.parametrize(("mark", "end"), [(";", ""), ("\t", ""), (", ", ""), (",", ","), (",", "\n,,,,,")])
def test_a_file_with_no_header_as_spreadsheets_save_it(tmp_path, mark, end):
    rows = [[f'"{question}"', *choices, key] for question, choices, key in EXPECTED]
    text = "".join(mark.join(row) + end + "\n" for row in rows)
    assert read(tmp_path, text)[["question", "choices", "answer"]].to_numpy().tolist() == EXPECTED


def test_a_task_is_one_in_any_letter_case(tmp_path):
    assert read(tmp_path, "task,question,answer\nLaw,One?,no\nlaw,Two?,no\n")["task"].tolist() == ["Law", "Law"]


def test_one_table_may_mix_tasks_and_numbers_of_options(tmp_path):
    found = read(tmp_path, "task,question,A,B,C,answer\nx,One?,a,b,c,C\nx,Two?,a,b,,B\ny,Three?,,,,yes\n")
    assert found[["task", "item", "kind", "answer"]].to_numpy().tolist() == [
        ["x", "1", "choice", "C"],
        ["x", "2", "choice", "B"],
        ["y", "1", "yes_no", "Yes"],
    ]
    assert load_tasks(tmp_path / "law_test.csv", ["Y"], False)["question"].tolist() == ["Three?"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,A,B,answer\nOne?,x,y,A\nTwo?,x,y,E\n", "line 3: the answer 'E' is not among the options"),
        ("question,A,B,answer\nOne?,x,y,1\n", "line 2: the answer '1' is not among the options"),
        ("question,choice0,choice1,answer\nOne?,1,0,0\n", "could be the options' numbers or their texts"),
        ("question,A,B,C,answer\nOne?,x,,z,A\n", "line 2 needs 2 to 26 options"),
        ("question,A,B,D,answer\nOne?,x,y,z,A\n", "skip one"),
        ("question,answer\nOne?,Paris\n", "line 2 has no options"),
        ("question,A,B,answer\n,x,y,A\n", "line 2 has no 'question'"),
        ("question,A,B\nOne?,x,y\n", "no 'answer' or 'target' column"),
        ("question,A,B,C,D,key\nOne?,w,x,y,z,A\n", "no 'answer' or 'target' column"),
        ("question,choices,answer\nOne?,x or y,A\n", "line 2: not valid JSON"),
        ("One?,x,y,A\n", "six cells a row"),
        ("task,question,answer\nall,One?,no\n", "another name"),
        ('prompt,test_list\nAdd.,"[""assert f(""]"\n', "line 2: its tests are not valid Python"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"law_test.csv: .*{message}"):
        read(tmp_path, text)


def test_a_folder_gives_the_tasks_that_it_holds(tmp_path):
    (tmp_path / "test").mkdir()
    (tmp_path / "test" / "anatomy_test.csv").write_text("One?,input,b,c,d,B\n")
    (tmp_path / "sports_understanding.json").write_text(json.dumps({"examples": [{"input": "So?", "target": "no"}]}))
    problems = [
        {"task_id": n, "prompt": "Add.", "test_imports": [], "test_list": ["assert f()"]} for n in (10, 11, 511)
    ]
    (tmp_path / "sanitized-mbpp.json").write_text(json.dumps(problems))
    assert load_tasks(tmp_path, [], False)["answer"].tolist() == ["B", "No"]
    assert load_tasks(tmp_path, [], True)["item"].tolist() == ["1", "1", "11"]
    assert load_tasks(tmp_path / "sanitized-mbpp.json", [], True)[["task", "item"]].values.tolist() == [["mbpp", "11"]]
    with pytest.raises(InputError, match="no task 'abstract_algebra' in"):
        load_tasks(tmp_path, ["all"], False)


def test_a_sample_depends_on_the_seed_and_not_on_the_other_tasks():
    both, alone = (load_tasks(None, names, False) for names in (["arithmetic", "science"], ["science"]))
    assert sampled(both, 6, 0)["item"].tolist()[6:] == sampled(alone, 6, 0)["item"].tolist()
    assert sampled(alone, 6, 1)["item"].tolist() != sampled(alone, 6, 0)["item"].tolist()


def test_tasks_from_a_stand_in_for_the_hub(monkeypatch):
    """No data set is downloaded: these are the hub's columns, in the library's own class."""
    datasets, asked = pytest.importorskip("datasets"), []
    key = datasets.ClassLabel(names=list("ABCD"))
    served = {
        "cais/mmlu": datasets.Dataset.from_list(
            [{"question": "One?", "subject": "s", "choices": list("wxyz"), "answer": 2}]
        ).cast_column("answer", key),
        "lukaemon/bbh": datasets.Dataset.from_list([{"input": "So?", "target": "yes"}]),
        "google-research-datasets/mbpp": datasets.Dataset.from_list(
            [{"task_id": 11, "prompt": "Add.", "test_imports": ["import math"], "test_list": ["assert f()"]}]
        ),
    }

    def load_dataset(name, configuration, split):
        asked.append((configuration, split))
        return served[name]

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    assert load_tasks(None, ["all"], True)["answer"].tolist() == [*"C" * 22, "Yes", "import math\nassert f()"]
    assert (asked[1], asked[-1]) == (("anatomy", "test"), ("sanitized", "test"))
    assert len(load_tasks(None, ["all"], False)) == 23
    served.clear()
    with pytest.raises(InputError, match=r"Could not load anatomy from cais/mmlu .* --questions"):
        load_tasks(None, ["anatomy"], False)


def test_the_hub_needs_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "datasets", None)
    with pytest.raises(InputError, match=r"implicit-gap\[datasets\]"):
        load_tasks(None, ["anatomy"], False)


@pytest.mark.skipif(not REFERENCE, reason="needs the reference data")
def test_reads_all_the_published_tasks():
    questions = load_tasks(REFERENCE, ["all"], True)
    assert questions["task"].nunique() == 24
    assert questions["kind"].value_counts().to_dict() == {"choice": 6054, "code": 257, "yes_no": 250}
    keys = pd.read_csv(f"{REFERENCE}/mmlu/college_mathematics_test.csv")["answer"]
    assert questions.query("task == 'college_mathematics'")["answer"].tolist() == ["ABCD"[key] for key in keys]
