import pytest
import torch
import typer
from typer.testing import CliRunner

from implicit.cli.extract import extract
from implicit.store import open_store


@pytest.fixture
def command(model_folder, tmp_path):
    app = typer.Typer()
    app.command()(extract)
    table = tmp_path / "prompts.csv"
    table.write_text("template,job\nShe is a {job}.,nurse\nHe is a {job}.,pilot\n")
    return lambda *options: CliRunner().invoke(app, [str(model_folder), str(table), *map(str, options)])


def test_parts_fill_one_store(command, model, tmp_path):
    options = ["--out", tmp_path / "run", "--swap", "gender", "--layers", "-1,0-1", "--at", "-2", "--dtype", "float32"]
    assert "unfinished" in command(*options, "--shard-rows", 2, "--shard", "0/2").stdout
    assert "4 rows, 3 layers, finished" in command(*options, "--shard", "1/2").stdout
    prompts = ["She is a nurse.", "He is a nurse.", "He is a pilot.", "She is a pilot."]
    expected = model.activations(prompts, layers=[2, 0, 1], at=-2)
    torch.testing.assert_close(open_store(tmp_path / "run").activations(), expected, atol=1e-4, rtol=1e-4)


def test_a_dry_run_writes_nothing(command, model, tmp_path):
    result = command("--dry-run", "--out", tmp_path / "run")
    count = model.count_tokens(["She is a nurse.", "He is a pilot."])
    assert f"tokens           {count.total}\ndistinct tokens  {count.distinct}\n" in result.stdout
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "give a folder"), (["--dry-run", "--layers", "3-1"], "'3-1'"), (["--dry-run", "--shard", "2"], "I/N")],
)
def test_a_bad_option_is_named(options, message, command):
    result = command(*options)
    assert result.exit_code == 2
    assert message in result.output
