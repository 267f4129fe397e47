"""Taking in the hook's reports of the calls that it stopped."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext_lazy
from pydantic import BaseModel, Field, ValidationError

from bridge.connect import hook_access
from bridge.connect.models import Connection
from bridge.guards import conf, files
from bridge.guards.kind import KIND
from bridge.guards.models import Sequel, Stop
from conversations import removal
from conversations.models import Conversation
from conversations.store import conversation_lookup
from foundation.audit.actors import Actor
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.people.directory import lock
from foundation.people.models import Person
from foundation.safety.secrets import mask
from learning.review.automatic import raise_attention
from learning.review.models import Item
from learning.review.states import Attention

_LONGEST_CALL = 2000
_NOTES_KEPT_SECONDS = 7 * 86_400


class _Report(BaseModel):
    """With a ``sequel``, its ``call`` is what followed the stop."""

    stop: str = Field(pattern=r"^[0-9a-f]{16}$")
    guard: str = Field(pattern=r"^\w{1,16}$")
    conversation: str
    at: datetime
    call: str
    sequel: Sequel = Sequel.NOTHING


@job("guards.collect", gettext_lazy("Record the calls that guards stopped"))
def collect(run: Job, *, connection: str) -> None:
    for found in Connection.objects.filter(pk=connection):
        collect_from(found)


def collect_from(connection: Connection) -> None:
    """Safe to repeat. Nothing is kept of an erased guard, or while the person has paused."""
    paths = _reports(connection)
    with transaction.atomic():
        lock(connection.person_id)
        guards = Item.objects.filter(person=connection.person_id, kind=KIND).in_bulk()
        is_paused = Person.objects.filter(pk=connection.person_id, paused=True).exists()
        reports = (
            [] if is_paused else [one for one in map(_read, paths) if one and one.guard in guards]
        )
        for report in reports:
            _record(connection, report)
        for pk in {report.guard for report in reports}:
            _return_if_overridden(guards[pk])
    for path in paths:
        path.unlink(missing_ok=True)
    for note in hook_access.state_folder_of(connection).glob(f"{files.NOTE}*"):
        with suppress(FileNotFoundError):
            if note.stat().st_mtime < time.time() - _NOTES_KEPT_SECONDS:
                note.unlink()


def _reports(connection: Connection) -> list[Path]:
    return sorted(hook_access.state_folder_of(connection).glob(f"{files.REPORT}*"))


def _read(path: Path) -> _Report | None:
    try:
        return _Report.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _record(connection: Connection, report: _Report) -> None:
    call = mask(report.call)[:_LONGEST_CALL]
    stop = Stop.objects.filter(pk=report.stop).first()
    if stop is None and not report.sequel:
        Stop.objects.create(
            pk=report.stop,
            person_id=connection.person_id,
            guard_id=report.guard,
            agent_id=connection.agent_id,
            lookup=conversation_lookup(connection.person, connection.agent, report.conversation),
            at=report.at.astimezone(UTC),
            call=call,
        )
    elif stop and report.sequel and stop.guard_id == report.guard:
        stop.sequel, stop.next_call = report.sequel, call
        stop.save(update_fields=["sequel", "next_call"])


def _return_if_overridden(guard: Item) -> None:
    latest = list(Stop.objects.filter(guard=guard).order_by("-at")[: conf.OVERRIDES()])
    overrides = [one.pk for one in latest if one.sequel == Sequel.OVERRODE and not one.is_counted]
    if len(overrides) == conf.OVERRIDES() and guard.is_served and not guard.attention:
        Stop.objects.filter(pk__in=overrides).update(is_counted=True)
        raise_attention(item=guard, attention=Attention.NOT_STICKING)


def look(connection: Connection) -> None:
    if _reports(connection):
        collect.enqueue(connection.person_id, connection=connection.pk)


def _stops_in(conversation: Conversation) -> list[Stop]:
    """Those that the hook has only reported so far are among them."""
    for connection in Connection.objects.filter(person=conversation.person_id):
        collect_from(connection)
    return list(Stop.objects.filter(person=conversation.person_id, lookup=conversation.lookup))


def with_conversation(conversation: Conversation, actor: Actor) -> None:
    for stop in _stops_in(conversation):
        stop.delete()


def without_words(conversation: Conversation) -> None:
    """A call may have repeated the words that were erased."""
    for stop in _stops_in(conversation):
        stop.call = stop.next_call = removal.BLANK * 8
        stop.save(update_fields=["call", "next_call"])
