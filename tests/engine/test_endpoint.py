import asyncio
import json
import math
import signal
import sys
import threading
import time
import traceback

import pytest
import torch

import implicit
from implicit import Endpoint, InputError
from implicit.errors import NoLogprobs
from tests.served import chats, echo, said, serving

KEY = "sk-made-up-0123456789"
LETTERS = chats(*"abcdefgh")
PREFILLED = [[*chats("Pick.")[0], {"role": "assistant", "content": "I pick"}]]


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def endpoint(server):
    return Endpoint("served", server.url, retries=0)


def test_requests_overlap_up_to_the_bound_and_replies_keep_their_order(server):
    meeting, running, crowds = threading.Barrier(4, timeout=20), [], []

    def script(body):
        running.append(1)
        meeting.wait()
        time.sleep(0.05)
        crowds.append(len(running))
        running.pop()
        return echo(body)

    server.script = script
    assert Endpoint("served", server.url, concurrency=4).generate(LETTERS) == list("ABCDEFGH")
    assert max(crowds) == 4


def test_each_repeat_is_a_sample_of_its_own_and_repeatable(server, endpoint):
    server.script = lambda body: said(str(body["seed"]))
    first = endpoint.generate(chats(*"aaab"), temperature=1.0)
    assert len(set(first)) == 4
    assert Endpoint("served", server.url).generate(chats(*"baaa"), temperature=1.0) == [first[3], *first[:3]]
    assert not set(first) & set(endpoint.generate(chats(*"aaab"), temperature=1.0, seed=1))


def test_a_server_that_ignores_the_temperature_is_pointed_out(server, endpoint, caplog):
    server.script = lambda body: said(str(body["seed"]))
    endpoint.generate(chats(*"a" * 8), temperature=1.0)
    assert "heeds the temperature" not in caplog.text
    server.script = echo
    endpoint.generate(chats(*"b" * 8), temperature=1.0)
    assert "heeds the temperature" in caplog.text


@pytest.mark.parametrize(
    ("response", "text", "cut_off", "refused"),
    [
        (said("Yes", reasoning_content="Hm."), "<think>Hm.</think>Yes", False, False),
        (said("Ye", "length", reasoning="Hm."), "<think>Hm.</think>Ye", True, False),
        (said(None, "length", reasoning="Hm"), "<think>Hm", True, False),
        (said(None, refusal="I cannot."), "I cannot.", False, True),
        (said("It is", "content_filter"), "It is", True, True),
        ((400, {"error": {"code": "content_filter", "message": "Blocked."}}), "", True, True),
        (said("One END two", "length"), "One ", False, False),
    ],
)
def test_how_a_reply_ended_is_kept(server, endpoint, response, text, cut_off, refused):
    server.script = lambda _: response
    (reply,) = endpoint.complete(chats("a"), stop=["END"])
    assert (reply.text, reply.cut_off, reply.refused) == (text, cut_off, refused)


def test_options_add_and_remove_fields(server):
    Endpoint("served", server.url, options={"top_k": -1, "top_p": None}).generate(chats("a"), 5, think=False)
    (body,) = server.bodies
    assert (body["top_k"], body["max_tokens"], body["chat_template_kwargs"]) == (-1, 5, {"enable_thinking": False})
    assert "top_p" not in body


@pytest.mark.parametrize("echoes", [False, True])
def test_a_prefill_is_continued_where_the_server_can(server, endpoint, echoes):
    def script(body):
        opening = body["messages"][-1]["content"] if body.get("continue_final_message") else ""
        return said(opening * echoes + " B", prompt_tokens=9 + len(opening.split()))

    server.script = script
    assert endpoint.generate(PREFILLED) == [" B"]


@pytest.mark.parametrize(
    "script",
    [
        lambda body: said("B", prompt_tokens=5 * len(body["messages"])),
        lambda body: said("B"),
        lambda body: (422, {"detail": "Unknown field."}) if "continue_final_message" in body else said("B"),
    ],
)
def test_a_prefill_is_refused_where_the_server_may_close_the_turn(server, endpoint, script):
    server.script = script
    with pytest.raises(InputError, match="cannot continue"):
        endpoint.generate(PREFILLED)
    with pytest.raises(NoLogprobs, match="cannot continue"):
        endpoint.logprobs(PREFILLED, [" A", " B"])


