"""A digest repeats other things. When one of them is withdrawn or erased, it must follow."""

from collections.abc import Collection
from datetime import date

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from conversations.models import Conversation
from features.dream import sections
from features.dream.digests import SOURCE, write_digests
from features.dream.kinds import DigestKind, DigestText
from features.dream.models import Digest
from features.dream.reports import Log
from foundation.audit.actors import SYSTEM, Actor
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.people.models import Person
from learning.review import item_erasure
from learning.review.automatic import move
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.models import Item
from learning.review.proposals import Result, propose
from learning.review.revisions import revise
from learning.review.states import ENDED, State

_WITHDRAWN = (State.REJECTED, State.DEPRECATED, State.QUARANTINED)


def after_deletion(conversation: Conversation, actor: Actor) -> None:
    digests = Digest.objects.filter(conversations=conversation)
    # The retention period is about to take the rest of that day too.
    _erase(digests, rewrite=actor != SYSTEM)
    for digest in digests.all():
        if digest.conversations.count() == 1:
            digest.delete()


def after_blanking(conversation: Conversation) -> None:
    _erase(Digest.objects.filter(conversations=conversation))


def after_erasure(item: Item) -> None:
    if item.kind != DigestKind.name:
        _erase(Digest.objects.filter(quoted=item))


def foresee(going: set[Item], conversations: Collection[str]) -> None:
    for digest in Digest.objects.filter(Q(quoted__in=going) | Q(conversations__in=conversations)):
        going.update(digest.versions.all())


def after_withdrawal(item: Item, was_served: bool) -> None:
    if item.state in _WITHDRAWN and item.kind != DigestKind.name:
        for digest in Digest.objects.filter(quoted=item):
            _strike_out(digest, item)


def _erase(digests: QuerySet[Digest], *, rewrite: bool = True) -> None:
    """Every revision held the words, so all go. What remains of the day is written afresh."""
    for digest in digests:
        wanted = digest.item is not None and digest.item.state not in ENDED
        for item in digest.versions.all():
            item_erasure.delete(item, SYSTEM)
        if wanted and rewrite:
            Digest.objects.filter(pk=digest.pk).delete()
            _rewrite.enqueue(digest.person_id, settle=30, day=digest.day.isoformat())


def _strike_out(digest: Digest, withdrawn: Item) -> None:
    item = digest.item
    if item is None or item.state in ENDED:
        return
    texts = [revision.text for revision in withdrawn.revisions.all()]
    if withdrawn.spec.quotes_person:
        texts += [piece.quote for piece in withdrawn.evidence.select_related("turn")]
    said = [sections.one_line(text).rstrip("…") for text in texts if text.strip()]
    old: DigestText = item.head.payload
    body = sections.without(old.body, lambda line: any(text in line for text in said))
    if body == old.body and not item.has_waiting_revision:
        return
    payload = DigestText(day=old.day, body=body or "Nothing else of note.")
    if item.state == State.PENDING:
        revise(item=item, payload=payload, actor=SYSTEM)
        return
    # A shorter text is a new revision too, which nobody has signed off.
    move(item=item, to=State.ARCHIVED, reason="repeats_withdrawn")
    draft = Draft(
        kind=item.kind,
        payload=payload,
        source=SOURCE,
        citations=[Citation(piece.turn_id, piece.quote) for piece in item.evidence.all()],
        scope=item.scope,
        confidence=item.confidence,
        summary=item.summary,
        replaces=[item],
    )
    proposed = propose(person=item.person, draft=draft)
    if proposed.item and proposed.result is Result.CREATED:
        digest.item = proposed.item
        digest.save(update_fields=["item"])
        digest.versions.add(proposed.item)


@job("dream.rewrite", _("Write a digest again"), queue=Queue.EXTRACT)
def _rewrite(run: Job, *, day: str) -> None:
    for person in Person.objects.filter(pk=run.person_id):
        write_digests(person, date.fromisoformat(day), Log())
