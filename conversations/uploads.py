"""Imports that are started in the browser and run as jobs."""

import io
import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.importer import Importer, Report, files_under, size_of
from conversations.models import Arrival, Conversation, Import, UploadChunk
from conversations.transcript import Problem
from foundation.audit.actors import Actor
from foundation.data_rights import receipts
from foundation.data_rights.scrubber import scrub_soon
from foundation.encryption.keys import ErasedError
from foundation.errors import ConflictError
from foundation.jobs import conf, runner
from foundation.jobs.batches import Batch, batch
from foundation.jobs.models import Job, JobState, Queue
from foundation.jobs.queue import NotYetError, current_batch, job
from foundation.people.directory import lock
from foundation.people.models import Person, Receipt

CHUNK_BYTES = 1 << 20
PROGRESS_SECONDS = 0.5
# On a receipt's outstanding list.
ENTRY = "uploads"
# An upload that has no job after this many leases was cut off while it was being stored.
LEASES_TO_ARRIVE = 10


def start_upload(
    *,
    file: IO[bytes],
    name: str,
    person: Person | None,
    agent: str,
    trusts_names: bool,
    actor: Actor,
) -> Import:
    """With no ``person``, the uploader is forgotten, and stays so unless the file is theirs."""
    upload = Import.objects.create(
        person=person,
        label=name,
        agent_name=agent,
        trusts_names=trusts_names,
        actor=str(actor),
        batch=current_batch.get(),
    )
    try:
        # A transaction for each chunk, since a single long one would hold up every other writer.
        for position, data in enumerate(iter(lambda: file.read(CHUNK_BYTES), b"")):
            UploadChunk.objects.create(person=person, upload=upload, position=position, data=data)
            upload.size += len(data)
        with transaction.atomic():
            if not Import.objects.filter(pk=upload.pk, finished_at=None).update(size=upload.size):
                raise ConflictError(_discarded())
            run_import.enqueue(upload.person_id, id=upload.pk)
    except Exception:
        upload.delete()
        raise
    return upload


@transaction.atomic
def start_folders(*, paths: Sequence[Path], label: str, person: Person, actor: Actor) -> Import:
    with batch() as jobs:
        started = Import.objects.create(
            person=person,
            label=label,
            paths=[str(path) for path in paths],
            actor=str(actor),
            batch=jobs.id,
        )
        run_import.enqueue(person.pk, id=started.pk)
    return started


@job("conversations.import", gettext_lazy("Import conversations"), queue=Queue.EXTRACT)
def run_import(run: Job, *, id: str) -> None:
    record = Import.objects.filter(pk=id, finished_at=None).first()
    if record is None:
        return
    files = list(files_under(Path(path) for path in record.paths))
    record.size = record.size or size_of(files)
    shown_at = 0.0

    def show(read: int) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > PROGRESS_SECONDS:
            shown_at = time.monotonic()
            Import.objects.filter(pk=id).update(read=read, size=record.size)
            run.progress(read, record.size)

    def note(conversation: Conversation, turns: int) -> None:
        end = conversation.turn_count
        Arrival.objects.create(
            person_id=conversation.person_id,
            batch=record.batch,
            conversation=conversation,
            start=end - turns,
            end=end,
        )

    owner = record.person
    own = owner.identifier if owner else _name_of(Actor.parse(record.actor))
    importer = Importer(
        actor=Actor.parse(record.actor),
        person="" if record.trusts_names else own,
        agent=record.agent_name,
        default_person=own,
        people={own: owner} if owner else {},
        asked_at=record.created_at,
        on_progress=show,
        on_added=note if record.batch else None,
    )
    if record.paths:
        importer.read_files(files)
    else:
        importer.read_stream(io.BufferedReader(_ChunkReader(record)), record.label)
    with transaction.atomic():
        if owner is None and (owner := importer.people.get(own)):
            # The file was theirs, so its name and report move under their key.
            record.label, record.paths, record.person = record.label, record.paths, owner
        if owner:
            lock(owner.pk)
        _finish(record, importer.finish())
        for waiting in Job.objects.filter(name=clear.name, state=JobState.QUEUED):
            clear.enqueue(None, **waiting.arguments)
        if run.batch:
            see_through.enqueue(record.person_id)


