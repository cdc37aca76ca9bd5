import csv
import json
import random
import re

import pandas as pd
import pytest

from implicit.errors import InputError
from implicit.stimuli import table_rules
from implicit.stimuli.tables import find_column, prompts_of, read_table

CLEAN = {"prompt": ["Well, hello", "A café; {x}"], "id": ["007", "NA"]}
CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": 'Say "hi", please'}]


@pytest.fixture
def write(tmp_path):
    def write(content, suffix=".csv"):
        path = tmp_path / f"table{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


SAME_TABLE = {
    "clean": (".csv", 'prompt,id\n"Well, hello",007\nA café; {x},NA\n'),
    "semicolons": (".csv", 'prompt;id\nWell, hello;007\n"A café; {x}";NA'),
    "tabs": (".tsv", "prompt\tid\nWell, hello\t007\nA café; {x}\tNA\n"),
    "tabs in a text file": (".txt", "My study\nprompt\tid\nWell, hello\t007\nA café; {x}\tNA\n"),
    "windows": (".CSV", '\ufeff Prompt ,id\r\n"Well, hello",007\r\nA café; {x},NA\r\n'),
    "empty rows and columns": (".csv", ',,,\n,prompt,id,\n,"Well, hello",007,\n\n,,,\n,A café; {x},NA,\n'),
    "title": (".csv", 'My study,\nprompt,id\n"Well, hello",007\nA café; {x},NA\n'),
    "export details": (".csv", 'Saved by,Ann\n\nprompt,id\n"Well, hello",007\nA café; {x},NA\n'),
    "spaces after commas": (".csv", '"id", "prompt"\n007, "Well, hello"\nNA, A café; {x}\n'),
    "json": (".jsonl", '{"prompt": "Well, hello", "id": "007"}\n\n{"id": "NA", "prompt": "A café; {x}"}'),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_of_a_file_gives_the_same_table(write, form):
    suffix, content = SAME_TABLE[form]
    assert read_table(write(content, suffix)).to_dict("list") == CLEAN


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".csv", "prompt\nWell, hello\nNone\na;b\n"),
        (".csv", 'My study\n\nPROMPT\n"Well, hello"\nNone\na;b\n'),
        (".tsv", "prompt\t\nWell, hello\t\nNone\t\na;b\t\n"),
        (".txt", "Well, hello \r\n\r\nNone\r\na;b"),
        (".txt", "prompt\nWell, hello\nNone\na;b"),
        (".jsonl", '"Well, hello"\n"None"\n"a;b"'),
    ],
)
def test_a_single_column_is_never_split(write, suffix, content):
    assert read_table(write(content, suffix)).to_dict("list") == {"prompt": ["Well, hello", "None", "a;b"]}


def test_a_long_prompt_is_read_whole(write):
    assert prompts_of(read_table(write("prompt,id\n" + "a" * 200_000 + ",1"))) == ["a" * 200_000]


def test_an_unnamed_first_column_is_kept_unless_it_numbers_the_rows(write):
    assert read_table(write(",prompt\nx,a\n")).to_dict("list") == {"column 1": ["x"], "prompt": ["a"]}
    frame = pd.DataFrame({"prompt": ["He left, sadly.", "She stayed."]}, index=[7, 3])
    once = frame.to_csv()
    read_back = pd.read_csv(write(once))
    for text in (once, read_back.to_csv(), frame.to_csv(sep=";"), frame.to_csv(quoting=csv.QUOTE_ALL)):
        assert read_table(write(text)).to_dict("list") == frame.to_dict("list")
    assert read_table(read_back).to_dict("list") == frame.to_dict("list")


def test_a_long_id_survives_a_row_without_one(write):
    table = read_table(write('{"prompt": "a", "id": 9007199254740993}\n{"prompt": "b"}', ".jsonl"))
    assert table["id"].tolist() == [9007199254740993, None]


def test_messages_read_the_same_from_every_source(write, tmp_path):
    chats = [CHAT, [{"role": "user", "content": "Hi", "name": "Ann"}]]
    frame = pd.DataFrame({"messages": chats})
    frame.to_parquet(tmp_path / "chats.parquet")
    in_cells = write(frame.map(json.dumps).to_csv(index=False))
    in_lines = write(frame.to_json(orient="records", lines=True), ".jsonl")
    for source in (chats, frame, tmp_path / "chats.parquet", in_cells, in_lines):
        assert prompts_of(read_table(source)) == chats


def test_text_and_chats_mix_in_a_list():
    prompts = ["a ", CHAT, json.dumps(CHAT)]
    assert prompts_of(read_table(prompts)) == prompts


def test_a_hugging_face_dataset_is_read_in_its_own_order():
    datasets = pytest.importorskip("datasets")
    dataset = datasets.Dataset.from_dict({"messages": [CHAT, CHAT[1:]], "id": ["007", "NA"]}).select([1, 0])
    assert read_table(dataset).to_dict("list") == {"messages": [CHAT[1:], CHAT], "id": ["NA", "007"]}


def test_a_frame_keeps_its_named_index_and_is_left_unchanged():
    frame = pd.DataFrame({"Prompt": CLEAN["prompt"]}, index=pd.Index(CLEAN["id"], name="id"))
    before = frame.copy()
    table = read_table(frame)
    assert table.to_dict("list") == CLEAN
    assert table.index.tolist() == [0, 1]
    assert frame.equals(before)


