"""The errors of a packet's conversations that recur in the project, with what came after each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from conversations.calls import details, errors, violations
from conversations.models import Conversation, StoredTurn
from conversations.transcript import CallStatus, Origin, Turn
from conversations.turn_text import text_of
from learning.study import conf
from learning.study.sizes import tokens_of

_EARLIER_FAILURES = 1000
_EXAMPLES = 3
_ERROR_CHARS, _CALL_CHARS, _REMARK_CHARS = 300, 160, 160
_TURNS_TO_RECOVER = 8


@dataclass(frozen=True)
class _Failure:
    line: str
    turn: Turn
    after: Sequence[Turn]


def recurring(
    read: Mapping[str, Sequence[Turn]], project: QuerySet[Conversation], room: int
) -> list[list[dict[str, str]]]:
    """A few examples of each, from different conversations. ``read`` holds the packet's turns."""
    groups: dict[str, dict[str, _Failure]] = defaultdict(dict)
    for pk, turns in read.items():
        for index, turn in enumerate(turns):
            for key, line in errors_in(turn):
                groups[key][pk] = _Failure(line, turn, turns[index + 1 :][:_TURNS_TO_RECOVER])
    if groups:
        failed = StoredTurn.objects.filter(conversation__in=project, status=CallStatus.FAILED)
        for row in failed.order_by("-conversation__started_at")[:_EARLIER_FAILURES]:
            for key, line in errors_in(turn := row.value()):
                if key in groups:
                    groups[key].setdefault(row.conversation_id, _Failure(line, turn, ()))
    shown = []
    for group in sorted(groups.values(), key=len, reverse=True):
        examples = [_example(failure) for failure in list(group.values())[:_EXAMPLES]]
        if len(group) >= conf.CONVERSATIONS() and (size := tokens_of(examples)) <= room:
            shown.append(examples)
            room -= size
    return shown


def errors_in(turn: Turn) -> Iterator[tuple[str, str]]:
    """Each error's key, which is the same next time, and its line as it was printed."""
    call = turn.call
    if not call or call.status is not CallStatus.FAILED or errors.is_noise(call.output):
        return
    if broken := violations.find(call.output):
        yield from ((each.rule, each.line) for each in broken)
    elif not errors.is_defect(call.output) and (key := errors.signature(call.output)):
        yield key, errors.telling_line(call.output)


def _example(failure: _Failure) -> dict[str, str]:
    example = {"call": _call(failure.turn), "error": failure.line[:_ERROR_CHARS]}
    remark = next((t.text for t in failure.after[:1] if t.origin is Origin.AGENT), "")
    if remark:
        example["agent"] = details.clip(details.one_line(remark[:1000]), _REMARK_CHARS)
    program = example["call"].split(" ", 1)[0]
    worked = (turn for turn in failure.after if turn.call and turn.call.status is CallStatus.OK)
    if retry := next((call for call in map(_call, worked) if program in call), None):
        example["then worked"] = retry
    return example


def _call(turn: Turn) -> str:
    return details.clip(details.one_line(text_of(turn)[:1000]), _CALL_CHARS)
