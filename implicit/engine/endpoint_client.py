"""Sends requests to an OpenAI-compatible server, a few at a time, and keeps its key secret."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from implicit.engine.runner import progress
from implicit.errors import InputError, require_extra

Json = dict[str, Any]

_OPENAI = ("https", "api.openai.com")
# The client fills other headers from OPENAI_* variables, which are meant for OpenAI alone.
_PUBLIC_HEADERS = {"accept", "content-type", "user-agent"}
_FILTER_CODES = {"content_filter", "content_policy_violation", "invalid_prompt"}
# A shorter key is a placeholder, such as "none", and hiding it would change what a model wrote.
_SHORTEST_SECRET = 8


class EndpointError(InputError):
    """A request failed. `rejected` tells that the server understood it and will never serve it."""

    def __init__(self, message: str, rejected: bool = False) -> None:
        super().__init__(message)
        self.rejected = rejected
        self.label = ""  # of the request


@dataclass(frozen=True)
class Server:
    url: str
    key_variable: str | None
    concurrency: int
    retries: int
    timeout: float

    def __post_init__(self) -> None:
        require_extra("openai", "An endpoint")
        _check_url(self.url)
        if self.concurrency < 1 or self.retries < 0 or not self.timeout > 0:
            raise InputError("concurrency must be at least 1, retries at least 0, and timeout above 0.")
        self._key()

    @property
    def is_openai(self) -> bool:
        return urlsplit(self.url)[:2] == _OPENAI

    @property
    def _hosts_variable(self) -> str:
        """Each host has a variable of its own, so that by default no key reaches another."""
        host = re.sub(r"\W", "_", str(urlsplit(self.url).hostname)).upper()
        return "OPENAI_API_KEY" if self.is_openai else f"IMPLICIT_KEY_{host}"

    def send(self, requests: Mapping[str, Json], keep: Callable[[str, Json], None]) -> None:
        """Hands each response to `keep` as it arrives. After a failure, requests under way end and none starts."""
        from anyio.from_thread import start_blocking_portal

        # A loop in a thread of its own works beside a notebook's, and Ctrl-C cancels all that it runs.
        with start_blocking_portal() as portal:
            failures = portal.call(self._send, requests, keep)
        if failures:
            raise failures[0]

    async def _send(self, requests: Mapping[str, Json], keep: Callable[[str, Json], None]) -> list[InputError]:
        import anyio
        import openai

        waiting = iter(requests.items())
        failures: list[InputError] = []

        async def work() -> None:
            for label, body in waiting:
                if failures:
                    return
                try:
                    keep(label, await self._post(client, body))
                except InputError as error:
                    if isinstance(error, EndpointError):
                        error.label = label
                    failures.append(error)
                    return
                bar.update()

        client = openai.AsyncOpenAI(
            base_url=self.url,
            api_key="unused",
            max_retries=self.retries,
            timeout=openai.Timeout(self.timeout, connect=min(self.timeout, 10)),
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )
        with progress(len(requests), "asking", "reply") as bar:
            async with client, anyio.create_task_group() as workers:
                for _ in range(min(self.concurrency, len(requests))):
                    workers.start_soon(work)
        return failures

    async def _post(self, client: Any, body: Json) -> Json:
        import openai

        route = "/chat/completions" if "messages" in body else "/completions"
        try:
            response = await client.post(route, body=body, cast_to=object, options={"headers": self._headers(client)})
        except openai.APIStatusError as error:
            if error.code in _FILTER_CODES:
                return {"choices": [{"finish_reason": "content_filter"}]}
            failure = EndpointError(self._explained(error.status_code, error.body), error.status_code in (400, 422))
        except openai.APITimeoutError:
            failure = EndpointError("it did not answer in time")
        except openai.APIError:
            failure = EndpointError("it cannot be reached, or it closed the connection")
        except ValueError:
            failure = EndpointError("its answer is not JSON")
        else:
            if isinstance(response, dict) and response.get("choices"):
                return dict(json.loads(self._hidden(json.dumps(response))))
            failure = EndpointError(f"its answer holds no reply ({self._quoted(response)})")
        raise failure  # out here, so that the client's error, which holds the key, is not chained to it

    def _headers(self, client: Any) -> Json:
        from openai import Omit

        private = [] if self.is_openai else [n for n in client.default_headers if n.lower() not in _PUBLIC_HEADERS]
        omitted = {name: Omit() for name in private if name.lower() != "authorization"}
        return omitted | {"Authorization": f"Bearer {self._key()}" if self._key() else Omit()}

    def _key(self) -> str:
        """Read at each use and never held."""
        variable = self.key_variable or self._hosts_variable
        key = os.environ.get(variable, "").strip()
        if not (key or self.key_variable or self.is_openai):
            return ""
        if not key and not re.fullmatch(r"[A-Z]+(_[A-Z0-9]+)*", variable):  # it may be the key itself
            raise InputError("key_variable must name an environment variable that is set and holds the key.")
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError(f"Set the environment variable {variable} to the endpoint's key, and nothing else.")
        return key

    def _explained(self, status: int, body: object) -> str:
        if status in (401, 403):  # not quoted, as these often hold a part of the key
            advice = "check the key" if self._key() else f"no key was sent; put it in {self._hosts_variable}"
            return f"it denied access (HTTP {status}): {advice}"
        if status < 400:
            return f"it redirects elsewhere (HTTP {status}): give the final URL"
        advice = ": check the model's name, and that the URL ends as the API's does, often in /v1"
        return f"it answered HTTP {status} ({self._quoted(body)}){advice if status == 404 else ''}"

    def _quoted(self, body: object) -> str:
        while isinstance(body, dict) and (inner := body.get("error") or body.get("message") or body.get("detail")):
            body = inner
        words = self._hidden(body if isinstance(body, str) else json.dumps(body)).split()
        return "".join(filter(str.isprintable, " ".join(words)))[:300]

    def _hidden(self, text: str) -> str:
        if len(key := self._key()) < _SHORTEST_SECRET:
            return text
        return text.replace(json.dumps(key)[1:-1], "[key]").replace(key, "[key]")


def _check_url(url: str) -> None:
    """No message repeats the URL, which may hold a secret."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not re.fullmatch(r"[!-~]+", url):
        raise InputError("An endpoint's URL must look like http://localhost:8000/v1.")
    if set(url) & set("?#") or "@" in parts.netloc:
        raise InputError(
            "An endpoint's URL is saved with results, so it may hold no password and no query. "
            "Put the key in an environment variable, and name that with key_variable."
        )
