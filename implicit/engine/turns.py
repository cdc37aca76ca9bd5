"""How a chat template ends the assistant's turn, and where in the turn its answer belongs."""

from dataclasses import dataclass, replace
from typing import Any, Self

from jinja2 import TemplateError

FINAL_CHANNEL = "<|channel|>final<|message|>"  # where gpt-oss writes its answer

_ANSWER, _NEXT = "An answer.", "The next question."
_TURNS = [("user", "Hello."), ("assistant", _ANSWER), ("user", _NEXT)]


@dataclass(frozen=True)
class TurnEnd:
    """What follows an answer: a token of its own if there is one, and otherwise a text such as `USER:`."""

    token: int | None = None
    text: str = ""
    has_channels: bool = False  # the model reasons in one channel and answers in another
    awaits_answer: bool = False  # so the token may also end the reasoning that comes first

    @classmethod
    def of(cls, tokenizer: Any) -> Self:
        if not tokenizer.chat_template:
            return cls(text="\nUser:")  # as the plain transcript has it
        messages = [{"role": role, "content": content} for role, content in _TURNS]
        try:
            before, _, after = tokenizer.apply_chat_template(messages, tokenize=False).rpartition(_ANSWER)
        except (TemplateError, ValueError):
            return cls()
        between = after.partition(_NEXT)[0].strip() if before and _NEXT in after else ""
        added = {token.content: number for number, token in tokenizer.added_tokens_decoder.items()}
        first = max((content for content in added if between.startswith(content)), key=len, default="")
        text = "" if first else between.partition("\n")[0]
        return cls(added.get(first), text, has_channels=before.endswith(FINAL_CHANNEL))

    def after(self, text: str, is_chat: bool) -> Self:
        """For a reply to the prompt with this text. Plain text has no turns, so no ordinary words end it."""
        is_in_final = text.rfind(FINAL_CHANNEL) > text.rfind("<|start|>")
        return replace(self, text=self.text if is_chat else "", awaits_answer=self.has_channels and not is_in_final)
