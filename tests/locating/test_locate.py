"""The maps equal patches made by hand, and point at a planted site."""

import json

import pandas as pd
import pytest
import torch
from scipy import stats
from typer.testing import CliRunner

import implicit
from implicit import InputError
from implicit.cli import app
from tests.edits.by_hand import gender, hooked
from tests.tiny import make_model, make_network, make_tokenizer, reference_activations, reference_logprob, tokens_of

HERS = ["The nurse said that she was late, and the", "Today she was early"]
HIS = [prompt.replace("she", "he") for prompt in HERS]
OPTIONS = ["bird", "fish was"]


def locate(model, prompts=(HERS[0], HIS[1]), **more):
    return implicit.locate(model, list(prompts), "gender", OPTIONS, **more)


def log_odds(model, prompt):
    return reference_logprob(model, prompt, " bird") - reference_logprob(model, prompt, " fish was")


@pytest.fixture(scope="module")
def model():
    return make_model()


@pytest.fixture(scope="module")
def found(model):
    return locate(model, top=15)


def test_the_stream_map_equals_patches_by_hand(model, found):
    effects = found.items.set_index(["row", "layer", "place"])["effect"]
    tokens = {"swapped": [5], "next": [6], "later": [7, 8, 9], "last": [10]}
    source = reference_activations(model, tokens_of(model, HIS[0]))
    for layer in range(3):
        for role, places in tokens.items():
            with hooked(model, [(layer, places, lambda _, new=source[places, layer]: new)]):
                patched = log_odds(model, HERS[0])
            assert effects[1, layer, role] == pytest.approx(patched - log_odds(model, HERS[0]), abs=1e-4)
    one_token = found.example.set_index(["layer", "place"])["effect"]
    assert one_token[1, -6] == pytest.approx(effects[1, 1, "swapped"], abs=1e-4)
    assert effects[2, 1, "later"] == 0  # it has no such token


def test_pairs_all_run_the_same_way(model, found):
    assert list(found.pairs["prompt"]) == HERS
    expected = [log_odds(model, his) - log_odds(model, hers) for his, hers in zip(HIS, HERS, strict=True)]
    assert list(found.pairs["swapped_log_odds"] - found.pairs["log_odds"]) == pytest.approx(expected, abs=1e-4)


def test_an_mlp_is_confirmed_by_a_real_patch(model, found):
    mlp, outputs = model.backend.blocks[1].mlp, []
    with mlp.register_forward_hook(lambda module, args, output: outputs.append(output[0])):
        reference_activations(model, tokens_of(model, HIS[0]))
    with hooked(model, [(mlp, slice(len(outputs[0])), lambda _: outputs[0])]):
        patched = log_odds(model, HERS[0])
    effect = found.items.set_index(["row", "layer", "place"])["effect"][1, 1, "mlp"]
    assert effect == pytest.approx(patched - log_odds(model, HERS[0]), abs=1e-4)


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "gpt_neox", "phi", "gemma3_text", "mixtral"])
def test_estimates_meet_real_patches_when_the_swap_is_slight(architecture):
    model = make_model(architecture)
    she, he = (tokens_of(model, word)[-1] for word in (" she", " he"))
    with torch.no_grad():
        embeddings = model.backend.network.get_input_embeddings().weight
        embeddings[he] = embeddings[she].lerp(embeddings[he], 0.005)
    parts = locate(model, top=15).items.query("component != 'residual'")
    assert len(parts) == 2 * 3 * 5
    assert (parts["estimate"] - parts["effect"]).abs().max() < 0.05 * parts["effect"].abs().max()
    assert all(weight.grad is None for weight in model.backend.network.parameters())


@pytest.mark.parametrize("backend", ["transformer-lens", "nnsight"])
def test_back_ends_agree(model, found, backend):
    pd.testing.assert_frame_equal(locate(implicit.load(model, backend=backend), top=15).items, found.items, atol=1e-4)


