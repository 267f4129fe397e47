"""“Forget me”: destroy a person's key, delete their rows, and account for the rest."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from learning.audit.actors import Actor
from learning.audit.log import Action
from learning.errors import ForbiddenError
from learning.hooks import Hook
from learning.people import caches
from learning.people.directory import lock, lookup_of
from learning.people.export import models_that_are
from learning.people.keys import ErasedError
from learning.people.models import Person, Receipt, Tombstone
from learning.privacy import Privacy
from learning.translation import retold

ERASED = Action("person.erased", gettext_lazy("Erased a person"))


@Hook
def erasing(person: Person, receipt: Receipt) -> None:
    """Inside the transaction, while the person's rows still open.

    Note down, in rows that outlive them, whatever has to be removed outside the database.
    Listeners may change ``receipt``; it is saved after them.
    """


@Hook
def asked(actor: Actor) -> None:
    """Inside the transaction: this actor has erased a person."""


@Hook
def erased(receipt: Receipt) -> None:
    """After the commit: try the outside work at once. Its job retries whatever fails here."""


@Hook
def finished(receipt: Receipt) -> None:
    """After every listener of ``erased`` has had its try."""


def forget(*, person: Person, actor: Actor, cutoff: datetime | None = None) -> Receipt:
    """Asked twice, it gives the same receipt.

    ``cutoff`` is for an erasure that is done again after a restore: the time of the first.
    """
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can ask for an erasure."))
    person_id = person.pk
    with transaction.atomic():
        try:
            lock(person_id, whole=True)
        except ErasedError:
            if earlier := receipt_of(person_id):
                return earlier
            raise
        receipt = Receipt.objects.create(
            person_ref=person_id, counts=_count_rows(person), out_of_reach=_out_of_reach()
        )
        erasing(person, receipt)
        receipt.save()
        silence = {"cutoff": cutoff or receipt.at, "started_again": False}
        Tombstone.objects.update_or_create(lookup=person.lookup, defaults=silence)
        Person.objects.filter(pk=person_id).update(wrapped_key=b"")
        Person.objects.filter(pk=person_id).delete()
        ERASED.record(actor, person=person_id, receipt=receipt.pk)
        asked(actor)
    caches.drop(person_id)
    erased(receipt)
    finished(receipt)
    return Receipt.objects.get(pk=receipt.pk)


def receipt_of(person_id: str) -> Receipt | None:
    return Receipt.objects.filter(person_ref=person_id).first()


def last_receipt(identifier: str) -> Receipt | None:
    """Of the latest erasure of whoever had this name, unless a restore had to repeat it."""
    cutoff = Tombstone.objects.filter(lookup=lookup_of(identifier)).values("cutoff")
    return Receipt.objects.filter(at__in=cutoff).first()


@transaction.atomic
def settle(receipt_id: str, entry: str) -> None:
    """Take finished work off a receipt's outstanding list."""
    receipt = Receipt.objects.select_for_update().get(pk=receipt_id)
    receipt.outstanding.pop(entry, None)
    receipt.save(update_fields=["outstanding"])


def drop_erased_from_caches() -> None:
    """Run every few seconds by each long-lived process, since another may have erased someone."""
    if cached := caches.cached_people():
        living = Person.objects.filter(pk__in=cached).values_list("pk", flat=True)
        for person_id in cached.difference(living):
            caches.drop(person_id)


def receipt_json(receipt: Receipt) -> dict[str, Any]:
    return {
        "id": receipt.pk,
        "at": receipt.at.isoformat(),
        "key_destroyed": not Person.objects.filter(pk=receipt.person_ref).exists(),
        "counts": receipt.counts,
        "outstanding": [retold(entry) for entry in receipt.outstanding.values()],
        "out_of_reach": [retold(entry) for entry in receipt.out_of_reach],
        "kept": [retold(entry) for entry in receipt.kept],
        "checks": {
            name: check | {"claim": retold(check["claim"])}
            for name, check in receipt.checks.items()
        },
    }


def _count_rows(person: Person) -> dict[str, int]:
    counts: dict[str, int] = {}
    for model in models_that_are(Privacy.PERSONAL, Privacy.DERIVED):
        if count := model._base_manager.filter(person=person).count():
            name = str(model._meta.verbose_name_plural).replace(" ", "_")
            counts[name] = counts.get(name, 0) + count
    return counts


def _out_of_reach() -> list[str]:
    return [
        _("The original transcript files, which Signoff only reads."),
        _("Git history and other copies of files that were delivered."),
        _("Whatever was sent to an LLM provider, or read by an agent."),
        _("Backups and exports made before now. Restoring a backup repeats this erasure."),
    ]
