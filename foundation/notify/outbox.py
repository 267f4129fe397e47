"""Queueing notifications, and the job that sends them until they arrive."""

from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foundation.address import base_url
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import NotYetError, job
from foundation.notify import conf, transport
from foundation.notify.events import COUNTS, PAGES, Event, body_of
from foundation.notify.models import Channel, Notice

__all__ = ["Event", "deliver", "link_to", "notify"]

FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=10), timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=1)


@transaction.atomic
def notify(event: Event, **counts: int) -> None:
    """Tell every channel that wants this event. The counts are named in ``events.COUNTS``."""
    if not counts or not all(name in COUNTS and isinstance(n, int) for name, n in counts.items()):
        raise ValueError(f"Give one or more of these counts: {', '.join(COUNTS)}.")
    for channel in Channel.objects.order_by("pk"):
        if event not in channel.events:
            continue
        notice, _new = Notice.objects.select_for_update().get_or_create(
            channel=channel, event=event
        )
        # What waits is a state, of which only the latest matters. The others are news, and add up.
        total = Counter({} if event is Event.WAITING else notice.counts)
        total.update(counts)
        notice.counts = dict(total)
        notice.save(update_fields=["counts"])
        quiet_until = notice.sent_at and notice.sent_at + timedelta(minutes=conf.QUIET_MINUTES())
        at = quiet_until if quiet_until and quiet_until > timezone.now() else None
        _send.enqueue(None, at=at, notice=notice.pk)


def link_to(page: str) -> str:
    return f"{base_url()}{reverse(page)}"


def deliver(channel: Channel, title: str, body: str) -> None:
    row = Channel.objects.filter(pk=channel.pk)
    try:
        transport.send(channel.url, f"Signoff: {title}", body)
    except transport.SendError as error:
        row.update(error=channel.sealed("error", str(error)))
        raise
    row.update(error=channel.sealed("error", ""), sent_at=timezone.now())


@job("notify.send", _("Send a notification"), queue=Queue.EXTRACT)
def _send(run: Job, *, notice: str) -> None:
    due = Notice.objects.select_related("channel").filter(pk=notice).first()
    if due is None or not due.counts:
        return
    event = Event(due.event)
    try:
        deliver(due.channel, str(event.label), body_of(due.counts, link_to(PAGES[event])))
    except transport.SendError as error:
        # Counts that are never sent stay in the notice, and go out with the next ones.
        if (age := timezone.now() - run.created_at) > GIVE_UP_AFTER:
            raise
        raise NotYetError(str(error), min(max(age, FIRST_WAIT), LONGEST_WAIT)) from None
    with transaction.atomic():
        for row in Notice.objects.select_for_update().filter(pk=notice):
            row.counts = dict(Counter(row.counts) - Counter(due.counts))
            row.sent_at = timezone.now()
            row.save(update_fields=["counts", "sent_at"])
