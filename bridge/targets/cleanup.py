"""Erasure outside the database. It is tried at once, and again until it works, without the key."""

from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from bridge.targets.jobs import wait_after
from bridge.targets.locks import files_lock, target_lock
from bridge.targets.models import Cleanup, MadePaths, Target
from bridge.targets.plan import PRESENT, DeliveryError
from bridge.targets.types import type_named
from foundation.audit.actors import SYSTEM, Actor
from foundation.audit.log import Action
from foundation.data_rights import receipts
from foundation.jobs.models import Job
from foundation.jobs.queue import NotYetError, job
from foundation.people.models import Person, Receipt

Cleaner = Callable[[dict[str, Any]], None]

#: Each takes a clean-up's details, is safe to run twice, and raises ``DeliveryError`` to wait.
CLEANERS: dict[str, Cleaner] = {}

CLEANED = Action("erasure.cleaned", gettext_lazy("Erased what was delivered"))
GIVEN_UP = Action("erasure.given_up", gettext_lazy("Gave up erasing an unreachable target"))


def schedule(receipt: Receipt, cleaner: str, label: str, details: dict[str, Any]) -> None:
    """Call this from a listener of ``erasure.erasing``."""
    cleanup = Cleanup.objects.create(receipt=receipt, cleaner=cleaner, label=label, details=details)
    receipt.outstanding[cleanup.pk] = label
    clean.enqueue(None, cleanup=cleanup.pk)


@job("targets.clean", gettext_lazy("Erase what was delivered"), attempts=50)
def clean(run: Job, *, cleanup: str) -> None:
    row = Cleanup.objects.filter(pk=cleanup).first()
    if row is None:
        return
    try:
        CLEANERS[row.cleaner](row.details)
    except DeliveryError as error:
        _note_failure(row, str(error))
        raise NotYetError(str(error), wait_after(row.failures)) from error
    _close(row, CLEANED, SYSTEM)


def retry(cleanup: Cleanup) -> None:
    clean.enqueue(None, cleanup=cleanup.pk)
    clean.run_now(None, cleanup=cleanup.pk)


@transaction.atomic
def give_up(*, cleanup: Cleanup, actor: Actor) -> None:
    """For a place that is gone for good. The receipt then lists it as out of reach."""
    receipt = Receipt.objects.select_for_update().get(pk=cleanup.receipt_id)
    receipt.out_of_reach.append(_("Given up as unreachable: %s") % cleanup.label)
    receipt.save(update_fields=["out_of_reach"])
    _close(cleanup, GIVEN_UP, actor)
    clean.enqueue(None, cleanup=cleanup.pk)


@transaction.atomic
def _note_failure(row: Cleanup, error: str) -> None:
    receipt = Receipt.objects.select_for_update().get(pk=row.receipt_id)
    row.failures += 1
    changes = {"error": row.sealed("error", error), "failures": row.failures}
    if Cleanup.objects.filter(pk=row.pk).update(**changes):
        receipt.outstanding[row.pk] = f"{row.label} {error}"
        receipt.save(update_fields=["outstanding"])


@transaction.atomic
def _close(row: Cleanup, action: Action, actor: Actor) -> None:
    receipts.settle(row.receipt_id, row.pk)
    Cleanup.objects.filter(pk=row.pk).delete()
    action.record(actor, person=row.receipt.person_ref, receipt=row.receipt_id)


def _purge(details: dict[str, Any]) -> None:
    destination = type_named(details["type"])(**details["destination"], made=MadePaths())
    with target_lock(destination.id), files_lock() if destination.editable else nullcontext():
        destination.purge(details["places"])


CLEANERS["target"] = _purge


def plan(person: Person, receipt: Receipt) -> None:
    counts: Counter[str] = Counter()
    for target in Target.objects.filter(person=person):
        destination, rows = target.destination, list(target.deliveries.all())
        counts["delivered_files"] += len(
            {row.place for row in rows if row.state in PRESENT and destination.editable}
        )
        if rows and destination.out_of_reach not in ("", *receipt.out_of_reach):
            receipt.out_of_reach.append(destination.out_of_reach)
        if not rows:
            continue
        fields = ("id", "location", "options", "in_project")
        details = {
            "type": target.type,
            "destination": {name: getattr(destination, name) for name in fields},
            "places": {row.item_ref: row.place for row in rows},
        }
        label = _("Removing what was delivered to %s.") % destination.address
        schedule(receipt, "target", label, details)
    receipt.counts |= +counts


def try_at_once(receipt: Receipt) -> None:
    for cleanup in Cleanup.objects.filter(receipt=receipt).values_list("pk", flat=True):
        clean.run_now(None, cleanup=cleanup)