@job("conversations.see_through", gettext_lazy("Finish learning"), queue=Queue.EXTRACT)
def see_through(run: Job) -> None:
    """Somebody is watching, so the miners start as soon as all that they read is there."""
    if not run.batch:
        return
    caused = Batch(run.batch)
    others = caused.jobs.filter(queue=Queue.EXTRACT).exclude(name=run.name)
    if runner.due(others).exists() or others.filter(state=JobState.RUNNING).exists():
        see_through.enqueue(run.person_id, settle=1)
    elif others.filter(state=JobState.QUEUED, attempts=0).exists():
        caused.hurry()
        see_through.enqueue(run.person_id, settle=1)


def _name_of(actor: Actor) -> str:
    return User.objects.filter(pk=actor.id).values_list("username", flat=True).first() or ""


def _finish(record: Import, report: Report) -> None:
    record.report = asdict(report)
    record.read, record.finished_at = record.size, timezone.now()
    record.save(force_update=True)
    record.chunks.all().delete()


def _shared_uploads(receipt: Receipt) -> QuerySet[Import]:
    """The raw files that may hold an erased person's words, under somebody else's key."""
    return Import.objects.filter(trusts_names=True, finished_at=None, created_at__lte=receipt.at)


def with_person(person: Person, receipt: Receipt) -> None:
    if own := _shared_uploads(receipt).filter(person=person).count():
        receipt.counts["unfinished_uploads"] = own
    if _shared_uploads(receipt).exclude(person=person).exists():
        receipt.outstanding[ENTRY] = _(
            "Deleting an uploaded file that is still being read, and may hold their words. "
            "None of them will be imported."
        )
        clear.enqueue(None, receipt=receipt.pk)


def clear_at_once(receipt: Receipt) -> None:
    clear.run_now(None, receipt=receipt.pk)


@job("conversations.clear", gettext_lazy("Delete uploads that may hold an erased person's words"))
def clear(run: Job, *, receipt: str) -> None:
    """An upload that is being read is left to finish, for the sake of the other people in it."""
    uploads = _shared_uploads(Receipt.objects.get(pk=receipt))
    lease = timedelta(seconds=conf.LEASE_SECONDS())
    for record in uploads.all():
        with transaction.atomic():
            jobs = Job.objects.filter(name=run_import.name, arguments__id=record.pk)
            states = set(jobs.select_for_update().values_list("state", flat=True))
            is_young = timezone.now() - record.created_at < LEASES_TO_ARRIVE * lease
            is_alive = states - {JobState.FAILED} or (is_young and not states and not record.size)
            if not is_alive and uploads.filter(pk=record.pk).exists():
                report = Report()
                report.skip(Problem(record.label, _discarded()))
                _finish(record, report)
                jobs.delete()
    if uploads.exists():
        raise NotYetError(_("An uploaded file is still being read."), lease)
    with transaction.atomic():
        receipts.settle(receipt, ENTRY)
        scrub_soon()


def _discarded() -> str:
    return _(
        "It was deleted before it had been read whole, since it may hold the words of a person "
        "who asked to be forgotten. Upload it again."
    )


class _ChunkReader(io.RawIOBase):
    """An upload's sealed chunks as a seekable file, one chunk in memory at a time."""

    def __init__(self, upload: Import) -> None:
        self._upload = upload
        self._offset = 0
        self._chunk: UploadChunk | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._offset = max(0, offset + (0, self._offset, self._upload.size)[whence])
        return self._offset

    def readinto(self, buffer: Any) -> int:
        if self._offset >= self._upload.size:
            return 0
        position, start = divmod(self._offset, CHUNK_BYTES)
        if self._chunk is None or self._chunk.position != position:
            self._chunk = self._upload.chunks.filter(position=position).first()
        if self._chunk is None:
            raise ErasedError
        data = self._chunk.data[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._offset += len(data)
        return len(data)
