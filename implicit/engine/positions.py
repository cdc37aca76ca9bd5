"""The vocabulary of `at`: which tokens of a prompt are meant."""

from numbers import Integral

from implicit.engine.rendering import Prompt, Renderer, naming_prompt
from implicit.engine.slots import slot_names, slot_token
from implicit.errors import InputError

At = str | int


def select(at: At, number: int, prompt: Prompt, tokens: list[int], renderer: Renderer) -> range:
    length = len(tokens)
    if isinstance(at, Integral) and not isinstance(at, bool):
        if not -length <= int(at) < length:
            raise InputError(f"Prompt {number} has {length} tokens, so it has no token {at}.")
        return range(int(at) % length, int(at) % length + 1)
    if at == "last":
        return range(length - 1, length)
    if at == "all":
        return range(length)
    if at == "mean":
        # Models park a huge activation on the first token, which would swamp the rest.
        return range(min(1, length - 1), length)
    if at == "response":
        start = renderer.response_start(prompt, tokens)
        if start is None:
            raise InputError(f"Prompt {number} does not end with an assistant message, so it has no response.")
        if start == length:
            raise InputError(f"The chat template rewrites the response of prompt {number}, so it cannot be found.")
        return range(start, length)
    slots = slot_names(prompt)
    if at not in slots:
        known = f"one of its slots ({', '.join(slots)})" if slots else "a slot of a filled template (it has none)"
        raise InputError(
            f"Prompt {number} has no position {at!r}. Use 'last', 'mean', 'all', 'response', a token index or {known}."
        )
    with naming_prompt(number):
        token = slot_token(str(at), prompt, renderer)
    return range(token, token + 1)