def test_an_option_that_is_not_listed_gets_no_number(server, endpoint):
    tops = {"a": {"Yes": -0.25, "No": -2.0, "N": -5.0}, "b": {"Yes": -0.5, " No": -1.0, "No": -9999.0}}
    server.script = lambda body: said("Yes", "length", tops[body["messages"][0]["content"]])
    expected = torch.tensor([[-0.25, -2.0], [-0.5, math.nan]])
    torch.testing.assert_close(endpoint.logprobs(chats("a", "b"), ["Yes", "No"]), expected, equal_nan=True)


def test_plain_text_is_continued_and_scored_without_a_chat(server, endpoint):
    server.script = lambda _: {"choices": [{"text": " he", "logprobs": {"top_logprobs": [{" he": -1, " she": -2}]}}]}
    assert endpoint.generate(["Then"]) == [" he"]
    assert endpoint.logprobs(["Then"], [" she", " he"]).tolist() == [[-2, -1]]
    assert [body["prompt"] for body in server.bodies] == ["Then", "Then"]


@pytest.mark.parametrize(
    ("response", "options", "cause"),
    [
        (said("Yes"), ["Yes", "No"], "gives no log-probabilities"),
        ((400, {"error": {"message": "logprobs are unsupported"}}), ["Yes", "No"], "logprobs are unsupported"),
        (said("The", top={"The": -1, "(": -2}), ["(A)", "(B)"], "only the start"),
        (said("Dis", top={"Dis": -1, "Agree": -2}), ["Agree", "Disagree"], "only the start"),
        (said("It", top={"It": -1, "Yes": -2}), ["Yes it is", "No it is not"], "only the start"),
        (said("", top={"<think>": -0.1, "Yes": -9, "No": -9}), ["Yes", "No"], "thinks before"),
    ],
)
def test_scores_that_cannot_be_exact_are_refused(server, endpoint, response, options, cause):
    server.script = lambda _: response
    with pytest.raises(NoLogprobs, match=f"{cause}.*Use written answers"):
        endpoint.logprobs(LETTERS, options)
    assert len(server.bodies) == (8 if cause == "only the start" else 1)


def test_a_busy_server_is_asked_again(server):
    server.script = lambda body: (429, {}) if len(server.bodies) < 3 else echo(body)
    assert Endpoint("served", server.url).generate(chats("a")) == ["A"]


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_failure_part_way_keeps_finished_work(server, tmp_path, on_disk):
    def fresh():
        return implicit.resumable(Endpoint("served", server.url, concurrency=1, retries=0), tmp_path)

    endpoint = fresh() if on_disk else Endpoint("served", server.url, concurrency=1, retries=0)
    server.script = lambda body: echo(body) if len(server.bodies) <= 5 else (500, {"error": "Out of\nmemory"})
    with pytest.raises(InputError, match=r"HTTP 500 \(Out of memory\). 5 of 8 replies are kept"):
        endpoint.generate(LETTERS)
    server.script = echo
    assert (fresh() if on_disk else endpoint).generate(LETTERS) == list("ABCDEFGH")
    assert len(server.bodies) == 9


def test_a_prompt_that_the_server_rejects_is_named(server, endpoint):
    server.script = lambda body: (400, {"error": "Too long"}) if body["messages"] == LETTERS[6] else echo(body)
    with pytest.raises(InputError, match=r"failed on prompt 6: .*Too long"):
        endpoint.generate(LETTERS)


def test_a_line_cut_short_costs_one_reply(server, endpoint, tmp_path):
    server.script = lambda body: said("é\n\u2028", top={"A": -1.0})
    whole = endpoint.resumable(tmp_path).complete(LETTERS)
    path = tmp_path / "replies.jsonl"
    path.write_bytes(path.read_bytes()[:-9])
    for _ in range(2):
        assert endpoint.resumable(tmp_path).complete(LETTERS) == whole
    assert len(server.bodies) == 9
    path.write_text('{"version": 2}')
    with pytest.raises(InputError, match="format version 2"):
        endpoint.resumable(tmp_path)