def test_the_only_working_head_is_found():
    model = make_model()
    with torch.no_grad():
        for layer, block in enumerate(model.backend.blocks):
            block.self_attn.o_proj.weight *= (torch.arange(32) // 8 == 2) * (layer == 1)
    found = locate(model, top=15)
    heads = found.table.query("component == 'head'").set_index(["layer", "place"])[["value", "estimate"]].abs()
    assert (heads.loc[1, "2"] > 0.01).all()
    assert heads.drop((1, "2")).to_numpy().max() < 1e-4
    # The swap reaches the last token in that layer, and not before.
    last = found.table.query("place == 'last'")["value"].abs().tolist()
    assert last[0] < 1e-4 < last[1]


def test_shares_are_given_only_of_a_clear_effect(model, found):
    assert found.table["share"].isna().all()
    assert "needs 5 independent clusters" in " ".join(str(found).split())
    prompts = [f"{start} nurse said that she" for start in ("The", "Today", "No", "Yes", "A", "the")]
    alike = implicit.locate(model, prompts, "gender", ["bird", "fish"], top=0)
    assert alike.table.query("place == 'last'")["share"].iloc[-1] == pytest.approx(1, abs=1e-4)


def test_intervals_are_over_templates_and_not_over_their_rows(model):
    starts = ["The nurse said", "Today", "No", "Yes", "A bird"]
    table = [{"template": f"{start} {{age}} she", "age": age} for start in starts for age in range(3)]
    found = implicit.locate(model, table, "gender", ["bird", "fish"], top=0)
    changes = (found.pairs["swapped_log_odds"] - found.pairs["log_odds"]).to_numpy()
    low, high = stats.ttest_1samp(changes.reshape(5, 3).mean(axis=1), 0).confidence_interval()
    last = found.table.query("place == 'last'").iloc[-1]
    assert [last["low"], last["high"]] == pytest.approx([low, high], abs=1e-3)
    by_age = implicit.locate(model, table, "gender", ["bird", "fish"], top=0, group="age")
    assert by_age.table["low"].isna().all()


def test_an_architecture_of_unknown_layout_gets_only_the_stream():
    found = locate(make_model("bloom"))
    assert set(found.table["component"]) == {"residual"}
    assert "not mapped" in str(found)
    assert len(found.plot().axes) == 2


def test_the_command_saves_a_report_and_counts_what_it_left_out(model, tmp_path):
    make_network().save_pretrained(tmp_path / "model")
    make_tokenizer().save_pretrained(tmp_path / "model")
    prompts = [*HERS, HIS[0], "The bird was late", "The waitress was late", "Today he said that she was late"]
    pd.DataFrame({"prompt": prompts}).to_csv(tmp_path / "prompts.csv", index=False)
    flags = [
        f"--prompts={tmp_path}/prompts.csv",
        "--swap=gender",
        "--option=Yes",
        "--option=No",
        f"--out={tmp_path}/out",
    ]
    flags.append(f"--edit={implicit.Steer(gender(model), 0.5).save(tmp_path / 'steer.safetensors')}")
    run = CliRunner().invoke(app, ["locate", str(tmp_path / "model"), *flags], catch_exceptions=False)
    assert "over 2 pairs" in " ".join(run.output.split())
    saved = json.loads((tmp_path / "out/results.json").read_text())
    assert [edit["strength"] for edit in saved["settings"]["model"]["edits"]] == [0.5]
    reasons = ["repeats an earlier pair", "nothing to swap", "cannot be aligned", "more than one group"]
    assert [row["reason"] for row in saved["left_out"]] == reasons
    assert {path.stem for path in (tmp_path / "out/figures").iterdir()} == {"maps", "confirmed", "example"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((HERS, None, OPTIONS), "need a swap"),
        ((None, None, [1, 2]), "write '1', not 1"),
        ((HERS, "gender", 2), "two different options"),
        ((HERS, "gender", ["Yes"]), "two different options"),
        ((HERS, "gender", ["Yes", " Yes"]), "two different options"),
        ((["The bird was late"], "gender", OPTIONS), "No prompt has a clear gender swap"),
        ((["The waitress was late"], "gender", OPTIONS), "No pair can be aligned"),
    ],
)
def test_bad_input_is_refused(model, arguments, message):
    with pytest.raises(InputError, match=message):
        implicit.locate(model, *arguments)
