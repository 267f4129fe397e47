"""A restore winds the database back, but not the files, palaces and receivers that it wrote to."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import F

from bridge.guards import delivery as guards
from bridge.targets.jobs import request_sync
from bridge.targets.models import Cleanup, Delivery, MadePath, Target
from bridge.targets.plan import DeliveryError, State
from bridge.targets.types.base import Destination

# A webhook's event ids are made from the serial, and a receiver drops an id that it has seen.
_SERIALS_SKIPPED = 10_000


def keep_deliveries() -> Callable[[], list[str]]:
    """Note where things went since the backup, so that they can be taken back."""
    destinations = {target.pk: target.destination for target in Target.objects.iterator()}
    places: dict[str, dict[str, str]] = {}
    for row in Delivery.objects.exclude(state=State.WITHDRAWN).iterator():
        places.setdefault(row.target_id, {})[row.item_ref] = row.place
    cleanups, made = list(Cleanup.objects.all()), list(MadePath.objects.all())

    def finish() -> list[str]:
        with transaction.atomic():
            Cleanup.objects.bulk_create(cleanups, ignore_conflicts=True, batch_size=500)
            MadePath.objects.bulk_create(made, ignore_conflicts=True, batch_size=500)
            for target in Target.objects.iterator():
                _adopt(target, places.pop(target.pk, {}))
        return [problem for pk in places if (problem := _purge(destinations[pk], places[pk]))]

    return finish


@transaction.atomic
def deliver_again() -> None:
    """What the backup says is there may be gone, and must not be taken for a person's deletion."""
    Delivery.objects.filter(state=State.DELIVERED).update(state=State.WAITING)
    Delivery.objects.update(serial=F("serial") + _SERIALS_SKIPPED)
    request_sync(Target.objects.all())
    guards.deliver_again()


def _adopt(target: Target, places: dict[str, str]) -> None:
    """The next sync withdraws whichever of these the restored database does not serve."""
    known = dict(target.deliveries.values_list("item_ref", "state"))
    for item, place in places.items():
        if known.get(item, State.WITHDRAWN) == State.WITHDRAWN:
            Delivery.objects.update_or_create(
                person_id=target.person_id,
                target=target,
                item_ref=item,
                defaults={"state": State.WAITING, "place": place},
            )


def _purge(destination: Destination, places: dict[str, str]) -> str:
    try:
        destination.purge(places)
    except DeliveryError as error:
        return f"{destination.address} is no target in this backup. Clear it by hand: {error}"
    return ""
