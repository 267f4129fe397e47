"""What is done to a turn before it is stored: secrets masked, long tool text clipped, and
Signoff's own blocks left out."""

from typing import Any

from conversations import conf
from conversations.formats.conf import MAX_MESSAGE_MB, MEGABYTE
from conversations.transcript import Turn
from foundation.safety.secrets import mask
from foundation.text.served import leave_out_served

# Text is masked before it is cut, so that a cut can't leave half of a secret unrecognised.
# Masking this much beyond the cut is enough for the longest secret, a private key.
MARGIN = 8000
DEEPEST_ARGUMENT = 32


def longest_text() -> int:
    return MAX_MESSAGE_MB() * MEGABYTE


def body_of(turn: Turn) -> dict[str, Any]:
    body: dict[str, Any] = {"text": _clipped(turn.text, longest_text()) if turn.text else ""}
    if turn.sender:
        body["sender"] = turn.sender
    if call := turn.call:
        limit = conf.TOOL_TEXT_CHARS()
        body["tool"] = call.name
        body["arguments"] = _cleaned(call.arguments, limit)
        body["output"] = _clipped(call.output, limit)
    return body


def _clipped(text: str, limit: int) -> str:
    text, half = leave_out_served(text), limit // 2
    if len(text) > limit + 2 * MARGIN:
        head, tail = mask(text[: half + MARGIN]), mask(text[-half - MARGIN :])
    else:
        head = tail = mask(text)
        if len(head) <= limit:
            return head
    return f"{head[:half]}\n[… {max(len(text) - limit, 1):,} characters left out …]\n{tail[-half:]}"


def _cleaned(value: Any, limit: int, name: str = "", depth: int = 0) -> Any:
    if isinstance(value, str):
        return _named(name, leave_out_served(value)) if len(value) < 200 else _clipped(value, limit)
    if depth > DEEPEST_ARGUMENT:
        return "[…]"
    if isinstance(value, dict):
        return {str(k): _cleaned(v, limit, str(k), depth + 1) for k, v in value.items()}
    if isinstance(value, list):
        return [_cleaned(part, limit, name, depth + 1) for part in value]
    return value


def _named(name: str, value: str) -> str:
    """A password is often known only by its argument's name, so it is masked beside that."""
    opening = f'"{name}": "'
    masked = mask(f'{opening}{value}"')
    intact = masked.startswith(opening) and masked.endswith('"')
    return masked[len(opening) : -1] if intact else mask(value)
