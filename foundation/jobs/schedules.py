"""Recurring jobs. ``tick`` is called often, by the server's thread or by Celery beat."""

from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foundation.audit import chain
from foundation.jobs import conf
from foundation.jobs.models import Job, JobState, Schedule
from foundation.jobs.queue import HANDLERS, Handler, job
from foundation.jobs.runner import recover

_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)

# For each job's name: the latest time, at or before a given one, when it was due.
SCHEDULES: dict[str, Callable[[datetime], datetime]] = {}


def every(period: timedelta) -> Callable[[Handler], Handler]:
    return _scheduled(lambda now: now - (now - _EPOCH) % period)


def daily(at: Callable[[], time]) -> Callable[[Handler], Handler]:
    """Once a day, at a time of day in the configured time zone."""

    def last_due(now: datetime) -> datetime:
        zone = timezone.get_default_timezone()
        today = now.astimezone(zone).date()
        times = (datetime.combine(today - timedelta(days=back), at(), zone) for back in (0, 1))
        return next(due for due in times if due.astimezone(UTC) <= now)

    return _scheduled(last_due)


def tick() -> None:
    """Enqueue what has come due. Runs that were missed while the machine slept happen once."""
    recover()
    chain.extend()
    now = timezone.now()
    known = dict(Schedule.objects.values_list("name", "last_due"))
    for name, last_due in SCHEDULES.items():
        due = last_due(now)
        if name not in known:
            Schedule.objects.get_or_create(name=name, defaults={"last_due": due})
        elif known[name] < due:
            with transaction.atomic():
                if Schedule.objects.filter(name=name, last_due__lt=due).update(last_due=due):
                    HANDLERS[name].enqueue(None)


def _scheduled(last_due: Callable[[datetime], datetime]) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        SCHEDULES[handler.name] = last_due
        return handler

    return register


@every(timedelta(hours=6))
@job("jobs.prune", _("Clear out old finished jobs"))
def prune(run: Job) -> None:
    oldest = timezone.now() - timedelta(days=conf.KEEP_DAYS())
    Job.objects.filter(state=JobState.DONE, finished_at__lt=oldest).delete()
