"""Claiming and running jobs. The server's threads, Celery and the CLI all come through here."""

import logging
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.encryption.keys import ErasedError
from foundation.errors import ConflictError, SignoffError
from foundation.hooks import Hook
from foundation.ids import new_id
from foundation.jobs import conf
from foundation.jobs.models import Job, JobState
from foundation.jobs.registry import DECLARED, NotYetError, announce, current_batch

logger = logging.getLogger(__name__)

FIRST_WAIT = timedelta(seconds=5)
LONGEST_WAIT = timedelta(hours=1)
# Rivals go for the same oldest job, so each looks at a few.
CANDIDATES = 8


@Hook
def retried(job: Job) -> None:
    """A person asks for another try. Whatever made the job wait has to give way."""


def due(jobs: QuerySet[Job] | None = None) -> QuerySet[Job]:
    running = Job.objects.filter(state=JobState.RUNNING).values("dedupe_key")
    return (
        (Job.objects.all() if jobs is None else jobs)
        .filter(state=JobState.QUEUED, run_after__lte=timezone.now())
        .exclude(dedupe_key__in=running)
        .order_by("run_after")
    )


def run_next(jobs: QuerySet[Job]) -> bool:
    """Run the oldest due job among these. False if there was none."""
    while candidates := list(due(jobs)[:CANDIDATES]):
        if any(run(candidate) for candidate in candidates):
            return True
    return False


def run(job: Job) -> bool:
    """Run a waiting job. False if someone else has it."""
    if not _claim(job):
        return False
    batch = current_batch.set(job.batch)
    try:
        with _lease_kept(job):
            note = _work(job)
    except NotYetError as reason:
        _requeue(job, str(reason), reason.wait, attempts=0, batch="")
    except SignoffError as error:
        _release(job, str(error), state=JobState.FAILED, finished_at=timezone.now())
    except Exception as error:
        # The message may quote a person, so it goes only to the sealed note.
        frames = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Job %s (%s) raised %s\n%s", job.pk, job.name, type(error).__name__, frames)
        _retry_or_fail(job, f"{type(error).__name__}: {error}")
    except KeyboardInterrupt:
        _requeue(job, _("Interrupted."), timedelta(0), attempts=0)
        raise
    else:
        _release(job, note or "", state=JobState.DONE, finished_at=timezone.now())
        Job.objects.filter(dedupe_key=job.dedupe_key, state=JobState.FAILED).delete()
    finally:
        current_batch.reset(batch)
    return True


def recover() -> None:
    """Hand back the jobs of runners that died."""
    for job in Job.objects.filter(state=JobState.RUNNING, lease_until__lt=timezone.now()):
        cause = _("The process that was running it stopped.")
        _retry_or_fail(job, cause, wait=timedelta(0))


def retry(job: Job) -> None:
    """A person's Retry: run a failed or postponed job again, now."""
    idle = Job.objects.filter(pk=job.pk, state__in=[JobState.FAILED, JobState.QUEUED])
    retried(job)
    try:
        with transaction.atomic():
            found = idle.update(
                state=JobState.QUEUED, run_after=timezone.now(), attempts=0, finished_at=None
            )
    except IntegrityError:  # The same job is waiting already.
        found = idle.delete()[0]
    if not found:
        raise ConflictError(_("That job is running or done, so there is nothing to retry."))
    announce(job.queue)


def dismiss(job: Job) -> None:
    """A person has seen a failure, and does not want it tried again."""
    Job.objects.filter(pk=job.pk, state=JobState.FAILED).delete()


def _work(job: Job) -> str | None:
    if job.name not in DECLARED:
        raise SignoffError(_("This version of Signoff has no job named %s.") % job.name)
    return DECLARED[job.name].work(job, **job.arguments)


def _claim(job: Job) -> bool:
    job.lease = new_id()
    try:
        with transaction.atomic():
            claimed = Job.objects.filter(pk=job.pk, state=JobState.QUEUED).update(
                state=JobState.RUNNING,
                lease=job.lease,
                lease_until=_lease_end(),
                attempts=F("attempts") + 1,
            )
            if claimed:
                job.refresh_from_db(fields=["attempts", "batch"])
    except IntegrityError:  # Its twin is still running.
        return False
    return bool(claimed)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=conf.LEASE_SECONDS())


def _leased(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=JobState.RUNNING, lease=job.lease)


@contextmanager
def _lease_kept(job: Job) -> Iterator[None]:
    finished = threading.Event()

    def keep() -> None:
        while not finished.wait(conf.LEASE_SECONDS() / 3):
            with suppress(DatabaseError):
                _leased(job).update(lease_until=_lease_end())
            connection.close()

    threading.Thread(target=keep, name="job-lease", daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _retry_or_fail(job: Job, cause: str, wait: timedelta | None = None) -> None:
    handler = DECLARED.get(job.name)
    if handler is None or job.attempts >= handler.attempts:
        _release(job, cause, state=JobState.FAILED, finished_at=timezone.now())
        return
    if wait is None:
        wait = min(FIRST_WAIT * 2 ** min(job.attempts - 1, 16), LONGEST_WAIT)
    _requeue(job, cause, wait)


def _requeue(job: Job, note: str, wait: timedelta, **changes: Any) -> None:
    try:
        with transaction.atomic():
            _release(job, note, state=JobState.QUEUED, run_after=timezone.now() + wait, **changes)
    except IntegrityError:  # It was asked for again meanwhile, and that run will do.
        _leased(job).delete()


def _release(job: Job, note: str, **changes: Any) -> None:
    # An erasure takes the job's row and key with it, and leaves nothing to report on.
    with suppress(ErasedError):
        _leased(job).update(note=job.sealed("note", note), lease="", lease_until=None, **changes)
