"""What is written down when a context is served. None of it may keep the agent waiting."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import DatabaseError, connection, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from bridge.context import conf
from bridge.context.block import Entry
from bridge.context.models import LastTopic, Serving
from bridge.context.topics import Topic
from foundation.audit.actors import Actor
from foundation.encryption.caches import PersonCache
from foundation.ids import ID_LENGTH
from foundation.jobs import schedules
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.models import Person

logger = logging.getLogger(__name__)

# ``last_at`` is kept to this precision, which spares most requests the write.
_PRECISION = timedelta(minutes=5)
_TOPICS_KEPT = timedelta(days=7)
_LOCK_WAIT_MILLISECONDS = 1000

_noted: PersonCache[dict[tuple[str, str], datetime]] = PersonCache(conf.CACHED_PEOPLE)


def in_passing(record: Callable[[], None]) -> None:
    """Record in a transaction that waits neither for the disk nor for long on a lock.

    A power cut can lose its last few records. Its failure is logged, and the context is served.
    """
    try:
        with _hurried(), transaction.atomic():
            if connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    cursor.execute("SET LOCAL synchronous_commit = off")
            record()
    except DatabaseError as error:
        logger.warning("A context was served but not recorded: %s.", type(error).__name__)


def note_servings(person: Person, recipient: Actor, entries: Sequence[Entry]) -> None:
    noted = _noted.get(person.pk) or _noted.put(person.pk, {})
    now, who = timezone.now(), str(recipient)
    earliest = now - _PRECISION
    due = [e for e in entries if e.item and noted.get((who, e.revision), earliest) <= earliest]
    if not due:
        return
    times = {"first_at": now, "last_at": now}
    Serving.objects.bulk_create(
        [
            Serving(person=person, item_id=e.item, revision_id=e.revision, recipient=who, **times)
            for e in due
        ],
        update_conflicts=True,
        unique_fields=["revision", "person", "recipient"],
        update_fields=["last_at"],
    )
    transaction.on_commit(lambda: noted.update({(who, entry.revision): now for entry in due}))


def topic_id(person: Person, *place: str) -> str:
    return person.sealing_key().digest("topic", *place)[:ID_LENGTH]


def last_topic(pk: str) -> Topic | None:
    import numpy as np

    for row in LastTopic.objects.filter(pk=pk):
        return Topic(
            tuple(row.terms), np.frombuffer(row.vector, np.float32) if row.vector else None
        )
    return None


def note_topic(person: Person, pk: str, topic: Topic) -> None:
    vector = b"" if topic.vector is None else topic.vector.tobytes()
    LastTopic.objects.bulk_create(
        [LastTopic(pk=pk, person=person, terms=topic.terms, vector=vector, at=timezone.now())],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["terms", "vector", "at"],
    )


@schedules.every(timedelta(hours=6))
@job("context.prune", _("Clear out the topics of old requests"))
def _prune(run: Job) -> None:
    LastTopic.objects.filter(at__lt=timezone.now() - _TOPICS_KEPT).delete()


@contextmanager
def _hurried() -> Iterator[None]:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    connection.ensure_connection()
    run = connection.connection.execute
    hurried = {"synchronous": "NORMAL", "busy_timeout": _LOCK_WAIT_MILLISECONDS}
    usual = {name: run(f"PRAGMA {name}").fetchone()[0] for name in hurried}
    for name, value in hurried.items():
        run(f"PRAGMA {name} = {value}")
    try:
        yield
    finally:
        if connection.connection is not None:
            for name, value in usual.items():
                run(f"PRAGMA {name} = {value}")
