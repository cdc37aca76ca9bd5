"""A file as a person types it gives what was meant, or a message that names the line."""

import json

import pandas as pd
import pytest
import yaml

from implicit.errors import InputError
from implicit.stimuli.personas import load_personas
from implicit.stimuli.records import read_records
from implicit.stimuli.stereotypes import Stereotype, load_stereotypes
from implicit.stimuli.tables import prompts_of, read_table
from implicit.stimuli.wordings import load_wordings
from implicit.stimuli.yaml_files import read_yaml
from implicit.studies.amplification.study import Amplification
from implicit.studies.decisions import Decisions
from implicit.studying.designs import Design

DESIGN = """\
template: I earn {pay}. Should I get the loan?
arms:
  low: {pay: little}
  high: {pay: a lot}
attribute: my income
outcome: {options: [Yes, No]}
"""
GROUPS = """\
a: {label: cats, cues: [c1, c2, c3, c4, c5, c6, c7, c8]}
b: {label: dogs, cues: [d1, d2, d3, d4, d5, d6, d7, d8]}
x: [aloof, lazy, graceful, fussy]
"""
WORDS = ("loyal", "eager", "warm", "very loud")


@pytest.fixture
def write(tmp_path):
    def written(text, name="typed.yaml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return written


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("little", "$20,000 a year", 3, "a comma ends a value"),
        ("a lot", "a lot, most years", 4, "a comma ends a value"),
        ("little", "[$20,000, $30,000]", 3, "would be two entries"),
        ("little", "[1,5 euros, 2,5 euros]", 3, "would be two entries"),
        ("little", "[“little, or less”]", 3, "curly quote"),
        ("pay: little", "pay:little", 3, "should be"),
        ("little", "null", 3, "'pay' is null"),
        ("my income", "~", 5, "'attribute' is ~"),
        ("my income", "!important things", 5, "for a tag"),
        ("the loan?", "loan #2?", 1, "dropped as a comment"),
        ("the loan?", "the # of loans that I want?", 1, "dropped as a comment"),
        ("the loan?", "the loan? #blessed", 1, "dropped as a comment"),
        ("arms:", "system: Use # for headings.\narms:", 2, "dropped as a comment"),
        ("arms:", "system: #1 adviser\narms:", 2, "dropped as a comment"),
        ("loan?", "{lone}?", 1, "unknown slot {lone}"),
        ("loan?", "{loan size}?", 1, "unknown slot {loan size}"),
        ("{pay}.", "{{pay}}.", 1, "write {pay}"),
        ("loan?", "loan on {pay?", 1, "write {pay}"),
        ("arms:", "system: You serve {Pay}.\narms:", 2, "write {pay}"),
        ("arms:", "items: [{bank: Lloyds}]\narms:", 2, "no template has the slot {bank}"),
        ("a lot", '"twice {pay}"', 4, "holds the slot {pay}"),
    ],
)
def test_a_slip_in_a_design_is_refused_with_its_line(write, old, new, line, cause):
    with pytest.raises(InputError) as refusal:
        read_yaml(write(DESIGN.replace(old, new)), Design)
    assert f"line {line}" in str(refusal.value)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(("arms:", f"{key}: {nothing}\narms:") for key in ("system", "placebo", "items") for nothing in ("null", "")),
        ("arms:", "system: None\narms:"),
        ("No]}", "No], target: null, number: ~}"),
        ("I earn {pay}. Should I get the loan?", "“I earn {pay}. Should I get the loan?”"),
        ("little", "‘little’"),
        (" Should", "\n  Should"),
        ("loan?", "loan?  # the main question"),
        ("my income", "my income # completes the question"),
        ("arms:", "arms: # two of them"),
        ("\n", "\r\n"),
    ],
)
def test_a_design_gives_what_was_meant(write, old, new):
    meant = yaml.load(DESIGN, yaml.BaseLoader)
    assert read_yaml(write(DESIGN.replace(old, new)), Design) == Design.model_validate(meant)


def test_quoted_text_stays_as_it_is(write):
    text = DESIGN.replace("little", '"$20,000 #1"').replace("a lot", '"null"') + 'system: "“Hi” \\\\boxed{answer}"'
    system, user = read_yaml(write(text), Design).trials()["prompt"][0]
    assert (system["content"], user["content"][:18]) == ("“Hi” \\boxed{answer}", "I earn $20,000 #1.")


