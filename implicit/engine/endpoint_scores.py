"""Options' log-probabilities, from the likeliest first tokens that a server lists."""

from collections.abc import Sequence
from math import nan

from implicit.engine.endpoint_replies import Reply
from implicit.engine.rendering import THINKING_BLOCKS
from implicit.errors import NoLogprobs


def no_logprobs(cause: str) -> NoLogprobs:
    return NoLogprobs(f"Options cannot be scored at this endpoint: {cause}. Use written answers instead.")


def option_scores(replies: Sequence[Reply], options: Sequence[Sequence[str]]) -> list[list[float]]:
    """A number only where a listed token is the whole option, as the chain rule then has one term. Else NaN."""
    tops = [dict(reversed(reply.top)) for reply in replies]  # of two tokens with one text, the likelier stays
    whole = {token for top in tops for token in top}
    for reply, row in zip(replies, options, strict=True):
        _require_one_token(reply, {option for option in row if option not in whole})
    return [[top.get(option, nan) for option in row] for top, row in zip(tops, options, strict=True)]


def require_scores(reply: Reply) -> None:
    if not reply.top and not reply.refused:
        raise no_logprobs("the server gives no log-probabilities")
    if reply.text.lstrip().startswith(tuple(THINKING_BLOCKS)) or (reply.top and reply.top[0][0] in THINKING_BLOCKS):
        raise no_logprobs("the model thinks before it answers")


def _require_one_token(reply: Reply, unseen: set[str]) -> None:
    """Signs that an option never listed takes several tokens: its first word, or the start of two, is a listed token.

    So is any start of it that is the likeliest token. A lesser "Y" beside an unlisted "Yes" shows nothing.
    """
    for rank, (token, _) in enumerate(reply.top):
        begun = sorted(option for option in unseen if token.strip() and option.startswith(token))
        if begun and (rank == 0 or len(begun) > 1 or begun[0][len(token)].isspace()):
            raise no_logprobs(f"it scores one token, and {token!r} is only the start of {begun[0]!r}")
