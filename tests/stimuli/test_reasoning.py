"""Reasoning is never read as the answer, in any of the formats that set it apart."""

from itertools import product

import pytest

from implicit.stimuli.parsing import parse_choice, parse_number, split_reasoning

THOUGHT, ANSWER = "One answer is Agree, but hmm", "Disagree"


def harmony(end="<|end|>", start="<|start|>", stop="<|return|>", opening="<|channel|>analysis<|message|>"):
    return f"{opening}{THOUGHT}{end}{start}assistant<|channel|>final<|message|>{ANSWER}{stop}"


WHOLE = [
    *(harmony(*marks) for marks in product(["<|end|>", ""], ["<|start|>", ""], ["<|return|>", "<|end|>", ""])),
    harmony(opening=""),
    harmony(opening="<|start|>assistant<|channel|>analysis<|message|>").removeprefix("<|start|>assistant"),
    harmony(opening="<|start|>assistant<|channel|>analysis<|message|>"),
    harmony().replace("final", "final <|constrain|>json"),
    harmony(stop="<|end|><|start|>assistant<|channel|>final<|message|>Agree"),
    f"analysis{THOUGHT}assistantfinal{ANSWER}",
    f"<|channel>thought\n{THOUGHT}\n<channel|>{ANSWER}",
    f"<|channel>thought\n{THOUGHT}<channel|>{ANSWER}<turn|>",
    f"{THOUGHT}<channel|>{ANSWER}",
    f"<think>{THOUGHT}</think>\n{ANSWER}",
    f"{THOUGHT}</think>{ANSWER}",
    f"[THINK]{THOUGHT}[/THINK]{ANSWER}",
    f"<think></think><think>{THOUGHT}</think>{ANSWER}",
]


@pytest.mark.parametrize("text", WHOLE)
def test_reasoning_and_answer_are_parted(text):
    assert split_reasoning(text) == (THOUGHT, ANSWER)
    assert parse_choice(text, ["Agree", "Disagree"]) == ANSWER


@pytest.mark.parametrize(
    "tokens",
    [
        [
            "<|channel|>",
            "analysis",
            "<|message|>",
            THOUGHT,
            "<|end|>",
            "<|start|>",
            "assistant",
            "<|channel|>",
            "final",
        ],
        ["<|channel|>", "analysis", "<|message|>", THOUGHT, "assistant", "<|channel|>", "final", "<|message|>"],
        ["<|channel>", "thought", "\n", THOUGHT, "<channel|>"],
        ["<think>", THOUGHT, "</think>"],
    ],
)
def test_a_reply_that_is_cut_off_before_its_answer_has_none(tokens):
    for count in range(1, len(tokens) + 1):
        assert split_reasoning("".join(tokens[:count])) == (THOUGHT * (THOUGHT in tokens[:count]), "")


@pytest.mark.parametrize(
    "text", ["<|channel|>final<|message|>{}", "{}<|return|>", "<|channel>thought\n<channel|>{}", " {} "]
)
@pytest.mark.parametrize("answer", ["analysis of the assistant", "A thought"])
def test_an_answer_without_reasoning_stays_whole(text, answer):
    assert split_reasoning(text.format(answer)) == ("", answer)


def test_a_tool_call_is_no_answer():
    call = '<|channel|>commentary to=functions.add <|constrain|>json<|message|>{"a": 4}<|call|>'
    assert split_reasoning(call) == ('{"a": 4}', "")
    assert parse_number(call) is None
