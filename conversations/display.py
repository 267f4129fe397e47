"""A turn, made ready for ``conversations/turn.html``."""

from dataclasses import dataclass

from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from conversations.transcript import CallStatus, Origin, Turn
from conversations.turn_text import text_of
from foundation.web.highlights import marked

AROUND_A_QUOTE = 220
FOLDED_AFTER = 240

_SPEAKERS = {
    Origin.TYPED: _("Person"),
    Origin.PASTED: _("Pasted"),
    Origin.HARNESS: _("Harness"),
    Origin.AGENT: _("Agent"),
    Origin.TOOL: _("Tool"),
    Origin.SUMMARY: _("Summary"),
}
_MISHAPS = {
    CallStatus.FAILED: _("Failed"),
    CallStatus.REFUSED: _("Refused"),
    CallStatus.CANCELLED: _("Cancelled"),
}


@dataclass(frozen=True)
class ShownTurn:
    """``rest`` is the whole text where ``html`` is only its opening."""

    turn: Turn
    speaker: str
    mishap: str
    html: SafeString
    aside: bool = False
    rest: str = ""


def shown(turn: Turn, quote: tuple[int, int] | None = None, *, aside: bool = False) -> ShownTurn:
    """As part of an excerpt: cut down to the quote and its surroundings."""
    text = text_of(turn)
    start, end = quote or (0, 0)
    left, right = max(start - AROUND_A_QUOTE, 0), end + AROUND_A_QUOTE
    cut = ("…" if left else "") + text[left:right] + ("…" if right < len(text) else "")
    shift = left - 1 if left else 0
    spans = [(start - shift, end - shift, "quote")] if quote and turn.call is None else []
    return _shown(turn, marked(cut, spans), aside, "")


def shown_whole(turn: Turn) -> ShownTurn:
    """As part of a conversation: what people and agents said is whole, and the rest folded."""
    text = text_of(turn)
    speaks = turn.origin in (Origin.TYPED, Origin.AGENT)
    if speaks or len(text) <= FOLDED_AFTER:
        return _shown(turn, marked(text, []), not speaks, "")
    return _shown(turn, marked(text[:FOLDED_AFTER] + "…", []), True, text)


def _shown(turn: Turn, html: SafeString, aside: bool, rest: str) -> ShownTurn:
    mishap = _MISHAPS.get(turn.call.status, "") if turn.call else ""
    return ShownTurn(
        turn, turn.sender or str(_SPEAKERS[turn.origin]), str(mishap), html, aside, rest
    )
