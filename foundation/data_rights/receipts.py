"""The record of an erasure, and of the work that is still outstanding from it."""

from typing import Any

from django.db import transaction

from foundation.people.directory import lookup_of
from foundation.people.models import Person, Receipt, Tombstone
from foundation.translation import retold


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