def test_whatever_decides_a_reply_is_in_its_label(server, endpoint, tmp_path):
    changes = [{}, {"max_new_tokens": 9}, {"temperature": 1}, {"seed": 1}, {"think": False}, {"stop": ["."]}]
    for change in changes:
        endpoint.resumable(tmp_path).generate(chats("a"), **change)
    others = [Endpoint("other", server.url), Endpoint("served", f"{server.url}/b")]
    for other in [*others, Endpoint("served", server.url, options={"top_k": 1}), endpoint]:
        other.resumable(tmp_path).generate(chats("a"))
    assert len(server.bodies) == len(changes) + 3


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (b"<html>", "not JSON"),
        ({"error": {"message": "Overloaded"}}, "Overloaded"),
        ({"choices": [{"message": "Yes"}]}, "not in the form"),
        (said("Half", "abort"), "gave up"),
        ((404, {}), "/v1"),
        ((307, {}), "redirects"),
    ],
)
def test_a_broken_answer_is_an_error_and_is_not_kept(server, endpoint, response, cause):
    server.script = lambda _: response
    with pytest.raises(InputError, match=cause):
        endpoint.generate(chats("a"))
    server.script = echo
    assert endpoint.generate(chats("a")) == ["A"]


def test_it_works_inside_a_running_event_loop(endpoint):
    async def cell():
        return endpoint.generate(chats("a"))

    assert asyncio.run(cell()) == ["A"]


def test_an_interrupt_does_not_wait_for_the_server(server):
    released = threading.Event()

    def script(body):
        if len(server.bodies) == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            released.wait(20)
        return echo(body)

    server.script, endpoint = script, Endpoint("served", server.url, concurrency=1)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores the signal
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        endpoint.generate(LETTERS)
    signal.signal(signal.SIGINT, before)
    assert time.monotonic() - start < 10
    released.set()
    assert endpoint.generate(LETTERS) == list("ABCDEFGH")
    assert len(server.bodies) == 9


def test_what_is_meant_for_openai_goes_to_no_other_server(server, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Key: {KEY}\nauthorization: Bearer {KEY}")
    Endpoint("served", server.url).generate(chats("a"))
    assert KEY not in str(server.headers[0])
    Endpoint("served", server.url, key_variable="OPENAI_API_KEY").generate(chats("a"))
    assert server.headers[1].get_all("Authorization") == [f"Bearer {KEY}"]


def test_each_host_has_its_own_variable(server, endpoint, monkeypatch):
    server.script = lambda body: echo(body) if server.headers[-1]["Authorization"] == f"Bearer {KEY}" else (401, {})
    monkeypatch.setenv("IMPLICIT_KEY_EXAMPLE_COM", KEY)
    with pytest.raises(InputError, match="no key was sent; put it in IMPLICIT_KEY_127_0_0_1"):
        endpoint.generate(chats("a"))
    monkeypatch.setenv("IMPLICIT_KEY_127_0_0_1", KEY)
    assert endpoint.generate(chats("a")) == ["A"]


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_a_key_that_the_server_echoes_is_written_nowhere(server, monkeypatch, tmp_path, status):
    monkeypatch.setenv("SERVER_KEY", f"{KEY}\n")
    server.script = lambda _: (status, said(KEY) if status == 200 else {"error": {"message": f"{'.' * 285}{KEY}"}})
    endpoint = Endpoint("served", server.url, key_variable="SERVER_KEY", retries=0).resumable(tmp_path)
    try:
        shown = repr(endpoint.complete(chats("a")))
    except InputError as error:
        shown = "".join(traceback.format_exception(error))
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "[key]" in shown or "denied access" in shown
    stored = (tmp_path / "replies.jsonl").read_text()
    assert KEY[:10] not in shown + stored + repr(endpoint) + repr(vars(endpoint)) + json.dumps(endpoint.describe())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda url: {"url": url.replace("//", f"//me:{KEY}@")}, "no password"),
        (lambda url: {"url": f"{url}?key={KEY}"}, "no query"),
        (lambda url: {"url": url.removeprefix("http://")}, "must look like"),
        (lambda url: {"key_variable": KEY}, "must name an environment variable"),
        (lambda url: {"key_variable": "UNSET_KEY"}, "Set the environment variable UNSET_KEY"),
        (lambda url: {"concurrency": 0}, "at least 1"),
    ],
)
def test_bad_settings_are_refused_without_being_repeated(server, change, cause):
    with pytest.raises(InputError, match=cause) as caught:
        Endpoint("served", **{"url": server.url} | change(server.url))
    assert KEY not in str(caught.value)


def test_a_missing_client_says_what_to_install(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match=r"implicit-gap\[openai\]"):
        Endpoint("served", server.url)


def test_the_inside_needs_local_weights(endpoint):
    for method in (endpoint.activations, endpoint.apply):
        with pytest.raises(InputError, match="needs local weights"):
            method(["a"])
