"""Repeating the erasures that the ledger has and the database lacks, however it was wound back."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations import removal
from conversations.models import Conversation, ConversationTombstone
from features.operations import ledger
from features.operations.models import Erasure
from foundation.audit.actors import CLI, SYSTEM
from foundation.audit.log import Action
from foundation.data_rights import erasure
from foundation.encryption.keys import ErasedError
from foundation.errors import SetupError
from foundation.jobs.models import Job
from foundation.jobs.queue import job
from foundation.jobs.schedules import every
from foundation.people.models import Person, Tombstone
from learning.review import item_erasure
from learning.review.models import Item

REPLAYED = Action("erasure.replayed", gettext_lazy("Repeated an erasure from the ledger"))


def replay() -> Counter[str]:
    """How many of each sort were found and erased. Safe to cut short, and to run twice at once."""
    # The files are listed first, since an entry's row is committed before its file is written.
    entries = [ledger.read(name) for name in ledger.names() - ledger.recorded()]
    erased: Counter[str] = Counter()
    for entry in sorted(entries, key=lambda entry: (Erasure.Of.values.index(entry.of), entry.at)):
        with suppress(ErasedError):
            erased[entry.of] += _person(entry) if entry.of == Erasure.Of.PERSON else _part(entry)
        with transaction.atomic():
            Erasure.objects.bulk_create(
                [entry],
                update_conflicts=True,
                update_fields=["at", "tombstones"],
                unique_fields=["id"],
            )
            REPLAYED.record(SYSTEM, of=entry.of)
    return +erased


@every(timedelta(minutes=5))
@job("ledger.compare", gettext_lazy("Compare the ledger of erasures with the database"))
def compare(run: Job) -> None:
    Job.objects.filter(dedupe_key=run.dedupe_key, finished_at__isnull=False).delete()
    replay()
    try:
        ledger.write_missing()
    except OSError as error:
        cause = _("The ledger in %(folder)s can't be written: %(cause)s.")
        raise SetupError(cause % {"folder": ledger.folder(), "cause": error.strerror}) from error


def _person(entry: Erasure) -> bool:
    person = Person.objects.filter(lookup=entry.owner).first()
    # Someone who started again afterwards is a new person under the same name, and stays.
    is_theirs = person is not None and (
        ledger.name_of(entry.of, person.pk) == entry.pk or person.created_at <= entry.at
    )
    with transaction.atomic():
        stones = map(ConversationTombstone, entry.tombstones)
        ConversationTombstone.objects.bulk_create(stones, ignore_conflicts=True, batch_size=500)
        silence = {"cutoff": entry.at, "started_again": person is not None}
        Tombstone.objects.get_or_create(lookup=entry.owner, defaults=silence)
        Tombstone.objects.filter(lookup=entry.owner, cutoff__lt=entry.at).update(**silence)
    if person and is_theirs:
        erasure.forget(person=person, actor=CLI, cutoff=entry.at)
    return is_theirs


def _part(entry: Erasure) -> bool:
    if entry.of == Erasure.Of.ITEM:
        items = Item.objects.filter(pk=_id_among(Item.objects.all(), entry))
        return bool(items and item_erasure.erase(items=items, actor=CLI))
    found = Conversation.objects.filter(pk=_id_among(Conversation.objects.all(), entry)).first()
    if found:
        removal.delete_conversation(conversation=found, actor=CLI)
    return found is not None


def _id_among(rows: QuerySet[Item] | QuerySet[Conversation], entry: Erasure) -> str:
    ids = rows.filter(person__lookup=entry.owner).values_list("pk", flat=True)
    return next((pk for pk in ids if ledger.name_of(entry.of, pk) == entry.pk), "")
