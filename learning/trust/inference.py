"""Reads from what followed an item's use whether it worked, where nobody reported an outcome."""

from collections.abc import Sequence

from conversations import tasks
from conversations.transcript import CallStatus, Origin, Turn
from foundation.hooks import Hook

# A correction later than this is about whatever the work has moved on to.
_FOLLOW_UPS = 3


@Hook
def correcting(turns: Sequence[Turn], positions: set[int]) -> None:
    """Add the positions of the typed turns that correct the agent."""


def verdicts(turns: Sequence[Turn], starts: set[int], *, ended: bool) -> dict[int, bool]:
    """For each use, by its position: True if the task finished, False if the person corrected it.

    A task that is still going, was interrupted or ended on an error has no verdict.
    """
    corrections: set[int] = set()
    correcting(turns, corrections)
    ends, end = [], 0
    for task in tasks.split(turns):
        ends.append(end := end + len(task.turns))
    found = {}
    for start in starts:
        end = next((end for end in ends if end > start), len(turns))
        # The turn that opens the next task may still be a complaint about this one.
        replies = [
            position
            for position in range(start + 1, min(end + 1, len(turns)))
            if turns[position].origin is Origin.TYPED
        ]
        if corrections.intersection(replies[:_FOLLOW_UPS]):
            found[start] = False
        elif (ended or end < len(turns)) and _finished(turns[start:end]):
            found[start] = True
    return found


def _finished(turns: Sequence[Turn]) -> bool:
    work = [index for index, turn in enumerate(turns) if turn.call or turn.origin is Origin.AGENT]
    if not work or turns[work[-1]].origin is not Origin.AGENT:
        return False
    after = (turn.text.lstrip() for turn in turns[work[-1] + 1 :] if turn.origin is Origin.HARNESS)
    if any(text.startswith(("[Request interrupted", "<turn_aborted>")) for text in after):
        return False
    calls = [t.call for t in turns if t.call and t.call.status is not CallStatus.CANCELLED]
    return not calls or calls[-1].status in (CallStatus.OK, CallStatus.UNKNOWN)
