"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def said(content, ending="stop", top=None, prompt_tokens=None, **message):
    """A response in the chat form. `top` gives the first token's likeliest values."""
    listed = [{"token": token, "logprob": value} for token, value in (top or {}).items()]
    choice = {
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": ending,
        "logprobs": {"content": [{"top_logprobs": listed}]} if top else None,
    }
    return {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}}


def echo(body):
    return said(body["messages"][-1]["content"].upper())


def chats(*texts):
    return [[{"role": "user", "content": text}] for text in texts]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append(self.headers)
        answer = self.server.script(body)
        status, content = answer if isinstance(answer, tuple) else (200, answer)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", "/moved")
            self.end_headers()
            self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(script=echo):
    """`script` takes a request's body, and gives a response, or a status and a response."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.bodies, server.headers = script, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
