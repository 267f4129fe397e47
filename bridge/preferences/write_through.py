"""Bringing the stores in line with the preferences. There is no undo here: every change of a
preference, in either direction, is answered by writing what should now be there."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from bridge.preferences.models import STYLE, Boost, Failure, Memory
from foundation.encryption.keys import ErasedError
from foundation.errors import SignoffError
from foundation.jobs import schedules
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import NotYetError, job
from foundation.people.directory import lock, raise_version
from foundation.rows import the_one
from learning.review.models import Item
from profiles import dimensions
from profiles.preferences.kind import PreferenceKind
from profiles.preferences.values import Preference, TargetKind
from profiles.statements.values import PreferenceType
from profiles.tags.models import Tag, TagSource

Store = type[Memory] | type[Tag] | type[Boost]
Fields = dict[str, Any]

STORES: tuple[Store, ...] = (Memory, Tag, Boost)
RETRY_AFTER = timedelta(minutes=1)


def row_for(preference: Preference) -> tuple[Store, Fields] | None:
    """What this preference writes while it is active."""
    target = preference.target
    if preference.type is PreferenceType.PERSONAL_STYLE:
        return Memory, {"layer": STYLE, "text": preference.text}
    if target is None:
        return None
    if target.kind is TargetKind.TAG:
        fields = {"name": target.name, "value": target.value, "source": TagSource.LEARNED}
        return (Tag, fields) if dimensions.is_valid(target.name, target.value) else None
    exists = Item.objects.filter(pk=target.name, kind=target.kind).exists()
    return (Boost, {"favourite_id": target.name}) if exists else None


def write_through(item: Item) -> bool:
    """Call it under the owner's lock. A failure is noted and retried, and never raised."""
    try:
        with transaction.atomic():
            _write(item)
            Failure.objects.filter(preference=item).delete()
    except Exception as error:
        # Another error's text can hold SQL, and with it a person's words.
        cause = str(error) if isinstance(error, SignoffError) else type(error).__name__
        Failure.objects.update_or_create(
            preference=item,
            defaults={"person_id": item.person_id, "cause": cause, "at": timezone.now()},
        )
        return False
    return True


def _write(item: Item) -> None:
    wanted = row_for(item.approved.payload) if item.is_served and item.approved else None
    for store in STORES:
        fields = (
            {**wanted[1], "revision_id": item.approved_id} if wanted and wanted[0] is store else {}
        )
        row: Any = the_one(store.objects.filter(preference=item))
        if _is_right(row, fields):
            continue
        if row:
            row.delete()
        if fields:
            store.objects.create(person_id=item.person_id, preference=item, **fields)
        raise_version(item.person_id)


def _is_right(row: Memory | Tag | Boost | None, fields: Fields) -> bool:
    if row is None or not fields:
        return row is None and not fields
    try:
        return all(getattr(row, name) == value for name, value in fields.items())
    except SignoffError:  # Its sealed value is damaged.
        return False


def after_change(item: Item, was_served: bool) -> None:
    is_ours = item.kind == PreferenceKind.name and (item.is_served or was_served)
    if is_ours and not write_through(item):
        retry.enqueue(item.person_id, at=timezone.now(), item=item.pk)


@job("preferences.write", _("Write a preference through"))
def retry(run: Job, *, item: str) -> None:
    if not write_now(run.person_id or "", item):
        raise NotYetError(str(_("The write failed. The preference's page says why.")), RETRY_AFTER)


@schedules.every(timedelta(days=1))
@job("preferences.sweep", _("Rebuild what preferences write"), queue=Queue.EXTRACT)
def sweep(run: Job) -> None:
    preferences = Item.objects.served().filter(kind=PreferenceKind.name)
    places = set(preferences.values_list("person", "pk"))
    for store in (*STORES, Failure):
        places.update(store.objects.exclude(preference=None).values_list("person", "preference"))
    for person_id, item_id in sorted(places):
        if not write_now(person_id, item_id):
            retry.enqueue(person_id, at=timezone.now() + RETRY_AFTER, item=item_id)


@transaction.atomic
def write_now(person_id: str, item_id: str) -> bool:
    try:
        lock(person_id)
    except ErasedError:
        return True
    item = Item.objects.select_related("approved").filter(pk=item_id).first()
    return item is None or write_through(item)
