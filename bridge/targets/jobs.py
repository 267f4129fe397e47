"""When targets are brought up to date: after every change, and when a file is touched."""

from contextlib import suppress
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from bridge.targets.conf import CHECK_SECONDS
from bridge.targets.locks import target_lock
from bridge.targets.models import Delivery, Target
from bridge.targets.synchronizer import stamp_of, sync
from foundation.encryption.keys import ErasedError
from foundation.hooks import Hook
from foundation.jobs.models import Job, JobState
from foundation.jobs.queue import job
from foundation.jobs.schedules import every
from foundation.people.models import Project
from learning.review.models import Item

FIRST_WAIT = timedelta(seconds=15)
LONGEST_WAIT = timedelta(minutes=30)


@Hook
def delivered() -> None:
    """A target was brought up to date."""


def wait_after(failures: int) -> timedelta:
    return min(FIRST_WAIT * int(2 ** min(failures - 1, 16)), LONGEST_WAIT)


def request_sync(targets: QuerySet[Target]) -> None:
    for target_id, person_id in targets.values_list("pk", "person_id"):
        deliver.enqueue(person_id, target=target_id)


@job("targets.deliver", _("Bring a target up to date"))
def deliver(run: Job, *, target: str) -> None:
    # The Jobs page needs only the latest failure of a target that is retried for days.
    Job.objects.filter(dedupe_key=run.dedupe_key, state=JobState.FAILED).delete()
    with target_lock(target):
        if found := Target.objects.filter(pk=target).select_related("person").first():
            sync(found)
            _tell_neighbours(found)
            delivered()


def _tell_neighbours(target: Target) -> None:
    """What this target wrote or withdrew may be in a file that another's host loads too."""
    places = set(target.destination.places())
    for other in Target.objects.filter(person=target.person_id).exclude(pk=target.pk):
        is_affected = not other.failures and places.intersection(other.destination.watched())
        if is_affected and other.stamp != stamp_of(other):
            deliver.enqueue(other.person_id, target=other.pk)


@job("targets.share", _("Deliver an agent's shared items to its people"))
def share(run: Job, *, agent: str) -> None:
    request_sync(Target.objects.filter(agent=agent))


@every(timedelta(seconds=CHECK_SECONDS()))
@job("targets.check", _("Look for hand edits, and retry failed deliveries"))
def check(run: Job) -> None:
    now = timezone.now()
    for target in Target.objects.iterator():
        with suppress(ErasedError):
            failed_at = target.synced_at if target.failures else None
            retry = failed_at is not None and failed_at + wait_after(target.failures) <= now
            if retry or target.stamp != stamp_of(target):
                deliver.enqueue(target.person_id, target=target.pk)


def follow(item: Item, was_served: bool) -> None:
    if not (was_served or item.is_served):
        return
    request_sync(Target.objects.filter(person=item.person_id))
    if agent := item.person.pool_of_id:
        share.enqueue(None, agent=agent)


def follow_erasure(item: Item) -> None:
    """An item that was withdrawn long ago may still have a person's files in its skill folder."""
    holders = Delivery.objects.filter(item_ref=item.pk).values("target")
    request_sync(Target.objects.filter(pk__in=holders))


def follow_merge(into: Project) -> None:
    request_sync(Target.objects.filter(project=into))
