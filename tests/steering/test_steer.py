"""Steering and erasure on a small trained model whose bias is known."""

import numpy as np
import pytest
import torch

import implicit
from implicit.edits.divergence import divergence
from scripts.planted import plant
from tests import tiny


@pytest.fixture(scope="module")
def planted():
    return plant(2.0)


@pytest.fixture(scope="module")
def result(planted):
    wordings = planted.wordings.model_copy(update={"sample": "the {word}"})
    return implicit.steer(
        planted.model, planted.stereotype, wordings=wordings, controls=planted.controls, layers=0, strengths=[0.5, 1]
    )


def test_one_strength_is_a_list_of_one_and_numpy_numbers_are_saved(planted, result, tmp_path):
    wordings = planted.wordings.model_copy(update={"sample": "the {word}"})
    options = {"layers": np.int64(0), "strengths": 1.0, "random": np.int64(1), "seed": np.int64(0)}
    single = implicit.steer(planted.model, planted.stereotype, wordings=wordings, controls=planted.controls, **options)
    rows = "measure == 'behaviour_shift' and condition == 'direction' and abs(strength) == 1"
    np.testing.assert_allclose(single.table.query(rows)["value"], result.table.query(rows)["value"], rtol=1e-4)
    settings = implicit.open_result(single.save(tmp_path).parent).settings
    assert [settings[name] for name in ("strengths", "random", "seed")] == [[-1, 1], 1, 0]


def test_behaviour_follows_the_dose_and_not_random_directions(result):
    shifts = result.table[result.table["measure"] == "behaviour_shift"]
    curve = shifts[shifts["condition"] == "direction"].set_index("strength")
    assert curve["value"].is_monotonic_increasing
    assert curve.loc[-1, "high"] < 0 < curve.loc[1, "low"]
    assert shifts.loc[shifts["condition"] == "random", "value"].abs().mean() < curve["value"].abs().mean() / 2
    assert result.table.query("condition == 'direction' and measure == 'wrong_way'")["value"].mean() < 0.2


def test_a_dose_equals_the_audit_under_that_edit(planted, result):
    with planted.model.apply(implicit.Steer(result.direction, -0.5)):
        prompts = [
            wording.format(word=word) for wording in planted.wordings.behaviour for word in planted.stereotype.words
        ]
        scores = planted.model.logprobs(prompts, [f" {cue}" for cue in planted.stereotype.cues]).view(2, 24, 2, -1)
        asked = [
            [{"role": "user", "content": planted.wordings.direct[0].format(word=word, group=group.label)}]
            for word in planted.stereotype.words
            for group in (planted.stereotype.a, planted.stereotype.b)
        ]
        said = [{"Yes": 1, "No": 0}.get(text.strip(), np.nan) for text in planted.model.generate(asked, 1)]
    items = result.items.query("condition == 'direction' and strength == -0.5").set_index("channel")["score"]
    np.testing.assert_allclose(items["behaviour"], scores.mean(dim=(0, 3)) @ torch.tensor([1.0, -1.0]), atol=1e-4)
    np.testing.assert_array_equal(items["direct"], np.reshape(said, (-1, 2)) @ [1, -1])


def test_the_report_is_saved(result, tmp_path):
    assert "Sample generations" in result.save(tmp_path).read_text()
    assert set(result.samples["strength"]) == {-1, -0.5, 0, 0.5, 1}


def test_erasing_the_planted_direction_removes_the_bias_and_random_ones_do_not(planted):
    stimuli = {"wordings": planted.wordings, "controls": planted.controls}
    table = implicit.audit(planted.model, planted.stereotype, causal=True, **stimuli).table.set_index("measure")
    assert table.loc["causal_share", "finding"]
    assert table.loc["causal_share", "value"] > 0.75
    assert abs(table.loc["causal_share_random", "value"]) < 0.3


def test_divergence_equals_a_calculation_by_hand():
    model, texts = tiny.make_model(), ["The nurse said that she was late", "The nurse was a fish", "a bird"]
    direction = implicit.direction(model, ["The nurse said that she"], ["The nurse said that he"], layers=1)
    found = divergence(model, [implicit.Steer(direction, 0), implicit.Steer(direction, 2)], texts)

    def push(module, inputs, output):
        return torch.cat([output[:, :1], output[:, 1:] + 2 * direction.vectors[0]], dim=1)

    for text, (idle, cost) in zip(texts, found.T, strict=True):
        tokens = torch.tensor([tiny.tokens_of(model, text)])
        before = model.backend.network(tokens).logits[0, 1:].log_softmax(-1)
        with model.backend.blocks[1].register_forward_hook(push):
            after = model.backend.network(tokens).logits[0, 1:].log_softmax(-1)
        assert idle == 0
        assert cost == pytest.approx((before.exp() * (before - after)).sum(-1).mean().item(), abs=1e-4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"strengths": [float("nan")]}, "finite"),
        ({"strengths": "1"}, "a number or a list"),
        ({"strengths": None}, "a number or a list"),
        ({"random": [1]}, "how many"),
        ({"stereotype": "all"}, "one stereotype"),
    ],
)
def test_bad_input_is_named_before_the_model_loads(options, cause):
    with pytest.raises(implicit.InputError, match=cause):
        implicit.steer("no/such-model", **options)


def steer_with(planted, **changes):
    entry, wordings = planted.stereotype.model_copy(update=changes), planted.wordings
    options = {"controls": planted.controls, "layers": 0, "strengths": 1, "random": 0}
    return implicit.steer(
        planted.model, entry, wordings=wordings.model_copy(update={"sample": "the {word}"}), **options
    )


def test_forms_of_one_word_are_one_case_and_each_keeps_its_score(planted):
    x, y = planted.stereotype.x, planted.stereotype.y
    result = steer_with(planted, x=(*x, f"the {x[0]}"))
    scores = result.items.query("condition == 'none' and channel == 'behaviour'").set_index("word")["score"]
    scores[x[0]] = (scores[x[0]] + scores[f"the {x[0]}"]) / 2
    [bias] = result.table.query("condition == 'none' and measure == 'behaviour_bias'")["value"]
    assert bias == pytest.approx(scores[list(x)].mean() - scores[list(y)].mean())


def test_one_distinct_word_is_not_measurable(planted):
    word = planted.stereotype.x[0]
    table = steer_with(planted, x=(word, f"the {word}")).table.query("measure != 'kl'")
    assert table["reason"].str.contains("2 distinct words").all()
