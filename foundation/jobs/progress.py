"""How far some jobs are, for a page that waits for them."""

from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from foundation.jobs import presence, runner
from foundation.jobs.models import Job, JobState, Queue
from foundation.jobs.queue import HANDLERS, LONGEST_SETTLING


@dataclass(frozen=True)
class Progress:
    """``step`` is the label of the job that is running, or next. One that is put off, because it
    failed or can't work yet, is not waited for."""

    done: int = 0
    left: int = 0
    step: object = ""
    unattended: bool = False

    @classmethod
    def of(cls, jobs: QuerySet[Job]) -> "Progress":
        now, jobs = timezone.now(), jobs.exclude(queue=Queue.DEFAULT)
        settling = Q(attempts=0, run_after__lte=now + LONGEST_SETTLING) & ~Q(batch="")
        awaited = Q(state=JobState.RUNNING) | Q(
            Q(run_after__lte=now) | settling, state=JobState.QUEUED
        )
        counts = jobs.aggregate(
            ended=Count("pk", filter=Q(finished_at__isnull=False)), left=Count("pk", filter=awaited)
        )
        if not counts["left"]:
            return cls(counts["ended"])
        names = jobs.filter(awaited).order_by("-state", "run_after").values_list("name", flat=True)
        handler = HANDLERS.get(names.first() or "")
        unattended = runner.due(jobs).exclude(queue__in=presence.attended_queues()).exists()
        return cls(counts["ended"], counts["left"], handler.label if handler else "", unattended)

    @property
    def is_busy(self) -> bool:
        return self.left > 0

    @property
    def total(self) -> int:
        return self.done + self.left
