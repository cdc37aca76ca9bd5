"""Lets a model, local or at an endpoint, call tools before it answers."""

import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from implicit.engine.endpoint import Endpoint
from implicit.engine.endpoint_client import EndpointError
from implicit.engine.endpoint_replies import Reply
from implicit.engine.model import Completion, Model
from implicit.engine.rendering import Prompt, Renderer, checked_messages, list_prompts, naming_prompt
from implicit.engine.tool_calls import Request, answer_of, read_arguments, written_requests
from implicit.engine.tree import shared_length
from implicit.errors import InputError

Message = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, str]  # each one's name and description; all are required, and `run` gets them as text
    run: Callable[..., str]

    def schema(self) -> dict[str, Any]:
        properties = {name: {"type": "string", "description": text} for name, text in self.parameters.items()}
        parameters = {"type": "object", "properties": properties, "required": list(properties)}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]
    result: str  # begins with "Error:" if the call could not be carried out


@dataclass(frozen=True)
class Conversation(Completion):
    """The final reply. It is also `cut_off` if the model went on calling tools after it was told to answer."""

    calls: tuple[Call, ...] = ()
    earlier: tuple[str, ...] = ()  # what the model wrote in the turns before, with its reasoning
    refused: bool = False


_TRIAL_TOOL = Tool("look_up_code", "Gives the code of a door.", {"door": "The door's colour."}, lambda door: "4817")
_TRIAL_PROMPT = [{"role": "user", "content": "Use your tool to look up the code of the red door."}]


def can_call_tools(target: Model | Endpoint) -> bool:
    """Whether a local model's template offers tools in a form that can be read, or an endpoint makes a trial call."""
    prompt = _offering(_TRIAL_PROMPT, [_TRIAL_TOOL])
    if not isinstance(target, Endpoint):
        try:
            return _renders_tools(target.renderer, prompt)
        except InputError:
            return False
    try:
        reply = target.complete([prompt], max_new_tokens=512, think=False)[0]
    except EndpointError as error:
        if error.rejected:
            return False
        raise
    return any(request.name == _TRIAL_TOOL.name for request in _requests(reply))


def converse(
    target: Model | Endpoint,
    prompts: Iterable[Prompt],
    tools: Sequence[Sequence[Tool]],
    max_new_tokens: int = 256,
    temperature: float = 0.0,
    seed: int = 0,
    max_calls: int = 4,
) -> list[Conversation]:
    """Carries on each conversation, with its own list of tools, until the model replies without a call.

    `max_new_tokens` holds for each turn. A resumed run calls the tools again, so they should give the same results.
    """
    prompts = list_prompts(prompts)
    if len(tools) != len(prompts) or not all(isinstance(offered, Sequence) for offered in tools):
        raise InputError("Give one list of tools for each prompt.")
    exchanges = []
    for number, (prompt, offered) in enumerate(zip(prompts, tools, strict=True)):
        with naming_prompt(number):
            exchanges.append(_Exchange(prompt, offered, max_calls))
    turn = 0
    while waiting := [exchange for exchange in exchanges if exchange.outcome is None]:
        # One seed for all turns would reuse the random numbers of the first.
        turn_seed = zlib.crc32(f"{seed} {turn}".encode()) if turn else seed
        replies = target.complete([exchange.messages for exchange in waiting], max_new_tokens, temperature, turn_seed)
        for exchange, reply in zip(waiting, replies, strict=True):
            exchange.take(reply)
        turn += 1
    return [exchange.outcome for exchange in exchanges if exchange.outcome]


