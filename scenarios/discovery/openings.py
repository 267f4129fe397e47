"""The requests in a conversation that open a task, each with the tool calls that served it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from conversations import tasks
from conversations.transcript import CallStatus, Origin, ToolCall, Turn
from scenarios import request_words
from scenarios.requests import Moment, gist, is_request

_OPEN_OFFER = re.compile(
    r"(?:anything|something) else (?:i|that i|you)|(?:anything|something) else\?"
    r"|(?:can|may) i (?:help|assist|do for)|还有什么|还需要",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"[?？]|(?:please|kindly) (?:provide|confirm|specify|choose)|let me know (?!if you)",
    re.IGNORECASE,
)
_REPLY_END = 400
_ECHO_SHARE = 0.5


@dataclass(slots=True)
class Opening:
    turn: Turn
    calls: list[ToolCall] = field(default_factory=list)


def openings(turns: Sequence[Turn], *, after_others: bool = False) -> list[Opening]:
    """A task can hold several: "fix the lint" is a request of its own wherever it is typed.

    ``after_others`` is for turns that begin with a later task than that of the first request.
    """
    found: list[Opening] = []
    for task in tasks.split(turns):
        serving: list[Opening] = []
        moment = Moment.OPENING
        reply, worked = "", False
        for turn in task.turns:
            if turn.origin is Origin.TYPED:
                if is_request(turn.text, moment) and not _answers(turn, moment, reply):
                    # While the agent is still asking about a request, that one is not done.
                    unfinished = serving if moment is Moment.AFTER_QUESTION else []
                    serving = [*unfinished, Opening(turn)]
                    found.append(serving[-1])
                    moment, worked = Moment.AFTER_TALK, False
                elif moment is Moment.AFTER_WORK:
                    # The agent had finished without asking anything, so this is about other work.
                    serving = []
            elif turn.call:
                worked = True
                if turn.call.status in (CallStatus.OK, CallStatus.UNKNOWN):
                    for opening in serving:
                        opening.calls.append(turn.call)
            elif turn.origin is Origin.AGENT and (
                found or after_others or moment is not Moment.OPENING
            ):
                reply = turn.text
                moment = _after(reply[-_REPLY_END:], worked)
    return found


def _after(reply: str, worked: bool) -> Moment:
    if _OPEN_OFFER.search(reply):
        return Moment.AFTER_TALK
    if _ASKS.search(reply):
        return Moment.AFTER_QUESTION
    return Moment.AFTER_WORK if worked else Moment.AFTER_TALK


def _answers(turn: Turn, moment: Moment, reply: str) -> bool:
    """ "Use the gift card" picks from what the agent offered, in the agent's own words."""
    if moment is not Moment.AFTER_QUESTION:
        return False
    said = request_words.terms(gist(turn.text))
    return len(said & request_words.terms(reply[-3 * _REPLY_END :])) > _ECHO_SHARE * len(said)
