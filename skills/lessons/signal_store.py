"""Storing signals, each once. When too many wait, they are reviewed early; none is dropped."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from conversations.models import Conversation
from conversations.store import in_batches
from foundation.people.models import Agent, Person
from learning.review.readings import unchanged
from skills import conf
from skills.lessons.models import SIGNAL, StoredPattern, StoredSignal
from skills.lessons.signal_review import review
from skills.signals.signal import Signal


class Findings(NamedTuple):
    """All the signals of a conversation from position ``start`` on, each with its position."""

    conversation: Conversation
    start: int
    signals: Sequence[tuple[int, Signal]]


def record(
    *, person: Person, agent: Agent, signals: Sequence[Signal], project_id: str | None = None
) -> int:
    """For signals that an agent reports. Gives the number that were new."""
    return _add(person, agent, [_row(person, agent, project_id, None, one) for one in signals], ())


def renew(person: Person, agent: Agent, found: Sequence[Findings]) -> None:
    """As a conversation grows, an error that stood may be cured, and a task may end otherwise."""
    rows = [
        _row(person, agent, conversation.project_id, conversation, signal, position)
        for conversation, _start, signals in found
        for position, signal in signals
    ]
    now = {row.lookup: (row.body, row.project_id, row.position) for row in rows}
    conversations = [one.conversation for one in found]
    with unchanged(person.pk, conversations) as kept:
        read = Q(pk__in=[])
        for one in (one for one in found if one.conversation.pk in kept):
            read |= Q(conversation=one.conversation, position__gte=one.start)
        stored = StoredSignal.objects.filter(read)
        same = {
            row.lookup
            for row in stored
            if now.get(row.lookup) == (row.body, row.project_id, row.position)
        }
        for batch in in_batches([row.pk for row in stored if row.lookup not in same]):
            withdraw(StoredSignal.objects.filter(pk__in=batch))
    _add(person, agent, [row for row in rows if row.lookup not in same], conversations)


def _add(
    person: Person, agent: Agent, rows: list[StoredSignal], sources: Sequence[Conversation]
) -> int:
    waiting, count = list({row.lookup: row for row in rows}.values()), 0
    unreviewed = StoredSignal.objects.filter(person=person, agent=agent, reviewed=False)
    while waiting:
        with unchanged(person.pk, sources) as kept:
            waiting = [row for row in waiting if not sources or row.conversation_id in kept]
            waiting = _unknown(person, waiting)
            room = max(0, conf.MAX_UNREVIEWED() - unreviewed.count())
            count += len(StoredSignal.objects.bulk_create(waiting[:room], batch_size=200))
            waiting = waiting[room:]
        if waiting:
            review(person, agent, early=True)
    return count


def is_known(person: Person, agent: Agent, signal: Signal) -> bool:
    return not _unknown(person, [_row(person, agent, None, None, signal)])


def withdraw(signals: QuerySet[StoredSignal]) -> None:
    """Call this under the person's lock. Their patterns are counted again at the next review."""
    for pattern in StoredPattern.objects.filter(lookup__in=signals.values("pattern")):
        pattern.outdated, pattern.summary = True, ""
        pattern.save(update_fields=["outdated", "summary"])
    signals.delete()


def _row(
    person: Person,
    agent: Agent,
    project_id: str | None,
    conversation: Conversation | None,
    signal: Signal,
    position: int = 0,
) -> StoredSignal:
    key = person.sealing_key()
    signal = replace(signal, conversation=conversation.pk if conversation else "")
    return StoredSignal(
        person=person,
        agent=agent,
        project_id=project_id,
        conversation=conversation,
        position=position,
        lookup=key.digest("signal", agent.pk, signal.key),
        type=signal.type,
        task=key.digest("task", agent.pk, signal.task) if signal.task else "",
        pattern=key.digest("pattern", *signal.pattern) if signal.pattern else "",
        success=signal.success,
        rating=signal.rating,
        at=min(signal.at or timezone.now(), timezone.now()),
        body=SIGNAL.dump_python(signal, mode="json", exclude_defaults=True),
    )


def _unknown(person: Person, rows: list[StoredSignal]) -> list[StoredSignal]:
    known: set[str] = set()
    for batch in in_batches([row.lookup for row in rows]):
        stored = StoredSignal.objects.filter(person=person, lookup__in=batch)
        known.update(stored.values_list("lookup", flat=True))
    return [row for row in rows if row.lookup not in known]