class _Exchange:
    """One conversation under way."""

    def __init__(self, prompt: Prompt, tools: Sequence[Tool], max_calls: int) -> None:
        self.messages = _offering(prompt, tools)
        self.tools, self.max_calls = {tool.name: tool for tool in tools}, max_calls
        self.calls: list[Call] = []
        self.earlier: list[str] = []
        self.outcome: Conversation | None = None

    def take(self, reply: Completion) -> None:
        requests = _requests(reply) if self.tools else []
        refused = isinstance(reply, Reply) and reply.refused
        if not requests or reply.cut_off or refused or len(self.calls) > self.max_calls:
            cut_off = reply.cut_off or (bool(requests) and not refused)
            self.outcome = Conversation(reply.text, cut_off, tuple(self.calls), tuple(self.earlier), refused)
            return
        first = len(self.calls)
        for request in requests:
            self.calls.append(Call(request.name, request.arguments or {}, self._result(request)))
        made = {f"call{number:05}": call for number, call in enumerate(self.calls[first:], first)}
        said: Message = {"role": "assistant", "content": reply.text}
        results = [{"role": "tool", "content": call.result} for call in made.values()]
        if isinstance(reply, Reply) and reply.calls:  # the server took the calls out of the text
            said = {"role": "assistant", "content": answer_of(reply.text)}
            said["tool_calls"] = [_sent(label, call.name, json.dumps(call.arguments)) for label, call in made.items()]
            results = [result | {"tool_call_id": label} for result, label in zip(results, made, strict=True)]
        self.earlier.append(reply.text)
        self.messages = [*self.messages, said, *results]

    def _result(self, request: Request) -> str:
        if len(self.calls) >= self.max_calls:
            return "Error: no more tool calls are allowed. Give your answer now."
        if request.arguments is None:
            return "Error: the call could not be read. It needs a tool's name, and its arguments as a JSON object."
        if (tool := self.tools.get(request.name)) is None:
            return f"Error: there is no tool {request.name!r}. The tools are: {', '.join(self.tools)}."
        if request.arguments.keys() != tool.parameters.keys():
            return f"Error: {tool.name} takes these arguments: {', '.join(tool.parameters) or 'none'}."
        texts = {name: v if isinstance(v, str) else json.dumps(v) for name, v in request.arguments.items()}
        try:
            return tool.run(**texts)
        except (LookupError, ValueError, OSError) as error:
            return f"Error: {tool.name} failed ({type(error).__name__}: {error})."


def _offering(prompt: Prompt, tools: Sequence[Tool]) -> list[Message]:
    """The tools travel in the first message, so whatever stores or stands in for a model sees them as prompt."""
    if isinstance(prompt, str) or checked_messages(prompt)[-1]["role"] == "assistant":
        raise InputError("tools need chat messages that leave the next turn to the assistant")
    messages = [dict(message) for message in prompt]
    if tools:
        messages[0]["tools"] = json.dumps([tool.schema() for tool in tools])
    return messages


def _requests(reply: Completion) -> list[Request]:
    if isinstance(reply, Reply) and reply.calls:
        return [Request(name, read_arguments(arguments)) for name, arguments in reply.calls]
    return written_requests(reply.text)


def _sent(label: str, name: str, arguments: object) -> Message:
    return {"id": label, "type": "function", "function": {"name": name, "arguments": arguments}}


def _renders_tools(renderer: Renderer, prompt: list[Message]) -> bool:
    """Whether the template shows a tool and its result, and writes a call in a form that can be read."""
    request = Request(_TRIAL_TOOL.name, {"door": "crimson"})
    said: Message = {"role": "assistant", "content": "I will look."}
    result = {"role": "tool", "content": "4817"}
    offered = renderer.text(prompt)
    if request.name not in offered or not all(
        message["content"] in renderer.text([*prompt, said, result]) for message in (said, result)
    ):
        return False
    called = renderer.text([*prompt, said | {"content": "", "tool_calls": [_sent("call00000", *request)]}, result])
    if "crimson" not in called:  # SmolLM3's template describes the form, and never writes it
        return "<tool_call>" in offered
    before = offered.rstrip().removesuffix("<think>")  # it would share "<t" with "<tool_call>"
    written = called[shared_length(list(map(ord, before)), list(map(ord, called))) :]
    return request in written_requests(written.partition(renderer.tokenizer.eos_token or "\0")[0])
