"""“Forget me”: destroy a person's key, delete their rows, and account for the rest."""

from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.data_rights import scrubber
from foundation.data_rights.export import models_that_are
from foundation.data_rights.receipts import receipt_of
from foundation.encryption import caches
from foundation.encryption.keys import ErasedError
from foundation.errors import ForbiddenError
from foundation.hooks import Hook
from foundation.people.directory import lock
from foundation.people.models import Person, Receipt, Tombstone
from foundation.privacy import Privacy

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
        scrubber.plan(receipt)
        erasing(person, receipt)
        receipt.save()
        silence = {"cutoff": cutoff or receipt.at, "started_again": False}
        Tombstone.objects.update_or_create(lookup=person.lookup, defaults=silence)
        Person.objects.filter(pk=person_id).update(wrapped_key=b"")
        Person.objects.filter(pk=person_id).delete()
        ERASED.record(actor, person=person_id, receipt=receipt.pk)
        asked(actor)
    caches.drop(person_id)
    scrubber.scrub.run_now(None, receipt=receipt.pk)
    erased(receipt)
    finished(receipt)
    return Receipt.objects.get(pk=receipt.pk)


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
