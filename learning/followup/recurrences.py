"""Where the error that a rule was meant to end has happened."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models.functions import Coalesce

from conversations.calls import errors
from conversations.models import StoredTurn
from conversations.transcript import CallStatus
from foundation.encryption.caches import PersonCache
from foundation.text.terms import terms
from learning.followup.rules import Followed
from learning.study import unread
from learning.study.failures import errors_in

_LATEST_FAILURES = 1000
# An error that is quoted in a rule's text. Shorter words turn up in any output.
_QUOTED = re.compile(r"[“\"'`]((?=[^“”\"'`]*\s)[^“”\"'`]{14,200})[”\"'`]")


class Failure(NamedTuple):
    turn: str
    conversation: str
    edition: int
    project: str | None


# Each error's key and line.
_Printed = dict[Failure, list[tuple[str, str]]]
PRINTED: PersonCache[_Printed] = PersonCache(lambda: 64)


def recurrences(
    followed: Sequence[Followed], person_id: str
) -> Iterator[tuple[Followed, Failure, str]]:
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
    for failure, printed in _latest_failures(person_id).items():
        for key, line in printed:
            for one, item, keys, phrases in watched:
                # The same message has other causes in another project.
                if item.project_id in (None, failure.project) and (
                    key in keys or any(phrase in line.casefold() for phrase in phrases)
                ):
                    yield one, failure, line


def _latest_failures(person_id: str) -> _Printed:
    """Only those that are new since the last time are opened."""
    readable = unread.readable().filter(person=person_id)
    failed = StoredTurn.objects.filter(conversation__in=readable, status=CallStatus.FAILED)
    rows = failed.order_by("-conversation__started_at", "position").values_list(
        "pk", "conversation", "conversation__edition", Coalesce("project", "conversation__project")
    )
    latest = [Failure(*row) for row in rows[:_LATEST_FAILURES]]
    known = PRINTED.get(person_id) or {}
    new = StoredTurn.objects.in_bulk([one.turn for one in latest if one not in known])
    found = {
        one: known[one] if one in known else list(errors_in(new[one.turn].value()))
        for one in latest
        if one in known or one.turn in new
    }
    return PRINTED.put(person_id, found)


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
