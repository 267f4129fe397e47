"""Reads from what followed an item's use whether it worked, where nobody reported an outcome."""

from collections.abc import Sequence

from conversations.transcript import CallStatus, Origin, Turn
from conversations.windows import Window
from foundation.hooks import Hook

# A correction later than this is about whatever the work has moved on to.
_FOLLOW_UPS = 3


@Hook
def correcting(turns: Sequence[Turn], positions: set[int]) -> None:
    """Add the positions of the typed turns that correct the agent."""


def verdict(window: Window, position: int, *, ended: bool) -> bool | None:
    """For a use at this position: True if the task finished, False if the person corrected it.

    A task that is still going, was interrupted or ended on an error has no verdict.
    """
    turns, start = window.turns, position - window.lead
    end = next((at - window.lead for at in window.tasks if at > position), len(turns))
    # The turn that opens the next task may still be a complaint about this one.
    later = range(start + 1, min(end + 1, len(turns)))
    if replies := [at for at in later if turns[at].origin is Origin.TYPED][:_FOLLOW_UPS]:
        corrections: set[int] = set()
        correcting(turns[: replies[-1] + 1], corrections)
        if corrections.intersection(replies):
            return False
    return True if (ended or end < len(turns)) and _finished(turns[start:end]) else None


def _finished(turns: Sequence[Turn]) -> bool:
    work = [index for index, turn in enumerate(turns) if turn.call or turn.origin is Origin.AGENT]
    if not work or turns[work[-1]].origin is not Origin.AGENT:
        return False
    after = (turn.text.lstrip() for turn in turns[work[-1] + 1 :] if turn.origin is Origin.HARNESS)
    if any(text.startswith(("[Request interrupted", "<turn_aborted>")) for text in after):
        return False
    calls = [t.call for t in turns if t.call and t.call.status is not CallStatus.CANCELLED]
    return not calls or calls[-1].status in (CallStatus.OK, CallStatus.UNKNOWN)
