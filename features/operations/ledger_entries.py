"""Entering each erasure in the ledger: of a person, a conversation or an item."""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations import tombstones
from conversations.models import Conversation
from features.operations import ledger
from features.operations.models import Erasure
from foundation.audit.actors import Actor
from foundation.data_rights import receipts
from foundation.jobs.models import Job
from foundation.jobs.queue import NotYetError, job
from foundation.people.models import Person, Receipt
from learning.review.models import Item

ENTRY = "ledger"
# The process that erases runs the job itself, at once. This is for when it dies first.
HEAD_START_SECONDS = 30


def enter_person(person: Person, receipt: Receipt) -> None:
    rows = Conversation.objects.filter(person=person).only("person", "source_id")
    stones = [tombstones.lookup_of(person, row.source_id) for row in rows.iterator()]
    _enter(Erasure.Of.PERSON, person.pk, person, receipt.at, stones)
    receipt.outstanding[ENTRY] = _(
        "Entering the erasure in the ledger, so that no restore undoes it."
    )
    write.enqueue(None, settle=HEAD_START_SECONDS, receipt=receipt.pk)


def write_at_once(receipt: Receipt) -> None:
    write.run_now(None, receipt=receipt.pk)


@job("ledger.write", gettext_lazy("Enter an erasure in the ledger"), attempts=50)
def write(run: Job, *, receipt: str) -> None:
    name = ledger.name_of(Erasure.Of.PERSON, Receipt.objects.get(pk=receipt).person_ref)
    try:
        _write(name)
    except OSError as error:
        cause = _("The ledger in %(folder)s can't be written: %(cause)s.")
        details = {"folder": ledger.folder(), "cause": error.strerror}
        raise NotYetError(cause % details, timedelta(minutes=1)) from error
    receipts.settle(receipt, ENTRY)


def enter_conversation(conversation: Conversation, actor: Actor) -> None:
    # What retention deleted, it deletes again by itself.
    if actor.is_person:
        _enter_part(Erasure.Of.CONVERSATION, conversation.pk, conversation.person)


def enter_item(item: Item) -> None:
    _enter_part(Erasure.Of.ITEM, item.pk, item.person)


def _enter_part(of: str, row_id: str, owner: Person) -> None:
    transaction.on_commit(partial(_try_writing, _enter(of, row_id, owner, timezone.now(), [])))


def _enter(of: str, row_id: str, owner: Person, at: datetime, stones: list[str]) -> str:
    name = ledger.name_of(of, row_id)
    fields = {"of": of, "owner": owner.lookup, "at": at, "tombstones": stones}
    Erasure.objects.get_or_create(pk=name, defaults=fields)
    return name


def _try_writing(name: str) -> None:
    # The scheduled comparison of ledger and database makes up for a failure, and reports it.
    with suppress(OSError):
        _write(name)


def _write(name: str) -> None:
    """A replayed erasure leaves the entry of the first as it is."""
    if not (ledger.folder() / name).exists():
        ledger.write(Erasure.objects.filter(pk=name))
