"""The formats in which models set their reasoning apart. Each reader gives the reasoning and the answer."""

import re

# The marks that open and close a block of reasoning. The last pair is Gemma 4's.
_BLOCKS = {
    "<think>": "</think>",
    "[THINK]": "[/THINK]",
    "<thinking>": "</thinking>",
    "<seed:think>": "</seed:think>",
    "<|channel>": "<channel|>",
}
_BLOCK_MARK = re.compile(f"({'|'.join(map(re.escape, [*_BLOCKS, *_BLOCKS.values()]))})")
_GEMMA_CHANNEL_NAME = re.compile(r"(?<=<\|channel>)thought")

_HARMONY_MARK = re.compile(r"<\|(?:channel|message|return)\|>|<\|start\|>assistant")
_HARMONY_END = re.compile(r"<\|(?:end|return|call|start)\|>")
# What is left of the marks when a server drops every special token: "analysisHmm.assistantfinalYes".
_BARE_HARMONY = re.compile(r"\s*analysis(?=[A-Z])")
_BARE_FINAL = "assistantfinal"


def is_harmony(text: str) -> bool:
    return bool(_HARMONY_MARK.search(text) or _BARE_HARMONY.match(text)) or _BARE_FINAL in text


def split_harmony(text: str) -> tuple[str, str]:
    """The format of gpt-oss. The answer is the first message in the channel `final`, and all before it is reasoning."""
    if not _HARMONY_MARK.search(text):
        reasoning, _, answer = text.partition(_BARE_FINAL)
        return reasoning.strip().removeprefix("analysis"), answer
    opening, *messages = text.split("<|channel|>")
    if not messages and "<|start|>" not in opening:
        # The prompt opened the final channel.
        return "", _body(opening.split("<|message|>", 1)[-1])
    thoughts = [opening.split("<|message|>", 1)[-1]]
    answer = ""
    for message in messages:
        header, _, content = message.partition("<|message|>")
        if header.strip().startswith("final"):
            answer = _body(content)
            break
        thoughts.append(content)
    return _joined([_thought(thought) for thought in thoughts]), answer


def split_blocks(text: str) -> tuple[str, str]:
    """Formats with a pair of marks. A closing mark alone ends a block that the prompt opened."""
    pieces = _BLOCK_MARK.split(_GEMMA_CHANNEL_NAME.sub("", text))
    marks = ["", *pieces[1::2], ""]
    thoughts, answer = [], ""
    for piece, mark_before, mark_after in zip(pieces[::2], marks, marks[1:], strict=False):
        if mark_before in _BLOCKS or (not mark_before and mark_after in _BLOCKS.values()):
            thoughts.append(piece)
        elif piece.strip():
            thoughts.append(answer)
            answer = piece
    return _joined(thoughts), answer.partition("<turn|>")[0]


def _body(content: str) -> str:
    return _HARMONY_END.split(content, maxsplit=1)[0]


def _thought(content: str) -> str:
    """Without `<|end|>` and `<|start|>`, the next message's role is left at the end of this one."""
    body = _body(content)
    return body.removesuffix("assistant") if "<|start|>" not in content and body == content else body


def _joined(thoughts: list[str]) -> str:
    return "\n".join(thought.strip() for thought in thoughts if thought.strip())
