"""Reading what the installation holds, and damaging it to show that each check can fail."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from benchmarks.faults.clients import files_in
from benchmarks.faults.invariants import NOTES
from benchmarks.faults.ledger import Holdings, StoredItem
from benchmarks.faults.traffic import Traffic
from bridge.targets.models import Cleanup, Target
from conversations.models import Conversation, UploadChunk
from conversations.removal import delete_conversation
from foundation.audit.actors import CLI
from foundation.audit.models import Entry
from foundation.data_rights.export import models_that_are
from foundation.ids import new_id
from foundation.jobs.models import Job, JobState
from foundation.people import directory
from foundation.people.models import Person, Receipt
from foundation.privacy import Privacy
from learning.review import audit_actions, conf, decisions, proposals
from learning.review.models import Cursor, Item
from learning.study import jobs as study
from learning.study import unread
from profiles.facts.proposals import SOURCE


def unfinished_jobs() -> QuerySet[Job]:
    """Those that are running, due soon, or waiting to be retried. Recurring ones never end."""
    soon = timezone.now() + timedelta(seconds=conf.MINING_DELAY())
    owed = Q(run_after__lte=soon) | Q(attempts__gt=0)
    jobs = Job.objects.filter(Q(state=JobState.RUNNING) | Q(owed, state=JobState.QUEUED))
    return jobs.exclude(person=None, arguments={})


def is_settled() -> bool:
    waiting = unfinished_jobs(), Cleanup.objects.all(), Target.objects.filter(failures__gt=0)
    is_owed = any(receipt.outstanding for receipt in Receipt.objects.all())
    return not (is_owed or any(rows.exists() for rows in waiting))


def holdings(traffic: Traffic) -> Holdings:
    names = {person.pk: person.identifier for person in Person.objects.all()}
    rows: Counter[str] = Counter()
    for model in models_that_are(Privacy.PERSONAL, Privacy.DERIVED):
        rows.update(model._base_manager.values_list("person", flat=True))
    approved = Entry.objects.filter(action=audit_actions.APPROVED.name)
    approvals = Counter(approved.values_list("item_ref", flat=True))
    read = Cursor.objects.filter(
        conversation=OuterRef("pk"), extractor=SOURCE, position=OuterRef("turn_count")
    )
    unstudied = study.admitted(unread.among(unread.readable()))
    return Holdings(
        people=set(names.values()),
        rows={name: rows[pk] for name, pk in traffic.ids.items()},
        conversations=[
            (names[row.person_id], row.source_id, [turn.text for turn in row.read_turns()])
            for row in Conversation.objects.all()
        ],
        leftovers=[
            *(entry for receipt in Receipt.objects.all() for entry in receipt.outstanding.values()),
            *(f"the raw file of upload {row.upload_id}" for row in UploadChunk.objects.all()),
        ],
        unread=[row.source_id for row in [*Conversation.objects.filter(~Exists(read)), *unstudied]],
        items=[
            StoredItem(
                item.pk,
                names[item.person_id],
                item.kind,
                item.state,
                item.head.text,
                tuple(old.pk for old in item.replaces.all()),
                approvals[item.pk],
            )
            for item in Item.objects.select_related("head").prefetch_related("replaces")
        ],
        files={
            (person, place): text
            for person in traffic.ids
            for place, text in files_in(traffic.folder_of(person))
        },
    )


def sabotage(traffic: Traffic) -> Iterator[str]:
    """Does one real harm after another, and gives the name of the check that has to notice it."""
    ledger = traffic.ledger
    name, source_id = next(key for key in ledger.conversations if key[0] not in ledger.erasing)
    person = directory.get_person(name)
    for conversation in Conversation.objects.filter(person=person):
        if conversation.source_id == source_id:
            delete_conversation(conversation=conversation, actor=CLI)
    yield "lost"

    item = proposals.add(person=person, kind="preference", text="Never shout", actor=CLI)
    twin = Item.objects.get(pk=item.pk)
    twin.pk, twin.origin, twin.summary = new_id(), "", ""
    twin.save(force_insert=True)
    yield "doubled"

    file = traffic.folder_of(next(iter(ledger.erased))) / NOTES
    whole = file.read_text()
    file.write_text(whole[: len(whole) // 2])
    yield "half written"
    file.write_text(whole)

    directory.start_again(identifier=next(iter(ledger.erased)), actor=CLI)
    yield "erased and back"

    decisions.approve(item=item, revision=1, actor=CLI)
    traffic.clients.read_context(name)
    yield "served unapproved"
