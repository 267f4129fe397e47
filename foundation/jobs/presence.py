"""Whether a server or worker is running each queue, so that a command knows if it has to."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from foundation.jobs.models import Runner

BEAT_SECONDS = 3
ABSENT_AFTER = timedelta(seconds=4 * BEAT_SECONDS)


def beat(queues: Iterable[str]) -> None:
    Runner.objects.bulk_create(
        [Runner(queue=queue, seen_at=timezone.now()) for queue in sorted(queues)],
        update_conflicts=True,
        update_fields=["seen_at"],
        unique_fields=["queue"],
    )


def leave(queues: Iterable[str]) -> None:
    Runner.objects.filter(queue__in=list(queues)).delete()


def attended_queues() -> set[str]:
    recent = Runner.objects.filter(seen_at__gt=timezone.now() - ABSENT_AFTER)
    return set(recent.values_list("queue", flat=True))
