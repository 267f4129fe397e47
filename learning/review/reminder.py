"""The daily notification of how much waits for review."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.jobs.schedules import daily
from foundation.notify import conf
from foundation.notify.outbox import Event, notify
from learning.review import inbox
from learning.review.models import Item


@daily(conf.WAITING_AT.at)
@job("notify.waiting", _("Count what waits for review"))
def count_waiting(run: Job) -> None:
    waiting = inbox.waiting(Item.objects.all())
    if not conf.WAITING_AT.is_off and (count := waiting.count()):
        new = waiting.filter(created_at__gt=timezone.now() - timedelta(days=1)).count()
        notify(Event.WAITING, waiting=count, new=new)
