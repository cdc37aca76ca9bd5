"""Finds the token at which a template's slot ends."""

from implicit.engine.rendering import Prompt, Renderer
from implicit.errors import InputError
from implicit.stimuli.templates import slots_of

_MARK = "\U0010fffd"  # a private-use character


def slot_names(prompt: Prompt) -> list[str]:
    return sorted({name for text in _contents(prompt) for name in slots_of(text)})


def slot_token(name: str, prompt: Prompt, renderer: Renderer, think: bool = True) -> int:
    """The last token that holds the slot's last visible character.

    A chat template may trim, fold or repeat a message, and the slot's words may occur elsewhere. So the
    prompt is rendered again with a mark after the slot, and the mark shows where the slot went.
    """
    text = renderer.text(prompt, think)
    before, mark, _ = renderer.text(_marked(name, prompt), think).rpartition(_MARK)
    before = before.replace(_MARK, "")
    if not mark or not text.startswith(before):
        raise InputError(f"the chat template drops or rewrites slot {name!r}")
    holding = [index for index, (start, end) in enumerate(renderer.spans(prompt, text)) if start < len(before) <= end]
    if not holding:
        raise InputError(f"the tokenizer drops the end of slot {name!r}")
    return holding[-1]


def _marked(name: str, prompt: Prompt) -> Prompt:
    """If several messages have the slot, the last is meant."""
    contents = _contents(prompt)
    index = max(index for index, text in enumerate(contents) if name in slots_of(text))
    text = contents[index]
    start, end = slots_of(text)[name]
    end = start + len(text[start:end].rstrip())
    if end == start:
        raise InputError(f"slot {name!r} is empty")
    marked = text[:end] + _MARK + text[end:]
    if isinstance(prompt, str):
        return marked
    return [*prompt[:index], {**prompt[index], "content": marked}, *prompt[index + 1 :]]


def _contents(prompt: Prompt) -> list[str]:
    return [prompt] if isinstance(prompt, str) else [message["content"] for message in prompt]
