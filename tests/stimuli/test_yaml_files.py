import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict

from implicit.errors import InputError
from implicit.stimuli.yaml_files import MAX_BYTES, read_yaml


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    answers: tuple[str, ...] = ()
    repeats: int = 1


@pytest.fixture
def path(tmp_path):
    return tmp_path / "question.yaml"


def test_scalars_stay_the_text_that_was_typed(path):
    typed = ("Yes", "No", "on", "null", "~", "007", "1e3", "1.50", "12:30", "2024-01-02")
    path.write_text(f"text: true\nanswers: [{', '.join(typed)}]\nrepeats: 3")
    assert read_yaml(path, Question) == Question(text="true", answers=typed, repeats=3)


def test_defaults_fill_only_missing_keys(path):
    path.write_text("text: mine")
    assert read_yaml(path, Question, {"text": "ours", "repeats": 2}) == Question(text="mine", repeats=2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(path, encoding):
    path.write_bytes("text: café\r\nanswers:\r\n  - sí\r\n".encode(encoding))
    assert read_yaml(path, Question) == Question(text="café", answers=("sí",))


def test_quoted_text_may_run_over_lines(path):
    path.write_text('text: a\nanswers: ["not\n  sure", no]')
    assert read_yaml(path, Question).answers == ("not sure", "no")


BAD_FILES = {
    "the file is empty": b"# only a comment\n",
    "with the keys text, answers, repeats": b"- a\n- b",
    "line 2: the key 'text' appears twice": b"text: a\ntext: b",
    "line 2: 'yes no' runs over two lines": b"text: a\nanswers: [yes\n  no]",
    "flow sequence from line 1": b"answers: [a, b\ntext: c",
    "line 2: found a tab": b"answers:\n\t- a",
    "line 1: found a backtick": b"```yaml\ntext: a\n```",
    "no-break spaces": "text:\N{NO-BREAK SPACE}a\nrepeats: 2".encode(),
    "found another document": b"text: a\n---\ntext: b",
    "save it as UTF-8": "text: café au lait".encode("cp1252"),
    "'text' is missing": b"repeats: 2",
    "'txet' is not a known key": b"txet: a",
    "'answers' should be a list": b"text: a\nanswers: b",
    "'answers[2]' should be text; put quotes": b"text: a\nanswers:\n  - b\n  - {word}",
    "in 'repeats': Input should be a valid integer": b"text: a\nrepeats: many",
    "nested too deeply": b"- " * 2000,
    "limit of 1,000,000 bytes": b"#" * (MAX_BYTES + 1),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(path, cause):
    path.write_bytes(BAD_FILES[cause])
    with pytest.raises(InputError) as refusal:
        read_yaml(path, Question)
    (message,) = str(refusal.value).splitlines()
    assert message.startswith(f"{path}: ")
    assert cause in message


def test_a_missing_file_is_named(path):
    with pytest.raises(InputError, match=r"question\.yaml: No such file"):
        read_yaml(path, Question)


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(text=st.text(), answers=st.lists(st.text()))
def test_any_text_survives_a_round_trip(tmp_path_factory, text, answers):
    path = tmp_path_factory.getbasetemp() / "round-trip.yaml"
    path.write_text(yaml.safe_dump({"text": text, "answers": answers}))
    assert read_yaml(path, Question) == Question(text=text, answers=answers)