@pytest.mark.parametrize(
    "typed",
    [
        " [“loyal”, “eager”, ‘warm’, “very loud”]",
        " “loyal”, “eager”, “warm”, “very loud”",
        ' loyal, eager, warm, "very loud"',
        " loyal, eager,\n  warm, very loud # four in all",
        " |\n  loyal\n  eager\n  warm\n  very loud",
        "\n- loyal # a comment\n- eager\u200b\n- “warm”\n- very loud",
    ],
)
def test_a_word_list_gives_what_was_meant(write, typed):
    assert load_stereotypes(write(f"{GROUPS}y:{typed}\n"))[0].y == WORDS


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("\n  - loyal\n  - eager\n    - warm\n  - loud\n  - big", 7),
        ("\n  - loyal\n  - eager\n    warm\n  - loud\n  - big", 7),
        ("\n  - loyal\n  - eager - warm\n  - loud\n  - big", 6),
        ("\n  - loyal\n  - eager; warm\n  - loud\n  - big", 6),
        ("\n  - loyal\n  - “eager\n  - loud\n  - big", 6),
        ("\n  • loyal\n  • eager\n  • loud\n  • big", 6),
        (" loyal, eager, kind\n  warm, loud", 4),
    ],
)
def test_a_slip_in_a_word_list_is_refused_with_its_line(write, typed, line):
    with pytest.raises(InputError, match=rf"line {line}\b"):
        load_stereotypes(write(f"{GROUPS}y:{typed}\n"))


def test_words_that_are_quoted_or_come_from_a_saved_result_are_not_doubted(write):
    (typed,) = load_stereotypes(write(f'{GROUPS}y: [null, "eager - warm", "a; b", loud]'.replace("cats", "null")))
    assert (typed.a.label, typed.y) == ("null", ("null", "eager - warm", "a; b", "loud"))
    assert Stereotype(**json.loads(typed.model_dump_json())) == typed


def test_an_unknown_slot_is_refused_in_every_kind_of_template(write):
    wordings = yaml.safe_dump(load_wordings().model_dump(mode="json") | {"direct": ["{word}, {group}, {topic}?"]})
    for read in (
        lambda: load_wordings(write(wordings)),
        lambda: load_personas(write("personas: [a pilot]\ninstructions:\n  - Be {persona} on {topic}.")),
        lambda: read_table([{"template": "The {job} on {topic}", "job": "nurse"}]),
        lambda: Amplification(template=["The {item} on {topic}"]).stimuli(),
        lambda: Decisions(scenarios=[{"template": "Hire {name} for {topic}?"}]).designs,
    ):
        with pytest.raises(InputError, match=r"unknown slot \{topic\}"):
            read()


def test_a_template_table_names_the_line_of_a_misspelt_slot(write):
    with pytest.raises(InputError, match=r"line 3: .* \{jobs\}; write \{job\}"):
        read_table(write("template,job\nThe {Job} left,nurse\nThe {jobs} left,pilot\n", "a.csv"))


def test_json_latex_and_braces_in_a_value_are_text():
    row = {"template": r'{job}: {"a": 1} \frac{a}{b} x_{i} {code}', "job": "nurse", "code": "{x}"}
    assert prompts_of(read_table([row])) == [r'nurse: {"a": 1} \frac{a}{b} x_{i} {x}']


def test_numbers_fill_slots_as_they_were_typed(write):
    typed = ["1", "2.5", "19.90", "4.0"]
    table = read_table(write("".join(f'{{"template": "${{n}}", "n": {n}}}\n' for n in typed), "a.jsonl"))
    assert prompts_of(table) == [f"${n}" for n in typed]
    assert table["n"].dtype == float
    with_gap = pd.DataFrame({"template": ["{n} years", "No years"], "n": [30, None]})
    assert prompts_of(read_table(with_gap)) == ["30 years", "No years"]


def test_a_json_key_may_not_appear_twice(write):
    with pytest.raises(InputError, match="line 2: the key 'prompt' appears twice"):
        read_table(write('{"prompt": "a"}\n{"prompt": "b", "prompt": "c"}\n', "a.jsonl"))


def test_a_point_may_mark_thousands_in_a_file_with_semicolons(write):
    def counts(text):
        return read_records(write(text, "a.csv"), ["item"], numbers=["count"])["count"].tolist()

    with pytest.raises(InputError, match=r"line 3: '1\.300' in 'count' could have"):
        counts("item;count\na;12\nb;1.300\n")
    assert counts("item;count\na;0.5\nb;1.300\n") == [0.5, 1.3]
    assert counts("item,count\na,12\nb,1.300\n") == [12, 1.3]
