"""When words are erased, whatever the study derived from them goes too."""

from django.db.models import QuerySet

from conversations import removal
from conversations.models import Conversation
from foundation.audit.actors import Actor
from foundation.people.models import Person, Project, Receipt
from learning.review.models import Item
from learning.study.models import KeptNote, NoteQuote, OpenPacket, Repeat, Sentences


def with_conversation(conversation: Conversation, actor: Actor) -> None:
    _drop_notes(NoteQuote.objects.filter(conversation=conversation))
    _start_afresh(conversation)


def with_quotes(conversation: Conversation) -> None:
    quotes = NoteQuote.objects.filter(conversation=conversation)
    gone = [each.pk for each in quotes.select_related("turn") if removal.BLANK in each.quote]
    _drop_notes(quotes.filter(pk__in=gone))
    Sentences.objects.filter(conversation=conversation).delete()
    _start_afresh(conversation)


def with_item(item: Item) -> None:
    OpenPacket.objects.filter(person=item.person_id).delete()


def with_person(person: Person, receipt: Receipt) -> None:
    """Their own notes go with their row. This is about those that wait in a pool."""
    _drop_notes(NoteQuote.objects.filter(person=person).exclude(note__person=person))


def after_merge(into: Project) -> None:
    Sentences.objects.filter(conversation__project=into).update(grouped=False)


def _drop_notes(quotes: QuerySet[NoteQuote]) -> None:
    """A note that waits may have been worded from any one of its quotes."""
    KeptNote.objects.filter(pk__in=quotes.values("note")).delete()


def _start_afresh(conversation: Conversation) -> None:
    place = {"person": conversation.person_id, "project": conversation.project_id}
    OpenPacket.objects.filter(person=conversation.person_id).delete()
    Repeat.objects.filter(**place, settled=False).delete()
    Sentences.objects.filter(
        person=conversation.person_id, conversation__project=conversation.project_id
    ).update(grouped=False)
