"""Letting a command see through the jobs that it caused."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db.models import Q, QuerySet
from django.utils import timezone

from foundation.ids import new_id
from foundation.jobs import presence, runner
from foundation.jobs.models import Job, JobState, Queue
from foundation.jobs.queue import current_batch
from foundation.jobs.registry import announce

POLL_SECONDS = 0.05
JOBS_AT_ONCE = 50


class Batch:
    def __init__(self, id: str = "") -> None:
        self.id = id or new_id()

    @property
    def jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(batch=self.id)

    def adopt_orphans(self) -> None:
        """Take on what earlier commands left undone or for later, if nothing else will."""
        unfinished = Job.objects.filter(state__in=[JobState.QUEUED, JobState.RUNNING])
        owed = unfinished.filter(~Q(batch="") | Q(run_after__lte=timezone.now()))
        orphans = owed.exclude(queue__in=presence.attended_queues())
        orphans.update(batch=self.id)

    def finish(self, report: Callable[[int, int], None] | None = None) -> None:
        """Run the jobs that no server or worker will, and wait for the quick ones that they do."""
        while True:
            attended = presence.attended_queues()
            mine = runner.due(self.jobs.exclude(queue__in=attended))
            ran = sum(runner.run(job) for job in mine[:JOBS_AT_ONCE])
            live = Q(state=JobState.RUNNING) | Q(state="queued", run_after__lte=timezone.now())
            awaited = self.jobs.filter(live).exclude(queue__in=attended & {Queue.LLM})
            if report:
                done = self.jobs.filter(state__in=[JobState.DONE, JobState.FAILED]).count()
                report(done, done + awaited.count())
            if ran:
                continue
            # One query, since a job that ends between two may leave one that has yet to settle.
            if not (awaited | self._settling()).exists():
                return
            if awaited.exists():
                time.sleep(POLL_SECONDS)
                runner.recover()
            else:
                # Last, so that a miner runs once, after all that it reads.
                self.hurry()

    def troubles(self) -> QuerySet[Job]:
        """The jobs that failed, or that wait for another try."""
        return self.jobs.filter(Q(state=JobState.FAILED) | Q(state="queued", attempts__gt=0))

    def _settling(self) -> QuerySet[Job]:
        return self.jobs.filter(state=JobState.QUEUED, attempts=0, run_after__gt=timezone.now())

    def hurry(self) -> None:
        """Nothing more is coming, so what waits for more of the same need not."""
        for queue in set(self._settling().values_list("queue", flat=True)):
            self._settling().filter(queue=queue).update(run_after=timezone.now())
            announce(queue)


@contextmanager
def batch() -> Iterator[Batch]:
    """Jobs that are enqueued inside, and those that they enqueue, belong to the batch."""
    started = Batch()
    token = current_batch.set(started.id)
    try:
        yield started
    finally:
        current_batch.reset(token)