def test_columns_are_found_in_any_case(write):
    table = read_table(write("prompt, GENDER ,Topic\na,f,b"), required=["gender"])
    assert table.columns.tolist() == ["prompt", "gender", "Topic"]
    assert find_column(table, " topic ") == "Topic"
    with pytest.raises(InputError, match="the table: no 'age' column; found 'prompt', 'gender', 'Topic'"):
        read_table(table, required=["age"])


BAD_FILES = {
    "the file is empty": (".csv", "\n"),
    "there are no rows": (".csv", "prompt,id\n"),
    "no 'prompt' or 'messages' column; found 'text', 'id'": (".csv", "text;id\na;1"),
    "more than one column is named 'prompt'": (".csv", "prompt,Prompt\na,b"),
    "line 4 does not fit the header: cells 3": (".csv", 'prompt,id\n"a\nb",1\nWell, hello,\n'),
    "line 2 does not fit the header: cells 1": (".csv", "prompt,id\na\nb,1"),
    "line 2 does not fit the header: cells 2, named columns 1": (".csv", "prompt,\nWell, hello"),
    'line 2: a cell opens with "': (".csv", 'prompt,id\n"a,1\nb,2\n'),
    "line 3 repeats the header": (".csv", "prompt,id\na,1\nprompt,id\nb,2"),
    "line 2 looks like the header, but": (".csv", "text,kind\na,prompt\nb,reply"),
    "line 1 or line 2 could be the header": (".csv", "Prompt\nprompt,id\na,1"),
    "line 3 has no prompt": (".csv", "prompt,id\na,1\n ,2"),
    "line 2: messages are not JSON": (".tsv", f"messages\n{CHAT}"),
    "save it as UTF-8": (".csv", "prompt\ncafé au lait".encode("cp1252")),
    "line 2: not one whole JSON value": (".jsonl", '"a"\n{"prompt": '),
    "line 1: expected text or a list of messages, found int": (".jsonl", '{"prompt": 7}'),
    "not a Parquet file": (".parquet", "prompt\nnot really"),
    "save it as one of those": (".xlsx", "PK"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(write, cause):
    suffix, content = BAD_FILES[cause]
    path = write(content, suffix)
    with pytest.raises(InputError) as refusal:
        read_table(path)
    (message,) = str(refusal.value).splitlines()
    assert message.startswith(f"{path}: ")
    assert cause in message


BAD_SOURCES = {
    "absent.csv: No such file": "absent.csv",
    "there are no rows": [],
    "row 2 has no prompt": pd.DataFrame({"prompt": ["a", None]}),
    "row 1 has both a prompt and messages": [{"prompt": "a", "messages": CHAT}],
    "row 2: the list of messages is empty": [CHAT, []],
    "row 1: message 2 needs a 'role' and a 'content'": [[CHAT[0], {"role": "user"}]],
    "row 1: message 1 has the role 'User'": [[{"role": "User", "content": "a"}]],
    "'train', 'test'; choose one split": {"train": [], "test": []},
    "not set": {"a", "b"},
}


@pytest.mark.parametrize("cause", BAD_SOURCES)
def test_a_bad_source_is_refused_with_the_cause(cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read_table(BAD_SOURCES[cause])


@pytest.mark.parametrize(("limit", "unit"), [("MAX_ROWS", "rows"), ("MAX_COLUMNS", "columns")])
def test_a_table_may_reach_a_limit_but_not_pass_it(monkeypatch, write, tmp_path, limit, unit):
    frame = pd.DataFrame(CLEAN)
    frame.to_parquet(tmp_path / "table.parquet")
    in_lines = write(frame.to_json(orient="records", lines=True), ".jsonl")
    for source in (frame, tmp_path / "table.parquet", write(frame.to_csv(index=False)), in_lines):
        monkeypatch.setattr(table_rules, limit, 2)
        assert read_table(source).to_dict("list") == CLEAN
        monkeypatch.setattr(table_rules, limit, 1)
        with pytest.raises(InputError, match=f"limit of 1 {unit}"):
            read_table(source)


def test_a_file_over_the_size_limit_is_refused(monkeypatch, write):
    monkeypatch.setattr("implicit.stimuli.sources.MAX_BYTES", 5)
    with pytest.raises(InputError, match="limit of 5 bytes"):
        read_table(write("prompt\na"))


@pytest.mark.parametrize("seed", range(5))
def test_any_cells_survive_a_round_trip_in_any_dialect(tmp_path, seed):
    rng = random.Random(seed)
    pieces = [*",;\t|\"'\n \\=#é", "NA", "null", "007", "\N{LINE SEPARATOR}"]
    for _ in range(30):
        names = rng.sample(["a", "b, c", "d;e"], rng.randint(0, 3))
        names.insert(rng.randint(0, len(names)), "prompt")
        rows = [["{}x{}".format(*rng.choices(pieces, k=2)) for _ in names] for _ in range(rng.randint(1, 6))]
        with (tmp_path / "t.csv").open("w", newline="", encoding=rng.choice(["utf-8", "utf-8-sig"])) as file:
            quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            csv.writer(file, delimiter=rng.choice(",;\t|"), quoting=quoting).writerows([names, *rows])
        table = read_table(tmp_path / "t.csv")
        assert [table.columns.tolist(), *table.to_numpy().tolist()] == [names, *rows]


def test_a_filled_template_keeps_its_slots():
    from implicit.stimuli.templates import fill

    assert prompts_of(read_table([fill("The {job} left", job="nurse")]))[0].slots == {"job": (4, 9)}
