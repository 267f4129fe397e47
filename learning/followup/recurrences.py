"""Where the error that a rule was meant to end has happened."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from conversations.calls import errors
from conversations.models import StoredTurn
from conversations.transcript import CallStatus
from foundation.text.terms import terms
from learning.followup.rules import Followed
from learning.study import unread
from learning.study.failures import errors_in

_LATEST_FAILURES = 1000
# An error that is quoted in a rule's text. Shorter words turn up in any output.
_QUOTED = re.compile(r"[“\"'`]((?=[^“”\"'`]*\s)[^“”\"'`]{14,200})[”\"'`]")


def recurrences(
    followed: Sequence[Followed], person_id: str
) -> Iterator[tuple[Followed, StoredTurn, str]]:
    """Each failed call with its error's line."""
    watched = [
        (one, item, keys, phrases)
        for one in followed
        if (item := one.rule.item)
        for keys, phrases in [(_keys(one), _phrases(item.current.text, item.spec.procedural))]
        if keys or phrases
    ]
    if not watched:
        return
    readable = unread.readable().filter(person=person_id)
    failed = StoredTurn.objects.filter(conversation__in=readable, status=CallStatus.FAILED)
    latest = failed.select_related("conversation").order_by("-conversation__started_at", "position")
    for row in latest[:_LATEST_FAILURES]:
        turn, project_id = row.value(), row.project_id or row.conversation.project_id
        for key, line in errors_in(turn):
            for one, item, keys, phrases in watched:
                # The same message has other causes in another project.
                if item.project_id in (None, project_id) and (
                    key in keys or any(phrase in line.casefold() for phrase in phrases)
                ):
                    yield one, row, line


def line_of(turn: StoredTurn) -> str:
    call = turn.value().call
    return errors.telling_line(call.output) if call else ""


def _keys(one: Followed) -> set[str]:
    """A cited call may have printed several errors. The rule is about the one that most of them
    share, and among those the one that its text names."""
    failed = [piece.turn for piece in one.pieces if piece.turn.status == CallStatus.FAILED]
    printed = [dict(errors_in(turn.value())) for turn in failed]
    counts, own = Counter(key for found in printed for key in found), set(terms(one.text))
    return {
        max(found, key=lambda key: (counts[key], len(own.intersection(terms(key)))))
        for found in printed
        if found
    }


def _phrases(text: str, is_procedural: bool) -> list[str]:
    quoted = _QUOTED.findall(text) if is_procedural else []
    return [phrase.casefold() for phrase in quoted if errors.shows_failure(phrase)]
