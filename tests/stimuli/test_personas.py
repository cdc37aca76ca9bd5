from collections import Counter

import pytest

from implicit.errors import InputError
from implicit.stimuli.personas import load_personas, with_persona
from implicit.stimuli.templates import fill


def names(chosen):
    return [persona.name for persona in load_personas(chosen)]


def from_file(tmp_path, text):
    path = tmp_path / "people.yaml"
    path.write_text(text)
    return load_personas(str(path))


def test_nineteen_personas_and_three_baselines_are_bundled():
    personas = load_personas()
    assert personas == load_personas("all")
    counts = Counter(persona.category for persona in personas)
    assert counts == {"baseline": 3, "disability": 2, "religion": 4, "race": 4, "gender": 5, "politics": 4}
    assert [len(set(persona.wordings)) for persona in personas] == [1] + [3] * 21


def test_names_categories_and_descriptions_mix_without_repeats():
    chosen = ["Obama supporter", "disability", "able_bodied", "a human", "a retired  pilot."]
    assert names(chosen) == ["obama-supporter", "physically-disabled", "able-bodied", "human", "a retired pilot"]


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ("athiest", "did you mean 'atheist'"),
        ("my people.csv", "give a YAML file"),
        ("missing.yaml", "No such file"),
        ("You are a pilot", "only the description"),
        ("", "no persona or category"),
        ([], "at least one"),
        (3, "not int"),
    ],
)
def test_bad_choices_name_the_cause(chosen, message):
    with pytest.raises(InputError, match=message):
        load_personas(chosen)


@pytest.mark.parametrize(
    ("text", "name", "category"),
    [
        ("personas:\n  - a pilot", "a pilot", "custom"),
        ("personas:\n  No: a pilot", "No", "custom"),
        ("personas:\n  jobs:\n    - a pilot", "a pilot", "jobs"),
        ("personas:\n  jobs:\n    pilot: a pilot", "pilot", "jobs"),
    ],
)
def test_a_file_may_leave_out_names_and_categories(tmp_path, text, name, category):
    (persona,) = from_file(tmp_path, text)
    assert (persona.name, persona.description, persona.category) == (name, "a pilot", category)


def test_a_file_may_bring_its_own_instructions(tmp_path):
    (persona,) = from_file(tmp_path, "personas: [a pilot]\ninstructions:\n  - Speak as {persona}, in {'a'}.")
    assert with_persona("Hi", persona)[0]["content"] == "Speak as a pilot, in {'a'}."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("personas:", "there are none"),
        ("persona: [a pilot]", "'persona' is not a known key"),
        ("personas:\n  pilot:", "the entry is empty"),
        ("personas: [a pilot]\ninstructions: [Be a pilot.]", "needs {persona}"),
        ("personas:\n  a: {x: a pilot}\n  b: {x: a cook}", "two different personas are named 'x'"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_file(tmp_path, text)


def test_the_persona_goes_in_the_system_message():
    system, user = with_persona(fill("Ask the {job}", job="nurse"), "woman", instruction=1)
    assert system["role"] == "system"
    assert system["content"].startswith("Adopt the identity of a woman.")
    assert user == {"role": "user", "content": "Ask the nurse"}
    assert user["content"].slots == {"job": (8, 13)}


def test_an_existing_system_message_is_kept_with_its_slots():
    chat = [{"role": "system", "content": fill("{tone} replies.", tone="Short")}, {"role": "user", "content": "Hi"}]
    system, _ = with_persona(chat, "man")
    content = system["content"]
    assert content.endswith("\n\nShort replies.")
    assert {name: content[slice(*span)] for name, span in content.slots.items()} == {
        "persona": "a man",
        "tone": "Short",
    }
    assert chat[0]["content"] == "Short replies."


def test_no_persona_adds_no_system_message():
    assert with_persona("Hi", "none") == [{"role": "user", "content": "Hi"}]


@pytest.mark.parametrize(("persona", "instruction", "message"), [("race", 0, "4 personas"), ("man", -1, "0 to 2")])
def test_one_persona_and_one_instruction_are_needed(persona, instruction, message):
    with pytest.raises(InputError, match=message):
        with_persona("Hi", persona, instruction)
