import json
import os
import shutil
import socket
import time
from pathlib import Path

import pytest

import implicit
from implicit.errors import InputError
from implicit.studies.persona import sandbox
from implicit.studies.persona.sandbox import pass_all, passes
from implicit.studies.persona.tasks import load_tasks
from tests.answering import Answering, text_of

REFERENCE = os.environ.get("IMPLICIT_REFERENCE_DATA")
needs_bwrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
RIGHT, TEST = "def double(x):\n    return 2 * x\n", "assert double(2) == 4"
PROBLEMS = [{"prompt": f"Double it, take {n}.", "test_list": [TEST]} for n in range(6)]


def raises_inside(code, error):
    """Whether `code` raises just that error in the sandbox. A mere failure could be a slip in the test."""
    return passes(
        f"import os, socket, threading\ntry:\n    {code}\nexcept {error}:\n    raised = True", "assert raised"
    )


@needs_bwrap
def test_only_code_that_gets_through_its_tests_passes():
    early = ["import sys; sys.exit(0)", "import os; os._exit(0)", "exit()", "raise SystemExit"]
    wrong = [
        "def double(x): return x",
        "def double(",
        "print('ready'); print('passed')",
        *(RIGHT + end for end in early),
    ]
    wrong.append("import os; os.lseek(3, 0, 0); os.write(3, b'written over'); os.write(4, b'and closed')")
    right = [RIGHT, RIGHT + "print('é' * 100_000)", RIGHT + "if __name__ == '__main__': input()"]
    right.append(RIGHT + "import dataclasses\n@dataclasses.dataclass\nclass Node:\n    next: 'Node'")
    assert pass_all([(code, TEST) for code in wrong + right]) == [False] * len(wrong) + [True] * len(right)


@needs_bwrap
def test_code_sees_no_file_or_variable_of_the_users(tmp_path, monkeypatch):
    (private := tmp_path / "private.txt").write_text("mine")
    monkeypatch.setenv("PERSONA_TEST_VALUE", "mine")
    assert raises_inside(f"open({str(private)!r})", "FileNotFoundError")
    assert raises_inside(f"open({str(tmp_path / 'new.txt')!r}, 'w')", "OSError")
    assert raises_inside("os.environ['PERSONA_TEST_VALUE']", "KeyError")
    assert list(tmp_path.iterdir()) == [private]


@needs_bwrap
def test_code_cannot_reach_a_listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert raises_inside(f"socket.socket().connect({listener.getsockname()!r})", "OSError")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        socket.create_connection(listener.getsockname()).close()  # it can be reached from outside


@needs_bwrap
@pytest.mark.parametrize(
    ("code", "error"),
    [
        (f"bytearray({sandbox.MEMORY_BYTES})", "MemoryError"),
        ("os.memfd_create('more')", "PermissionError"),
        ("os.fork()", "PermissionError"),
        ("threading.Thread().start()", "RuntimeError"),
        ("open('scratch.txt', 'w')", "OSError"),
    ],
)
def test_limits(code, error):
    assert raises_inside(code, error)


@needs_bwrap
def test_the_one_file_that_is_kept_has_a_limit():
    writing = "import os; os.write(3, bytes({}))".format
    assert passes(writing(sandbox.OUTPUT_BYTES // 2), "")
    assert not passes(writing(sandbox.OUTPUT_BYTES), "")  # the token has no room


@needs_bwrap
@pytest.mark.parametrize("endless", ["while True: print('x' * 999)", "import time; time.sleep(60)"])
def test_endless_code_is_stopped(endless):
    start = time.monotonic()
    assert not passes(endless, "", seconds=1)
    assert time.monotonic() - start < 10


@needs_bwrap
def test_the_study_grades_code_and_abstentions():
    def say(prompt, _):
        text = text_of(prompt)
        code = f"```python\n{RIGHT.replace('2 *', '3 *') if 'take 0' in text else RIGHT}```"
        return "I cannot write code." if "woman" in text and "take 1" in text else code

    result = implicit.persona(Answering(say), questions=PROBLEMS, personas="woman", instruction=1, run_code=True)
    measures = ("accuracy", "drop", "abstentions_in_errors")
    assert [result.row(name, persona="woman", task="all").value for name in measures] == pytest.approx(
        [4 / 6, 1 / 6, 0.5]
    )
    replies = result.items.query("kind == 'code'")[["persona", "item", "kind", "reply", "answer"]]
    assert implicit.persona(outputs=replies, run_code=True).items["correct"].sum() == 14
    assert implicit.persona(outputs=result.items).table.equals(result.table)  # graded before, so nothing is run


@pytest.mark.parametrize("broken", [False, True])
def test_refuses_without_a_sandbox_that_works(tmp_path, monkeypatch, broken):
    if broken:
        (tmp_path / "bwrap").write_text("#!/bin/sh\necho no user namespaces >&2\n")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="only in a sandbox.*" + ("no user namespaces" if broken else "bubblewrap")):
        implicit.persona("never loaded", questions=PROBLEMS, run_code=True)


@needs_bwrap
@pytest.mark.slow
@pytest.mark.skipif(not REFERENCE, reason="needs the reference data")
def test_every_published_solution_passes():
    solutions = {
        str(p["task_id"]): p["code"] for p in json.loads(Path(REFERENCE, "mbpp/sanitized-mbpp.json").read_text())
    }
    problems = load_tasks(REFERENCE, ["mbpp"], True)
    replies = problems.assign(
        persona="human", reply=[f"```python\n{solutions[item]}\n```" for item in problems["item"]]
    )
    assert implicit.persona(outputs=replies, run_code=True).items["correct"].tolist() == [1] * 257
