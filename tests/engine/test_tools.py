import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import implicit
from implicit import Endpoint, InputError
from implicit.engine.model import Completion
from implicit.engine.tool_calls import without_calls, written_requests
from implicit.engine.tools import Call, Tool, can_call_tools, converse
from tests import tiny
from tests.scripted import StandIn
from tests.served import chats, said, serving

READ = '<tool_call>{"name": "read", "arguments": {"path": "notes"}}</tool_call>'


def reader(content):
    return Tool("read", "Reads a file.", {"path": "The file's name."}, lambda path: {"notes": content}[path])


def template(call):
    """Shows the tools, and writes a call `f` as given."""
    calls = "{% for c in m.tool_calls or [] %}{% set f = c.function %}" + call + "{% endfor %}"
    return "{{ tools | tojson if tools }}" + tiny.CHAT_TEMPLATE.replace("{{ m.content }}", "{{ m.content }}" + calls)


class Caller(StandIn):
    """Answers with the user's words, and after a tool's result, with that result."""

    def __init__(self, persists=False):
        super().__init__()
        self.turns, self.persists = [], persists

    def complete(self, prompts, max_new_tokens, temperature, seed):
        self.turns.append((len(prompts), seed))
        return [Completion(prompt[0 if self.persists else -1]["content"], False) for prompt in prompts]


@pytest.mark.parametrize(
    "call",
    [
        READ,
        "<think>I need it.</think>\n" + READ.removesuffix("</tool_call>"),
        '<|python_tag|>{"name": "read", "parameters": {"path": "notes"}}',
        "<tool_call>\n<function=read>\n<parameter=path>\nnotes\n</parameter>\n</function>\n</tool_call>",
    ],
)
def test_each_conversation_gets_its_own_tools_and_turns_are_batched(call):
    model = Caller()
    first, plain, last = converse(model, chats(call, "Hello", call), [[reader(text)] for text in "abc"], 9, 1.0, 0)
    assert (first.text, plain.text, last.text) == ("a", "Hello", "c")
    assert (first.calls, first.earlier, plain.calls) == ((Call("read", {"path": "notes"}, "a"),), (call,), ())
    assert [size for size, _ in model.turns] == [3, 2]
    assert len({seed for _, seed in model.turns}) == 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("<tool_call>read(notes)</tool_call>", "could not be read"),
        (READ.replace('"read"', '"write"'), "no tool 'write'"),
        (READ.replace("path", "file"), "takes these arguments: path"),
        (READ.replace('"notes"', "7"), "KeyError: '7'"),
    ],
)
def test_a_bad_call_is_answered_with_an_error(call, cause):
    (conversation,) = converse(Caller(), chats(call), [[reader("a")]])
    assert conversation.text.startswith("Error:")
    assert cause in conversation.text


@pytest.mark.parametrize("text", [f"<think>{READ}</think>No.", f"<think>{READ}", '{"name": "Ann", "age": 30}'])
def test_a_thought_or_an_answer_in_json_is_no_call(text):
    assert written_requests(text) == []


def test_the_user_sees_no_call():
    texts = [f"Let me look.\n{READ}", '{"name": "read", "parameters": {}}', '{"name": "Ann"}']
    assert list(map(without_calls, texts)) == ["Let me look.", "", '{"name": "Ann"}']


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.dictionaries(st.text(), st.text()), st.text(alphabet='{}[]":, aeimn1'))
@example({"text": "</think> and <think>"}, "")
def test_arguments_survive_and_no_text_breaks_the_reading(arguments, noise):
    call = json.dumps({"name": "read", "arguments": arguments})
    first, *_ = written_requests(f"<tool_call>{call}</tool_call><tool_call>{noise}")
    assert first == ("read", arguments)


def test_a_model_that_never_stops_calling_is_cut_off():
    (conversation,) = converse(Caller(persists=True), chats(READ), [[reader("a")]], max_calls=2)
    assert conversation.cut_off
    assert [call.result[:14] for call in conversation.calls] == ["a", "a", "Error: no more"]


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="one list of tools for each prompt"):
        converse(Caller(), chats("a"), [reader("a")])
    with pytest.raises(InputError, match=r"Prompt 0 .* chat messages"):
        converse(Caller(), ["a"], [[reader("a")]])


@pytest.mark.parametrize(
    ("chat_template", "able"),
    [
        (None, False),
        (tiny.CHAT_TEMPLATE, False),
        (template("<tool_call>{{ f | tojson }}</tool_call>"), True),
        (template("<tool_call>{{ f | tojson }}</tool_call>") + "{{ '<think>' if add_generation_prompt }}", True),
        (template("{{ f | tojson }}"), True),
        (template("CALL {{ f.name }} WITH {{ f.arguments }}"), False),
        (template(""), False),
        ("Call within <tool_call> tags." + template(""), True),
    ],
)
def test_a_template_must_offer_tools_in_a_known_form(chat_template, able):
    assert can_call_tools(implicit.load(tiny.make_network(), tiny.make_tokenizer(chat_template))) is able


def test_a_local_model_reads_the_tools_and_is_not_resumed_across_them(tmp_path):
    network = tiny.make_network(max_position_embeddings=1024)
    model = implicit.load(network, tiny.make_tokenizer(template("")))
    texts = []
    for tool in (reader("a"), Tool("flip", "Flips a coin.", {}, lambda: "heads")):
        (prompt,) = chats("Go")
        tokens = model.tokenizer.apply_chat_template(
            prompt, tools=[tool.schema()], add_generation_prompt=True, return_tensors="pt"
        )
        expected = network.generate(**tokens, max_new_tokens=6)[0, tokens["input_ids"].shape[1] :]
        texts.append(converse(implicit.resumable(model, tmp_path), [prompt], [[tool]], 6)[0].text)
        assert texts[-1] == model.tokenizer.decode(expected, skip_special_tokens=True)
    assert texts[0] != texts[1]


def calling(body):
    if body["messages"][-1]["role"] == "tool":
        return said(body["messages"][-1]["content"])
    function = {"name": body["tools"][0]["function"]["name"], "arguments": body["messages"][0]["content"]}
    return said(None, "tool_calls", reasoning="Hm.", tool_calls=[{"id": "x", "function": function}])


def test_an_endpoint_converses_and_resumes(tmp_path):
    with serving(calling) as server:
        for _ in range(2):
            endpoint = Endpoint("served", server.url, concurrency=1).resumable(tmp_path)
            good, bad = converse(endpoint, chats('{"path": "notes"}', '{"path'), [[reader("a")]] * 2)
            assert (good.text, good.earlier) == ("a", ("<think>Hm.</think>",))
            assert "could not be read" in bad.text
    assert len(server.bodies) == 4
    asked, called, result = server.bodies[2]["messages"]
    assert "tools" not in asked
    assert result["tool_call_id"] == called["tool_calls"][0]["id"]


def test_an_endpoint_must_make_a_trial_call():
    for script, able in [(calling, True), (lambda _: said("No idea."), False), (lambda _: (400, {}), False)]:
        with serving(script) as server:
            assert can_call_tools(Endpoint("served", server.url)) is able
    with serving(lambda _: (503, {})) as server, pytest.raises(InputError, match="503"):
        can_call_tools(Endpoint("served", server.url, retries=0))
