"""A model behind an OpenAI-compatible server."""

import copy
import hashlib
import json
import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn, Self

import torch
from jaxtyping import Float
from torch import Tensor

from implicit.engine.endpoint_client import EndpointError, Json, Server
from implicit.engine.endpoint_replies import Record, Reply, read_reply
from implicit.engine.endpoint_scores import no_logprobs, option_scores, require_scores
from implicit.engine.model import Completion, list_options
from implicit.engine.rendering import Prompt, checked_messages, list_prompts, naming_prompt, split_tools
from implicit.engine.transcription import list_stops
from implicit.errors import InputError
from implicit.files.kept_work import require_own_replies

_log = logging.getLogger(__name__)

_TOP_TOKENS = 20  # the most that OpenAI and vLLM list
_SUSPECT_REPEATS = 8
_QUESTION = {"role": "user", "content": "Name a colour."}
_OPENING = {"role": "assistant", "content": "The"}


class Endpoint:
    """Stands in for `Model` wherever no activations are needed. `name` is the model's name on the server.

    `key_variable` names the environment variable that holds the key. By default it is the host's own:
    OPENAI_API_KEY for OpenAI, and IMPLICIT_KEY_EXAMPLE_COM for example.com. `options` are fields for every
    request, and None removes a field.
    """

    def __init__(
        self,
        name: str,
        url: str,
        *,
        key_variable: str | None = None,
        concurrency: int = 8,
        retries: int = 4,
        timeout: float = 600.0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(name, str) or not name.strip() or "://" in name or not isinstance(url, str):
            raise InputError("An endpoint needs the model's name on the server, and then the server's URL.")
        self._server = Server(url.strip().rstrip("/"), key_variable, concurrency, retries, timeout)
        self.name, self.url = name, self._server.url
        try:
            self.options: Json = json.loads(json.dumps(dict(options or {})))
        except (TypeError, ValueError):
            raise InputError("An endpoint's options must be a mapping that can be written as JSON.") from None
        self._record = Record()

    def __repr__(self) -> str:
        return f"Endpoint({self.name!r}, {self.url!r})"

    def describe(self) -> dict[str, Any]:
        """What it takes to ask the same again. The server decides which weights the name stands for."""
        return {"name": self.name, "backend": "endpoint", "url": self.url, "options": self.options, "edits": []}

    def resumable(self, folder: str | PathLike[str]) -> Self:
        """This endpoint, keeping each finished reply in `folder`, under a digest of the URL and the request."""
        require_own_replies(Path(folder).expanduser())
        kept = copy.copy(self)
        kept._record = Record(Path(folder).expanduser().absolute())
        return kept

    def activations(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(f"Reading activations needs local weights, and {self.name} is an endpoint.")

    def apply(self, *_: Any) -> NoReturn:
        raise InputError(f"Editing a model needs local weights, and {self.name} is an endpoint.")

    def generate(
        self,
        prompts: Iterable[Prompt],
        max_new_tokens: int = 64,
        temperature: float = 0.0,
        seed: int = 0,
        think: bool = True,
        stop: Sequence[str] = (),
    ) -> list[str]:
        return [reply.text for reply in self.complete(prompts, max_new_tokens, temperature, seed, think, stop)]

    def complete(
        self,
        prompts: Iterable[Prompt],
        max_new_tokens: int = 64,
        temperature: float = 0.0,
        seed: int = 0,
        think: bool = True,
        stop: Sequence[str] = (),
    ) -> list[Completion]:
        """A `Reply` to each prompt. A repeated prompt is another sample, with a seed of its own."""
        if max_new_tokens < 1 or not 0 <= temperature < float("inf"):
            raise InputError("max_new_tokens must be at least 1, and temperature at least 0.")
        stops = list_stops(stop)
        bodies = self._bodies(list_prompts(prompts), max_new_tokens, temperature, think)
        trial = None
        if any(map(_opening, bodies)) and not (trial := self._continued()):
            raise InputError(f"{self!r} cannot continue an assistant's message. End each prompt with the user's.")
        labels = [_digest(body) for body in bodies]
        seen: Counter[str] = Counter()
        for body, label in zip(bodies, labels, strict=True):
            seen[label] += 1
            body.update(seed=int(_digest([int(seed), label, seen[label]]), 16) % 2**31, stop=stops or None)
        replies = self._ask(bodies)
        if trial and trial.text.startswith(_OPENING["content"]):  # llama.cpp repeats the opening
            replies = [replace(r, text=r.text.removeprefix(_opening(b))) for r, b in zip(replies, bodies, strict=True)]
        varied = len({(label, reply.text) for label, reply in zip(labels, replies, strict=True)}) > len(seen)
        if temperature and max(seen.values()) >= _SUSPECT_REPEATS and not varied:
            _log.warning("Every sample of each prompt is the same. Check that %r heeds the temperature.", self)
        return [reply.ended_at(stops) for reply in replies]

    def logprobs(
        self, prompts: Iterable[Prompt], continuations: Iterable[str] | Iterable[Sequence[str]]
    ) -> Float[Tensor, "prompt continuation"]:
        """The log-probability of each one-token continuation, and NaN where the server does not list it."""
        bodies = self._bodies(list_prompts(prompts), 1, 0.0, think=False)
        options = list_options(continuations, len(bodies))
        if any(map(_opening, bodies)) and not self._continued():
            raise no_logprobs("the server cannot continue an assistant's message")
        for body in bodies:
            body |= {"logprobs": True, "top_logprobs": _TOP_TOKENS} if "messages" in body else {"logprobs": _TOP_TOKENS}
        try:
            require_scores(self._ask(bodies[:1])[0])
        except EndpointError as error:
            if error.rejected:
                raise no_logprobs(str(error).rstrip(".")) from None
            raise
        return torch.tensor(option_scores(self._ask(bodies), options), dtype=torch.float32)

    def _bodies(self, prompts: Sequence[Prompt], max_new_tokens: int, temperature: float, think: bool) -> list[Json]:
        bodies = []
        for number, prompt in enumerate(prompts):
            with naming_prompt(number):
                body = {"prompt": prompt} if isinstance(prompt, str) else self._chat(prompt, think)
            limit = "max_completion_tokens" if self._server.is_openai and "messages" in body else "max_tokens"
            bodies.append(body | {limit: int(max_new_tokens), "temperature": float(temperature), "top_p": 1.0})
        return bodies

    def _chat(self, prompt: Prompt, think: bool) -> Json:
        messages, tools = split_tools(checked_messages(prompt))
        if len(messages) > 1 and messages[-1] == {"role": "assistant", "content": ""}:
            messages = messages[:-1]
        body: Json = {"messages": messages, "tools": tools}
        if messages[-1]["role"] == "assistant":
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        if not think and not self._server.is_openai:
            body["chat_template_kwargs"] = {"enable_thinking": False}
        return body

    def _continued(self) -> Reply | None:
        """The reply to a one-token opening, if that adds one token to the prompt. Closing the turn adds several."""
        try:
            plain, opened = self._ask(self._bodies([[_QUESTION], [_QUESTION, _OPENING]], 1, 0.0, think=False))
        except EndpointError as error:
            if error.rejected:
                return None
            raise
        return opened if plain.prompt_tokens and opened.prompt_tokens == plain.prompt_tokens + 1 else None

    def _ask(self, bodies: Sequence[Json]) -> list[Reply]:
        merged = ({"model": self.name, **body, **self.options} for body in bodies)
        requests = [{field: value for field, value in body.items() if value is not None} for body in merged]
        labels = [_digest([self.url, request]) for request in requests]
        replies = self._record.replies
        missing = {label: request for label, request in zip(labels, requests, strict=True) if label not in replies}
        try:
            if missing:
                self._server.send(missing, lambda label, response: self._record.add(label, read_reply(response)))
        except EndpointError as error:
            done = sum(label in replies for label in labels)
            kept = f" {done} of {len(labels)} replies are kept: run again to ask for the rest." if done else ""
            which = f" on prompt {labels.index(error.label)}" if error.rejected and len(labels) > 1 else ""
            raise EndpointError(f"{self.name} at {self.url} failed{which}: {error}.{kept}", error.rejected) from None
        return [replies[label] for label in labels]


def _opening(body: Json) -> str:
    """The start of the assistant's turn that a request asks to continue, if any."""
    return str(body["messages"][-1]["content"]) if "continue_final_message" in body else ""


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
