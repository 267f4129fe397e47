"""Cuts turns into passages: the units that are matched, embedded and quoted."""

from collections.abc import Iterator
from typing import Any

from conversations.transcript import Origin, Turn

# About what the embedding model reads at once.
PASSAGE_CHARACTERS = 800
_BREAKS = ("\n\n", "\n", ". ", "。", " ")

# Embedding is the slow part of indexing. What a person typed is worth it at any usual length, an
# answer says what it is about at its start, and tool output is found by its exact words.
EMBEDDED_PASSAGES = {Origin.TYPED: 8, Origin.AGENT: 2, Origin.PASTED: 1, Origin.SUMMARY: 1}


def searchable_text(turn: Turn) -> str:
    """Empty for a harness's turns: they are boilerplate, and hold what Signoff itself served."""
    if turn.origin == Origin.HARNESS:
        return ""
    if turn.call is None:
        return turn.text
    call = " ".join([turn.call.name, *_strings(turn.call.arguments)])
    return "\n".join(part for part in (turn.text, call, turn.call.output) if part)


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Cuts at the strongest break that leaves a passage at least half full."""
    start = 0
    while len(text) - start > PASSAGE_CHARACTERS:
        limit = start + PASSAGE_CHARACTERS
        cuts = (
            (text.rfind(mark, limit - PASSAGE_CHARACTERS // 2, limit), mark) for mark in _BREAKS
        )
        end = next((at + len(mark) for at, mark in cuts if at >= 0), limit)
        yield start, end
        start = end
    if text[start:].strip():
        yield start, len(text)


def clipped(text: str, length: int) -> str:
    """On one line, and cut at a word where the script has spaces."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    space = text.rfind(" ", length * 3 // 4, length)
    return text[: space if space > 0 else length - 1].rstrip(" ,;:") + "…"


def _strings(arguments: dict[str, Any]) -> Iterator[str]:
    waiting: list[Any] = [arguments]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
        elif value is not None and not isinstance(value, bool):
            yield str(value)
