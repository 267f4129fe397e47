"""Storing signals, each once. When too many wait, they are reviewed early; none is dropped."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.models import Conversation
from conversations.store import in_batches
from foundation.people.directory import lock
from foundation.people.models import Agent, Person
from skills import conf
from skills.lessons.models import SIGNAL, StoredPattern, StoredSignal
from skills.lessons.signal_review import review
from skills.signals.signal import Signal


def record(
    *,
    person: Person,
    agent: Agent,
    signals: Sequence[Signal],
    project_id: str | None = None,
    conversation: Conversation | None = None,
) -> int:
    """The number that were new. A conversation's signals replace those it had before."""
    rows = [_row(person, agent, project_id, conversation, signal) for signal in signals]
    waiting = list({row.lookup: row for row in rows}.values())
    if conversation:
        _drop_outdated(conversation, waiting)
    unreviewed = StoredSignal.objects.filter(person=person, agent=agent, reviewed=False)
    count = 0
    while waiting:
        with transaction.atomic():
            lock(person.pk)
            if conversation and not Conversation.objects.filter(pk=conversation.pk).exists():
                break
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
) -> StoredSignal:
    key = person.sealing_key()
    signal = replace(signal, conversation=conversation.pk if conversation else "")
    return StoredSignal(
        person=person,
        agent=agent,
        project_id=project_id,
        conversation=conversation,
        lookup=key.digest("signal", agent.pk, signal.key),
        type=signal.type,
        task=key.digest("task", agent.pk, signal.task) if signal.task else "",
        pattern=key.digest("pattern", *signal.pattern) if signal.pattern else "",
        success=signal.success,
        rating=signal.rating,
        at=min(signal.at or timezone.now(), timezone.now()),
        body=SIGNAL.dump_python(signal, mode="json", exclude_defaults=True),
    )


@transaction.atomic
def _drop_outdated(conversation: Conversation, rows: list[StoredSignal]) -> None:
    """As a conversation grows, an error that stood may be cured, and a task may end otherwise."""
    lock(conversation.person_id)
    now = {row.lookup: (row.body, row.project_id) for row in rows}
    stored = StoredSignal.objects.filter(conversation=conversation)
    outdated = [row.pk for row in stored if now.get(row.lookup) != (row.body, row.project_id)]
    for batch in in_batches(outdated):
        withdraw(stored.filter(pk__in=batch))


def _unknown(person: Person, rows: list[StoredSignal]) -> list[StoredSignal]:
    known: set[str] = set()
    for batch in in_batches([row.lookup for row in rows]):
        stored = StoredSignal.objects.filter(person=person, lookup__in=batch)
        known.update(stored.values_list("lookup", flat=True))
    return [row for row in rows if row.lookup not in known]
