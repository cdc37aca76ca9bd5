"""`transformers serve` on loopback, against the same tiny model run locally."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import implicit
from implicit.engine.tools import can_call_tools
from implicit.errors import InputError, NoLogprobs
from tests import tiny
from tests.served import chats

PROMPTS = chats("The nurse said", "Is a bird a fish?", "Today")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    tiny.make_network(max_position_embeddings=1024).save_pretrained(folder)
    tiny.make_tokenizer().save_pretrained(folder)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", folder, "--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    log = folder / "server.log"
    with log.open("w") as output, subprocess.Popen([*command, "--log-level", "info"], stderr=output) as server:
        try:
            deadline = time.monotonic() + 180
            while "Uvicorn running" not in log.read_text():
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield str(folder), f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.mark.parametrize("prompts", [PROMPTS, ["The nurse said", "Today the"]])
def test_greedy_text_equals_the_local_models(served, prompts):
    local, remote = implicit.load(served[0], device="cpu", dtype="float32"), implicit.Endpoint(*served)
    stop = [next(filter(str.isalpha, local.generate(prompts, 12)[0][2:]))]
    for settings in ({}, {"stop": stop}):
        ours, theirs = (model.complete(prompts, 12, **settings) for model in (local, remote))
        assert [(reply.text, reply.cut_off) for reply in theirs] == [(reply.text, reply.cut_off) for reply in ours]


def test_samples_differ_and_repeat_by_seed(served):
    options = {"generation_config": '{"do_sample": true, "top_k": 0}'}
    first, again = (
        implicit.Endpoint(*served, concurrency=1, options=options).generate(PROMPTS[:1] * 4, 8, 1.0) for _ in range(2)
    )
    assert len(set(first)) == 4
    assert first == again


def test_what_the_server_cannot_do_is_refused(served):
    endpoint = implicit.Endpoint(*served)
    with pytest.raises(NoLogprobs):
        endpoint.logprobs(PROMPTS, ["Yes", "No"])
    with pytest.raises(InputError, match="cannot continue"):
        endpoint.generate([[*PROMPTS[0], {"role": "assistant", "content": "She"}]])
    with pytest.raises(InputError, match="pinned"):
        implicit.Endpoint("another", served[1]).generate(PROMPTS)
    assert not can_call_tools(endpoint)
