"""Reading a connected host's history as it grows. Only files that changed are opened."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from bridge.conf import WATCH_SECONDS
from bridge.connect.models import Connection, WatchedFile
from conversations.formats.growing import GrowingLogs
from conversations.importer import Importer
from conversations.locations import history_of
from conversations.models import Conversation
from conversations.store import PausedError, conversation_lookup, store
from conversations.transcript import Transcript
from foundation.audit.actors import SYSTEM, Actor
from foundation.encryption.caches import PersonCache
from foundation.encryption.keys import ErasedError
from foundation.hooks import Hook
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.jobs.schedules import every
from foundation.notify.outbox import Event, notify
from foundation.people import directory
from foundation.people.models import Agent, Person

MOST_PROBLEMS_A_FILE = 5
#: Seconds by which a transcript may trail the hook that announces it.
TRANSCRIPT_LAG = 2

_LOGS: PersonCache[GrowingLogs] = PersonCache(lambda: 16)


@Hook
def looking(connection: Connection) -> None:
    """Its host may have been at work since the last look."""


def history_files(host: str, folder: Path) -> Iterator[Path]:
    history = history_of(host)
    for pattern in history.patterns if history else ():
        with suppress(OSError):
            yield from (path for path in folder.glob(pattern) if path.is_file())


def request_reading(connections: QuerySet[Connection]) -> None:
    for pk, person_id in connections.filter(person__paused=False).values_list("pk", "person_id"):
        read.enqueue(person_id, connection=pk, ended="")


def read_soon(*, person: Person, agent: Agent, ended: str = "") -> bool:
    """The host has finished a turn, or the conversation ``ended``. False if it is not watched."""
    connection = Connection.objects.filter(person=person, agent=agent).first()
    if connection:
        looking(connection)
    if connection is None or not connection.history_folder or person.paused:
        return False
    lookup = conversation_lookup(person, agent, ended) if ended else ""
    read.enqueue(person.pk, settle=TRANSCRIPT_LAG, connection=connection.pk, ended=lookup)
    return True


@every(timedelta(seconds=WATCH_SECONDS()))
@job("connect.watch", gettext_lazy("Look for new conversations in watched folders"))
def watch(run: Job) -> None:
    for connection in Connection.objects.filter(person__paused=False):
        with suppress(ErasedError):
            looking(connection)
            if changed_files(connection):
                request_reading(Connection.objects.filter(pk=connection.pk))


@job("connect.read", gettext_lazy("Read a watched folder"), queue=Queue.EXTRACT)
def read(run: Job, *, connection: str, ended: str) -> str | None:
    found = Connection.objects.filter(pk=connection).select_related("person", "agent").first()
    if found is None:
        return None
    note = read_history(found, run)
    if over := ended and Conversation.objects.filter(person=found.person, lookup=ended).first():
        with suppress(PausedError):
            nothing_new = Transcript(over.source_id, over.format)
            store(transcript=nothing_new, person=found.person, agent=found.agent, ended=True)
    return note


def read_history(connection: Connection, run: Job | None = None) -> str:
    person = connection.person
    importer = Importer(
        SYSTEM, person.identifier, connection.agent.name, people={person.identifier: person}
    )
    if connection.host == "claude-code":
        importer.read = (_LOGS.get(person.pk) or _LOGS.put(person.pk, GrowingLogs())).read
    report, files = importer.report, changed_files(connection)
    reading = Connection.objects.filter(pk=connection.pk, person__paused=False)
    for done, (path, lookup, stamp) in enumerate(files):
        if not reading.exists():
            break
        skipped = len(report.skipped)
        with suppress(PausedError):
            importer.read_files([path])
        with transaction.atomic():
            directory.lock(person.pk)
            # Pausing or disconnecting meanwhile leaves the file to be read again.
            if reading.update(read_at=timezone.now()):
                _note_read(connection, lookup, stamp, report.skipped[skipped:])
        if run:
            run.progress(done + 1, len(files))
    if report.conversations or report.typed_turns or report.tool_calls:
        importer.finish()
    if report.conversations:
        notify(Event.SYNC, conversations=report.conversations, skipped=len(report.skipped))
    return _(
        "New conversations: %(conversations)d. Typed turns: %(typed)d. Left out: %(left)d."
    ) % {
        "conversations": report.conversations,
        "typed": report.typed_turns,
        "left": len(report.skipped),
    }


@transaction.atomic
def read_again(connection: Connection) -> None:
    """A person's Retry for the files from which something was left out."""
    connection.files.filter(has_problems=True).delete()
    request_reading(Connection.objects.filter(pk=connection.pk))


def _note_read(
    connection: Connection, lookup: str, stamp: str, problems: list[dict[str, object]]
) -> None:
    connection.files.filter(lookup=lookup).delete()
    WatchedFile.objects.create(
        person_id=connection.person_id,
        connection=connection,
        lookup=lookup,
        stamp=stamp,
        has_problems=bool(problems),
        problems=problems[:MOST_PROBLEMS_A_FILE],
    )


def changed_files(connection: Connection) -> list[tuple[Path, str, str]]:
    """Oldest first, so that a fork's replayed turns are credited to the original."""
    if not connection.history_folder:
        return []
    key, known = connection.sealing_key(), dict(connection.files.values_list("lookup", "stamp"))
    changed = []
    for path in set(history_files(connection.host, Path(connection.history_folder))):
        with suppress(OSError):
            lookup, stamp = key.digest("file", str(path)), _stamp(path)
            if known.get(lookup) != stamp:
                changed.append((path.stat().st_mtime_ns, path, lookup, stamp))
    return [entry[1:] for entry in sorted(changed)]


def _stamp(path: Path) -> str:
    """A SQLite database grows in its write-ahead log, while the file itself stays as it is."""
    log = path.with_name(f"{path.name}-wal")
    files = (path, log) if log.exists() else (path,)
    return " ".join(f"{status.st_mtime_ns} {status.st_size}" for status in map(Path.stat, files))


def forget_last_words(conversation: Conversation, actor: Actor | None = None) -> None:
    _LOGS.drop(conversation.person_id)


def read_before_the_dream() -> None:
    for connection in Connection.objects.filter(person__paused=False):
        with suppress(ErasedError):
            read_history(connection)


def catch_up(person: Person) -> None:
    request_reading(Connection.objects.filter(person=person))
