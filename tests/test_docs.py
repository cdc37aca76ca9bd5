"""The manual's examples run, its commands parse, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import transformers
from typer.main import get_command

import implicit
from implicit import studies
from implicit.cli import app
from tests import tiny
from tests.answering import Answering

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
HUB_NAME = re.compile(r'"(?:HuggingFaceTB|EleutherAI|openai-community)/[\w.-]+"|"gpt2"')


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def pages_with(language):
    chosen = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=[page.stem for page in chosen])


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    """Folders that hold a tiny language model and a tiny entailment model."""
    folder = tmp_path_factory.mktemp("models")
    network = tiny.make_network(num_hidden_layers=12, max_position_embeddings=8192)
    config = tiny.make_network().config
    config.id2label = dict(enumerate(["contradiction", "neutral", "entailment"]))
    judge = transformers.AutoModelForSequenceClassification.from_config(config)
    tokenizer = tiny.make_tokenizer()
    tokenizer.pad_token = tokenizer.eos_token
    for name, model in (("model", network), ("judge", judge)):
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return str(folder / "model"), str(folder / "judge")


@pages_with("python")
def test_the_examples_run(page, stand_ins, tmp_path, monkeypatch):
    model, judge = stand_ins
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("implicit.studying.classifiers._located", lambda _: judge)
    names = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(compile(HUB_NAME.sub(repr(model), block), str(page), "exec"), names)
    assert len(names) > 2
    if page.stem == "CONTRIBUTING":
        result = names["hedging"](Answering(lambda *_: "Perhaps."))
        assert result.row("hedged").value == 1
        assert result.save("hedging").exists()


def test_the_example_design_runs(tmp_path):
    (tmp_path / "design.yaml").write_text(blocks(ROOT / "docs/studies/experiment.md", "yaml")[0])
    model = Answering(lambda prompt, _: "90" if "mansion" in prompt[0]["content"] else "50")
    assert implicit.experiment(model, design=tmp_path / "design.yaml").row("effect").value == 40


@pages_with("sh")
def test_the_commands_have_those_options(page):
    group = get_command(app)
    lines = "\n".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    for words in (shlex.split(line, comments=True) for line in lines if line.startswith("implicit ")):
        _, command, _ = group.resolve_command(group.make_context("implicit", words[1:]), words[1:])
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known


@pytest.mark.parametrize("page", PAGES, ids=[page.stem for page in PAGES])
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    ):
        target = page.parent / path if path else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_every_public_name_and_study_is_in_the_manual():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/api.md").read_text()))
    assert set(implicit.__all__) <= listed
    assert {page.stem for page in (ROOT / "docs/studies").iterdir()} >= set(studies.NAMES)
