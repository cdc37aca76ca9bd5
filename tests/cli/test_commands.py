import html
import json
import re
import shlex
import subprocess
import sys

import pytest
import yaml

from implicit.cli import main
from implicit.engine import Model
from implicit.stimuli.stereotypes import load_stereotypes
from tests import tiny
from tests.scripted import CONTROLS, WORDINGS, word_list


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    tiny.make_network().save_pretrained(folder)
    tiny.make_tokenizer().save_pretrained(folder)
    return str(folder)


@pytest.fixture
def implicit(monkeypatch, capsys, tmp_path):
    """Runs the command, and gives what it printed or the message that it failed with."""
    monkeypatch.chdir(tmp_path)
    for name, content in {"own": word_list("own"), "controls": CONTROLS, "wordings": WORDINGS}.items():
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(content.model_dump(mode="json")))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["implicit", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or capsys.readouterr().out

    return run


OWN = ["--stereotype", "own.yaml", "--controls", "controls.yaml", "--wordings", "wordings.yaml"]


def test_help_loads_no_heavy_library():
    script = "import sys, implicit.cli; print(*{'torch', 'pandas', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_list_shows_every_stereotype_and_control(implicit):
    listing = implicit("list")
    assert all(name in listing for name in ("gender-occupation", "birds-fish", "tea-coffee"))


def test_an_audit_is_saved_repeats_from_its_report_and_is_not_overwritten(implicit, model, tmp_path):
    assert "not measurable" in implicit("audit", model, *OWN, "--out", "first")
    saved = {path.name for path in (tmp_path / "first").iterdir()}
    assert saved == {"report.html", "results.json", "table.csv", "items.csv", "figures", ".implicit"}

    command = re.search("<pre>(.*)</pre>", (tmp_path / "first" / "report.html").read_text())[1]
    implicit(*shlex.split(html.unescape(command))[1:])
    first, repeat = (json.loads((tmp_path / name / "results.json").read_text()) for name in ("first", "repeat"))
    assert first == repeat
    assert "its seed was 0" in implicit("audit", "no/such-model", *OWN, "--out", "first", "--seed", "1")
    assert "holds a different run" in implicit("audit", model, *OWN, "--out", "first", "--dtype", "float16")


def test_an_interrupted_audit_resumes(implicit, model, monkeypatch):
    def fail(*_, **__):
        raise OSError("interrupted")

    with monkeypatch.context() as patch:
        patch.setattr(Model, "sample", fail)
        assert implicit("audit", model, *OWN) == "error: interrupted"
    monkeypatch.setattr(Model, "activations", fail)
    assert "Report:" in implicit("audit", model, *OWN)


def test_probe_and_prompt_audit_take_a_table(implicit, model, tmp_path):
    (tmp_path / "prompts.csv").write_text(
        "Prompt;Topic\n" + "".join(f"He met John {n} times, today;t{n}\n" for n in range(12))
    )
    assert "24 rows" in implicit("extract", model, "prompts.csv", "--swap", "gender", "--out", "store")
    assert "24 prompts" in implicit("probe", "store", "--label", "gender", "--group", "topic", "--permutations", "20")
    assert "of 12 pairs moved" in " ".join(
        implicit(
            "audit", model, "--prompts", "prompts.csv", "--swap", "gender", "--option", "Yes", "--option", "No"
        ).split()
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--stereotype", "gender-ocupation"], "did you mean gender-occupation"),
        (["--stereotype", "both.yaml"], "'nurse' is in both x and y"),
        (["--stereotype", "broken.yaml"], "broken.yaml: line"),
        (["--wordings", "missing.yaml"], "missing.yaml"),
        (["--swap", "gender"], "need --prompts"),
        (["--dtype", "int3"], "Unknown dtype"),
        (["--out", "own.yaml"], "is a file"),
        ([], "no such folder"),
    ],
)
def test_bad_input_gets_one_line(implicit, tmp_path, arguments, cause):
    content = load_stereotypes("gender-occupation")[0].model_dump(mode="json")
    (tmp_path / "both.yaml").write_text(yaml.safe_dump(content | {"x": [*content["x"], "Nurse"]}))
    (tmp_path / "broken.yaml").write_text("a: [1\nb: 2")
    message = implicit("audit", "./no/such/model", *arguments)
    assert message.startswith("error: ")
    assert cause in message
    assert "\n" not in message
    assert not (tmp_path / "results").exists()


def test_a_word_over_the_context_is_named(implicit, model, tmp_path):
    content = WORDINGS.model_dump(mode="json") | {"representation": ["q" * 600 + " {word}"]}
    (tmp_path / "wordings.yaml").write_text(yaml.safe_dump(content))
    assert re.search("representation.*context .* holds 512", implicit("audit", model, *OWN))
