"""What an endpoint answered, and the record that saves asking twice."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from implicit.engine.endpoint_client import EndpointError, Json
from implicit.engine.model import Completion
from implicit.errors import InputError

VERSION = 1


@dataclass(frozen=True)
class Reply(Completion):
    refused: bool = False  # the server marked it as a refusal, or its content filter stopped it
    calls: tuple[tuple[str, str], ...] = ()  # each tool's name, and its arguments as written
    top: tuple[tuple[str, float], ...] = ()  # the likeliest first tokens, with their log-probabilities
    prompt_tokens: int | None = None

    def ended_at(self, stops: Sequence[str]) -> "Reply":
        """Some servers leave the stop string in the text."""
        ends = [self.text.index(stop) for stop in stops if stop in self.text]
        return replace(self, text=self.text[: min(ends)], cut_off=False) if ends else self


def read_reply(response: Json) -> Reply:
    try:
        choice = response["choices"][0]
        message, ending = choice.get("message") or {}, choice.get("finish_reason")
        if ending in ("error", "abort") or not (message or "text" in choice or ending == "content_filter"):
            raise EndpointError("it gave up on a reply")
        text = "" + (message.get("content") or message.get("refusal") or choice.get("text") or "")
        if reasoning := message.get("reasoning_content") or message.get("reasoning"):
            # As with a local model, a block that was cut off stays open.
            text = "<think>" + reasoning + ("" if ending == "length" and not text else f"</think>{text}")
        functions = [call["function"] for call in message.get("tool_calls") or ()]
        return Reply(
            text,
            cut_off=ending in ("length", "content_filter"),
            refused=ending == "content_filter" or bool(message.get("refusal")),
            calls=tuple((str(function["name"]), _as_text(function.get("arguments"))) for function in functions),
            top=_top_tokens(choice.get("logprobs") or {}),
            prompt_tokens=(response.get("usage") or {}).get("prompt_tokens"),
        )
    except EndpointError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError):
        raise EndpointError("its answer is not in the form of OpenAI's API") from None


def _as_text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments or {})


def _top_tokens(logprobs: Json) -> tuple[tuple[str, float], ...]:
    if logprobs.get("content"):
        pairs = [(entry["token"], entry["logprob"]) for entry in logprobs["content"][0].get("top_logprobs") or ()]
    else:  # the form for plain text
        pairs = list((logprobs.get("top_logprobs") or [{}])[0].items())
    # Servers write -9999 or null where they have no number.
    known = [(str(token), float(value)) for token, value in pairs if value is not None and value > -9999]
    return tuple(sorted(known, key=lambda pair: -pair[1]))


class Record:
    """Finished replies by label: in memory, and with a folder also in a file that only grows."""

    def __init__(self, folder: Path | None = None) -> None:
        self.replies: dict[str, Reply] = {}
        self._path = folder / "replies.jsonl" if folder else None
        if self._path:
            self._append("")  # so that a folder that cannot be written fails before anything is paid for
            with self._path.open("rb") as lines:
                for line in lines:
                    self._recall(line)

    def add(self, label: str, reply: Reply) -> None:
        self.replies[label] = reply
        # The line break comes first, so that a line cut short by a kill spoils no other.
        self._append("\n" + json.dumps({"version": VERSION, "label": label, "reply": asdict(reply)}))

    def _append(self, text: str) -> None:
        if self._path is None:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(text.encode())
        except OSError as error:
            raise InputError(f"Cannot write to {self._path.parent}: {error.strerror}.") from error

    def _recall(self, line: bytes) -> None:
        try:
            entry = json.loads(line)
            if (version := entry["version"]) <= VERSION:
                fields = entry["reply"]
                pairs = {name: tuple(map(tuple, fields[name])) for name in ("calls", "top")}
                self.replies.setdefault(entry["label"], Reply(**fields | pairs))
                return
        except (LookupError, TypeError, ValueError):
            return  # a damaged line's reply is asked for again
        raise InputError(f"{self._path} has format version {version}, but this package reads up to {VERSION}.")
