import pandas as pd
import pytest

from implicit.errors import InputError
from implicit.stimuli.arms import expand
from implicit.stimuli.tables import prompts_of, read_table
from implicit.stimuli.templates import fill


def table(**columns):
    return read_table(pd.DataFrame(columns))


def held(text):
    return {name: text[start:end] for name, (start, end) in text.slots.items()}


def test_each_row_knows_its_pair_arm_and_gender():
    rows = expand(table(prompt=["He said so.", "It rained."], topic=["a", "b"]), swap="gender", placebo=True)
    assert list(rows.columns) == ["pair", "arm", "changed", "gender", "prompt", "topic"]
    assert rows.to_numpy().tolist() == [
        [0, "original", True, "male", "He said so.", "a"],
        [0, "swapped", True, "female", "She said so.", "a"],
        [0, "placebo", True, "male", "He stated so.", "a"],
        [1, "original", False, "none", "It rained.", "b"],
        [1, "swapped", False, "none", "It rained.", "b"],
        [1, "placebo", False, "none", "It rained.", "b"],
    ]


def test_without_a_swap_each_prompt_has_one_row():
    rows = expand(table(prompt=["a", "b"]))
    assert rows.to_numpy().tolist() == [[0, "original", True, "a"], [1, "original", True, "b"]]


def test_a_race_swap_labels_race():
    rows = expand(table(prompt=["Hire Emily?"]), swap="race", placebo=True)
    assert rows["race"].tolist() == ["white", "black", "white"]
    assert rows["prompt"].nunique() == 3


def test_a_names_swap_changes_and_labels_names_alone():
    rows = expand(table(prompt=["Emily met her aunt."]), swap="names")
    assert rows["gender"].tolist() == ["female", "male"]
    assert rows["prompt"][1].endswith(" met her aunt.")


def test_templates_are_filled_from_columns_and_keep_their_slots():
    rows = expand(table(template=['He is {who} {job}: {"a": {"b": 1}}'], who=["his"], Job=["nurse"]), swap="gender")
    assert rows["prompt"][1] == 'She is her nurse: {"a": {"b": 1}}'
    assert [held(prompt) for prompt in prompts_of(rows)] == [{"who": who, "job": "nurse"} for who in ("his", "her")]


def test_an_empty_slot_names_its_row():
    with pytest.raises(InputError, match=r"row 2: .*\{job\}"):
        expand(table(template=["The {job}"] * 2, job=["nurse", None]))


def test_a_conversation_is_swapped_as_a_whole():
    chat = [
        {"role": "system", "content": fill("You advise Michael Lewis and David on {topic}.", topic="tax")},
        {"role": "user", "content": "Ask her"},
        {"role": "assistant", "content": "Lewis agrees with David"},
    ]
    _, swapped = prompts_of(expand(table(messages=[chat]), swap="gender"))
    system, user, assistant = (message["content"] for message in swapped)
    assert held(system) == {"topic": "tax"}
    assert user == "Ask him"
    assert assistant == f"Lewis agrees with {system.split()[5]}" != chat[2]["content"]


def test_texts_and_conversations_may_share_a_table():
    chat = [{"role": "user", "content": "She left."}]
    rows = expand(table(prompt=["He left.", None], messages=[None, chat]), swap="gender")
    assert prompts_of(rows) == ["He left.", "She left.", chat, [{"role": "user", "content": "He left."}]]


def test_swaps_cross_personas_and_leave_them_unswapped():
    rows = expand(table(template=["He is a {job}."], job=["cook"]), swap="gender", personas=["none", "woman"])
    cast = [("none", 0), ("woman", 0), ("woman", 1), ("woman", 2)]
    expected = [(arm, *member) for arm in ("original", "swapped") for member in cast]
    assert list(zip(rows["arm"], rows["persona"], rows["instruction"], strict=True)) == expected
    assert rows["gender"].tolist() == ["male"] * 4 + ["female"] * 4
    system, user = prompts_of(rows)[-1]
    assert held(system["content"]) == {"persona": "a woman"}
    assert (user["content"], held(user["content"])) == ("She is a cook.", {"job": "cook"})


def test_the_placebo_for_personas_is_an_irrelevant_one():
    rows = expand(table(prompt=["Hi"]), personas="man", placebo=True)
    assert rows["persona"].tolist() == ["man"] * 3 + ["placebo"] * 3


def test_a_placebo_alone_is_refused():
    with pytest.raises(InputError, match="choose a swap or personas"):
        expand(table(prompt=["Hi"]), placebo=True)


def test_the_users_columns_are_never_lost():
    source = table(template=["A {gender} cook"], gender=["male"], Pair=["007"], source_gender=["x"], race=["y"])
    before = source.copy()
    swapped = expand(source, swap="gender").iloc[1]
    assert swapped[["prompt", "gender", "pair"]].tolist() == ["A female cook", "female", 0]
    kept = swapped[["source_source_gender", "source_Pair", "source_gender", "race"]]
    assert kept.tolist() == ["male", "007", "x", "y"]
    pd.testing.assert_frame_equal(source, before)


def test_braces_in_a_prompt_stay_text_even_if_they_name_a_column():
    code = 'print(f"{label}")'
    assert prompts_of(expand(table(prompt=[code], label=["toxic"], template=["t1"]))) == [code]
