"""Declaring jobs, and asking for them in the transaction that needs them."""

import hashlib
import json
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, cast

from django.db import IntegrityError, transaction
from django.utils import timezone

from foundation.jobs.models import Job, JobState, Queue
from foundation.jobs.registry import (
    DECLARED,
    Declared,
    NotYetError,
    Work,
    announce,
    announced,
    current_batch,
)
from foundation.jobs.runner import run

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

__all__ = [
    "HANDLERS",
    "LONGEST_SETTLING",
    "Handler",
    "NotYetError",
    "announced",
    "current_batch",
    "job",
]

# However often it is asked for again, a settling job is not put off for longer than this.
LONGEST_SETTLING = timedelta(minutes=5)

HANDLERS = cast("dict[str, Handler]", DECLARED)


class Handler(Declared):
    def enqueue(
        self,
        person_id: str | None,
        /,
        *,
        settle: float = 0,
        at: datetime | None = None,
        **arguments: Any,
    ) -> None:
        """Ask for one run, unless the same one is waiting. Arguments are ids, never content.

        ``settle`` waits that many seconds for more of the same, but a command that waits for
        its jobs cuts that short. ``at`` is a time that is kept.
        """
        now = timezone.now()
        wanted = Job(
            person_id=person_id,
            name=self.name,
            arguments=arguments,
            queue=self.queue,
            dedupe_key=self._key(person_id, arguments),
            batch="" if at else current_batch.get(),
            run_after=at or now + timedelta(seconds=settle),
        )
        with transaction.atomic(savepoint=False):
            _add_or_refresh(wanted, slack=timedelta(seconds=settle / 2))
        if wanted.run_after <= now:
            transaction.on_commit(lambda: announce(self.queue), robust=True)

    def run_now(self, person_id: str | None, /, **arguments: Any) -> None:
        """Run a waiting job here and now. If it fails, it is retried like any other."""
        key = self._key(person_id, arguments)
        for waiting in Job.objects.filter(dedupe_key=key, state=JobState.QUEUED):
            run(waiting)

    def _key(self, person_id: str | None, arguments: dict[str, Any]) -> str:
        identity = json.dumps([self.name, person_id, arguments], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()[:32]


def _add_or_refresh(wanted: Job, slack: timedelta) -> None:
    twins = Job.objects.filter(dedupe_key=wanted.dedupe_key, state=JobState.QUEUED)
    # The lock keeps a waiting twin from starting before this transaction commits.
    locked = twins.select_for_update().values_list("run_after", "created_at", "batch", "attempts")
    while not (found := list(locked.all())):
        try:
            with transaction.atomic():
                wanted.save(force_insert=True)
        except IntegrityError:
            if not twins.exists():
                raise
        else:
            return
    run_after, created_at, batch, attempts = found[0]
    is_overdue = created_at < wanted.created_at - LONGEST_SETTLING
    # One that is asked for now keeps its place in the queue.
    is_put_off = wanted.run_after > max(run_after + slack, wanted.created_at)
    if wanted.run_after < run_after or (is_put_off and not is_overdue):
        run_after = wanted.run_after
    elif not attempts and wanted.batch in ("", batch):
        return
    twins.update(run_after=run_after, batch=wanted.batch or batch, attempts=0)


def job(
    name: str, label: "StrOrPromise", *, queue: str = Queue.DEFAULT, attempts: int = 5
) -> Callable[[Work], Handler]:
    """Declare ``work(run: Job, **arguments)``, which must be safe to run twice.

    What it returns is shown on the Jobs page. A ``SignoffError`` fails it at once, with that
    message; any other error is retried with a growing wait.
    """

    def register(work: Work) -> Handler:
        HANDLERS[name] = Handler(name, label, queue, attempts, work)
        return HANDLERS[name]

    return register
